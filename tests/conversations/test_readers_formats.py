"""What is particular to each harness's logs: its forks, its sub-agents, its own messages and its older formats."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest
from conversation_logs import write_log
from support import lay_out

from memfold.conversations.logs import UnreadableLogError
from memfold.conversations.readers import readers

TURNS = [("user", "Which port?"), ("assistant", "8080.")]
TIME = "2026-03-01T09:00:00Z"


@pytest.fixture
def log_of(home):
    return lambda harness, turns=TURNS, folder=None: write_log(harness, home, folder or Path.cwd(), turns)


def conversations(harness):
    reader = readers()[harness]
    return [(Path(path), each) for path, _ in sorted(reader.files()) for each in reader.conversations_in(Path(path))]


def turns(harness):
    """Each turn once, as the index keeps them. No record may be skipped."""
    readings = [readers()[harness].read(file, each, "") for file, each in conversations(harness)]
    assert not any(reading.skipped for reading in readings)
    return list({turn.key: turn for reading in readings for turn in reading.turns}.values())


def texts(harness):
    return [turn.text for turn in turns(harness)]


def folders(harness):
    return [each.folder for _, each in conversations(harness)]


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def text(words):
    return {"type": "text", "text": words}


def test_claude_code_leaves_out_what_no_person_typed(log_of):
    log = log_of("claude-code", [])
    flags = [{name: True} for name in ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")]
    starts = ("<command-name>", "<bash-stdout>", "<task-notification>", "<ide_selection>", "[Request interrupted")
    queued = {"type": "queued_command", "commandMode": "prompt"}
    log.write(
        [
            *(log.message("user", "zqnoise", **fields) for fields in (*flags, {"origin": {"kind": "channel"}})),
            *(log.message("user", f"{start} zqnoise") for start in (*starts, "<system-reminder>")),
            log.record("assistant", message={"model": "<synthetic>", "content": [text("zqnoise")]}),
            log.record("attachment", attachment=queued | {"commandMode": "task-notification", "prompt": "zqnoise"}),
            log.record("call-started", name="mcp__memfold__remember", input={"text": "zqnoise"}),
            log.record("progress", data={"message": log.message("user", "zqnoise")}),
            log.record("attachment", attachment=queued | {"prompt": "typed meanwhile"}),
            log.message("user", [{"type": "tool_result", "content": "zqnoise " * 999}, text("yes, and test it")]),
            log.message("user", [text("<ide_opened_file>zqnoise"), text("fix this")], origin={"kind": "human"}),
        ]
    )
    lay_out(log.path.parent, dict.fromkeys([f"{log.id}/subagents/a.jsonl", "agent-1.jsonl"], log.path.read_bytes()))
    assert (texts("claude-code"), len(folders("claude-code"))) == (
        ["typed meanwhile", "yes, and test it", "fix this"],
        1,
    )


def test_claude_codes_fork_has_the_same_keys_and_a_cd_moves_nothing(log_of):
    log = log_of("claude-code")
    shutil.copy(log.path, log.path.with_name("fork.jsonl"))
    log.folder = str(Path.cwd() / "src")
    log.append([("user", "Which port?")])
    assert texts("claude-code") == ["Which port?", "8080.", "Which port?"]
    assert folders("claude-code") == [str(Path.cwd())] * 2


def codex_header(id, time=TIME, **fields):
    return {"type": "session_meta", "payload": {"id": id, "cwd": str(Path.cwd()), "timestamp": time, **fields}}


def codex_event(kind, time=TIME, **fields):
    return {"timestamp": time, "type": "event_msg", "payload": {"type": kind, **fields}}


@pytest.mark.parametrize("copies_headers", [True, False])
def test_an_older_codex_fork_has_the_same_keys_and_times(home, copies_headers):
    later = "2026-04-01T09:00:00Z"

    def task(id, time, started, prompt):
        return [
            codex_event("task_started", time, turn_id=id, started_at=started),
            codex_event("user_message", time, message=prompt),
            codex_event("agent_message", time, message="Done."),
        ]

    parent = [codex_header("a"), *task("1", TIME, 1772355600, "first"), *task("2", TIME, 1772355600, "yes")]
    fork = [codex_header("b", later, forked_from_id="a"), *[codex_header("a")] * copies_headers]
    fork += [*task("1", later, 1772355600, "first"), *task("3", later, 1775034000, "yes")]
    lay_out(home / ".codex/sessions/2026/03/01", {"a.jsonl": lines(*parent), "b.jsonl": lines(*fork)})
    assert [each.id for _, each in conversations("codex")] == ["a", "b"]
    prompts = [(turn.text, turn.time) for turn in turns("codex") if turn.role == "user"]
    assert (prompts, len(turns("codex"))) == ([("first", TIME), ("yes", TIME), ("yes", later)], 6)


def test_codex_leaves_out_sub_agents_and_the_editors_context(home, log_of):
    side = [codex_header("a", source={"subagent": "review"}), codex_event("user_message", message="zqnoise")]
    lay_out(home / ".codex/sessions", {"side.jsonl": lines(*side)})
    from_editor = "# Context from my IDE setup:\n\n## Open tabs:\n- zqnoise.py\n\n## My request for Codex:\nFix it.\n"
    log_of("codex", [("user", from_editor), ("user", "<environment_context>zqnoise</environment_context>")])
    assert texts("codex") == ["Fix it."]


def test_a_compressed_codex_log_is_reported(home):
    lay_out(home / ".codex/sessions/2026/03/01", {"a.jsonl.zst": b"\x28\xb5\x2f\xfd"})
    with pytest.raises(UnreadableLogError, match="compressed"):
        conversations("codex")


@pytest.mark.parametrize("summary", ["<state_snapshot>zqnoise</state_snapshot>", "zqnoise without a tag"])
def test_geminis_compaction_adds_no_turn_and_withdraws_none(log_of, summary):
    log = log_of("gemini", [("user", "see @a.txt"), ("assistant", "8080.")])
    [(file, conversation)], reader = conversations("gemini"), readers()["gemini"]
    position = reader.read(file, conversation, "").position
    log.write(
        [
            log.message("user", [{"text": summary}]),
            log.message("gemini", [{"text": "Got it. Thanks for the additional context!"}]),
            log.message("user", [{"text": "see @a.txt"}, {"text": "\n--- Content from referenced files ---\nzqnoise"}]),
            log.message("gemini", [{"text": "8080."}]),
            {"$patch": {"removeIds": [json.loads(line).get("id") for line in log.path.read_text().splitlines()]}},
        ]
    )
    log.append([("user", "see @a.txt")])
    assert [turn.text for turn in reader.read(file, conversation, position).turns] == ["see @a.txt"]
    assert texts("gemini") == ["see @a.txt", "8080.", "see @a.txt"]


def test_gemini_gives_what_was_typed_and_each_reply_once(log_of):
    log = log_of("gemini", [])
    reply, typed = log.message("gemini", "Looking."), {"displayContent": [{"text": "/review"}]}
    log.write(
        [
            log.message("user", [{"text": "zqnoise expanded command"}], **typed),
            log.message("user", [{"text": "System: Potential loop detected. zqnoise"}], **typed),
            reply,
            reply | {"toolCalls": [{"result": "zqnoise"}]},
            log.message("user", [{"text": "zqnoise"}, {"functionResponse": {}}]),
            log.message("gemini", [{"text": "zqnoise", "thought": True}, {"text": "Fine."}], model="m"),
        ]
    )
    side = log.path.read_text().replace('"main"', '"subagent"').replace("Fine", "zqnoise")
    lay_out(log.path.parent, {"session-side.jsonl": side, f"{log.id}/side.jsonl": side})
    assert texts("gemini") == ["/review", "Looking.", "Fine."]


@pytest.mark.parametrize("known_from", ["projects.json", "trustedFolders.json", None])
def test_geminis_older_log(home, known_from):
    folder = str(Path.cwd())
    project = home / ".gemini/tmp" / hashlib.sha256(folder.encode()).hexdigest()
    header = {"sessionId": "s", "projectHash": project.name, "startTime": TIME}
    messages = [{"id": str(n), "type": kind, "content": kind} for n, kind in enumerate(("user", "info", "gemini"))]
    lay_out(project, {"chats/session-1.json": json.dumps(header | {"messages": messages}, indent=2)})
    if known_from:
        lay_out(home / ".gemini", {known_from: json.dumps({folder: "TRUST_FOLDER", "projects": {folder: "work"}})})
    before = turns("gemini")
    assert [(turn.text, turn.time) for turn in before] == [("user", TIME), ("gemini", TIME)]
    assert folders("gemini") == [folder if known_from else str(project)]
    lay_out(project, {"chats/session-1.jsonl": lines(header, *messages)})  # as a resume does
    assert (turns("gemini"), len(conversations("gemini"))) == (before, 1)


def test_cursor_finds_the_folder_from_its_slug(log_of, tmp_path):
    for name in ("My_App.v2", "my-app", "my/app", "myapp"):
        (tmp_path / name).mkdir(parents=True)
    for name, is_certain in {"My_App.v2": True, "myapp": True, "my-app": False, "my/app-deleted": False}.items():
        log = log_of("cursor", folder=tmp_path / name)
        (log.path.parents[2] / ".workspace-trusted").unlink()
        assert folders("cursor") == [str(tmp_path / name if is_certain else log.path.parents[2])]
        log.delete()


def test_cursors_older_layout_and_its_sub_agents(log_of):
    log = log_of("cursor")
    log.write([{"role": "user", "message": {"content": [text("<timestamp>Monday</timestamp>\nunwrapped")]}}])
    lay_out(log.path.parent, {"subagents/side.jsonl": log.path.read_text().replace("8080", "zqnoise")})
    log.path.rename(log.path.parents[1] / log.path.name)
    assert (texts("cursor"), folders("cursor")) == (["Which port?", "8080.", "unwrapped"], [str(Path.cwd())])


def test_opencode_leaves_out_sub_agents_summaries_and_copies(log_of):
    log, side = log_of("opencode"), log_of("opencode", [("user", "zqnoise")])
    fork = log_of("opencode", [("user", '"say \\"hi\\""'), ("user", '"a" or "b"')])
    summary = (log.milliseconds, {"role": "assistant", "summary": True}, [text("zqnoise")])
    log.write([summary, (log.milliseconds, {"role": "user"}, [text("zqnoise") | {"ignored": True}])])
    with log.database() as db:
        db.execute("UPDATE session SET parent_id = ? WHERE id = ?", [log.id, side.id])
        ids = [fork.id, log.id]
        db.execute(
            "INSERT INTO message SELECT id || 'f', ?, time_created, 0, data FROM message WHERE session_id = ?", ids
        )
        db.execute(
            "INSERT INTO part SELECT id || 'f', message_id || 'f', ?, 0, 0, data FROM part WHERE session_id = ?", ids
        )
    assert sorted(texts("opencode")) == sorted(["Which port?", "8080.", 'say "hi"', '"a" or "b"'])


def test_an_opencode_reply_that_grows_in_place_is_replaced(log_of):
    log, reader = log_of("opencode"), readers()["opencode"]
    [(file, before)] = conversations("opencode")
    position = reader.read(file, before, "").position
    with log.database() as db:
        db.execute("UPDATE part SET data = replace(data, '8080.', '8080. Or 8443.')")
    [(_, after)] = conversations("opencode")
    reading = reader.read(file, after, position)
    assert after.version != before.version
    assert ([turn.text for turn in reading.turns], reading.is_continuation) == (
        ["Which port?", "8080. Or 8443."],
        False,
    )


def test_opencodes_older_files_have_the_keys_of_its_database(log_of):
    log, files = log_of("opencode"), {}
    expected = turns("opencode")
    session = {"directory": log.folder, "time": {"created": 1}}
    files[f"session/global/{log.id}.json"] = json.dumps(session)
    files["session/global/side.json"] = files["message/side/m.json"] = json.dumps(session | {"parentID": log.id})
    with log.database() as db:
        for id, created, data in db.execute("SELECT id, time_created, data FROM message"):
            files[f"message/{log.id}/{id}.json"] = json.dumps(json.loads(data) | {"time": {"created": created}})
        for id, message, data in db.execute("SELECT id, message_id, data FROM part"):
            files[f"part/{message}/{id}.json"] = json.dumps(json.loads(data), indent=2)
    log.path.unlink()
    lay_out(log.path.with_name("storage"), files)
    assert (turns("opencode"), folders("opencode")) == (expected, [log.folder])


@pytest.mark.parametrize(
    "change",
    [
        "chat_type = 'group'",
        "chat_type = 'channel'",
        "spawned_by = 'agent:main:main'",
        *(f"session_key = 'agent:main:{route}:7'" for route in ("irc:group", "cron", "hook", "subagent")),
    ],
)
def test_openclaw_reads_only_private_chats(log_of, change):
    with log_of("openclaw").database() as db:
        db.execute(f"UPDATE session_windows SET {change}")
    assert conversations("openclaw") == []


def test_openclaw_leaves_out_its_own_messages_and_other_peoples(log_of):
    block = '\n```json\n{"name": "zqnoise"}\n```\n\n'
    prompts = [
        "[OpenClaw heartbeat poll]",
        f"Sender (untrusted metadata):{block}[Sun 2026-03-01 09:00 UTC] one",
        f"Conversation info: ⟦openclaw:ctx⟧{block}two\n\nContext: ⟦openclaw:ctx⟧\nzqnoise",
        "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>zqnoise<<<END_OPENCLAW_INTERNAL_CONTEXT>>>three",
    ]
    log = log_of("openclaw", [*(("user", prompt) for prompt in prompts), ("assistant", "NO_REPLY")])
    log.write([log.message("user", "zqnoise", __openclaw={"senderIsOwner": False})])
    assert texts("openclaw") == ["one", "two", "three"]


@pytest.mark.parametrize("has_outlines", [True, False])
def test_openclaws_compressed_events_are_read_from_its_search_table(log_of, has_outlines):
    log = log_of("openclaw", TURNS * 2)
    expected = turns("openclaw")
    with log.database() as db:
        db.execute(
            "CREATE VIRTUAL TABLE session_transcript_fts USING fts5(text, session_id, message_id, role, timestamp)"
        )
        db.execute("ALTER TABLE transcript_events ADD COLUMN navigation_json")
        for seq, data in db.execute("SELECT seq, event_json FROM transcript_events WHERE seq > 0").fetchall():
            event = json.loads(data)
            message = event.get("message", {})
            content = message.pop("content", "")
            prose = content if isinstance(content, str) else content[0].get("text")
            if prose and message["role"] != "toolResult":
                row = [prose, log.id, event["id"], message["role"], event["timestamp"]]
                db.execute("INSERT INTO session_transcript_fts VALUES (?, ?, ?, ?, ?)", row)
            # Without an outline, nothing tells who sent a message.
            if has_outlines or not re.search("provenance|delivery-mirror", data):
                outline = json.dumps({"navigation": event}) if has_outlines else None
                update = "UPDATE transcript_events SET event_json = NULL, event_zstd = x'00', navigation_json = ?"
                db.execute(f"{update} WHERE seq = ?", [outline, seq])
    assert turns("openclaw") == expected


@pytest.mark.parametrize(
    ("listed", "is_read"),
    [(None, True), ({"chatType": "direct"}, True), ({"chatType": "group"}, False), ({"sessionId": "newer"}, False)],
)
def test_openclaws_older_files_have_the_keys_of_its_database(log_of, listed, is_read):
    log = log_of("openclaw")
    expected = turns("openclaw")
    with log.database() as db:
        events = lines(*(json.loads(data) for [data] in db.execute("SELECT event_json FROM transcript_events")))
    log.path.unlink()
    files = dict.fromkeys(("a.jsonl", "a.trajectory.jsonl", "b.jsonl.deleted.1"), events)
    if listed:
        files["sessions.json"] = json.dumps({"agent:main:main": {"sessionId": log.id} | listed})
    lay_out(log.path.parents[1] / "sessions", files)
    assert (turns("openclaw"), len(conversations("openclaw"))) == (expected * is_read, is_read)
