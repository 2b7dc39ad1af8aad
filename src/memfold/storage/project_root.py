"""The project folder that a harness's shared settings belong to, and the paths that they give from it."""

from pathlib import Path

from memfold.storage.repository import repository_of


def project_root(folder: str = ".") -> Path:
    """Return the git root, else the folder itself."""
    here = Path(folder).resolve()
    root = repository_of(here)
    # A home folder under git holds dotfiles. It is not the project of every folder in it.
    return root if root and root != Path.home().resolve() else here


def in_project(path: str, folder: str = ".") -> Path:
    """Resolve the path of `--project-store`, which means the same from every folder of any clone."""
    return project_root(folder) / path
