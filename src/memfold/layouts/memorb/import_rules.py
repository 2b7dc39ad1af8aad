"""Where imported notes go in a memOrb vault."""

from collections.abc import Sequence
from functools import cached_property

from memfold.layout.planner import Fields
from memfold.layouts.memorb import bundles, places
from memfold.layouts.memorb.pages import add_to_journal, localise
from memfold.layouts.memorb.wording import Phrase
from memfold.markdown.index_file import IndexItem
from memfold.markdown.names import stem_of
from memfold.notices import counted
from memfold.okf.importer.rules import ImportedNote, ImportRules, join_path


class MemorbImportRules(ImportRules):
    def path_for_note(self, imported: ImportedNote) -> str:
        """Keep the path of another vault's orb. Put other notes in OrbTrack, or in the island that `into` names."""
        path, type = imported.note.path, (imported.note.field("type") or "").lower()
        if self.tx.planner.may_change(path) and not imported.into:
            return path
        name = places.title_stem(imported.name)
        if imported.is_archived:
            return join_path(places.DUMP, imported.into or "OrbTrack", f"{name}.md")
        if imported.into:
            return join_path(places.ISLANDS, imported.into, f"{name}.md")
        if type in ("person", "org"):
            return f"{places.SHELVES[type]}/{places.pascal_case(name)}.md"
        if places.is_capture(name):
            return f"{places.ORBTRACK}/{name}.md"
        return self._captures.get(name) or f"{places.ORBTRACK}/{self.tx.now.astimezone():%Y-%m-%d-%H%M}-{name}.md"

    @cached_property
    def _captures(self) -> dict[str, str]:
        """Existing captures by name without the timestamp, so that importing a note again finds the same orb."""
        paths = sorted(path for path in self.tx.sweep.stamps if places.is_in(path, places.ROOT))
        return {stem_of(path)[len("YYYY-MM-DD-HHMM-") :]: path for path in paths if places.is_capture(stem_of(path))}

    def path_for_attachment(self, path: str, into: str) -> str | None:
        if bundles.is_media(path):
            return None
        if self.tx.planner.may_change(path) and not into:
            return path
        return join_path(places.ISLANDS, into or "Imported", path)

    def fields_for(self, imported: ImportedNote, path: str) -> Fields:
        if path == imported.note.path:
            return {}
        status = "unprocessed" if places.is_in(path, places.ORBTRACK) else "active"
        defaults = {"title": imported.row.title, "date": (imported.date or self.tx.today.isoformat())[:10]}
        missing: Fields = {key: value for key, value in defaults.items() if not imported.note.field(key)}
        keeps_status = imported.is_archived or imported.note.field("status") == "deprecated"
        return missing if keeps_status else missing | {"status": status}

    def log_import(self, notes: Sequence[IndexItem]) -> None:
        remark = localise(self.tx, Phrase("自 OKF 匯入", "imported from OKF"))
        add_to_journal(self.tx, "ingest", counted(len(notes), "orb"), [note.path for note in notes[:10]], remark)
