"""The `okf` layout: an Open Knowledge Format bundle of typed notes. Any folder may have an index and a log."""

import os
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from memfold.layout.base import Layout, declares_okf_version, header_has, read_start
from memfold.okf import READING
from memfold.storage.settings import real_path

if TYPE_CHECKING:
    from memfold.layout.planner import Planner

_NOTES_SAMPLED = 20
_FOLDERS_SAMPLED = 100


def _has_typed_notes(folder: Path) -> bool:
    """Tell whether at least half of a sample of notes have a type. Look in subfolders, as the root may have none."""
    typed: list[bool] = []
    for parent, folders, files in islice(os.walk(folder), _FOLDERS_SAMPLED):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        notes = (
            name
            for name in sorted(files)
            if name.endswith(".md") and name.lower() not in ("index.md", "log.md", "readme.md")
        )
        typed += [header_has(read_start(Path(parent, name)), "type") for name in islice(notes, _NOTES_SAMPLED)]
        if len(typed) >= _NOTES_SAMPLED:
            break
    return any(typed) and sum(typed) * 2 >= len(typed)


class Okf(Layout):
    precedence = 40
    extra_commands = ("related",)
    marker_names = ("index.md", "memory.yaml", ".opensymphony")
    project_folders = (".opensymphony/memory",)
    reading = READING
    extensions = (
        "memfold.layouts.okf.verbs:OkfVerbs",
        "memfold.layouts.okf.import_rules:OkfImportRules",
    )

    def planner(self) -> type["Planner"]:
        from memfold.layouts.okf.planner import OkfPlanner

        return OkfPlanner

    def recognise(self, folder: Path) -> Path | None:
        index = folder / "index.md"
        if os.path.lexists(index) and (declares_okf_version(folder) or _has_typed_notes(folder)):
            return folder
        if os.path.isfile(folder / "memory.yaml") and os.path.isdir(folder / "issues"):
            return folder
        project_memory = folder / ".opensymphony" / "memory"
        return project_memory if os.path.isdir(project_memory) else None

    def project_of(self, root: Path) -> Path | None:
        from memfold.storage.repository import repository_of

        # A bundle that is its own repository, or is in someone's dotfiles repository, is not about that repository.
        repository = repository_of(root)
        return None if repository in (root, real_path("~")) else repository

    def outermost_root(self, root: Path) -> Path:
        """Return the nearest folder whose index declares a version, or else the top of an unbroken chain of indexes."""
        chain = [root]
        for folder in (root, *root.parents):
            index = read_start(folder / "index.md")
            if header_has(index, "okf_version"):
                return folder
            if index is not None and folder == chain[-1].parent:
                chain.append(folder)
        return chain[-1]
