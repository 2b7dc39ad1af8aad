"""Write areas: the folders that a store's changes may touch. Each has its own lock and journal."""

import os
from collections.abc import Sequence
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.storage.lock import is_held
from memfold.storage.scope import names_below

LOCK = ".memfold.lock"
JOURNAL = ".memfold-journal"


def area_of(real: Path, areas: Sequence[Path]) -> Path:
    """The innermost area that holds a file."""
    holders = [area for area in areas if names_below(area, real) is not None]
    if not holders or not may_change(real, area := max(holders, key=lambda area: len(area.parts))):
        message = f"{real} is outside what this store may change ({', '.join(map(str, areas))})."
        raise MemfoldError("outside-store", message)
    return area


def may_change(real: Path, area: Path) -> bool:
    names = names_below(area, real)
    # Many disks ignore letter case.
    return names is not None and {".git", LOCK, JOURNAL}.isdisjoint(map(str.lower, names))


def require_writable(path: Path) -> None:
    """Renaming over a read-only file would work, and root may write anywhere. Neither is what was meant."""
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise MemfoldError("read-only", f"{path} is read-only. Make it writable, or choose another store.")


def was_interrupted(area: Path) -> bool:
    """Whether a writer died here. The second look rules out one that finished in between."""
    journal = area / JOURNAL
    return os.path.lexists(journal) and not is_held(area / LOCK) and os.path.lexists(journal)
