"""Claude Code's logs: `projects/SLUG/ID.jsonl` in its settings folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from memfold.conversations.logs import Conversation, Role, Turn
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
    has_text_key,
    head_match,
    text_blocks,
)

_OTHER_KINDS = frozenset(
    (
        *("system", "summary", "progress", "queue-operation", "last-prompt", "content-replacement", "fork-context-ref"),
        *("api-request", "api-request-blob", "api-request-route", "api-request-shape", "atis-latch", "cost-state"),
        *("file-history-snapshot", "file-history-delta", "attribution-snapshot", "tools-used", "worktree-state"),
        *("custom-title", "ai-title", "tag", "pr-link", "agent-name", "agent-color", "agent-setting", "bridge-session"),
        *("mode", "permission-mode", "memory-mode", "repl-mode", "call-started"),
    )
)
_NOT_SAID_FLAGS = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")
_INJECTED_STARTS = (
    *("<command-name>", "<command-message>", "<local-command-", "<bash-", "<task-notification>", "<ide_"),
    "[Request interrupted",
)

_ATTACHMENT = rb'\{[^{\[]*"attachment"\s*:\s*' + OWN_TYPE
_FIRST_BLOCK = rb'\{[^{\[]*"message"\s*:\s*\{[^{\[]*"content"\s*:\s*\[\s*' + OWN_TYPE
_OTHER_BLOCKS = (b"tool_result", b"tool_use", b"thinking")


class ClaudeCodeReader(JsonLinesReader):
    harness = "claude-code"

    def files(self) -> Iterator[tuple[str, str]]:
        # Sub-agents are deeper, in `SLUG/ID/subagents/`.
        return logs_under(os.path.join(named_folder("CLAUDE_CONFIG_DIR", "~/.claude"), "projects"), ".jsonl", depth=1)

    def conversations_in(self, file: Path) -> list[Conversation]:
        if file.name.startswith("agent-"):  # older versions kept the logs of sub-agents beside the others
            return []
        for record in records_in(file):
            # Only the first one counts: later ones follow the agent's `cd`.
            if os.path.isabs(folder := as_text(record.get("cwd"))):
                return [Conversation(as_text(file.stem), folder, as_time(record.get("timestamp")) or time_of(file))]
        return []

    def resume_command(self, conversation: Conversation) -> list[str]:
        return ["claude", "--resume", conversation.id]

    def is_known_to_hold_no_turn(self, line: bytes) -> bool:
        # The rest of the line counts too, since a person's comment can follow a tool's result.
        if (found := head_match(_FIRST_BLOCK, line)) and found[1] in _OTHER_BLOCKS and not has_text_key(line):
            return True
        if found := head_match(_ATTACHMENT, line):
            return found[1] != b"queued_command"
        found = head_match(OWN_TYPE, line)
        return found is not None and found[1].decode() in _OTHER_KINDS

    def turn_in(self, record: Record, state: State) -> Turn | None:
        kind = as_text(record.get("type"))
        role: Role = "assistant" if kind == "assistant" else "user"
        if kind in ("user", "assistant"):
            message = as_record(record.get("message"))
            content = message.get("content")
        elif kind == "attachment":
            message = as_record(record.get("attachment"))
            if message.get("type") != "queued_command" or message.get("commandMode", "prompt") != "prompt":
                return None
            content = message.get("prompt")  # typed while the agent was working
        elif kind in _OTHER_KINDS:
            return None
        else:
            raise BadRecordError
        if _is_generated(record) or _is_generated(message) or message.get("model") == "<synthetic>":
            return None
        text = own_words(text_blocks(content), _INJECTED_STARTS if role == "user" else ())
        return Turn(as_text(record.get("uuid")), role, as_time(record.get("timestamp")), text)


def _is_generated(record: Record) -> bool:
    return any(map(record.get, _NOT_SAID_FLAGS)) or as_record(record.get("origin")).get("kind", "human") != "human"
