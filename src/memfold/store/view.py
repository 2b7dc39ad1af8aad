"""`StoreView`, through which a command reads a store."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from memfold.catalog.catalog import Catalog
from memfold.catalog.links import Resolver, link_names
from memfold.catalog.source import ReadingRules
from memfold.catalog.tables import NameKind, Row
from memfold.errors import MemfoldError
from memfold.markdown.header import Value
from memfold.markdown.header_edit import set_field, unset_field
from memfold.markdown.names import fold_case, folder_of, stem_of
from memfold.markdown.note import Note, editable_text
from memfold.markdown.outline import plain_text
from memfold.storage.change import Files
from memfold.storage.settings import StoreSettings
from memfold.store.discovery import Location
from memfold.store.indexes import IndexReader

if TYPE_CHECKING:
    from memfold.layout.planner import Planner
    from memfold.storage.history import History

Made = TypeVar("Made")


class StoreView:
    """One store's files, its refreshed catalog and its layout's planner. Nothing here can change the store."""

    def __init__(
        self,
        location: Location,
        settings: StoreSettings,
        reading: ReadingRules,
        catalog: Catalog,
        files: Files,
        history: Callable[[], "History"],
    ) -> None:
        self.location, self.layout, self.root = location, location.layout, location.root
        self.settings, self.options, self.reading = settings, settings.options, reading
        self.catalog, self.tables, self.sweep = catalog, catalog.tables, catalog.sweep_of(location.root)
        self.files, self.scope, self.history = files, files.scope, history
        self.now = datetime.now(UTC)
        self.today = self.reading.day_of(self.now)
        self._cache: dict[object, Any] = {}

    @cached_property
    def planner(self) -> "Planner":
        return self.layout.planner()(self.files, self.reading, self.tables, self.options, self.now)

    @cached_property
    def indexes(self) -> IndexReader:
        return IndexReader(self.files, self.reading, self.tables)

    def cached(self, make: Callable[[Self], Made]) -> Made:
        """Return `make(self)`, which is called only once for this view."""
        if make not in self._cache:
            self._cache[make] = make(self)
        return cast("Made", self._cache[make])

    def paths(self) -> set[str]:
        """Return every file that a link can lead to."""
        return set(self.sweep.files)

    def title_of(self, note: Note) -> str:
        from memfold.catalog.parser import title_of

        entries = self.indexes.entries_for(note.path) if "label" in self.reading.titles else []
        return title_of(note, self.reading, entries)

    def unsearched_row(self, path: str) -> Row:
        """Return the row that a note would have if the catalog did not leave it out."""
        from memfold.catalog.parser import row_of

        return row_of(self.files.note(path), self.root, self.reading, [], self.scope.locate(path).stat().st_mtime)

    def unsearched_rows(self) -> list[Row]:
        """Return a row for each note that the catalog leaves out, and that can be read."""
        rows = []
        for path in self.sweep.unsearched:
            with suppress(MemfoldError, OSError):
                rows.append(self.unsearched_row(path))
        return rows

    def link_names(self) -> list[tuple[str, str]]:
        return link_names(self.tables, self.reading)

    def resolver(self) -> Resolver:
        return Resolver(self.paths(), self.reading, self.link_names())

    def ended(self) -> set[int]:
        """Return the keys of the facts that are archived, superseded or expired."""
        return set(self.tables.ended_keys(self.today.isoformat()))

    def namesakes(self, path: str) -> list[str]:
        """List the notes in a path's folder that have its name, in any spelling."""
        found = self.tables.named(stem_of(path), [NameKind.STEM])
        return [row.path for row in found if fold_case(folder_of(row.path)) == fold_case(folder_of(path))]

    def has_own_summary(self, note: Note) -> bool:
        """Tell whether the note's index line says something other than its description."""
        described = plain_text(note.field("description") or "")
        return any(plain_text(entry.summary or "") != described for entry in self.indexes.entries_for(note.path)[:1])

    def with_fields(self, note: Note, fields: Mapping[str, Value]) -> str:
        """Return the note's text with these fields set, each where the layout keeps it."""
        text = editable_text(note.path, note.data)
        for key, value in fields.items():
            text = set_field(text, self.planner.key_path(key, note), value, self.reading.syntax)
        return text

    def without_fields(self, note: Note, keys: Iterable[str]) -> str:
        text = editable_text(note.path, note.data)
        for key in keys:
            text = unset_field(text, self.planner.key_path(key, note), self.reading.syntax)
        return text
