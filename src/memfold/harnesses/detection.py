"""Finding the harnesses that the user has, by their programs and their settings folders."""

import os
import shutil
from fnmatch import fnmatch
from pathlib import Path

from memfold.harnesses.known import HARNESSES

# What memfold itself may create in a settings folder, whether or not the user has the harness.
_OWN_PATHS = (("projects", "*", "memory"), ("skills", "memfold*"))


def find_harnesses() -> list[str]:
    return [
        name
        for name, harness in HARNESSES.items()
        if any(map(shutil.which, harness.programs)) or any(_holds_settings(path()) for path in harness.settings)
    ]


def _holds_settings(path: Path) -> bool:
    """Whether a path exists, for some other reason than to hold memfold's notes or skills."""
    try:
        return not (os.listdir(path) and _holds_only_own_paths(path, ()))
    except OSError:  # it is missing, a file or unreadable
        return os.path.exists(path)


def _holds_only_own_paths(folder: Path, inside: tuple[str, ...]) -> bool:
    for entry in (each for each in folder.iterdir() if each.name != ".DS_Store"):
        names = (*inside, entry.name)
        patterns = [pattern for pattern in _OWN_PATHS if all(map(fnmatch, names, pattern))]
        if not (patterns and entry.is_dir()):
            return False
        if len(names) < len(patterns[0]) and not _holds_only_own_paths(entry, names):
            return False
    return True
