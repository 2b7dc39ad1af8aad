"""memOrb: one `memorbs/` folder in any vault. The whole vault is read; only that folder is written."""

import os
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memfold.catalog.source import ReadingRules
from memfold.layout.base import Layout, declares_okf_version
from memfold.markdown.text import readable_text
from memfold.storage.scope import Reach, Scope

if TYPE_CHECKING:
    from memfold.layout.planner import Planner


class Memorb(Layout):
    precedence = 10
    extra_commands = ("orb triage", "orb entity", "orb island", "orb attach", "orb glossary", "orb dream")
    remember_wording = (
        "Capture one event: what happened, what was decided, who committed to what. Not secrets. Add a lasting fact"
        " about the user to the note `identity` with edit, and how they want you to work to `persona`.",
        "The event, complete by itself, with absolute dates",
    )
    marker_names = ("memorbs",)
    reading = ReadingRules(
        log_name="memorbs/log.md",
        log_folder="memorbs/log/",
        titles=("name", "opening-heading"),
        minor_folders=("templates", "_templates"),
        archive=r"memorbs/Dump/",
        # An island's folder is no bundle, though a section may share its name.
        bundles=r"memorbs/(?!Islands/[^/]+/[^/]+$)",
        headings_name=True,
    )
    extensions = (
        "memfold.layouts.memorb.verbs:MemorbVerbs",
        "memfold.layouts.memorb.import_rules:MemorbImportRules",
    )

    def planner(self) -> type["Planner"]:
        from memfold.layouts.memorb.planner import MemorbPlanner

        return MemorbPlanner

    def recognise(self, folder: Path) -> Path | None:
        if folder.name == "memorbs":
            return folder.parent
        is_marked = os.path.isdir(folder / "memorbs") and not os.path.islink(folder / "memorbs")
        return folder if is_marked and not declares_okf_version(folder) else None

    def write_areas(self, root: Path) -> list[Path]:
        return [root / "memorbs"]

    def reach(self, root: Path, options: Mapping[str, Any], allowed: Sequence[Path]) -> Reach:
        # A template's placeholders are not YAML, and say nothing.
        suffixes = (".txt", ".pdf") if find_spec("pypdf") else (".txt",)
        return Reach(never=("memorbs/Templates/",), attachments_in="memorbs/", attachment_suffixes=suffixes)

    def synonyms(self, query: str, scope: Scope) -> list[str]:
        from memfold.layouts.memorb import glossary

        return glossary.expand(query, readable_text(scope.read(glossary.PATH) or b""))
