"""The checkout that a folder belongs to."""

import os
from pathlib import Path

from memfold.errors import MemfoldError

PROJECT_MEMORY = Path(".opensymphony", "memory")


def is_project_memory(folder: Path) -> bool:
    return folder.parts[-2:] == PROJECT_MEMORY.parts


def repository_of(folder: Path) -> Path | None:
    """A project's own memory folder marks its root, with or without git."""
    if is_project_memory(folder):
        return folder.parent.parent
    return next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)


def checkout_of(store: Path) -> Path | None:
    """The store's own or, for a store that is kept apart, the one being worked in."""
    return repository_of(store) or repository_of(Path.cwd().resolve())


def path_in(repository: Path, typed: str | os.PathLike[str]) -> str:
    """A path from the repository's root, given from there or from the working directory. It need not exist."""
    here = Path(typed).resolve()
    file = here if here.exists() and here.is_relative_to(repository) else (repository / typed).resolve()
    if not file.is_relative_to(repository):
        raise MemfoldError("outside-repository", f"`{typed}` is outside {repository}. Give a path in it.")
    return file.relative_to(repository).as_posix()


def project_root(folder: str = ".") -> Path:
    """Return the git root, else the folder itself."""
    here = Path(folder).resolve()
    root = repository_of(here)
    # A home folder under git holds dotfiles. It is not the project of every folder in it.
    return root if root and root != Path.home().resolve() else here


def in_project(path: str, folder: str = ".") -> Path:
    """Resolve the path of `--project-store`, which means the same from every folder of any clone."""
    return project_root(folder) / path
