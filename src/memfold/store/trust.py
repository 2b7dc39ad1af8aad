"""Tell whether a store is the user's own, someone else's that they trust, or neither."""

import os
from contextlib import suppress
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.storage import homes
from memfold.storage.projects import Project
from memfold.storage.repository import checkout_at
from memfold.store.discovery import Location

_GIT_TIMEOUT = 5


def is_trusted(location: Location) -> bool:
    """Tell whether the store's text may be given to an agent, and the store be written without being asked for."""
    project = _project_with_remote(location)
    return not project or project.choices.trusted or _is_own_in(project, location)


def is_own(location: Location) -> bool:
    project = _project_with_remote(location)
    return not project or _is_own_in(project, location)


def untrusted_error(root: Path, advice: str) -> MemfoldError:
    problem = f"{root} came with a repository, and you have not trusted it"
    return MemfoldError("untrusted", f"{problem}. Run `memfold trust` in that project, or {advice}.")


def record_own(root: Path) -> None:
    """Record that the user made or adopted a store. Raises `OSError` where the configuration is read-only.

    The folder itself is recorded, since it may be put in a repository later. In a repository its path is recorded too,
    since git creates the folder again in each worktree and when a branch is switched.
    """
    marker = _marker_of(root)
    homes.private_folder("config", marker.parent.name)
    marker.touch()
    if checkout := checkout_at(root):
        project = Project(checkout)
        project.choose(own=sorted({*project.choices.own, _path_in_checkout(root)}))


def grant_trust(project: Project, stores: list[Location]) -> None:
    """Trust a project, and any other repository that one of its stores is in, such as a submodule."""
    if project.is_repository:
        project.choose(trusted=True)
    for location in stores:
        if not is_trusted(location) and (other := _project_with_remote(location)):
            other.choose(trusted=True)


def end_trust(project: Project, stores: list[Location]) -> None:
    """Reverse `grant_trust`. The stores also stop counting as ones that the user made or adopted."""
    others = [Project(checkout) for each in stores if (checkout := checkout_at(each.root))]
    for each in [project, *others] if project.is_repository else others:
        each.choose(trusted=False, own=[])
    for location in stores:
        _marker_of(location.root).unlink(missing_ok=True)


def is_tracked(root: Path) -> bool | None:
    """Tell whether git tracks any file in the folder, even a deleted one. Return None if git cannot say."""
    if not (checkout := checkout_at(root)):
        return False
    import subprocess

    from memfold.storage.git import run_git

    # Not run inside the store, where git could take the store's own files for a repository.
    paths = [] if root == checkout else [f":(literal,icase){_path_in_checkout(root)}"]
    try:
        listed = run_git(checkout, "ls-files", "-z", "--", *paths, timeout=_GIT_TIMEOUT)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if listed.returncode else bool(listed.stdout)


def _project_with_remote(location: Location) -> Project | None:
    """Return the repository through which someone else's text could have come into this store."""
    if location.is_chosen_by_user or not (checkout := checkout_at(location.root)):
        return None
    project = Project(checkout)
    # A repository that cannot be read may well have a remote.
    return project if project.remotes or not project.is_repository else None


def _is_own_in(project: Project, location: Location) -> bool:
    root = location.root
    if _path_in_checkout(root) in project.choices.own or not os.path.isdir(root):
        return True
    if _marker_of(root).exists():  # it was made before it was in this repository
        with suppress(OSError):
            record_own(root)
        return True
    is_untracked = location.way != "linked" and is_tracked(root) is False
    return is_untracked or location.layout.is_harness_workspace(root)


def _path_in_checkout(root: Path) -> str:
    return root.relative_to(checkout_at(root) or root).as_posix()


def _marker_of(root: Path) -> Path:
    identity = homes.identity_of(root)
    name = str(identity) if identity and identity.is_unique else f"{identity}-{homes.key_of(root)}"
    return homes.home("config") / "own-stores" / name
