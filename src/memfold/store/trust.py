"""Whether a store is the user's own, someone else's that they trust, or neither."""

import os
from contextlib import suppress
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.storage import homes
from memfold.storage.projects import Project
from memfold.storage.repository import checkout_at
from memfold.store.discovery import Location
from memfold.store.scopes import Scopes


def is_trusted(location: Location) -> bool:
    """Whether the store's text may be given to an agent, and the store be written without being asked for."""
    project = _project_with_remote(location)
    return not project or project.choices.trusted or _is_own_in(project, location)


def is_own(location: Location) -> bool:
    project = _project_with_remote(location)
    return not project or _is_own_in(project, location)


def default_location(scopes: Scopes) -> Location:
    """Return where a fact goes when no scope is given. Trusting a store never makes it the default."""
    enclosing = scopes.enclosing_store()
    if enclosing and (is_own(enclosing) or not (scopes.default or scopes.failures)):
        return enclosing
    return scopes.default_store()


def untrusted_error(root: Path, advice: str) -> MemfoldError:
    problem = f"{root} came with a repository, and you have not trusted it"
    return MemfoldError("untrusted", f"{problem}. Run `memfold trust` in that project, or {advice}.")


def record_own(root: Path) -> None:
    """Record that the user made or adopted a store. Raises `OSError` where the configuration is read-only.

    The folder is marked for the day that it is put in a repository. In one, its path is recorded too, since git
    makes the folder anew in each worktree and when a branch is switched.
    """
    marker = _marker_of(root)
    homes.private_folder("config", marker.parent.name)
    marker.touch()
    if checkout := checkout_at(root):
        project = Project(checkout)
        project.choose(own=sorted({*project.choices.own, _path_in_checkout(root)}))


def set_trust(root: Path, *, trusted: bool) -> None:
    """Trust the repository that holds this store, or end that trust and the user's claim to the store."""
    if checkout := checkout_at(root):
        project = Project(checkout)
        project.choose(trusted=trusted, own=project.choices.own if trusted else [])
    if not trusted:
        _marker_of(root).unlink(missing_ok=True)


def _project_with_remote(location: Location) -> Project | None:
    """Return the repository through which someone else's text could have come into this store."""
    if location.way in ("named", "default") or not (checkout := checkout_at(location.root)):
        return None
    project = Project(checkout)
    # A repository that cannot be read may well have a remote.
    return project if project.remotes or not project.is_repository else None


def _is_own_in(project: Project, location: Location) -> bool:
    root = location.root
    if _path_in_checkout(root) in project.choices.own or not os.path.isdir(root):
        return True
    if _marker_of(root).exists():
        with suppress(OSError):
            record_own(root)
        return True
    return (location.way != "linked" and not _may_be_tracked(root)) or location.layout.is_harness_workspace(root)


def _may_be_tracked(root: Path) -> bool:
    """Whether git tracks any file in the folder, or cannot say."""
    import subprocess

    from memfold.storage.git import run_git

    try:
        listed = run_git(root, "ls-files", "-z", timeout=5)
    except (OSError, subprocess.TimeoutExpired):
        return True
    return bool(listed.returncode or listed.stdout)


def _path_in_checkout(root: Path) -> str:
    return root.relative_to(checkout_at(root) or root).as_posix()


def _marker_of(root: Path) -> Path:
    identity = homes.identity_of(root)
    name = str(identity) if identity and identity.is_unique else f"{identity}-{homes.key_of(root)}"
    return homes.home("config") / "own-stores" / name
