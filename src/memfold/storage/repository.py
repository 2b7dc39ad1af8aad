"""Find the repository that a folder belongs to. Every command imports this, so it does not run or import git."""

import os
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.storage.disk import first_bytes, nearest_with
from memfold.storage.settings import real_path

PROJECT_MEMORY = Path(".opensymphony", "memory")


def is_project_memory(folder: Path) -> bool:
    return folder.parts[-2:] == PROJECT_MEMORY.parts


def repository_of(folder: Path) -> Path | None:
    """Return the root of the enclosing repository. A project memory folder marks that root even without git."""
    if is_project_memory(folder):
        return folder.parent.parent
    return nearest_with(".git", folder, os.path.lexists)


def checkout_of(store: Path) -> Path | None:
    """Return the repository that holds the store or, if none does, the one that holds the working directory."""
    return repository_of(store) or repository_of(Path.cwd().resolve())


def path_in(repository: Path, path: str | os.PathLike[str]) -> str:
    """Return `path` relative to the repository's root.

    It may be given relative to that root or to the working directory, and need not exist.
    """
    from_here = Path(path).resolve()
    file = from_here if from_here.exists() and from_here.is_relative_to(repository) else (repository / path).resolve()
    if not file.is_relative_to(repository):
        raise MemfoldError("outside-repository", f"`{path}` is outside {repository}. Give a path inside it.")
    return file.relative_to(repository).as_posix()


def project_root(folder: str = ".") -> Path:
    """Return the root of the folder's repository, or else the folder itself."""
    here = Path(folder).resolve()
    root = repository_of(here)
    # A repository in the home folder tracks dotfiles. It is not the project of every folder below it.
    return root if root and root != Path.home().resolve() else here


def in_project(path: str, folder: str = ".") -> Path:
    """Resolve the path of `--project-store`, which is relative to the project's root in every clone."""
    return project_root(folder) / path


def holds_home(folder: Path) -> bool:
    """Whether this is the user's home folder or one above it, and so is no project."""
    return Path.home().resolve().is_relative_to(folder)


def checkout_at(folder: Path) -> Path | None:
    """Return the root of the git work tree that holds a folder."""
    return nearest_with(".git", folder, os.path.exists)


def project_checkout_at(folder: Path) -> Path | None:
    """Like `checkout_at`, but ignore a repository of the home folder, which holds dotfiles and is no project."""
    checkout = checkout_at(folder)
    return None if checkout and holds_home(checkout) else checkout


def git_folder_of(checkout: Path) -> Path | None:
    """Return the folder with the configuration of the repository at `checkout`, which its worktrees share."""
    if os.path.isdir(checkout / ".git"):
        return checkout / ".git"
    own = _named_in(checkout / ".git") or checkout
    folder = _named_in(own / "commondir") or own
    return folder if os.path.isfile(folder / "HEAD") and os.path.isfile(folder / "config") else None


def index_file_of(checkout: Path) -> Path:
    return (_named_in(checkout / ".git") or checkout / ".git") / "index"


def is_linked_worktree(checkout: Path) -> bool:
    own = _named_in(checkout / ".git")
    return bool(own and os.path.isfile(own / "commondir"))


def main_worktree(checkout: Path) -> Path:
    """Return the main worktree of a linked one. Any other checkout is its own."""
    own = _named_in(checkout / ".git")
    # A copy of a worktree leads to the repository too, but the repository does not lead back to it.
    if not own or _named_in(own / "gitdir") != real_path(checkout) / ".git":
        return checkout
    common = _named_in(own / "commondir") or checkout
    return common.parent if common.name == ".git" else common


def current_worktree_of(project: Path) -> Path:
    """Return the worktree of `project` that the user is in or, if they are in none, `project` itself."""
    checkout = checkout_at(real_path("."))
    return checkout if checkout and main_worktree(checkout) == project else project


def _named_in(file: Path) -> Path | None:
    """Follow one of the files in which git keeps a path."""
    path = os.fsdecode(first_bytes(file, 8192)).removeprefix("gitdir:").strip()
    return real_path(file.parent / path) if path and "\0" not in path else None
