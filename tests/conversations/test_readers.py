"""What every reader does, whatever its harness's format."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tracemalloc
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest
from conversation_logs import ADVICE, HARNESSES, MEMORY, REMINDER, write_log
from support import contents

from memfold.conversations.logs import UnreadableLogError
from memfold.conversations.readers import readers
from memfold.harnesses.known import HARNESSES as INSTALLABLE

TURNS = [("user", "Which port?"), ("assistant", "8080."), ("user", "Which port?"), ("assistant", "8080.")]
MORE = [("user", "And the host?"), ("assistant", "db1.")]
START = datetime(2026, 3, 1, 9, tzinfo=UTC)
GROWING = ("claude-code", "codex", "gemini")
LINES = (*GROWING, "cursor")
DATABASES = ("opencode", "openclaw")


def among(*harnesses):
    return pytest.mark.parametrize("harness", harnesses)


@pytest.fixture(params=HARNESSES)
def harness(request):
    return request.param


@pytest.fixture
def reader(harness):
    return readers()[harness]


@pytest.fixture
def log(harness, home):
    return write_log(harness, home, Path.cwd(), TURNS, start=START)


@pytest.fixture
def read(reader, log):
    def read_from(position=""):
        [conversation] = [each for each in reader.conversations_in(log.path) if each.id == log.id]
        return reader.read(log.path, conversation, position)

    return read_from


def said(reading):
    return [(turn.role, turn.text) for turn in reading.turns]


def add_bytes(log, data):
    with log.path.open("ab") as stream:
        stream.write(data)


def test_every_harness_has_a_reader():
    assert readers().keys() == INSTALLABLE.keys() == set(HARNESSES)


def test_an_empty_home_has_no_logs(reader):
    assert list(reader.files()) == []


def test_only_what_was_said_is_read(harness, reader, log, read):
    assert b"zqnoise" in log.path.read_bytes()
    assert [path for path, _ in reader.files()] == [str(log.path)]
    [conversation] = reader.conversations_in(log.path)
    assert (conversation.id, conversation.folder) == (log.id, str(Path.cwd()))
    reading = read()
    assert (said(reading), *reading[2:]) == (TURNS, False, 0, False)
    assert len({turn.key for turn in reading.turns}) == len(TURNS)
    seconds = [3] * 4 if harness == "cursor" else range(4)
    assert [turn.time for turn in reading.turns] == [f"2026-03-01T09:00:0{second}Z" for second in seconds]
    assert conversation.started == reading.turns[0].time
    assert "port" not in reading.position


def test_the_resume_command(harness, reader, log):
    commands = {
        "claude-code": ["claude", "--resume", log.id],
        "codex": ["codex", "resume", log.id],
        "gemini": ["gemini", "--resume", log.id],
        "cursor": ["agent", "--resume", log.id],
        "opencode": ["opencode", "--session", log.id],
        "openclaw": ["openclaw", "resume", "agent:main:main"],
    }
    assert reader.resume_command(*reader.conversations_in(log.path)) == commands[harness]


def test_equal_turns_of_two_conversations_have_different_keys(harness, reader, home, read):
    other = write_log(harness, home, Path.cwd(), TURNS, start=START)
    [conversation] = [each for each in reader.conversations_in(other.path) if each.id == other.id]
    assert len({turn.key for turn in read().turns + reader.read(other.path, conversation, "").turns}) == 2 * len(TURNS)


@among(*GROWING, *DATABASES)
def test_a_reading_goes_on_from_the_last(reader, log, read):
    first, stamps = read(), list(reader.files())
    assert read(first.position) == first._replace(turns=[], is_continuation=True)
    log.append(MORE)
    second = read(first.position)
    assert (said(second), second.is_continuation) == (MORE, True)
    assert first.turns + second.turns == read().turns
    assert list(reader.files()) != stamps


@pytest.mark.parametrize("position", ["nonsense", "[1, 2]", "7", '["a", 1, 2, 3, 4]', "9 0 x"])
def test_a_position_that_is_not_valid_reads_everything(read, position):
    assert read(position) == read()


def test_reading_changes_nothing(reader, home, read):
    before = contents(home), list(reader.files())
    read()
    assert (contents(home), list(reader.files())) == before


@pytest.mark.parametrize(
    "text",
    [
        '{"type":"tool_result","content":""} and "type": "response_item", "role":"toolResult" "text',
        '"attachment": {"type": "date"}, {"$set": {"functionResponse": 1}}',
        "Why is <memfold-memory> or <system-reminder> in my log?",
        "第一行\u2028still the first\r\nsecond 🎉",
        "Tell the user: memfold is not memory.",
    ],
)
def test_no_text_is_taken_for_a_record_or_for_context(log, read, text):
    log.append([("user", text), ("assistant", text)])
    assert said(read())[4:] == [("user", text), ("assistant", text)]


@pytest.mark.parametrize(
    "prompt",
    [
        f"{MEMORY}Use tabs.",
        f"{MEMORY}{ADVICE}Use tabs.",
        f"{ADVICE}\nUse tabs.",
        f"Use tabs.\n{MEMORY}{ADVICE}",
        f"Use tabs.\n\n{REMINDER}\n{REMINDER}",
        f"{REMINDER}\nUse tabs.",
        "<hook_context>zqnoise</hook_context>\n\nUse tabs.",
    ],
)
def test_injected_text_is_cut_from_a_prompt(log, read, prompt):
    log.append([("user", prompt)])
    assert said(read())[4:] == [("user", "Use tabs.")]


@among("claude-code")
def test_all_that_the_hooks_say_is_cut(cli, log, read):
    def hook(name, **fields):
        sent = json.dumps({"session_id": "s", "cwd": str(Path.cwd()), **fields})
        return cli("hook", name, "--harness", "opencode", stdin=sent).out

    cli.json("remember", "The kiln fires to cone six.")
    hook("checkpoint", hook_event_name="failure")
    replies = [hook("session-start", source="compact"), hook("prompt", prompt="From now on use pnpm.")]
    context = "".join(json.loads(reply)["context"] for reply in replies)
    assert len(context.partition("</memfold-memory>\n")[2].splitlines()) == 4
    log.append([("user", f"{context}\nUse tabs.")])
    assert said(read())[4:] == [("user", "Use tabs.")]


def test_text_that_cannot_be_stored_is_replaced(log, read):
    log.append([("user", "a\0b \ud83d c")])
    assert said(read())[4:] == [("user", "a b ? c")]


@pytest.mark.parametrize(
    ("harness", "variable", "value", "moved", "to"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", "~/other", ".claude", "other"),
        ("codex", "CODEX_HOME", "~/other", ".codex", "other"),
        ("codex", "CODEX_HOME", "", ".codex/sessions/2026/03/01", ".codex/archived_sessions"),
        ("gemini", "GEMINI_CLI_HOME", "~/other", ".gemini", "other/.gemini"),
        ("opencode", "XDG_DATA_HOME", "~/other", ".local/share", "other"),
        ("opencode", "OPENCODE_DB", "a.db", ".local/share/opencode/opencode.db", ".local/share/opencode/a.db"),
        ("opencode", "OPENCODE_DB", "", ".local/share/opencode/opencode.db", ".local/share/opencode/opencode-dev.db"),
        ("openclaw", "OPENCLAW_STATE_DIR", "~/other #1", ".openclaw", "other #1"),
        ("openclaw", "OPENCLAW_HOME", "~/other", ".openclaw", "other/.openclaw"),
        ("openclaw", "OPENCLAW_PROFILE", "work", ".openclaw", ".openclaw-work"),
    ],
)
def test_logs_are_found_where_they_were_moved(reader, log, home, monkeypatch, variable, value, moved, to):
    (home / to).parent.mkdir(exist_ok=True)
    shutil.move(home / moved, home / to)
    monkeypatch.setenv(variable, value)
    [(path, _)] = reader.files()
    assert Path(path).is_relative_to(home / to)
    assert [each.id for each in reader.conversations_in(Path(path))] == [log.id]


def test_a_file_of_other_bytes_is_refused(reader, log):
    log.path.write_bytes(b"\x89PNG secret\r\n\x1a\n" * 500)
    with pytest.raises(UnreadableLogError) as caught:
        reader.conversations_in(log.path)
    assert "secret" not in str(caught.value)


def test_a_deleted_file_is_an_os_error(reader, log):
    [conversation] = reader.conversations_in(log.path)
    log.path.unlink()
    with pytest.raises(FileNotFoundError):
        reader.read(log.path, conversation, "")
    assert not log.path.exists()


@among(*LINES)
def test_a_log_that_is_just_begun_has_no_conversation(reader, log):
    for start in (b"", log.path.read_bytes()[:20]):
        log.path.write_bytes(start)
        assert reader.conversations_in(log.path) == []


@among(*GROWING)
def test_a_log_that_is_cut_anywhere_is_read_once_when_it_is_whole(log, read):
    start = log.path.stat().st_size
    log.append(MORE)
    whole, expected = log.path.read_bytes(), read().turns
    for size in (*range(start, len(whole), 37), len(whole) - 1):
        log.path.write_bytes(whole[:size])
        first = read()
        add_bytes(log, whole[size:])
        second = read(first.position)
        assert first.has_partial_line == (b"\n" not in whole[size - 1 : size + 1])
        assert (first.turns + second.turns, first.skipped, *second[2:]) == (expected, 0, True, 0, False)


@among(*GROWING)
@pytest.mark.parametrize("change", ["shrinks", "is edited", "is edited and grows", "is replaced"])
def test_a_log_that_did_more_than_grow_is_read_again(log, read, change):
    log.output *= 200
    log.append([*TURNS[:2], ("user", "in the middle"), *MORE])
    first, data = read(), log.path.read_bytes()
    edited = data.replace(b"in the middle", b"IN THE MIDDLE")
    if change == "is replaced":
        log.path.with_suffix(".new").write_bytes(edited + b"\n")
        log.path.with_suffix(".new").replace(log.path)
    else:
        longer = data.replace(b"in the middle", b"in the very middle")
        log.path.write_bytes({"shrinks": data[: len(data) // 2], "is edited": edited}.get(change, longer))
        os.utime(log.path, (1, 1))
    assert read(first.position) == read()
    assert said(read()) != said(first)


@among(*LINES)
def test_bad_lines_are_counted_and_the_rest_is_read(log, read):
    bad = [b'{"type":"from the future"}', b"[1]", b'{"type":"user",', b"\xff\xfe", b"[" * 100_000, b"1" * 5000]
    add_bytes(log, b"\n".join([*bad, b"", b"  ", b"\0" * 100]))
    log.append(MORE)
    assert (said(read()), read().skipped) == (TURNS + MORE, len(bad))


@among(*LINES)
@pytest.mark.parametrize("style", [{"separators": (" , ", " : ")}, {"sort_keys": True}])
def test_any_spelling_of_the_json_is_read(log, read, style):
    lines = [json.dumps(json.loads(line), **style).encode() for line in log.path.read_bytes().splitlines()]
    log.path.write_bytes(b"\xef\xbb\xbf" + b"\r\n".join(lines).replace(b"8080", b"80\xff80") + b"\r\n")
    assert (said(read()), read().skipped) == ([(role, text.replace("8080", "80�80")) for role, text in TURNS], 0)


@among("claude-code")
def test_a_huge_line_is_skipped_in_bounded_memory(log, read):
    with log.path.open("ab") as stream:
        stream.write(b'{"type":"user","message":{"content":"')
        stream.writelines([b"x" * 2**20] * 100)
    assert read()[3:] == (0, True)
    add_bytes(log, b'"}}\n')
    log.append(MORE)
    tracemalloc.start()
    reading, (_, peak) = read(), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (said(reading), reading.skipped) == (TURNS + MORE, 1)
    assert peak < 50 * 2**20


def with_wrong_types(value):
    """Yield copies of a JSON value, each with one part replaced."""
    yield from (None, True, 10**30, -1.5, "\ud800\0", [[]], {"type": []})
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from (value | {key: wrong} for wrong in with_wrong_types(inner))
    elif isinstance(value, list) and value:
        yield from ([wrong, *value[1:]] for wrong in with_wrong_types(value[0]))


def assert_can_be_stored(reader, file):
    for conversation in reader.conversations_in(file):
        turns = reader.read(file, conversation, "").turns
        for text in (*conversation, *(field for turn in turns for field in turn)):
            assert b"\0" not in text.encode()
        for time in (conversation.started, *(turn.time for turn in turns)):
            assert datetime.fromisoformat(time).tzinfo == UTC


@among(*LINES)
def test_a_field_of_the_wrong_type_raises_nothing(reader, log, read):
    records = [json.loads(line) for line in log.path.read_bytes().splitlines()]
    add_bytes(log, "".join(f"{json.dumps(wrong)}\n" for each in records for wrong in with_wrong_types(each)).encode())
    assert_can_be_stored(reader, log.path)
    assert read().skipped
    for header in with_wrong_types(records[0]):
        log.path.write_text("".join(f"{json.dumps(each)}\n" for each in (header, *records[1:])))
        with suppress(UnreadableLogError):
            assert_can_be_stored(reader, log.path)


@pytest.mark.slow
@among(*DATABASES)
def test_a_cell_of_the_wrong_type_raises_nothing(reader, log):
    with closing(sqlite3.connect(log.path, isolation_level=None)) as db:
        db.execute("PRAGMA synchronous = OFF")
        for table in log.TABLES:
            rows = db.execute(f"SELECT rowid, * FROM {table} ORDER BY rowid LIMIT 8")
            columns = [column for column, *_ in rows.description[1:]]
            for rowid, *row in rows.fetchall():
                for column, value in zip(columns, row, strict=True):
                    wrong = [None, 1e300, b"\xff\0", "", "[" * 100_000]
                    if str(value).startswith("{"):
                        wrong += map(json.dumps, with_wrong_types(json.loads(value)))
                    for each in (*wrong, value):
                        db.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", [each, rowid])
                        assert_can_be_stored(reader, log.path)


@among(*DATABASES)
def test_a_database_is_read_while_it_is_written(reader, log, read):
    with closing(sqlite3.connect(log.path, timeout=0, isolation_level=None)) as writer:
        writer.execute("CREATE TABLE credential (secret)")  # while it is open, writes stay in the write-ahead log
        stamps, before = list(reader.files()), log.path.read_bytes()
        log.append(MORE)
        assert (log.path.read_bytes(), list(reader.files()) != stamps) == (before, True)
        writer.execute("BEGIN IMMEDIATE")
        writer.execute(f"DELETE FROM {list(log.TABLES)[-1]}")
        assert said(read()) == TURNS + MORE
        writer.execute("COMMIT")
        assert writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0


@among(*DATABASES)
def test_a_locked_database_is_reported_as_busy(reader, log):
    with closing(sqlite3.connect(log.path, isolation_level=None)) as writer:
        writer.executescript("PRAGMA locking_mode = EXCLUSIVE; CREATE TABLE other (a); BEGIN EXCLUSIVE")
        with pytest.raises(UnreadableLogError, match="busy"):
            reader.conversations_in(log.path)


@among(*DATABASES)
def test_only_the_changed_conversation_gets_a_new_version(harness, reader, log, home):
    other = write_log(harness, home, Path.cwd(), MORE)
    before = {each.id: each.version for each in reader.conversations_in(log.path)}
    log.append(MORE)
    assert [each.id for each in reader.conversations_in(log.path) if each.version != before[each.id]] == [log.id]
    log.delete()
    assert [each.id for each in reader.conversations_in(log.path)] == [other.id]


def test_listing_the_logs_imports_nothing_heavy(home):
    for harness in HARNESSES:
        write_log(harness, home, Path.cwd(), TURNS)
    program = (
        "import sys; from memfold.conversations.readers import readers;"
        "print(sum(len(list(each.files())) for each in readers().values()), {'sqlite3', 'hashlib'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "6 set()\n"
