"""Bring a project's local memory along when the project's folder is renamed or moved.

Claude Code names a memory folder for its project's path, so after a move the notes are under a name that is not used.
"""

import os
import shlex
from contextlib import suppress
from pathlib import Path

from memfold.layout.base import read_start
from memfold.notices import warn
from memfold.storage import sweep
from memfold.storage.homes import identity_of
from memfold.storage.projects import Project
from memfold.storage.settings import real_path
from memfold.store.discovery import Location

_MAX_SUGGESTED = 3


def follow_project(project: Project, local: Location) -> list[Location]:
    """Move the memory of the project's former paths to `local`. Return the stores that have to stay where they are."""
    left = []
    for former in project.former_roots:
        old, reason = local.layout.former_store(project.root, former), f"this project was at {former}"
        if old and real_path(old) != local.root and has_notes(old, local):
            if _is_used_by_another(old, former, project, local):
                problem = f"{reason}, and its notes stay in {old}, since another project uses that folder too"
                warn("memory-left-behind", f"{problem}. Move this project's notes to {local.root} by hand.")
            elif rename_store(old, local.root):
                warn("memory-moved", f"{reason}, so its memory was moved from {old} to {local.root}.")
            else:
                left.append(local._replace(root=real_path(old), reason=reason, checkout=project.root))
                continue
        project.forget_former_root(former)
    return left


def return_to_predecessor(project: Project, local: Location) -> None:
    """Move the memory at this project's path to the renamed repository that it belongs to, if there is one."""
    if not (root := project.predecessor):
        return
    owner = Project(root)
    theirs = local.layout.default_store(root) if project.root in owner.former_roots else None
    is_theirs = has_notes(local.root, local) and not _is_used_by_another(local.root, project.root, owner, local)
    if theirs and is_theirs and rename_store(local.root, theirs.root):
        owner.forget_former_root(project.root)
        warn("memory-moved", f"the project that had this path is now at {root}, so its memory was moved there.")
    project.forget_predecessor()


def rename_store(old: Path, new: Path) -> bool:
    """Rename a folder, or a link to one. Return False if the new folder holds anything, or cannot be made."""
    with suppress(OSError):
        if os.path.isdir(new):
            new.rmdir()
        new.parent.mkdir(parents=True, exist_ok=True)
        old.rename(new)
        sweep.discard_early()
        return True
    return False


def has_notes(folder: Path, local: Location) -> bool:
    """Tell whether a folder of this layout holds any memory, which may all be written in its index."""
    reading = local.layout.reading
    if reading.index_name and has_text(read_start(folder / reading.index_name) or ""):
        return True
    names = (name for _, _, files in os.walk(folder) for name in files)
    return any(not name.startswith(".") and not reading.is_index(name) for name in names)


def has_text(index: str) -> bool:
    """Tell whether an index has anything but headings."""
    return any(line.strip() and not line.startswith("#") for line in index.splitlines())


def _is_used_by_another(memory: Path, former: Path, project: Project, local: Location) -> bool:
    """Tell whether another project may have saved notes there: a new one at the former path, or one with its name."""
    if real_path(former) == former and (successor := identity_of(former)):
        return any(file.lstat().st_mtime_ns > successor.created for file in memory.glob("*.md"))
    return memory not in local.layout.stranded_stores(project.root)


def stranded_stores(project: Project, local: Location) -> list[Path]:
    """List the memory folders that no project uses, and that may have been this one's."""
    if not (stranded := local.layout.stranded_stores(project.root)):
        return []
    others = {local.layout.former_store(project.root, path) for path in project.known_elsewhere()}
    return [folder for folder in stranded if folder not in others and real_path(folder) != local.root]


def adopt_command(folder: Path) -> str:
    return shlex.join(["memfold", "adopt", str(folder)])


def warn_of_left_behind(old: Location) -> None:
    problem = f"{old.reason}, and Claude Code no longer loads the notes in {old.root}"
    warn("memory-left-behind", f"{problem}. Run `{adopt_command(old.root)}`.")


def warn_of_stranded(project: Project, local: Location) -> None:
    """Name the folders that may hold this project's notes, if it has none."""
    for folder in [] if has_notes(local.root, local) else stranded_stores(project, local)[:_MAX_SUGGESTED]:
        warn(
            "stranded-memory",
            f"{folder} holds the memory of a project whose folder is gone."
            f" If that was this project, run `{adopt_command(folder)}`.",
        )
