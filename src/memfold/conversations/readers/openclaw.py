"""OpenClaw's logs: `agents/AGENT/agent/openclaw-agent.sqlite` in its state folder.

Older versions wrote the same events to `agents/AGENT/sessions/ID.jsonl`.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memfold.conversations.logs import Conversation, Reading, Turn, UnreadableLogError
from memfold.conversations.readers.databases import (
    database_stamp,
    databases_at,
    has_table,
    reading_database,
    record_bytes,
)
from memfold.conversations.readers.files import folders_in, logs_under, named_folder
from memfold.conversations.readers.injected import own_words, without_blocks
from memfold.conversations.readers.json_lines import JsonLinesReader, State, records_in, time_of
from memfold.conversations.readers.records import (
    OWN_TYPE,
    BadRecordError,
    Record,
    as_record,
    as_text,
    as_time,
    digest,
    head_match,
    optional_record,
    parse_record,
    text_blocks,
)
from memfold.conversations.readers.turns import Turns

if TYPE_CHECKING:
    import sqlite3

_OTHER_KINDS = frozenset(
    (
        *("session", "session_info", "custom", "custom_message", "compaction", "branch_summary", "label", "leaf"),
        *("reset", "model_change", "thinking_level_change"),
    )
)
_OTHER_ROLES = ("toolResult", "bashExecution", "custom", "system")
# The parts of a session's key that mark other people's words, or a prompt that no person wrote.
_OTHER_ROUTES = frozenset(("group", "channel", "cron", "hook", "subagent"))
_INJECTED_STARTS = ("[OpenClaw ", "[Inter-session message]")
_SILENT_REPLIES = ("NO_REPLY", "HEARTBEAT_OK")
# A heading and then a JSON block or a paragraph, which tell who sent a message and what it answers.
_CHANNEL_HEADING = r".*(?:⟦openclaw:ctx⟧|\(untrusted[\w ,]{0,200}\):)\n"
_CHANNEL_CONTEXT = rf"(?m)^{_CHANNEL_HEADING}(?:```json\n(?:(?!```|{_CHANNEL_HEADING}).*\n)++```|(?:.+\n?)*)"
_TIME_PREFIX = r"^\s*\[[A-Za-z]{3} \d{4}-\d\d-\d\d \d\d:\d\d[^\]]*\]"

_KIND_AND_ROLE = OWN_TYPE + rb'(?:[^{\[]*"message"\s*:\s*\{\s*"role"\s*:\s*"(\w+)")?'

_FIRST_EVENT = f"SELECT {record_bytes('event_json')} FROM transcript_events WHERE session_id = ? ORDER BY seq LIMIT 1"
_EVENTS = f"""
    SELECT seq, {record_bytes("event_json")}, {{outline}} FROM transcript_events WHERE session_id = ? ORDER BY seq
"""
_SEARCH_ROW = "SELECT message_id, timestamp, role, text FROM session_transcript_fts WHERE rowid = ? AND session_id = ?"
# The key that marks an event whose text is still to be found.
_COMPRESSED = "memfold compressed"
_EVENT_COUNTS = "SELECT count(*), max(seq) FROM transcript_events WHERE session_id = ?"


class OpenClawReader(JsonLinesReader):
    harness = "openclaw"

    def __init__(self) -> None:
        # For one version of one database: the rows of its search table, by session.
        self._search_rows: tuple[tuple[Path, str] | None, dict[str, list[int]]] = None, {}

    def files(self) -> Iterator[tuple[str, str]]:
        for agent in folders_in(os.path.join(_state_folder(), "agents")):
            yield from databases_at(os.path.join(agent, "agent", "openclaw-agent.sqlite"))
            for path, stamp in logs_under(os.path.join(agent, "sessions"), ".jsonl"):
                if os.path.basename(path).count(".") == 1:  # not a trajectory, a checkpoint or a deleted session
                    yield path, stamp

    def conversations_in(self, file: Path) -> list[Conversation]:
        if file.suffix == ".jsonl":
            return _conversations_in_lines(file)
        with reading_database(file) as db:
            return list(_conversations_in_database(db))

    def read(self, file: Path, conversation: Conversation, position: str) -> Reading:
        if file.suffix == ".jsonl":
            return super().read(file, conversation, position)
        turns, version = Turns(conversation.started), (file, database_stamp(str(file)))
        events: list[Record] = []
        with reading_database(file) as db:
            columns = [row[1] for row in db.execute("PRAGMA table_info(transcript_events)")]
            query = _EVENTS.format(outline=record_bytes("navigation_json") if "navigation_json" in columns else "NULL")
            for seq, plain, outline in db.execute(query, [conversation.id]):
                if not (plain and self.is_known_to_hold_no_turn(plain)):
                    with turns.skipping_bad_record():
                        event = _outlined_event(outline) if plain is None else parse_record(plain)
                        events.append({"id": f"{conversation.id} {seq}"} | event)
            # Without the search table, such events have no content, and are counted as skipped.
            if any(_COMPRESSED in event for event in events) and has_table(db, "session_transcript_fts"):
                events = list(_with_texts(events, self._searchable_events(db, version, conversation.id)))
        for event in events:
            with turns.skipping_bad_record():
                turns.add(self.turn_in(event, State()))
        return turns.since(position)

    def _searchable_events(self, db: "sqlite3.Connection", version: tuple[Path, str], session: str) -> list[Record]:
        """Return a session's messages from the search table. It has no index, so one scan serves every session."""
        scanned, rowids = self._search_rows
        if scanned != version:
            rowids = defaultdict(list)
            for rowid, owner in db.execute("SELECT rowid, session_id FROM session_transcript_fts"):
                rowids[owner].append(rowid)
            self._search_rows = version, rowids
        return [
            {"type": "message", "id": as_text(id), "timestamp": time, "message": {"role": role, "content": text}}
            for rowid in rowids.get(session, ())
            for id, time, role, text in db.execute(_SEARCH_ROW, [rowid, session])
        ]

    def resume_command(self, conversation: Conversation) -> list[str]:
        return ["openclaw", "resume", conversation.resume_id or conversation.id]

    def is_known_to_hold_no_turn(self, line: bytes) -> bool:
        found = head_match(_KIND_AND_ROLE, line)
        return found is not None and (found[1].decode() in _OTHER_KINDS or found[2] == b"toolResult")

    def turn_in(self, record: Record, state: State) -> Turn | None:
        message = as_record(record.get("message"))
        role = message.get("role")
        if as_text(record.get("type")) in _OTHER_KINDS or role in _OTHER_ROLES:
            return None
        if record.get("type") != "message" or role not in ("user", "assistant"):
            raise BadRecordError
        if _is_from_elsewhere(message):
            return None
        id, time = as_text(record.get("id")), as_time(record.get("timestamp"))
        key, texts = id and digest(id, time), text_blocks(message.get("content"))  # older ids are too short alone
        if role == "user":
            return Turn(key, "user", time, own_words(map(_without_channel_context, texts), _INJECTED_STARTS))
        return None if (text := own_words(texts)) in _SILENT_REPLIES else Turn(key, "assistant", time, text)


def _state_folder() -> str:
    profile = os.environ.get("OPENCLAW_PROFILE") or "default"
    name = ".openclaw" if profile == "default" else f".openclaw-{profile}"
    return named_folder("OPENCLAW_STATE_DIR", os.path.join(named_folder("OPENCLAW_HOME", "~"), name))


def _is_private(key: str, chat_type: Any, spawned_by: Any) -> bool:
    """Whether a session is a chat between the person and their agent."""
    route = key.split(":")[2:] if key.startswith("agent:") else key.split(":")
    return chat_type in (None, "", "direct", "dm") and not spawned_by and _OTHER_ROUTES.isdisjoint(route)


def _conversations_in_database(db: "sqlite3.Connection") -> Iterator[Conversation]:
    generations = {}
    if has_table(db, "transcript_rewrite_watermarks"):
        generations = dict(db.execute("SELECT session_id, generation FROM transcript_rewrite_watermarks"))
    query = "SELECT session_id, session_key, chat_type, spawned_by, transcript_updated_at FROM session_windows"
    for id, key, chat_type, spawned_by, updated in db.execute(query):
        if not _is_private(as_text(key), chat_type, spawned_by):
            continue
        # A session has no header while it is empty, or after its events were moved to cold storage.
        with suppress(BadRecordError):
            header = parse_record(next(db.execute(_FIRST_EVENT, [id]), [None])[0] or b"")
            if as_text(id) and os.path.isabs(folder := as_text(header.get("cwd"))):
                started = as_time(header.get("timestamp")) or as_time(updated) or as_time(0)
                version = digest(updated, generations.get(id), *db.execute(_EVENT_COUNTS, [id]))
                yield Conversation(as_text(id), folder, started, version, as_text(key))


def _conversations_in_lines(file: Path) -> list[Conversation]:
    if not (opening := list(islice(records_in(file), 10))):
        return []
    id, folder = as_text(opening[0].get("id")), as_text(opening[0].get("cwd"))
    if not id or not os.path.isabs(folder):
        raise UnreadableLogError("it does not start with a session's id and folder")
    conversation = Conversation(id, folder, as_time(opening[0].get("timestamp")) or time_of(file))
    if not (listing := file.with_name("sessions.json")).exists():
        contents = (as_record(event.get("message")).get("content") for event in opening)
        texts = (text for each in contents if isinstance(each, str | list) for text in text_blocks(each))
        return [] if any('"is_group_chat": true' in text for text in texts) else [conversation]
    # A session that is no longer listed may have been a group's.
    entries = ((as_text(key), as_record(entry)) for key, entry in optional_record(listing).items())
    return [
        conversation._replace(resume_id=key)
        for key, entry in entries
        if entry.get("sessionId") == id and _is_private(key, entry.get("chatType"), entry.get("spawnedBy"))
    ][:1]


def _outlined_event(data: bytes | None) -> Record:
    """Return what is known of a long event without its Zstandard, which Python cannot read before 3.14."""
    outline = parse_record(data) if data else {}
    event = as_record(outline.get("navigation"))
    message = as_record(as_record(outline.get("model")).get("message")) | as_record(event.get("message"))
    return event | {"message": message, _COMPRESSED: True}


def _with_texts(events: list[Record], searchable: list[Record]) -> Iterator[Record]:
    """Give compressed events their texts from OpenClaw's own search table, and drop those that have none.

    An event without an outline has no id either. It takes the next message that no other event accounts for.
    """
    known = {as_text(event["id"]) for event in events}
    unread = {each["id"]: each for each in searchable}
    for event in events:
        found = unread.pop(as_text(event["id"]), None)
        if _COMPRESSED not in event:
            yield event
        elif found:
            yield event | {"message": event["message"] | {"content": found["message"]["content"]}}
        elif "type" not in event and unread and (id := next(iter(unread))) not in known:
            yield unread.pop(id)


def _is_from_elsewhere(message: Record) -> bool:
    """Whether a message is from another person, another session or OpenClaw itself, or is a copy of a reply."""
    return (
        as_record(message.get("provenance")).get("kind", "external_user") != "external_user"
        or as_record(message.get("__openclaw")).get("senderIsOwner") is False
        or message.get("model") in ("delivery-mirror", "gateway-injected")
    )


def _without_channel_context(prompt: str) -> str:
    prompt = without_blocks(prompt, "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>", "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>")
    if "⟦openclaw:ctx⟧" in prompt or "(untrusted" in prompt:
        prompt = re.sub(_CHANNEL_CONTEXT, "", prompt)
    return re.sub(_TIME_PREFIX, "", own_words([prompt]))
