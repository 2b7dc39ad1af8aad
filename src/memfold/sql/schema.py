"""A note as the tables see it. What the catalog knows is at hand, and the file is read only when more is asked for."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.links import LinkGraph
from memfold.catalog.source import Source
from memfold.catalog.tables import Row
from memfold.disclosure.visibility import is_public
from memfold.markdown.note import Note
from memfold.notices import with_progress


class Documents:
    """Every note of a refreshed catalog, one at a time."""

    def __init__(self, catalog: Catalog, source: Source, today: date) -> None:
        self.catalog, self._source = catalog, source
        self.ended = set(catalog.tables.ended_keys(today.isoformat()))

    @cached_property
    def graph(self) -> LinkGraph:
        return LinkGraph(self.catalog, self._source)

    def __iter__(self) -> Iterator["Document"]:
        rows = self.catalog.tables.notes()
        return (Document(row, self) for row in with_progress("Loading", rows, len(rows)))


class Document:
    def __init__(self, row: Row, among: Documents) -> None:
        self._row, self.among = row, among
        self.id, self.path, self.title, self.type = row.id, row.path, row.title, row.type
        self.description = row.description or None
        self.date, self.dated = row.day, bool(row.dated)
        self.valid_from, self.valid_until = row.valid_from, row.valid_until
        self.current = row.key not in among.ended

    @cached_property
    def note(self) -> Note:
        """A note removed since the sweep reads as empty."""
        return Note(self.path, (self.among.catalog.text_of(self._row) or "").encode())

    @property
    def tags(self) -> list[str]:
        return self.among.catalog.tables.tags_of(self._row.key)

    @property
    def visibility(self) -> str:
        return "public" if is_public(self.note) else "private"

    @property
    def frontmatter(self) -> dict[str, Any]:
        return self.note.header.fields

    @property
    def body(self) -> str:
        return self.note.body.replace("\r\n", "\n")


class Column(NamedTuple):
    name: str
    type: str
    meaning: str


class Table(NamedTuple):
    """A row is any object with an attribute for each column. Only those that a query uses are read."""

    name: str
    meaning: str
    rows_of: Callable[[Document], Iterable[object]]
    columns: tuple[Column, ...]


# Rows need no attribute for this one: the loader fills it in.
NOTE_ID = Column("note_id", "VARCHAR", "the `id` of the note that the row comes from")
