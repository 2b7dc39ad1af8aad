"""The links between a store's notes. The catalog narrows down who may link where; the files decide."""

from collections.abc import Iterator

from memfold.catalog.catalog import Catalog
from memfold.catalog.resolution import Resolution, Resolver
from memfold.catalog.rows import Row
from memfold.catalog.source import Source
from memfold.markdown.links import Link
from memfold.markdown.note import Note
from memfold.markdown.text import line_at


class Graph:
    def __init__(self, catalog: Catalog, source: Source) -> None:
        self._tables, self._scope = catalog.tables, source.scope
        self._resolver = Resolver(catalog.sweep_of(source.scope.root).files, source.rules, self._tables.name_fields())

    def note(self, path: str) -> Note:
        """A note removed since the sweep reads as empty."""
        return Note(path, self._scope.read(path) or b"")

    def outgoing(self, note: Note) -> list[tuple[Link, Resolution]]:
        return [(link, self._resolver.resolve(note.path, link)) for link in note.links]

    def incoming(self, note: Note) -> Iterator[tuple[Row, int]]:
        """Each other note that links here, with the line of its first link. Index and log lines do not count."""
        names = {note.stem, note.field("name") or note.stem}
        for row in sorted({row for name in names for row in self._tables.linking_to(name)}, key=lambda row: row.path):
            source = self.note(row.path)
            link = next((link for link, found in self.outgoing(source) if found.path == note.path), None)
            if link and row.path != note.path:
                yield row, line_at(source.text, link.start)
