"""The format number of a SQLite file in the state folder."""

import sqlite3
from pathlib import Path

from memfold.errors import MemfoldError


def format_of(db: sqlite3.Connection, file: Path, latest: int) -> int:
    """Return the file's format, or 0 if it is new. Refuse one later than `latest`, since a write could damage it."""
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > latest:
        raise MemfoldError("bad-history", f"{file} is from a later memfold. Upgrade memfold to use it.")
    return version
