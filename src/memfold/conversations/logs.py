"""The interface for reading one harness's logs, and the types that it returns."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

Role = Literal["user", "assistant"]


class Turn(NamedTuple):
    """Something that the person or the assistant said, without anything that a tool or a hook added."""

    # Unique among a harness's turns, and the same in each copy that a resume or a fork makes.
    key: str
    role: Role
    # In UTC, as `YYYY-MM-DDTHH:MM:SSZ`.
    time: str
    text: str


class Conversation(NamedTuple):
    """One conversation in a log. Most logs hold one, and a database holds many."""

    # The id that the harness gives its hooks for this conversation.
    id: str
    # The absolute path of the folder in which it was started.
    folder: str
    # In UTC, as in a `Turn`.
    started: str
    # In a database, a value that changes when this conversation does. Otherwise the file's stamp is used.
    version: str = ""
    # What the resume command takes, if that is not `id`.
    resume_id: str = ""


class Reading(NamedTuple):
    turns: list[Turn]
    # What the reader needs in order to go on from here. It is stored, so it holds none of the conversation's text.
    position: str
    # Whether the turns follow those of the last reading. Otherwise they replace them.
    is_continuation: bool
    # How many complete lines or rows were damaged or of an unknown kind, in this reading.
    skipped: int = 0
    # Whether the log ends in a line that is half written. The next reading starts with that line.
    has_partial_line: bool = False


class UnreadableLogError(Exception):
    """A log is corrupt or busy, or has a format that the reader does not know. The message has none of its text."""


class Reader:
    """Reads one harness's logs. The methods that take a file raise `UnreadableLogError` or `OSError`."""

    harness: str

    def files(self) -> Iterator[tuple[str, str]]:
        """Yield the path of each log, and a stamp that changes when it does. Every search calls this."""
        raise NotImplementedError

    def conversations_in(self, file: Path) -> list[Conversation]:
        """List a log's conversations, reading as little as possible. Sub-agents and group chats are left out."""
        raise NotImplementedError

    def read(self, file: Path, conversation: Conversation, position: str) -> Reading:
        """Return the turns after `position`, or all of them if it is empty or no longer valid."""
        raise NotImplementedError

    def resume_command(self, conversation: Conversation) -> list[str]:
        """Return the command that continues a conversation, when it is run in its folder."""
        raise NotImplementedError
