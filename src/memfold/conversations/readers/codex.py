"""Codex's logs: `sessions/YYYY/MM/DD/rollout-TIME-ID.jsonl` and `archived_sessions/` in its settings folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from memfold.conversations.logs import Conversation, Role, Turn, UnreadableLogError
from memfold.conversations.readers.files import logs_under, named_folder
from memfold.conversations.readers.injected import own_words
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
    text_blocks,
)

# A `response_item` repeats each turn, among injected context that has the same roles.
_OTHER_KINDS = frozenset(
    (
        *("response_item", "compacted", "turn_context", "world_state", "token_usage_record", "dynamic_tools_updated"),
        *("inter_agent_communication", "inter_agent_communication_metadata", "security_risk_score", "realtime_item"),
        "id_allocation",
    )
)
_ITEMS: dict[str, Role] = {"UserMessage": "user", "AgentMessage": "assistant"}
# What older logs have in place of those items.
_EVENTS: dict[str, Role] = {"user_message": "user", "agent_message": "assistant"}
_NEEDED_EVENTS = ("item_completed", "task_started", *_EVENTS)
_INJECTED_STARTS = ("<environment_context>", "<user_instructions>", "<hook_prompt", "# AGENTS.md instructions")
# The editor extension puts open files and the selection before this heading.
_REQUEST_HEADING = "## My request for Codex:"

# The types of the record, its payload and the payload's item, as far as they come in this order.
_KINDS = rb'%s(?:\s*,\s*"payload"\s*:\s*%s(?:[^{\[]*"item"\s*:\s*%s)?)?' % (OWN_TYPE, OWN_TYPE, OWN_TYPE)


class CodexReader(JsonLinesReader):
    harness = "codex"

    def files(self) -> Iterator[tuple[str, str]]:
        for name in ("sessions", "archived_sessions"):
            folder = os.path.join(named_folder("CODEX_HOME", "~/.codex"), name)
            yield from logs_under(folder, (".jsonl", ".jsonl.zst"), depth=3)

    def conversations_in(self, file: Path) -> list[Conversation]:
        has_records = False
        for record in records_in(file):
            has_records, header = True, as_record(record.get("payload"))
            id, folder = as_text(header.get("id")), as_text(header.get("cwd"))
            if record.get("type") == "session_meta" and id and os.path.isabs(folder):
                started = as_time(header.get("timestamp")) or as_time(record.get("timestamp")) or time_of(file)
                return [] if "subagent" in as_record(header.get("source")) else [Conversation(id, folder, started)]
        if has_records:
            raise UnreadableLogError("it has no `session_meta` record with an id and a folder")
        return []

    def resume_command(self, conversation: Conversation) -> list[str]:
        return ["codex", "resume", conversation.id]

    def is_known_to_hold_no_turn(self, line: bytes) -> bool:
        if not (found := head_match(_KINDS, line)):
            return False
        kind, event, item = map(bytes.decode, found.groups(b""))
        if kind == "event_msg" and event:
            return event not in _NEEDED_EVENTS or (item != "" and item not in _ITEMS)
        return kind in _OTHER_KINDS

    def turn_in(self, record: Record, state: State) -> Turn | None:
        """Return a turn whose key is a hash of all that led up to it.

        Older logs have no ids for turns, and their forks copy the parent's records with new times.
        """
        kind, payload = as_text(record.get("type")), record.get("payload")
        if kind in _OTHER_KINDS:
            return None
        if kind not in ("session_meta", "event_msg") or not isinstance(payload, dict):
            raise BadRecordError
        if kind == "session_meta":
            _track_header(payload, state)
            return None
        event, item = as_text(payload.get("type")), as_record(payload.get("item"))
        if event == "task_started":
            _track_task(payload, state)
            return None
        if event == "item_completed" and (role := _ITEMS.get(as_text(item.get("type")))):
            texts = text_blocks(item.get("content"))
        elif role := _EVENTS.get(event):
            texts = text_blocks(payload.get("message"))
        else:
            return None
        state["history"] = key = digest(state.get("origin"), state.get("history"), role, *texts)
        text = own_words(map(_request_in, texts), _INJECTED_STARTS) if role == "user" else own_words(texts)
        return Turn(key, role, state.get("copied_time") or as_time(record.get("timestamp")), text)


def _track_header(header: Record, state: State) -> None:
    """Follow a fork's opening headers, its own and then its ancestors', to the conversation that it began in."""
    if "history" in state:
        return
    parent = "" if header.get("history_mode") == "paginated" else as_text(header.get("forked_from_id"))
    state["origin"] = parent or as_text(header.get("id"))
    if parent:
        state.setdefault("forked", as_time(header.get("timestamp")))


def _track_task(task: Record, state: State) -> None:
    """Record a task's id and, if it is from before the fork, its time. Unlike the record's time, that one is copied."""
    state["history"] = digest(state.get("history"), as_text(task.get("turn_id")))
    seconds = task.get("started_at")
    started = as_time(seconds * 1000) if isinstance(seconds, int) else ""
    state["copied_time"] = started if started < state.get("forked", "") else ""


def _request_in(prompt: str) -> str:
    return prompt.split(_REQUEST_HEADING, 1)[-1] if prompt.lstrip().startswith("# ") else prompt
