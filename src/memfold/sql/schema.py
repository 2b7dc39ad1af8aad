"""The types that tables are declared with, and the view of a note that their rows are built from."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.links import LinkGraph
from memfold.catalog.source import Source
from memfold.catalog.tables import Row
from memfold.disclosure import redact_summary, without_cut_secrets
from memfold.disclosure.visibility import is_public
from memfold.markdown.note import Note
from memfold.notices import with_progress
from memfold.store.audience import is_for_a_model, safe_to_cut


class Documents:
    """Iterates over every note of an up-to-date catalog."""

    def __init__(self, catalog: Catalog, source: Source, today: date) -> None:
        self.catalog, self._source = catalog, source
        self.ended = set(catalog.tables.ended_keys(today.isoformat()))

    @cached_property
    def graph(self) -> LinkGraph:
        return LinkGraph(self.catalog, self._source)

    def __iter__(self) -> Iterator["Document"]:
        rows = self.catalog.tables.notes()
        document_class = _RedactedDocument if is_for_a_model() else Document
        return (document_class(row, self) for row in with_progress("Loading", rows, len(rows)))


class Document:
    """One note. Fields from the catalog are free, and the file is read only if another field is used."""

    def __init__(self, row: Row, documents: Documents) -> None:
        self._row, self.documents = row, documents
        self.id, self.path, self.title, self.type = row.id, row.path, row.title, row.type
        self.description = row.description or None
        self.date, self.dated = row.day if row.date else None, bool(row.dated)
        self.valid_from, self.valid_until = row.valid_from, row.valid_until
        self.current = row.key not in documents.ended

    @cached_property
    def note(self) -> Note:
        return self._file

    @cached_property
    def _file(self) -> Note:
        """The parsed file. It is empty if the file was removed after the catalog was updated."""
        syntax = self.documents.catalog.sources[self._row.store].rules.syntax
        return Note(self.path, (self.documents.catalog.text_of(self._row) or "").encode(), syntax)

    @property
    def tags(self) -> list[str]:
        return self.documents.catalog.tables.tags_of(self._row.key)

    @property
    def visibility(self) -> str:
        return "public" if is_public(self._file) else "private"

    @property
    def frontmatter(self) -> dict[str, Any]:
        return self.note.header.fields

    @property
    def body(self) -> str:
        return self.note.body.replace("\r\n", "\n")


class _RedactedDocument(Document):
    """A note as a model may query it. A query can cut or reverse a secret, so redacting its result is too late."""

    def __init__(self, row: Row, documents: Documents) -> None:
        super().__init__(row, documents)
        self.title = self._redact(row.title)
        self.description = self._redact(row.description) or None
        self.type = row.type and self._redact(row.type)

    def _redact(self, summary: str) -> str:
        return without_cut_secrets(redact_summary(summary, self._file.text if self.note is not self._file else ""))

    @cached_property
    def note(self) -> Note:
        text = safe_to_cut(self._file.text)
        if text == self._file.text:
            return self._file
        # YAML would read a marker that is a whole value as a list.
        end = Note(self.path, text.encode()).header.body_start
        header = re.sub(r"(?m)(?<=[:-] )(\[redacted [^\]\n]+\])(?=[ \t]*\r?$)", r'"\1"', text[:end])
        return Note(self.path, (header + text[end:]).encode())

    @property
    def tags(self) -> list[str]:
        """The tags of the redacted note. The catalog's are in lower case, which can disguise a secret."""
        return super().tags if self.note is self._file else self.note.tags


class Column(NamedTuple):
    name: str
    type: str
    meaning: str


class Table(NamedTuple):
    """`rows_of` gives one note's rows: objects with an attribute for each column, read only if the query uses it."""

    name: str
    meaning: str
    rows_of: Callable[[Document], Iterable[object]]
    columns: tuple[Column, ...]


# Rows need no attribute for this column, since `fill_tables` sets it.
NOTE_ID = Column("note_id", "VARCHAR", "the `id` of the note that the row comes from")
