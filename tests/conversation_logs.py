"""Writes fictional conversation logs in each harness's format, for tests and benchmarks.

Around the turns goes all that a real log also holds: tool calls and output, thinking, injected context and repeated
prompts. Each piece of that has the word `zqnoise`, so a search for it must find nothing.
"""

import hashlib
import itertools
import json
import os
import re
import sqlite3
import uuid
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

NOISE = "zqnoise"
MEMORY = f"<memfold-memory>\nRecalled from saved notes.\n- {NOISE} note\n</memfold-memory>\n"
ADVICE = f"Your long-term memory is the memfold store /srv/{NOISE}. With memfold's tools or commands, search it.\n"
REMINDER = f"<system-reminder>\n{NOISE} reminder\n</system-reminder>"
_OUTPUT_LINE = f'    if row["state"] == "{NOISE}":  # checked again after each retry of the upload\n'
_logs_written = itertools.count()


def write_log(harness, home, folder, turns, *, id=None, start=None, output_size=200):
    """Write a conversation that was held in `folder`, and return its `Log`.

    `turns` is a list of (role, text). They are a second apart from `start`, which is an hour ago by default. Before
    each reply the agent calls a tool, whose output has about `output_size` characters. Cursor's logs have no times, so
    there the file is dated by its last turn.
    """
    start = start or datetime.now(UTC).replace(microsecond=0) - timedelta(hours=1)
    log = _FORMATS[harness](Path(home), str(folder), id or str(uuid.uuid4()), start, output_size)
    log.path.parent.mkdir(parents=True, exist_ok=True)
    log.begin()
    log.append(turns)
    return log


class Log:
    """One conversation. `path` is its file, which holds other conversations too if it is a database."""

    def __init__(self, home, folder, id, start, output_size):
        self.folder, self.id, self.now = folder, id, start
        self.output = _OUTPUT_LINE * max(output_size // len(_OUTPUT_LINE), 1)
        self.path = home / self.place()
        self._ids = 0
        # OpenCode's copies are known by their time and text, so two conversations should not share a millisecond.
        self._millisecond = next(_logs_written) % 1000

    def append(self, turns):
        records = []
        for role, text in turns:
            records += {"user": self.prompt, "assistant": self.reply}[role](text)
            self.now += timedelta(seconds=1)
        self.write(records)

    def delete(self):
        self.path.unlink()

    def write(self, records):
        with self.path.open("a", encoding="utf-8", errors="backslashreplace", newline="") as stream:
            stream.writelines(f"{_compact(record)}\n" for record in records)

    def new_id(self):
        """Ids sort in the order in which they were made."""
        self._ids += 1
        return f"{self._ids:08}-{self.id}"

    @property
    def timestamp(self):
        return f"{self.now:%Y-%m-%dT%H:%M:%S}.000Z"

    @property
    def milliseconds(self):
        return int(self.now.timestamp()) * 1000 + self._millisecond


def _compact(record):
    return json.dumps(record, separators=(",", ":"), ensure_ascii=False)


def _text(text):
    return {"type": "text", "text": text}


class _ClaudeCode(Log):
    def place(self):
        return f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', self.folder)[:200]}/{self.id}.jsonl"

    def begin(self):
        context = {"type": "hook_additional_context", "content": [MEMORY + ADVICE], "hookEvent": "SessionStart"}
        caveat = f"<local-command-caveat>{NOISE}</local-command-caveat>"
        self.write([self.record("attachment", attachment=context), self.message("user", caveat, isMeta=True)])

    def record(self, kind, **fields):
        shared = {"uuid": self.new_id(), "timestamp": self.timestamp, "cwd": self.folder, "sessionId": self.id}
        return {"parentUuid": None, "isSidechain": False, "type": kind, **fields, **shared}

    def message(self, role, content, **fields):
        return self.record(role, message={"role": role, "content": content}, **fields)

    def prompt(self, text):
        return [
            {"type": "queue-operation", "operation": "enqueue", "content": f"{NOISE} {text}"},
            self.message("user", [_text(text), _text(REMINDER)]),
            self.record("attachment", attachment={"type": "hook_additional_context", "content": [MEMORY]}),
            {"type": "last-prompt", "lastPrompt": f"{NOISE} {text}", "sessionId": self.id},
        ]

    def reply(self, text):
        call = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": f"grep -r {NOISE}"}}
        result = {"tool_use_id": "t1", "type": "tool_result", "content": self.output}
        return [
            self.message("assistant", [{"type": "thinking", "thinking": f"{NOISE} thought", "signature": "c2ln"}]),
            self.message("assistant", [call]),
            self.message("user", [result], toolUseResult={"stdout": self.output, "stderr": ""}),
            self.message("assistant", [_text(text)]),
        ]


class _Codex(Log):
    def place(self):
        return f".codex/sessions/{self.now:%Y/%m/%d}/rollout-{self.now:%Y-%m-%dT%H-%M-%S}-{self.id}.jsonl"

    def begin(self):
        header = {"id": self.id, "timestamp": self.timestamp, "cwd": self.folder, "source": "cli"}
        header |= {"base_instructions": {"text": f"{NOISE} instructions"}, "history_mode": "paginated"}
        context = f"<environment_context>{NOISE}</environment_context>"
        self.write([self.record("session_meta", header), self.message("user", context)])

    def record(self, kind, payload):
        return {"timestamp": self.timestamp, "type": kind, "payload": payload}

    def message(self, role, text):
        content = [{"type": "output_text" if role == "assistant" else "input_text", "text": text}]
        return self.record("response_item", {"type": "message", "role": role, "content": content})

    def item(self, kind, **fields):
        item = {"type": kind, "id": self.new_id(), **fields}
        payload = {"type": "item_completed", "thread_id": self.id, "turn_id": self.new_id(), "item": item}
        return self.record("event_msg", payload)

    def prompt(self, text):
        return [
            self.record("event_msg", {"type": "task_started", "turn_id": self.new_id()}),
            self.message("user", f"{NOISE} {text}"),
            self.item("UserMessage", content=[_text(text)]),
            self.message("developer", MEMORY + ADVICE),
        ]

    def reply(self, text):
        return [
            self.item("Reasoning", summary_text=[f"{NOISE} thought"]),
            self.record("response_item", {"type": "function_call", "name": "exec_command", "arguments": NOISE}),
            self.item("CommandExecution", command=["grep", NOISE], aggregated_output=self.output),
            self.record("response_item", {"type": "function_call_output", "output": self.output}),
            self.item("AgentMessage", content=[{"type": "Text", "text": text}]),
            self.message("assistant", f"{NOISE} {text}"),
            self.record("event_msg", {"type": "task_complete", "last_agent_message": f"{NOISE} {text}"}),
        ]


class _Gemini(Log):
    def place(self):
        self.hash = hashlib.sha256(self.folder.encode()).hexdigest()
        return f".gemini/tmp/project-{self.hash[:8]}/chats/session-{self.now:%Y-%m-%dT%H-%M}-{self.id}.jsonl"

    def begin(self):
        (self.path.parents[1] / ".project_root").write_text(self.folder, encoding="utf-8")
        header = {"sessionId": self.id, "projectHash": self.hash, "startTime": self.timestamp, "kind": "main"}
        self.write([header, self.message("user", [{"text": f"<session_context>\n{NOISE}\n</session_context>"}])])

    def message(self, kind, content, **fields):
        return {"id": self.new_id(), "timestamp": self.timestamp, "type": kind, "content": content, **fields}

    def prompt(self, text):
        context = (MEMORY + ADVICE).replace("<", "&lt;").replace(">", "&gt;")
        parts = [{"text": text}, {"text": f"<hook_context>{context}</hook_context>"}]
        return [self.message("user", parts), {"$set": {"lastUpdated": self.timestamp}}]

    def reply(self, text):
        result = [{"functionResponse": {"id": "t1", "name": "grep", "response": {"output": self.output}}}]
        calling = self.message("gemini", "", thoughts=[{"subject": NOISE, "description": f"{NOISE} thought"}])
        return [
            calling,
            calling | {"toolCalls": [{"id": "t1", "name": "grep", "args": {"pattern": NOISE}, "result": result}]},
            self.message("user", result),
            self.message("info", f"{NOISE} notice"),
            self.message("gemini", text, thoughts=[]),
        ]


class _Cursor(Log):
    def place(self):
        slug = re.sub("[^A-Za-z0-9]+", "-", self.folder).strip("-")
        return f".cursor/projects/{slug}/agent-transcripts/{self.id}/{self.id}.jsonl"

    def begin(self):
        trust = json.dumps({"workspacePath": self.folder})
        (self.path.parents[2] / ".workspace-trusted").write_text(trust, encoding="utf-8")

    def write(self, records):
        super().write(records)
        os.utime(self.path, (self.now.timestamp() - 1,) * 2)

    def prompt(self, text):
        wrapped = f"<attached_files>{NOISE}</attached_files>\n<user_query>\n{text}\n</user_query>"
        return [{"role": "user", "message": {"content": [_text(wrapped)]}}]

    def reply(self, text):
        call = {"type": "tool_use", "name": "Write", "input": {"contents": self.output}}
        return [
            {"role": "assistant", "message": {"content": [_text("[REDACTED]"), call]}},
            {"role": "assistant", "message": {"content": [_text(f"{text}\n\n[REDACTED]")]}},
            {"type": "turn_ended", "status": NOISE},
        ]


class _DatabaseLog(Log):
    @contextmanager
    def database(self):
        with closing(sqlite3.connect(self.path)) as db:
            db.executescript(f"PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; {self.SCHEMA}")
            with db:
                yield db

    def delete(self):
        with self.database() as db:
            for table, column in self.TABLES.items():
                db.execute(f"DELETE FROM {table} WHERE {column} = ?", [self.id])


class _OpenCode(_DatabaseLog):
    SCHEMA = """
        CREATE TABLE IF NOT EXISTS session (
            id TEXT PRIMARY KEY, parent_id, directory, title, time_created, time_updated);
        CREATE TABLE IF NOT EXISTS message (id TEXT PRIMARY KEY, session_id TEXT, time_created, time_updated, data);
        CREATE TABLE IF NOT EXISTS part (
            id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT, time_created, time_updated, data);
        CREATE INDEX IF NOT EXISTS message_session ON message (session_id, time_created, id);
        CREATE INDEX IF NOT EXISTS part_message ON part (message_id, id);
        CREATE INDEX IF NOT EXISTS part_session ON part (session_id);
    """
    TABLES = {"session": "id", "message": "session_id", "part": "session_id"}  # noqa: RUF012

    def place(self):
        return ".local/share/opencode/opencode.db"

    def begin(self):
        with self.database() as db:
            row = [self.id, self.folder, f"{NOISE} title", self.milliseconds, self.milliseconds]
            db.execute("INSERT INTO session VALUES (?, NULL, ?, ?, ?, ?)", row)

    def write(self, records):
        with self.database() as db:
            for time, message, parts in records:
                id = f"msg_{self.new_id()}"
                db.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", [id, self.id, time, time, json.dumps(message)])
                rows = [(f"prt_{self.new_id()}", id, self.id, time, time, json.dumps(part)) for part in parts]
                db.executemany("INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)", rows)
            db.execute("UPDATE session SET time_updated = ? WHERE id = ?", [self.milliseconds, self.id])

    def prompt(self, text):
        parts = [_text(text), _text(MEMORY + ADVICE) | {"synthetic": True}]
        return [(self.milliseconds, {"role": "user", "summary": {"diffs": []}}, parts)]

    def reply(self, text):
        tool = {"type": "tool", "tool": "grep", "state": {"input": {"pattern": NOISE}, "output": self.output}}
        parts = [{"type": "step-start"}, {"type": "reasoning", "text": f"{NOISE} thought"}, tool, _text(text)]
        times = {"created": self.milliseconds, "completed": self.milliseconds}
        return [(self.milliseconds, {"role": "assistant", "time": times}, parts)]


class _OpenClaw(_DatabaseLog):
    SCHEMA = """
        CREATE TABLE IF NOT EXISTS session_windows (
            session_id TEXT PRIMARY KEY, session_key, chat_type, spawned_by, transcript_updated_at);
        CREATE TABLE IF NOT EXISTS transcript_events (
            session_id TEXT, seq INTEGER, event_json, event_zstd, PRIMARY KEY (session_id, seq));
    """
    TABLES = {"session_windows": "session_id", "transcript_events": "session_id"}  # noqa: RUF012

    def place(self):
        return ".openclaw/agents/main/agent/openclaw-agent.sqlite"

    def begin(self):
        with self.database() as db:
            db.execute("INSERT INTO session_windows VALUES (?, 'agent:main:main', 'direct', NULL, 0)", [self.id])
        self.write([{"type": "session", "id": self.id, "timestamp": self.timestamp, "cwd": self.folder}])

    def write(self, records):
        with self.database() as db:
            [[first]] = db.execute("SELECT count(*) FROM transcript_events WHERE session_id = ?", [self.id])
            rows = [(self.id, seq, json.dumps(record)) for seq, record in enumerate(records, first)]
            db.executemany("INSERT INTO transcript_events VALUES (?, ?, ?, NULL)", rows)
            update = "UPDATE session_windows SET transcript_updated_at = ? WHERE session_id = ?"
            db.execute(update, [self.milliseconds, self.id])

    def message(self, role, content, **fields):
        message = {"role": role, "content": content, **fields}
        return {"type": "message", "id": self.new_id(), "timestamp": self.timestamp, "message": message}

    def prompt(self, text):
        return [
            self.message("user", f"{NOISE} from another agent", provenance={"kind": "inter_session"}),
            self.message("user", f"{MEMORY}{ADVICE}\n{text}"),
            {"type": "custom_message", "id": self.new_id(), "content": f"{NOISE} context"},
        ]

    def reply(self, text):
        call = {"type": "toolCall", "id": "t1", "name": "exec", "arguments": {"command": f"grep {NOISE}"}}
        return [
            self.message("assistant", [{"type": "thinking", "thinking": f"{NOISE} thought"}, call]),
            self.message("toolResult", [_text(self.output)]),
            self.message("assistant", [_text(text)]),
            self.message("assistant", [_text(f"{NOISE} {text}")], model="delivery-mirror"),
        ]


_FORMATS = {
    "claude-code": _ClaudeCode,
    "codex": _Codex,
    "gemini": _Gemini,
    "cursor": _Cursor,
    "opencode": _OpenCode,
    "openclaw": _OpenClaw,
}
HARNESSES = tuple(_FORMATS)
