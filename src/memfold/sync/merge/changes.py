"""What a merge is given, and what it reports."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.markdown.names import is_markdown
from memfold.markdown.note import Note
from memfold.markdown.text import find_encoding_problem


class Incoming(NamedTuple):
    """A file that the other side changed. None stands for no file."""

    base: bytes | None
    theirs: bytes | None


class Conflict(NamedTuple):
    """Two versions that could not be merged, and were both kept. They are ids of notes or entries, or other paths."""

    id: str
    other: str


# For each file that this side changed, what it held before. None stands for no file.
Outgoing = Mapping[str, bytes | None]


class File(NamedTuple):
    path: str
    data: bytes

    def as_note(self) -> Note | None:
        """Parse the file, if it is Markdown that can be edited and written back faithfully."""
        try:
            return Note(*self) if is_markdown(self.path) and not find_encoding_problem(self.data) else None
        except MemfoldError:  # its header is over a limit
            return None


@dataclass(eq=False)
class Versions:
    """One file as the base and each side have it, perhaps at three paths. `path` is where it ends up, if at all."""

    base: File | None
    ours: File | None
    theirs: File | None
    path: str | None = None
