"""Where an imported file goes, and which header fields it gains. A layout may subclass these rules."""

import posixpath
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from memfold.catalog.parser import row_of
from memfold.catalog.source import ReadingRules
from memfold.catalog.tables import Row
from memfold.layout.planner import Fact, Fields
from memfold.markdown.index_file import IndexItem
from memfold.markdown.names import stem_of
from memfold.markdown.note import Note
from memfold.notices import counted
from memfold.store.transaction import Extension, Transaction

_READING = ReadingRules(titles=("opening-heading", "name"), utc_days=True)


class ImportedNote:
    """A concept being imported. `name` is a file stem unique in the bundle, and `into` is the user's `--into`."""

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


def join_path(*parts: str) -> str:
    """Join the parts that are not empty."""
    return posixpath.join(*parts).rstrip("/")


class ImportRules(Extension):
    """Each method must give the same answer when the same bundle is imported again."""

    def path_for_note(self, imported: ImportedNote) -> str:
        """Return a concept's path. A layout with one fact per note drops the bundle's folders, and others keep them."""
        if not self.tx.planner.one_fact:
            return join_path(self.tx.planner.folder_for(Fact("")), imported.into, imported.note.path)
        return join_path(
            self.tx.planner.folder_for(Fact("", type=self._type_for(imported))), imported.into, f"{imported.name}.md"
        )

    def path_for_attachment(self, path: str, into: str) -> str | None:
        """Return an attachment's path, or None if the layout does not keep such files."""
        return join_path("" if self.tx.planner.one_fact else self.tx.planner.folder_for(Fact("")), into, path)

    def path_for_index_or_log(self, path: str, into: str) -> str | None:
        """Return the store's file that a bundle's `index.md` or `log.md` is merged into, if any."""
        return self.tx.reading.log_name if self.tx.planner.log_rules and stem_of(path) == "log" else None

    def fields_for(self, imported: ImportedNote, path: str) -> Fields:
        """Return the header fields that a concept needs in order to be a note of this layout at `path`."""
        fields: Fields = {}
        if missing := [key for key in self.tx.planner.required_fields if not imported.note.field(key)]:
            usual = self.tx.planner.header_for(imported.fact, stem_of(path))
            dates = dict.fromkeys(("created", "updated", "date"), imported.date)
            fields = {key: dates.get(key) or usual.get(key) for key in missing}
        return fields | {"type": self._type_for(imported)} if self.tx.planner.types else fields

    def _type_for(self, imported: ImportedNote) -> str | None:
        planner, type = self.tx.planner, imported.note.field("type")
        is_known = not planner.types or (type or "").lower() in planner.types
        return type if is_known else planner.default_type or planner.types[0]

    def add_to_indexes(self, notes: Sequence[tuple[IndexItem, str | None]], indexes: Mapping[str, str]) -> list[str]:
        """Add notes, each given with its type, to the indexes. Return the paths of those that did not fit.

        `indexes` holds the text of the bundle's indexes, by the paths that `path_for_index_or_log` chose.
        """
        return self.tx.indexes.add_unlisted(notes)

    def log_import(self, notes: Sequence[IndexItem]) -> None:
        others = f", with {counted(len(notes) - 1, 'other note')}" * (len(notes) > 1)
        self.tx.log("Create", notes[0].path, notes[0].label, f"imported{others}")


def import_rules_of(tx: Transaction) -> ImportRules:
    return tx.extension(ImportRules)
