"""Where the concepts of an imported bundle go in tiered memory."""

import re

from memfold.layouts.tiered.workspace import kind_at, workspace_of
from memfold.okf.importing.rules import Arrival, ImportRules, joined


class TieredImportRules(ImportRules):
    def place_of(self, arrival: Arrival) -> str:
        """What another workspace exported returns to its tier. Other concepts go by type, or among the domains."""
        path, into = arrival.note.path, arrival.into
        if path == "MEMORY.md" and not into:
            return workspace_of(self.tx).memory
        kind, rest = kind_at(path)
        if arrival.is_archived:
            kind = "archive"
        elif not kind and re.fullmatch(r"\d{4}-\d\d-\d\d", arrival.note.stem):
            kind, rest = "daily", f"{arrival.note.stem}.md"
        elif not kind:
            type = (arrival.note.field("type") or "").lower().removesuffix("s")
            kind = type if type in ("map", "spec", "decision", "research", "operation") else "domain"
        return joined(workspace_of(self.tx).folder(kind), into, rest)

    def place_of_attachment(self, path: str, into: str) -> str:
        kind, rest = kind_at(path)
        return joined(workspace_of(self.tx).folder(kind or "domain"), into, rest)
