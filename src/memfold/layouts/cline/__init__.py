"""Cline's memory bank: a few pages with fixed names, which an agent reads before every task."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memfold.layout import Layout

if TYPE_CHECKING:
    from memfold.layout import Planner

# The state of the work comes early, since a small budget cuts the end. The last page is Roo Code's addition.
_CORE = ("projectbrief", "activecontext", "progress", "productcontext", "systempatterns", "techcontext", "decisionlog")


def core_files(folder: Path) -> list[str]:
    """List the core pages that a folder has. Agents also spell them as `projectBrief` and `active-context`."""
    with suppress(OSError):
        names = {name.lower().replace("-", "").replace("_", ""): name for name in sorted(os.listdir(folder))}
        return [names[f"{page}.md"] for page in _CORE if f"{page}.md" in names]
    return []


class Cline(Layout):
    precedence = 45
    marker_names = project_folders = ("memory-bank", "cline_docs")
    takes_team_facts = True

    def planner(self) -> type["Planner"]:
        from memfold.layouts.cline.planner import ClinePlanner

        return ClinePlanner

    def recognise(self, folder: Path) -> Path | None:
        return folder if folder.name in self.marker_names and core_files(folder) else None

    def resembles(self, folder: Path) -> bool:
        return os.path.isfile(folder / "activeContext.md") and len(core_files(folder)) >= 3
