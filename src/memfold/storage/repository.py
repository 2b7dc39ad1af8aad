"""Find the repository that a folder belongs to. Every command imports this, so it does not run or import git."""

import os
from pathlib import Path

from memfold.errors import MemfoldError

PROJECT_MEMORY = Path(".opensymphony", "memory")


def is_project_memory(folder: Path) -> bool:
    return folder.parts[-2:] == PROJECT_MEMORY.parts


def repository_of(folder: Path) -> Path | None:
    """Return the root of the enclosing repository. A project memory folder marks that root even without git."""
    if is_project_memory(folder):
        return folder.parent.parent
    return next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)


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
