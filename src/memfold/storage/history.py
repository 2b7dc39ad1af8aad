"""The history of a store's writes, for `memfold history` and `memfold undo`.

A history is a SQLite file in the user's state folder. If that cannot be written, as in an agent's sandbox, changes go
to a fallback file inside the store, and the next write that can reach the state folder moves them there.
"""

import json
import os
import re
import sqlite3
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from time import time_ns
from typing import Any, NamedTuple

from memfold.errors import MemfoldError
from memfold.markdown.dates import utc_stamp
from memfold.notices import warn
from memfold.storage.homes import private_folder
from memfold.storage.patch import Hunk
from memfold.storage.settings import UserSettings
from memfold.storage.sqlite_format import format_of

FORMAT = 2
# The record of a purge has no text. It only stops an `undo` without a number from reverting an earlier write.
PURGE = "purge"
# What arrived from other machines. An `undo` without a number skips it.
SYNC = "sync"

# Script N migrates a history from format N to format N + 1.
_MIGRATIONS = (
    """
    CREATE TABLE changes (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, time TEXT, operation TEXT, note TEXT,
        undoes INTEGER, new_folders TEXT, vacated_folders TEXT
    );
    CREATE TABLE files (
        change INTEGER REFERENCES changes ON DELETE CASCADE, path TEXT, before TEXT, after TEXT,
        shared INTEGER, mode INTEGER, moved_from TEXT, header BLOB, hunks BLOB
    );
    CREATE INDEX files_by_change ON files (change);
    CREATE INDEX changes_by_undoes ON changes (undoes);
    CREATE INDEX changes_by_time ON changes (time)
    """,
    "ALTER TABLE changes ADD COLUMN earlier_notes INTEGER",
)


def new_change_id(origin: str) -> str:
    """Make a change's id from the time in nanoseconds, the project that it is made from, and a random part."""
    return f"{time_ns():016x}.{origin}.{os.urandom(8).hex()}"


def random_part(change_id: str) -> str:
    """Return the end of a change's id. In format 1, that is all of it."""
    return change_id.rpartition(".")[2]


class ChangeRecord(NamedTuple):
    """One write. `operation` is its command, and `note` the id of its note or entry. It is active until undone."""

    number: int
    # The same in each store that the change touched.
    id: str
    time: str
    operation: str
    note: str
    undoes: int | None
    undone_by: int | None
    new_folders: list[str]
    vacated_folders: list[str]
    # For a change that set up the store or its root index: a checksum of the notes that already existed.
    earlier_notes: int | None = None

    @property
    def origin(self) -> str:
        """The project that it was made from, or "" if that is not known."""
        return self.id.split(".")[1] if self.id.count(".") == 2 else ""

    @property
    def order(self) -> tuple[str, str]:
        """A key that sorts the changes of several stores by time."""
        return self.time, self.id if "." in self.id else ""

    @property
    def is_active_write(self) -> bool:
        return not self.undoes and not self.undone_by

    @property
    def is_active_forget(self) -> bool:
        return self.operation == "forget" and self.is_active_write

    @property
    def is_undone_write(self) -> bool:
        return not self.undoes and bool(self.undone_by)


class FileState(NamedTuple):
    """What a change did to one file, without the text. `before` and `after` are hashes, or None for no file."""

    change: int
    path: str
    before: str | None
    after: str | None
    shared: bool
    moved_from: str | None


class FileRecord(NamedTuple):
    """What a change did to one file, with the lines that it changed."""

    path: str
    before: str | None
    after: str | None
    shared: bool
    mode: int | None
    moved_from: str | None
    # A note's header as the change left it.
    header: bytes
    hunks: list[Hunk]


class History:
    def __init__(self, root: Path, file: Path, settings: UserSettings, fallback: Path | None = None) -> None:
        self.root, self.file, self.settings, self.fallback = root, file, settings, fallback
        # Where several stores have one history, this gives the numbers that callers know this store's changes by.
        self.numbering: Callable[[], Mapping[int, int] | None] = lambda: None

    @cached_property
    def _shown_numbers(self) -> Mapping[int, int] | None:
        return self.numbering()

    def shown_number(self, number: int) -> int:
        return number if self._shown_numbers is None else self._shown_numbers.get(number, number)

    def own_number(self, shown: int) -> int:
        """Reverse `shown_number`. Return 0 for a change that is not in this store."""
        if self._shown_numbers is None:
            return shown
        return next((own for own, each in self._shown_numbers.items() if each == shown), 0)

    def records(self, paths: Collection[str] | None = None) -> list[ChangeRecord]:
        """Return the retained changes, newest first: all, or those that touched one of `paths`."""
        with self._reading() as db:
            rows = db.execute("SELECT * FROM changes ORDER BY number DESC").fetchall()
            among = "SELECT change FROM files WHERE path IN (SELECT value FROM json_each(?))"
            touching = {number for (number,) in db.execute(among, (json.dumps(list(paths)),))} if paths else ()
        undone_by: dict[int, int] = {}
        records = []
        for number, id, time, operation, note, undoes, new, vacated, *later_columns in rows:
            if undoes and number not in undone_by:  # an undo that was itself undone counts for nothing
                undone_by[undoes] = number
            if paths is None or number in touching:
                rest: list[Any] = [undone_by.get(number), json.loads(new), json.loads(vacated), *later_columns]
                records.append(ChangeRecord(number, id, time, operation, note, undoes, *rest))
        return records

    def id_of(self, number: int) -> str | None:
        """Return a change's random id. Unlike its number, that cannot mean another change in another history."""
        with self._reading() as db:
            return next((id for (id,) in db.execute("SELECT id FROM changes WHERE number = ?", (number,))), None)

    def number_of(self, id: str) -> int | None:
        """Return the number of the change with this id, or None if this history lacks it or cannot be read."""
        with suppress(MemfoldError), self._reading() as db:
            return next((number for (number,) in db.execute("SELECT number FROM changes WHERE id = ?", (id,))), None)
        return None

    def purge_ids(self) -> set[str]:
        with self._reading() as db:
            return {id for (id,) in db.execute("SELECT id FROM changes WHERE operation = ?", (PURGE,))}

    def files(self, number: int, path: str | None = None) -> list[FileRecord]:
        with self._reading() as db:
            query = "SELECT * FROM files WHERE change = ? AND path = ifnull(?, path) ORDER BY rowid"
            return list(map(_file_record, db.execute(query, (number, path))))

    def all_files(self) -> dict[int, list[FileRecord]]:
        """Return the files of every change, oldest first."""
        files: dict[int, list[FileRecord]] = {}
        with self._reading() as db:
            for row in db.execute("SELECT * FROM files ORDER BY change, rowid"):
                files.setdefault(row[0], []).append(_file_record(row))
        return files

    def states(self) -> list[FileState]:
        """Return what every change did to each file, oldest first."""
        with self._reading() as db:
            rows = db.execute(f"SELECT {', '.join(FileState._fields)} FROM files ORDER BY change, rowid")
            return list(map(FileState._make, rows))

    def record(
        self,
        info: Mapping[str, Any],
        files: Iterable[FileRecord] = (),
        new_folders: Iterable[Path] = (),
        vacated_folders: Iterable[Path] = (),
    ) -> None:
        """Record an applied change, unless its id is already there, and drop the changes that have expired."""
        oldest = datetime.now(UTC) - timedelta(days=min(self.settings.history_days, 365_000))
        new, vacated = (json.dumps([*map(self._relative, folders)]) for folders in (new_folders, vacated_folders))
        with self._writing() as db:
            inserted = db.execute(
                "INSERT INTO changes SELECT NULL, :id, :time, :operation, :note, :undoes, :new, :vacated,"
                " :earlier_notes WHERE NOT EXISTS (SELECT 1 FROM changes WHERE id = :id)",
                {"earlier_notes": None, **info, "new": new, "vacated": vacated},
            )
            if inserted.rowcount and inserted.lastrowid:
                _insert_files(db, inserted.lastrowid, files)
            db.execute(
                "DELETE FROM changes WHERE time < ? OR number <= (SELECT max(number) FROM changes) - ?",
                (utc_stamp(oldest), self.settings.history_changes),
            )

    def record_purge(self, id: str) -> None:
        self.record({"id": id, "time": utc_stamp(datetime.now(UTC)), "operation": PURGE, "note": "", "undoes": None})

    def rewrite(self, changes: Sequence[tuple[ChangeRecord, Sequence[FileRecord]]]) -> None:
        """Replace these changes, and delete those with no files left. Old bytes are overwritten, not just freed."""
        if not changes:
            return
        if not self.is_writable and {record.number for record, _ in changes} & self._numbers_in(self.file):
            raise MemfoldError("read-only", f"{self.file} is read-only. Run memfold where it is writable.")
        with self._writing() as db:
            for record, files in changes:
                db.execute("DELETE FROM files WHERE change = ?", (record.number,))
                _insert_files(db, record.number, files)
                db.execute(
                    "UPDATE changes SET note = ?, new_folders = ?, vacated_folders = ? WHERE number = ?",
                    (record.note, json.dumps(record.new_folders), json.dumps(record.vacated_folders), record.number),
                )
            db.executemany("DELETE FROM changes WHERE number = ?", [(r.number,) for r, files in changes if not files])

    @property
    def is_writable(self) -> bool:
        """Whether this process can change the main file. True if there is none yet."""
        return not os.path.exists(self.file) or all(os.access(each, os.W_OK) for each in (self.file, self.file.parent))

    def _relative(self, folder: Path) -> str:
        return Path(os.path.relpath(folder, self.root)).as_posix()

    @property
    def _has_fallback(self) -> bool:
        return bool(self.fallback and os.path.isfile(self.fallback) and not self.fallback.parent.is_symlink())

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """Open the history without creating or changing a file. One that does not exist reads as empty."""
        with _opened(self.file, read_only=True, as_copy=self._has_fallback) as db:
            if self.fallback and self._has_fallback:
                _append_fallback(db, self.fallback)
            yield db

    def _numbers_in(self, file: Path) -> set[int]:
        with _opened(file, read_only=True) as db:
            return {number for (number,) in db.execute("SELECT number FROM changes")}

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        """Open the main file for a transaction or, if it cannot be written, the fallback."""
        try:
            self._prepare_main()
            file = self.file
        except (OSError, MemfoldError) as cause:
            file = self._prepare_fallback(cause)
        with _opened(file) as db:
            yield db

    def _prepare_main(self) -> None:
        """Create or migrate the main file, and move the fallback's changes into it."""
        if not self.file.exists():
            private_folder("state", self.file.parent.name)
            self.file.touch(0o600)
        if not self.is_writable:
            raise PermissionError(f"{self.file} is read-only")
        with _opened(self.file) as db:
            if not (self.fallback and self._has_fallback):
                return
            _append_fallback(db, self.fallback)
        self.fallback.unlink()
        if os.listdir(self.fallback.parent) == [".gitignore"]:
            (self.fallback.parent / ".gitignore").unlink()
            self.fallback.parent.rmdir()

    def _prepare_fallback(self, cause: OSError | MemfoldError) -> Path:
        if not self.fallback or self.fallback.parent.is_symlink() or self.fallback.is_symlink():
            raise cause
        if isinstance(cause, MemfoldError):
            kept = f"its history is kept in {self.fallback.parent} meanwhile"
            warn("not-in-history", f"this write cannot be undone yet, and {kept}: {cause}")
        self.fallback.parent.mkdir(exist_ok=True)
        with suppress(FileExistsError), open(self.fallback.parent / ".gitignore", "xb") as ignored:
            ignored.write(b"*\n")
        self.fallback.touch(0o600)
        with suppress(MemfoldError), _opened(self.file, read_only=True) as main, _opened(self.fallback) as db:
            if not _last_number(db):  # number its changes after the main file's
                db.execute("INSERT INTO sqlite_sequence VALUES ('changes', ?)", (_last_number(main),))
        return self.fallback


@contextmanager
def _opened(file: Path, *, read_only: bool = False, as_copy: bool = False) -> Iterator[sqlite3.Connection]:
    """Open a history file for one transaction. A writer migrates it. `as_copy` gives a copy in memory."""
    try:
        with (
            closing(sqlite3.connect(file if os.path.exists(file) else ":memory:", 60)) as stored,
            closing(sqlite3.connect(":memory:")) as copy,
        ):
            db, version = stored, format_of(stored, file, FORMAT)
            if as_copy or (read_only and not version):
                stored.backup(db := copy)
            db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA fullfsync = ON;")
            with db:
                if version < FORMAT and (db is copy or not read_only):
                    _migrate(db)
                yield db
    except (sqlite3.DatabaseError, zlib.error) as error:
        message = f"the history in {file} cannot be used ({error}). If it is damaged, delete it."
        raise MemfoldError("bad-history", message) from None


def _migrate(db: sqlite3.Connection) -> None:
    db.execute("BEGIN IMMEDIATE")
    version = db.execute("PRAGMA user_version").fetchone()[0]  # again, now that no other process can change it
    for script in _MIGRATIONS[version:]:
        for statement in script.split(";"):
            db.execute(statement)
    db.execute(f"PRAGMA user_version = {FORMAT}")


def _last_number(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT ifnull(max(seq), 0) FROM sqlite_sequence").fetchone()[0])


def _append_fallback(db: sqlite3.Connection, fallback: Path) -> None:
    """Add the fallback's changes after those of `db`. They keep their numbers, unless those are taken."""
    with _opened(fallback, read_only=True) as source:
        renumbered: dict[int, int] = {}
        for number, id, time, operation, note, undoes, *rest in source.execute("SELECT * FROM changes ORDER BY number"):
            if db.execute("SELECT 1 FROM changes WHERE id = ?", (id,)).fetchone():
                continue
            new = renumbered[number] = max(number, _last_number(db) + 1)
            row = (new, id, time, operation, note, renumbered.get(undoes, undoes), *rest)
            db.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            files = source.execute("SELECT * FROM files WHERE change = ? ORDER BY rowid", (number,))
            _insert_files(db, new, map(_file_record, files))


def _insert_files(db: sqlite3.Connection, change: int, files: Iterable[FileRecord]) -> None:
    rows = ((change, *file[:-1], zlib.compress(json.dumps(file.hunks).encode(), 1)) for file in files)
    db.executemany("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def _file_record(row: Sequence[Any]) -> FileRecord:
    _change, *fields, packed = row
    return FileRecord._make([*fields, [Hunk(*hunk) for hunk in json.loads(zlib.decompress(packed))]])


def header_of(data: bytes) -> bytes:
    """Return a note's YAML header with its `---` lines, or nothing if it has none."""
    found = re.match(rb"(?:\xef\xbb\xbf)?---\r?\n.*?\n---[ \t]*\r?\n", data[:20_000], re.DOTALL)
    return found[0] if found else b""
