"""Cursor's logs: `~/.cursor/projects/SLUG/agent-transcripts/ID/ID.jsonl`, formerly without the inner folder.

They have no ids, times or folder. The format is known only from other programs that read it.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from memfold.conversations.logs import Conversation, Reading, Turn
from memfold.conversations.readers.files import entries_in, folders_in, logs_under
from memfold.conversations.readers.injected import own_words
from memfold.conversations.readers.json_lines import JsonLinesReader, State, records_in, time_of
from memfold.conversations.readers.records import (
    BadRecordError,
    Record,
    as_record,
    as_text,
    has_text_key,
    head_match,
    optional_record,
    text_blocks,
)

_TRANSCRIPTS = "agent-transcripts"
_STARTS_WITH_BLOCKS = rb'\{\s*"role"\s*:\s*"assistant"\s*,\s*"message"\s*:\s*\{\s*"content"\s*:\s*\['


class CursorReader(JsonLinesReader):
    harness = "cursor"

    def files(self) -> Iterator[tuple[str, str]]:
        for project in folders_in(os.path.expanduser(os.path.join("~", ".cursor", "projects"))):
            # Sub-agents are one folder deeper.
            yield from logs_under(os.path.join(project, _TRANSCRIPTS), ".jsonl", depth=1)

    def conversations_in(self, file: Path) -> list[Conversation]:
        if file.parent.name == "subagents" or next(records_in(file), None) is None:
            return []
        project = file.parents[1 if file.parent.name == _TRANSCRIPTS else 2]
        return [Conversation(as_text(file.stem), _workspace(project), time_of(file))]

    def read(self, file: Path, conversation: Conversation, position: str) -> Reading:
        """Read the whole log, since Cursor may rewrite it, and date every turn by the file."""
        return super().read(file, conversation._replace(started=time_of(file)), "")

    def resume_command(self, conversation: Conversation) -> list[str]:
        return ["agent", "--resume", conversation.id]

    def is_known_to_hold_no_turn(self, line: bytes) -> bool:
        return bool(head_match(_STARTS_WITH_BLOCKS, line)) and not has_text_key(line)

    def turn_in(self, record: Record, state: State) -> Turn | None:
        role = record.get("role")
        if role not in ("user", "assistant"):
            if role in ("tool", "system") or record.get("type") == "turn_ended":
                return None
            raise BadRecordError
        texts = text_blocks(as_record(record.get("message")).get("content"))
        if role == "assistant":
            return Turn("", "assistant", "", own_words(text.rstrip().removesuffix("[REDACTED]") for text in texts))
        return Turn("", "user", "", _query_in(own_words(texts)).strip())


def _query_in(prompt: str) -> str:
    # The last opening tag, since an attached file, which comes first, can hold one too.
    _, is_wrapped, query = prompt.rpartition("<user_query>")
    return query.rsplit("</user_query>", 1)[0] if is_wrapped else re.sub(r"^<timestamp>.*?</timestamp>", "", prompt)


def _workspace(project: Path) -> str:
    """Return the folder that `projects/SLUG` stands for or, if that is not certain, `projects/SLUG` itself."""
    if os.path.isabs(named := as_text(optional_record(project / ".workspace-trusted").get("workspacePath"))):
        return named
    slug = _comparable(project.name)
    root, rest = (f"{slug[:1].upper()}:\\", slug[1:]) if sys.platform == "win32" else ("/", slug)
    found = list(_folders_spelled(root, rest))
    if len({os.path.realpath(folder) for folder in found}) > 1:
        found = [folder for folder in found if _words(folder) == _words(project.name)]
    return as_text(found[0] if len({os.path.realpath(folder) for folder in found}) == 1 else str(project))


def _folders_spelled(parent: str, letters: str) -> Iterator[str]:
    """Yield each folder whose path below `parent` has exactly these letters and digits."""
    for entry in entries_in(parent):
        if (name := _comparable(entry.name)) and letters.startswith(name) and os.path.isdir(entry):
            yield from _folders_spelled(entry.path, letters[len(name) :]) if name != letters else [entry.path]


def _words(path: str) -> list[str]:
    return re.findall("[a-z0-9]+", path.lower())


def _comparable(name: str) -> str:
    """Keep only letters and digits, since slugs differ in how they spell the rest."""
    return "".join(_words(name))
