"""Bringing a project's local memory along when the project's folder is renamed or moved.

Claude Code names a memory folder for its project's path, so after a move the notes are under a name that is not used.
"""

import os
import shlex
from contextlib import suppress
from pathlib import Path

from memfold.notices import warn
from memfold.storage import sweep
from memfold.storage.homes import identity_of
from memfold.storage.projects import Project
from memfold.storage.settings import real_path
from memfold.store.discovery import Location

_MOST_SUGGESTED = 3


def follow_project(project: Project, local: Location) -> list[Location]:
    """Move the memory of the project's former paths to `local`. Return the folders that have to stay where they are."""
    left = []
    for former in project.former_roots:
        default = local.layout.default_store(former)
        old = real_path(default.root) if default else local.root
        if old == local.root or not has_notes(old, local) or _is_used_by_another(old, former):
            project.forget_former_root(former)
        elif rename_store(old, local.root):
            project.forget_former_root(former)
            warn("memory-moved", f"this project was at {former}, so its memory was moved from {old} to {local.root}.")
        else:
            left.append(local._replace(root=old, reason=f"this project was at {former}", checkout=project.root))
    return left


def rename_store(old: Path, new: Path) -> bool:
    """Rename a folder, unless the new one holds anything or cannot be made."""
    with suppress(OSError):
        if os.path.isdir(new):
            new.rmdir()
        new.parent.mkdir(parents=True, exist_ok=True)
        old.rename(new)
        sweep.discard_early()
        return True
    return False


def has_notes(folder: Path, local: Location) -> bool:
    names = os.listdir(folder) if os.path.isdir(folder) else ()
    return any(not name.startswith(".") and not local.layout.reading.is_index(name) for name in names)


def _is_used_by_another(memory: Path, former: Path) -> bool:
    """Whether a new project at the former path may have saved notes of its own there."""
    if not (successor := identity_of(former)):
        return False
    return any(file.stat().st_mtime_ns > successor.created for file in memory.glob("*.md"))


def stranded_stores(project: Project, local: Location) -> list[Path]:
    """List the memory folders that no project uses, and that may have been this one's."""
    if not (stranded := local.layout.stranded_stores(project.root)):
        return []
    others = {default.root for path in project.known_elsewhere() if (default := local.layout.default_store(path))}
    return [folder for folder in stranded if folder not in others and real_path(folder) != local.root]


def adopt_command(folder: Path) -> str:
    return shlex.join(["memfold", "adopt", str(folder)])


def warn_of_left_behind(old: Location) -> None:
    problem = f"{old.reason}, and Claude Code no longer loads the notes in {old.root}"
    warn("memory-left-behind", f"{problem}. Run `{adopt_command(old.root)}`.")


def warn_of_stranded(project: Project, local: Location) -> None:
    """Name the folders that may hold this project's notes, if it has none."""
    for folder in [] if has_notes(local.root, local) else stranded_stores(project, local)[:_MOST_SUGGESTED]:
        warn(
            "stranded-memory",
            f"{folder} holds the memory of a project whose folder is gone."
            f" If that was this project, run `{adopt_command(folder)}`.",
        )
