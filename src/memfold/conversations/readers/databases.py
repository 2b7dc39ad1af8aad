"""Reading a harness's SQLite database while the harness may be writing it."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memfold.conversations.logs import UnreadableLogError
from memfold.conversations.readers.files import stamp_of
from memfold.conversations.readers.records import LONGEST_RECORD

if TYPE_CHECKING:
    import sqlite3

_BUSY_SECONDS = 0.25


def database_stamp(path: str) -> str:
    """Return a stamp that covers the write-ahead log, since recent writes are only there."""
    stamp = stamp_of(os.stat(path))
    with suppress(FileNotFoundError):
        if (status := os.stat(f"{path}-wal")).st_size:  # an empty one comes and goes with any connection
            return f"{stamp}+{stamp_of(status)}"
    return stamp


def databases_at(*paths: str) -> Iterator[tuple[str, str]]:
    """Yield the path and stamp of each one that exists."""
    for path in filter(os.path.isfile, paths):
        with suppress(OSError):
            yield path, database_stamp(path)


def record_bytes(column: str) -> str:
    """Return the SQL for a column's bytes, cut just after the longest record that is parsed."""
    return f"substr(CAST({column} AS BLOB), 1, {LONGEST_RECORD + 1})"


@contextmanager
def reading_database(file: Path) -> Iterator["sqlite3.Connection"]:
    """Open a database read-only, in one transaction."""
    import sqlite3

    stamp = database_stamp(str(file))
    # An ordinary connection would leave two new files beside a database that no program has open.
    is_idle = not any(os.path.exists(f"{file.resolve()}-{suffix}") for suffix in ("wal", "journal"))
    address = f"{file.absolute().as_uri()}?mode=ro&immutable={is_idle:d}"
    try:
        with closing(sqlite3.connect(address, _BUSY_SECONDS, isolation_level=None, uri=True)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            db.execute("BEGIN")
            yield db
    except (sqlite3.Error, UnicodeDecodeError) as error:
        # SQLite's own message can quote the file.
        name = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
        reason = "busy" if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")) else "damaged, or of an unknown format"
        raise UnreadableLogError(f"the database is {reason} ({name})") from None
    # Without locks, nothing kept a harness that started meanwhile from changing pages that were being read.
    if is_idle and stamp_of(file.stat()) != stamp:
        raise UnreadableLogError("the database is busy (it changed while it was read)")


def has_table(db: "sqlite3.Connection", name: str) -> bool:
    return db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchone() is not None
