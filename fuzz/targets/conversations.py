"""Each harness's log, and the statements that are found in a prompt.

A log is written as the tests write one. Its records are then damaged, as the text directs: each line of the text is a
JSON value, or else a string, that replaces one value in the log.
"""

import json
import re
import sqlite3
import sys
import tempfile
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path

from memfold.conversations.logs import UnreadableLogError
from memfold.conversations.readers import readers
from memfold.conversations.statements import lasting_statements

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from conversation_logs import HARNESSES, write_log

_TURNS = [("user", "Fire the kiln."), ("assistant", "It is lit."), ("user", "Thanks.")]
_COLUMNS = {"opencode": [("message", "data"), ("part", "data")], "openclaw": [("transcript_events", "event_json")]}


@cache
def _log(harness):
    """Return a log's file, and where each of its records is with its text."""
    file = write_log(harness, tempfile.mkdtemp(), Path("/work").absolute(), _TURNS, output_size=1).path
    if harness not in _COLUMNS:
        return file, dict(enumerate(file.read_text(encoding="utf-8").splitlines()))
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA journal_mode = OFF")
        return file, {
            (table, column, row): record
            for table, column in _COLUMNS[harness]
            for row, record in db.execute(f"SELECT rowid, {column} FROM {table}")
        }


def _places(container):
    for key in container if isinstance(container, dict) else range(len(container)):
        yield container, key
        if isinstance(container[key], dict | list):
            yield from _places(container[key])


def _damaged(records, text, choice):
    parsed = {where: json.loads(record) for where, record in records.items()}
    places = list(_places(parsed))
    for line in filter(None, text.split("\n")):
        container, key = places[(ord(line[0]) + choice) % len(places)]
        container[key] = line[1:]
        with suppress(ValueError):
            container[key] = json.loads(line[1:])
    return {where: json.dumps(record) for where, record in parsed.items()}


def _read(harness, file, position=""):
    with suppress(UnreadableLogError):
        for conversation in (reader := readers()[harness]).conversations_in(file):
            reading = reader.read(file, conversation, position)
            for turn in reading.turns:
                assert turn.role in ("user", "assistant"), "an unknown role"
                assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", turn.time), "a time in another form"
                assert b"\0" not in "".join([*turn, *conversation]).encode(), "text that cannot be stored"
            return reading
    return None


def _turns_of(*readings):
    return {turn.key: (turn.role, turn.text) for reading in readings for turn in reading.turns}


def lines(harness, text, choice):
    file, records = _log(harness)
    data = "".join(f"{record}\n" for record in _damaged(records, text, choice).values()).encode()
    cut = len(data) * choice // 256
    file.write_bytes(data[:cut])
    first = _read(harness, file)
    with file.open("ab") as stream:
        stream.write(data[cut:])
    if (whole := _read(harness, file)) and first and (rest := _read(harness, file, first.position)).is_continuation:
        assert _turns_of(first, rest).items() >= _turns_of(whole).items(), "reading in two parts loses a turn"


def database(harness, text, choice):
    file, records = _log(harness)
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        for (table, column, row), record in _damaged(records, text, choice).items():
            db.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", [record, row])
    if whole := _read(harness, file):
        assert not _read(harness, file, whole.position).turns, "a turn is read twice"


def statements(text, choice):
    for statement in lasting_statements(text):
        assert statement.strip(), "an empty statement"
        assert all(word in text.lower() for word in re.findall("[a-z]+", statement.lower())), "a word from nowhere"


DAMAGE = ['Anull\nZ[{"type":"text","text":"\\ud800"}]', "a1e999\n0{}\n9-1", "k<system-reminder>\n!true\nq[[]]"]
PROMPTS = [
    'From now on, always use tabs. It keeps diffs small.\n> quoted\n```\ncode\n```\nOk, "never" push',
    "以后都用中文回答。",
]
TARGETS = {
    **{harness: (partial(database if harness in _COLUMNS else lines, harness), DAMAGE) for harness in HARNESSES},
    "statements": (statements, PROMPTS),
}
