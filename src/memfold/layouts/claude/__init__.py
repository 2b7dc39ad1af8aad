"""Claude Code's per-project memory: one fact a file, and one `MEMORY.md` line a fact."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from memfold.catalog.source import ReadingRules
from memfold.layout.base import DefaultStore, Layout, read_start

if TYPE_CHECKING:
    from memfold.layout.planner import Planner

HARNESS_FOLDER = "projects/*/memory"

_LINK_TO_SIBLING = r"\]\(<?(?:\./)?[^/:()\n]+\.md\b|^\s*[-*+] +(?:\[\[[^/\]]+\]\]|[`*]*[\w.-]+\.md\b)"


def is_index(text: str) -> bool:
    """Tell whether a `MEMORY.md` is an index. One with only headings is an index whose last fact was forgotten."""
    is_blank = all(line.startswith("#") or not line.strip() for line in text.splitlines())
    return is_blank or bool(re.search(_LINK_TO_SIBLING, text, re.MULTILINE | re.IGNORECASE))


class Claude(Layout):
    precedence = 30
    is_private = True
    all_means_installed = True
    marker_names = ("MEMORY.md", "memory")
    project_folders = (".agents/memory", ".claude/memory", ".claude/agent-memory/*")
    reading = ReadingRules(index_name="MEMORY.md", titles=("label", "opening-heading", "name"), links_by_name=True)
    extensions = ("memfold.layouts.claude.verbs:ClaudeVerbs",)

    def planner(self) -> type["Planner"]:
        from memfold.layouts.claude.planner import ClaudePlanner

        return ClaudePlanner

    def recognise(self, folder: Path) -> Path | None:
        if folder.match(HARNESS_FOLDER):
            return folder
        index = read_start(folder / "MEMORY.md", 100_000)
        if index is None:  # one that cannot be read is still the index, and a write must say so
            return folder if os.path.lexists(folder / "MEMORY.md") else None
        return folder if is_index(index) else None

    def default_store(self, working_directory: Path) -> DefaultStore:
        from memfold.layouts.claude.folders import memory_folder

        return memory_folder(working_directory)

    def installed_stores(self) -> Iterable[Path]:
        from memfold.layouts.claude.folders import all_memory_folders

        return all_memory_folders()

    def former_store(self, project: Path, former: Path) -> Path | None:
        from memfold.layouts.claude.folders import memory_folder, usual_folder

        return usual_folder(former) if memory_folder(project).root == usual_folder(project) else None

    def stranded_stores(self, project: Path) -> list[Path]:
        from memfold.layouts.claude.projects import stranded_folders

        return stranded_folders(project)

    def project_of(self, root: Path) -> Path | None:
        from memfold.layouts.claude.projects import project_of

        return project_of(root)

    def projects_using(self, root: Path) -> list[Path]:
        from memfold.layouts.claude.projects import projects_using

        return projects_using(root)
