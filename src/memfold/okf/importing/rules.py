"""A file on its way from a bundle into a store, as the store's layout is told of it."""

import posixpath
from functools import cached_property
from pathlib import Path

from memfold.catalog.records import row_of
from memfold.catalog.rows import Row
from memfold.catalog.source import ReadingRules
from memfold.layout.fact import Fact
from memfold.markdown.note import Note

_READING = ReadingRules(titles=("opening-heading", "name"), utc_days=True)


class Arrival:
    """`name` is a file stem that no other concept of the bundle has. `into` is the folder that the user asked for."""

    def __init__(self, note: Note, name: str, into: str) -> None:
        self.note, self.name, self.into = note, name, into

    @cached_property
    def row(self) -> Row:
        return row_of(self.note, Path(), _READING, [], 0)

    @property
    def fact(self) -> Fact:
        row = self.row
        return Fact(self.note.body, row.title, row.description or row.title, row.type)

    @property
    def date(self) -> str | None:
        return self.row.date if self.row.dated else None

    @property
    def is_archived(self) -> bool:
        return (self.note.field("status") or "").lower() == "archived"


def joined(*parts: str) -> str:
    """A path of the parts that are not empty."""
    return posixpath.join(*parts).rstrip("/")
