"""Where imported notes go in tiered memory."""

import re

from memfold.layouts.tiered.workspace import kind_at, workspace_of
from memfold.okf.importer.rules import ImportedNote, ImportRules, join_path


class TieredImportRules(ImportRules):
    def path_for_note(self, imported: ImportedNote) -> str:
        """Return a note from another workspace to its tier. Place other notes by type, or else with the domains."""
        path, into, workspace = imported.note.path, imported.into, workspace_of(self.tx)
        if path == "MEMORY.md" and not into:
            return workspace.memory
        kind, rest = kind_at(path)
        if imported.is_archived:
            kind = "archive"
        elif not kind and re.fullmatch(r"\d{4}-\d\d-\d\d", imported.note.stem):
            kind, rest = "daily", f"{imported.note.stem}.md"
        elif not kind:
            type = (imported.note.field("type") or "").lower().removesuffix("s")
            kind = type if type in ("map", "spec", "decision", "research", "operation") else "domain"
        return join_path(workspace.folder(kind), into, rest)

    def path_for_attachment(self, path: str, into: str) -> str:
        kind, rest = kind_at(path)
        return join_path(workspace_of(self.tx).folder(kind or "domain"), into, rest)
