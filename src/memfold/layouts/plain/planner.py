"""The note format of a plain folder."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from memfold.layout.base import declares_okf_version
from memfold.layout.lint_rules import Finding, once
from memfold.layout.planner import Fact, Fields, Planner
from memfold.markdown.names import folder_of
from memfold.markdown.note import Note
from memfold.storage import obsidian
from memfold.storage.exclusions import Exclusions

if TYPE_CHECKING:
    from memfold.health.survey import StoreSurvey


@once("nested-bundle", "info", "Its links start at its own root, so check it with `memfold lint --store FOLDER`.")
def nested_bundle(survey: "StoreSurvey") -> Iterator[Finding]:
    for path in (row.path for row in survey.notes if row.path.endswith("/index.md")):
        if declares_okf_version(survey.view.root / folder_of(path)):
            yield Finding(path, 1, f"`{folder_of(path)}` is an OKF bundle, and is read here as plain notes")


class PlainPlanner(Planner):
    saves_derived_description = False
    rules = (nested_bundle,)

    def folder_for(self, fact: Fact) -> str:
        return super().folder_for(fact) or self._obsidians_folder()

    def _obsidians_folder(self) -> str:
        """Return the folder in which Obsidian makes new notes, if it has one and notes there are searched."""
        with suppress(ValueError, OSError):
            if obsidian.setting(self.root, "newFileLocation") in ("folder", None):
                folder = str(obsidian.setting(self.root, "newFileFolderPath") or "").strip("/")
                scope, path = self.files.scope, f"{folder}/note.md"
                is_there = folder and (self.root / folder).is_dir()
                if is_there and scope.includes(path) and not Exclusions(scope).cause(path):
                    return folder
        return ""

    def header_for(self, fact: Fact, stem: str) -> Fields:
        return {"title": fact.title} | super().header_for(fact, stem) | {"created": self.today.isoformat()}

    def stamps(self, note: Note, *, revised: bool) -> Fields:
        is_dated = note.field("updated") or note.field("created")
        return {"updated": self.today.isoformat()} if revised and is_dated else {}
