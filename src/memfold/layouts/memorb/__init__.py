"""The `memorb` layout: a `memorbs/` folder in any vault. memfold reads the whole vault, and writes only that folder.

The code uses the convention's own terms:

- An orb is a note. A new one, called a capture, waits in OrbTrack (the inbox) until triage files it.
- An entity is a person, an organisation or a project. Each kind has a folder under Long-Term, called its shelf.
- An island is a folder for a lasting interest or responsibility. Its map of contents (MOC) links to its notes.
- A bundle is a folder that holds an orb of the same name and that orb's attachments.
- The journal is the log, and the Dump is the archive.
- The dream is a monthly review. It writes Core orbs (formative events) and Belief orbs (principles).
"""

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
    extra_commands = ("orb triage", "orb entity", "orb island", "orb attach", "orb glossary", "orb dream", "orb relink")
    remember_wording = (
        "Save one event: what happened, what was decided, who committed to what. No secrets. Use edit to add lasting"
        " facts about the user to the note `identity`, and how they want you to work to `persona`.",
        "The event, self-contained, with absolute dates",
    )
    marker_names = ("memorbs",)
    search_depth = 3
    reading = ReadingRules(
        log_name="memorbs/log.md",
        log_folder="memorbs/log/",
        titles=("name", "opening-heading"),
        minor_folders=("templates", "_templates"),
        archive=r"memorbs/Dump/",
        # An island's folder is not a bundle, even if one of its notes has the same name.
        bundles=r"memorbs/(?!Islands/[^/]+/[^/]+$)",
        headings_name=True,
    )
    list_pages = r"memorbs/(?:HQ/(?:persona|identity|glossary)|Islands/[^/]+/000-MOC)\.md$"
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
        # Templates are skipped: their placeholders are not valid YAML, and they have no content.
        suffixes = (".txt", ".pdf") if find_spec("pypdf") else (".txt",)
        return Reach(never=("memorbs/Templates/",), attachments_in="memorbs/", attachment_suffixes=suffixes)

    def synonyms(self, query: str, scope: Scope) -> list[str]:
        from memfold.layouts.memorb import glossary

        return glossary.expand(query, readable_text(scope.read(glossary.PATH) or b""))
