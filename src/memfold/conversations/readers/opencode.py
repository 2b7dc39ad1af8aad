"""OpenCode's logs: `opencode.db` in its data folder. Older versions kept a JSON file for each row, under `storage/`."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memfold.conversations.logs import Conversation, Reader, Reading, Turn, UnreadableLogError
from memfold.conversations.readers.databases import databases_at, reading_database, record_bytes
from memfold.conversations.readers.files import entries_in, logs_under, named_folder, stamp_of
from memfold.conversations.readers.injected import own_words
from memfold.conversations.readers.records import (
    OWN_TYPE,
    BadRecordError,
    Record,
    as_record,
    as_text,
    as_time,
    digest,
    head_match,
    parse_record,
    record_file_bytes,
    required_record,
)
from memfold.conversations.readers.turns import Turns

_OTHER_PARTS = frozenset(
    (
        *("tool", "reasoning", "step-start", "step-finish", "file", "patch", "snapshot", "agent", "subtask", "retry"),
        "compaction",
    )
)

# A session's own time does not move with each part, so its version also counts the parts and measures those of the
# last message, which grow while a reply is written. Of the other parts, only the index is read.
_SESSIONS = """
    WITH messages AS (SELECT session_id, min(time_created) AS started, count(*) AS total FROM message GROUP BY 1),
         parts AS (SELECT session_id, count(*) AS total, max(rowid) AS newest FROM part GROUP BY 1),
         last_messages AS (SELECT session_id, id, max(time_created) FROM message GROUP BY 1),
         last_parts AS (
             SELECT last_messages.session_id, total(length(data)) AS size
             FROM last_messages JOIN part ON message_id = last_messages.id GROUP BY 1)
    SELECT id, directory, started, time_updated, messages.total, parts.total, newest, size
    FROM session
    JOIN messages ON messages.session_id = id
    LEFT JOIN parts ON parts.session_id = id
    LEFT JOIN last_parts ON last_parts.session_id = id
    WHERE coalesce(parent_id, '') = ''
    ORDER BY started, session.rowid
"""
_MESSAGES = f"SELECT id, time_created, {record_bytes('data')} FROM message WHERE session_id = ? ORDER BY 2, 1"
_PARTS = f"SELECT message_id, id, {record_bytes('data')} FROM part WHERE session_id = ?"


class OpenCodeReader(Reader):
    harness = "opencode"

    def files(self) -> Iterator[tuple[str, str]]:
        folder = os.path.join(named_folder("XDG_DATA_HOME", "~/.local/share"), "opencode")
        if named := os.environ.get("OPENCODE_DB"):
            yield from databases_at(os.path.join(folder, named))
        else:  # a preview build has its channel in the name
            names = (entry.name for entry in entries_in(folder) if entry.name.startswith(("opencode.", "opencode-")))
            yield from databases_at(*(os.path.join(folder, name) for name in names if name.endswith(".db")))
        for path, stamp in logs_under(os.path.join(folder, "storage", "session"), ".json", depth=1):
            with suppress(OSError):  # a session without messages
                messages = os.path.join(folder, "storage", "message", os.path.basename(path).removesuffix(".json"))
                yield path, f"{stamp}+{stamp_of(os.stat(messages))}"

    def conversations_in(self, file: Path) -> list[Conversation]:
        if file.suffix == ".json":
            return _stored_conversations(file)
        with reading_database(file) as db:
            return [
                Conversation(as_text(id), as_text(folder), as_time(started) or as_time(0), digest(*version))
                for id, folder, started, *version in db.execute(_SESSIONS)
                if as_text(id) and os.path.isabs(as_text(folder))
            ]

    def read(self, file: Path, conversation: Conversation, position: str) -> Reading:
        turns = Turns(conversation.started)
        if file.suffix == ".json":
            _add_stored_turns(file, turns)
            return turns.since(position)
        with reading_database(file) as db:
            texts = _texts_by_message(db.execute(_PARTS, [conversation.id]), turns)
            for id, created, data in db.execute(_MESSAGES, [conversation.id]):
                if id in texts:
                    with turns.skipping_bad_record():
                        turns.add(_turn(parse_record(data or b""), created, texts[id]))
        return turns.since(position)

    def resume_command(self, conversation: Conversation) -> list[str]:
        return ["opencode", "--session", conversation.id]


def _texts_by_message(parts: Iterable[tuple[Any, Any, bytes | None]], turns: Turns) -> dict[Any, list[str]]:
    """Return each message's texts, in the order of their parts' ids."""
    texts = defaultdict(list)
    for message, id, data in parts:
        if (found := head_match(OWN_TYPE, data or b"")) and found[1].decode() in _OTHER_PARTS:
            continue
        with turns.skipping_bad_record():
            part = parse_record(data or b"")
            if as_text(part.get("type")) in _OTHER_PARTS or part.get("synthetic") or part.get("ignored"):
                continue
            if part.get("type") != "text" or not isinstance(part.get("text"), str):
                raise BadRecordError
            texts[message].append((as_text(id), as_text(part["text"])))
    return {message: [text for _, text in sorted(pairs)] for message, pairs in texts.items()}


def _turn(message: Record, created: Any, texts: list[str]) -> Turn | None:
    role = message.get("role")
    if role not in ("user", "assistant"):
        raise BadRecordError
    if message.get("summary") is True:  # written for compaction
        return None
    text = own_words(map(_unquoted, texts) if role == "user" else texts)
    # A fork's copies have new ids, but the same times.
    return Turn(digest(created, role, text), "user" if role == "user" else "assistant", as_time(created), text)


def _unquoted(prompt: str) -> str:
    """Undo the quoting that `opencode run` gives to an argument with a space in it."""
    if prompt.startswith('"') and prompt.endswith('"') and " " in prompt and not re.search(r'(?<!\\)"', prompt[1:-1]):
        return prompt[1:-1].replace('\\"', '"')
    return prompt


def _stored_conversations(file: Path) -> list[Conversation]:
    session = required_record(file)
    if not os.path.isabs(folder := as_text(session.get("directory"))):
        raise UnreadableLogError("it names no folder")
    started = as_time(as_record(session.get("time")).get("created")) or as_time(file.stat().st_mtime * 1000)
    return [] if session.get("parentID") else [Conversation(as_text(file.stem), folder, started)]


def _add_stored_turns(file: Path, turns: Turns) -> None:
    """Read `message/SESSION/ID.json` and `part/MESSAGE/ID.json`. The ids sort by time."""
    storage = file.parents[2]
    for path, _ in sorted(logs_under(str(storage / "message" / file.stem), ".json")):
        parts = logs_under(str(storage / "part" / Path(path).stem), ".json")
        texts = _texts_by_message(((path, part, record_file_bytes(part)) for part, _ in parts), turns)
        if texts:
            with turns.skipping_bad_record():
                message = parse_record(record_file_bytes(path))
                turns.add(_turn(message, as_record(message.get("time")).get("created"), texts[path]))
