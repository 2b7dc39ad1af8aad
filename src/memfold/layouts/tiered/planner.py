"""The note format, folders and start-up files of tiered memory."""

import re
from datetime import timedelta
from functools import cached_property

from memfold.layout import naming
from memfold.layout.lint_rules import rules_in
from memfold.layout.planner import Fact, Fields, Planner
from memfold.layouts.tiered import SHARED, entry_files, openclaw
from memfold.layouts.tiered.workspace import INSTRUCTION_FILES, Week, Workspace, is_daily, is_memory, kind_at
from memfold.markdown.names import note_id
from memfold.markdown.note import Note
from memfold.storage.settings import STORE_FILE


class TieredPlanner(Planner):
    has_scopes = True
    suggested_types = ("fact", "state", "decision", "daily", "domain", "research", "operation")
    wikilinks = True
    rules = rules_in("memfold.layouts.tiered.rules")
    disabled_rules = ("duplicate",)  # days may be alike, and `two-homes` finds the notes that are
    keeps_write_order = True  # required order: daily note, MEMORY.md, decisions, shared notes

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self.files.scope, self.tables)

    def may_change(self, path: str) -> bool:
        own = self.files.scope.reach.only[1:]  # the vault and the shared folder
        return is_memory(path) or path.startswith(own) or path == STORE_FILE

    def is_event(self, path: str | None, type: str | None) -> bool:
        kind = kind_at(path or "")[0]
        is_dated_report = not kind and re.fullmatch(r"memory/.*\d{4}-(?:\d\d-\d\d|W\d\d).*", path or "")
        return super().is_event(path, type) or kind in ("daily", "weekly") or bool(is_dated_report)

    def may_relink(self, path: str) -> bool:
        return self.may_change(path) and not is_daily(path)

    def may_update(self, path: str, fact: Fact) -> bool:
        return path.startswith(f"{self.folder_for(fact)}/")

    def folder_for(self, fact: Fact) -> str:
        return self.workspace.folder(str(fact.type)) if fact.scope == "local" else str(self.workspace.shared)

    def header_for(self, fact: Fact, stem: str) -> Fields:
        fields = super().header_for(fact, stem)
        if fact.has_derived_description():
            fields["description"] = None
        return {"title": fact.title} | fields | {"created": self.today.isoformat()}

    def reference_to(self, path: str) -> str:
        return f"[[{note_id(path).lstrip('./')}]]"

    def checked_id(self, note: Note, new_id: str) -> str:
        """Also accept an id in the shared folder. If that is outside the workspace, its `../` is optional."""
        shared = self.workspace.shared or SHARED
        for prefix in (f"{shared}/", f"{shared.lstrip('./')}/"):
            if new_id.startswith(prefix):
                return f"{shared}/{naming.checked_id(new_id.removeprefix(prefix))}"
        return super().checked_id(note, new_id)

    def startup_text(self, note: Note) -> str:
        text = entry_files.without_retired(note, self.today) if self.reading.has_entries(note.path) else note.text
        return openclaw.without_dreaming(text) if is_daily(note.path) else text

    def startup_limit(self) -> int:
        return entry_files.load_limit(self.options)

    def startup_files(self) -> list[str]:
        workspace = self.workspace
        days = [self.today, self.today - timedelta(days=1)] if workspace.is_flat else [self.today]
        dailies = [path for day in days for path in workspace.notes_of(day)]
        return [*INSTRUCTION_FILES, workspace.memory, workspace.home, *dailies, workspace.weekly(Week.of(self.today))]
