"""The values that the catalog keeps for one file."""

import os
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from memfold.markdown.names import note_id

# How a name leads to a note, strongest first. The ranks are stored.
PATH, STEM, NAME, TITLE, ALIAS = range(5)
MINOR_WEIGHT = 0.5


class Row(NamedTuple):
    key: int
    store: int
    path: str
    title: str
    description: str
    type: str | None
    # `YYYY-MM-DD`, or a UTC time. An undated note has its file's time, and `dated` false.
    date: str
    dated: bool
    valid_from: str | None
    valid_until: str | None
    retired: bool
    reserved: bool
    weight: float
    # The line that the body starts on, from 0.
    body_line: int
    # For an entry of a many-fact file, its key; for an attachment's text, "". A note has none.
    part: str | None = None
    heading: str | None = None
    first_line: int = 0
    line_count: int = 0

    @property
    def id(self) -> str:
        return note_id(self.path) + (f"#^{self.part}" if self.part else "")

    @property
    def is_attachment(self) -> bool:
        return self.part == ""

    @property
    def is_minor(self) -> bool:
        """A template, the prose of an index, or a file that stands aside for its entries."""
        return self.weight <= MINOR_WEIGHT

    def below_header(self, lines: str) -> str:
        """Of the note's text, or of its terms, which keep its lines."""
        return "".join(lines.split("\n", self.body_line)[self.body_line :])

    @property
    def day(self) -> str:
        if not self.date.endswith("Z"):
            return self.date
        from datetime import datetime

        try:
            return datetime.fromisoformat(self.date).astimezone().date().isoformat()
        except (OverflowError, ValueError, OSError):  # the years 1 and 9999 have no room for an offset
            return self.date[:10]


class Terms(NamedTuple):
    """Analysed text by field. The lines of `body` and `faint` are the file's lines."""

    names: str
    about: str
    body: str
    faint: str


class Record(NamedTuple):
    row: Row
    terms: Terms
    names: list[tuple[str, int]]
    tags: list[str]
    # The folded file names that the note links to. Where each leads depends on the other files.
    linked: list[str]
    # An attachment's text, which may be slow to get again.
    extract: str | None = None
    facets: Sequence[tuple[str, str]] = ()


def key_for(root: Path, path: str = "") -> int:
    """The same in every process, so that indexing a note again replaces it."""
    return int.from_bytes(blake2b(os.fsencode(f"{root}\0{path}"), digest_size=8).digest()) >> 1
