"""Gemini CLI's logs: `tmp/NAME/chats/session-TIME-ID.jsonl` in its settings folder. Older versions wrote `.json`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memfold.conversations.logs import Conversation, Reading, Turn, UnreadableLogError
from memfold.conversations.readers.files import folders_in, logs_under, named_folder
from memfold.conversations.readers.injected import own_words
from memfold.conversations.readers.json_lines import JsonLinesReader, State, records_in, time_of
from memfold.conversations.readers.records import (
    BadRecordError,
    Record,
    as_record,
    as_text,
    as_time,
    digest,
    head_match,
    optional_record,
    required_record,
)
from memfold.conversations.readers.turns import Turns

_NOTICES = ("info", "warning", "error")
# Ignored, because compaction withdraws real turns with them.
_CHANGES = ("$set", "$rewindTo", "$patch")
_CONTEXT_STARTS = ("<session_context>", "<state_snapshot>", "<scratchpad>")
# Gemini's own prompts, which can have the person's last one as their `displayContent`.
_NUDGE_STARTS = ("System: Potential loop detected.", "[System: You ")
_NUDGE_TO_CONTINUE = "Please continue."
_REPLY_TO_SUMMARY = "Got it. Thanks for the additional context!"
_FILES_HEADING = "--- Content from referenced files ---"

# A change of the header, a reply that only calls tools, or a tool's result.
_NO_TURN = rb'\{\s*"\$set"\s*:|\{[^{\[]*"content"\s*:\s*(?:""|\[\s*\{\s*"functionResponse"\s*:)'


class GeminiReader(JsonLinesReader):
    harness = "gemini"

    def files(self) -> Iterator[tuple[str, str]]:
        for project in folders_in(os.path.join(named_folder("GEMINI_CLI_HOME", "~"), ".gemini", "tmp")):
            logs = dict(logs_under(os.path.join(project, "chats"), (".jsonl", ".json")))
            # Resuming an older log copies it to the newer format, and leaves it there.
            yield from ((path, stamp) for path, stamp in logs.items() if f"{path}l" not in logs)

    def conversations_in(self, file: Path) -> list[Conversation]:
        header = required_record(file) if file.suffix == ".json" else next(records_in(file), None)
        if header is None or header.get("kind") == "subagent":
            return []
        if not (id := as_text(header.get("sessionId"))):
            raise UnreadableLogError("it does not start with a `sessionId`")
        folder = _starting_folder(file.parents[1], as_text(header.get("projectHash")))
        return [Conversation(id, folder, as_time(header.get("startTime")) or time_of(file))]

    def read(self, file: Path, conversation: Conversation, position: str) -> Reading:
        if file.suffix != ".json":
            return super().read(file, conversation, position)
        if not isinstance(messages := required_record(file).get("messages"), list):
            raise UnreadableLogError("it has no list of messages")
        turns, state = Turns(conversation.started), State()
        for number, message in enumerate(messages):
            with turns.skipping_bad_record():
                turns.add(self.turn_in({"id": f"{conversation.id} {number}"} | as_record(message), state))
        return turns.since(position)

    def resume_command(self, conversation: Conversation) -> list[str]:
        return ["gemini", "--resume", conversation.id]

    def is_known_to_hold_no_turn(self, line: bytes) -> bool:
        return bool(head_match(_NO_TURN, line))

    def turn_in(self, record: Record, state: State) -> Turn | None:
        """Return a turn, unless it is one of the copies that compaction appends under new ids.

        The copies follow a summary or the session's context, and end with a `$patch` or a real reply.
        """
        kind, id, time = record.get("type"), as_text(record.get("id")), as_time(record.get("timestamp"))
        key = id and digest(id, time)
        if kind == "user":
            return _prompt(record, key, time, state)
        if kind == "gemini":
            return _reply(record, key, time, state)
        if "$patch" in record:
            state.pop("is_copying", None)
        if kind in _NOTICES or "sessionId" in record or any(name in record for name in _CHANGES):
            return None
        raise BadRecordError


def _prompt(message: Record, key: str, time: str, state: State) -> Turn | None:
    sent = _typed(message.get("content"))
    if sent.startswith(_CONTEXT_STARTS):
        state["is_copying"] = "yes"
    if sent in ("", _NUDGE_TO_CONTINUE) or sent.startswith(_CONTEXT_STARTS + _NUDGE_STARTS):
        return None
    # Too short to give the text away, and long enough to tell one conversation's prompts apart.
    fingerprint = f"{digest(sent)[:7]} "
    if fingerprint not in state.setdefault("prompts", ""):
        state["prompts"] += fingerprint
    elif "is_copying" in state:
        return None
    state["last_prompt"] = key
    return Turn(key, "user", time, _typed(message.get("displayContent") or sent))


def _reply(message: Record, key: str, time: str, state: State) -> Turn | None:
    content, prompt = message.get("content"), state.pop("last_prompt", "")
    text = own_words(_texts(content))
    # A real reply has a list only in a log that was written anew, and then it still names its model.
    if isinstance(content, str) or message.get("model"):
        state.pop("is_copying", None)
        return Turn(key, "assistant", time, text)
    state["is_copying"] = "yes"
    # The model may write a summary without its tag. Then only this reply shows that the prompt was one.
    return Turn(prompt, "user", time, "") if prompt and text == _REPLY_TO_SUMMARY else None


def _typed(content: Any) -> str:
    return own_words(_texts(content)).partition(_FILES_HEADING)[0].rstrip()


def _texts(content: Any) -> list[str]:
    if not isinstance(content, str | list | dict):
        raise BadRecordError
    listed = content if isinstance(content, list) else [content]
    parts = [{"text": part} if isinstance(part, str) else as_record(part) for part in listed]
    if any("functionResponse" in part for part in parts):  # any text beside it is the tool's too
        return []
    return [as_text(part.get("text")) for part in parts if not part.get("thought")]


def _starting_folder(project: Path, path_hash: str) -> str:
    """Return the folder that `tmp/NAME` stands for or, if nothing tells, `tmp/NAME` itself.

    Older versions kept only a hash of the path, so it is tried against the folders that Gemini knows.
    """
    from hashlib import sha256

    with suppress(OSError):
        if os.path.isabs(folder := as_text((project / ".project_root").read_text("utf-8-sig", "replace").strip())):
            return folder
    names = as_record(optional_record(project.parents[1] / "projects.json").get("projects"))
    for folder in map(as_text, [*names, *optional_record(project.parents[1] / "trustedFolders.json")]):
        is_match = names.get(folder) == project.name or sha256(folder.encode()).hexdigest() in (path_hash, project.name)
        if is_match and os.path.isabs(folder):
            return folder
    return as_text(str(project))
