"""Claude Code's logs: `projects/SLUG/ID.jsonl` in its settings folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memfold.conversations.logs import Conversation, Role, Turn
from memfold.conversations.readers.files import folders_in, logs_in, named_folder
from memfold.conversations.readers.injected import own_words
from memfold.conversations.readers.json_lines import HEAD, JsonLinesReader, State, records_in, time_of
from memfold.conversations.readers.records import BadRecordError, Record, as_record, as_text, as_time, text_blocks

_OTHER_KINDS = frozenset(
    """
    agent-color agent-name agent-setting ai-title api-request-blob attribution-snapshot content-replacement custom-title
    file-history-snapshot last-prompt mode permission-mode pr-link progress queue-operation summary system tag
    worktree-state
    """.split()  # noqa: SIM905
)
_NOT_SAID_FLAGS = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")
_INJECTED_STARTS = (
    *("<command-name>", "<command-message>", "<local-command-", "<bash-", "<task-notification>", "<ide_"),
    "[Request interrupted",
)

# With no bracket before it, the key is the record's own and not that of something inside.
_KIND = rb'\{[^{\[]*?"(?:type"\s*:\s*"([\w-]+)"|attachment"\s*:)'
_OTHER_BLOCK = rb'"type"\s*:\s*"(?:tool_result|tool_use|thinking)"'


class ClaudeCodeReader(JsonLinesReader):
    harness = "claude-code"

    def files(self) -> Iterator[tuple[str, str]]:
        for project in folders_in(os.path.join(named_folder("CLAUDE_CONFIG_DIR", "~/.claude"), "projects")):
            yield from logs_in(project, ".jsonl")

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
        head = line[:HEAD]
        if found := re.match(_KIND, head):
            kind = (found[1] or b"attachment").decode()
            if kind == "attachment":
                return b'"queued_command"' not in line
            if kind in _OTHER_KINDS:
                return True
        # What the person says when they approve a tool comes in a text block after its result.
        return bool(re.search(_OTHER_BLOCK, head)) and b'"text"' not in line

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
