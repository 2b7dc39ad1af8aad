"""What each write changed, kept in the user's state folder so that it can be shown and undone."""

import json
import os
import re
import sqlite3
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from memfold.errors import MemfoldError
from memfold.markdown.dates import utc_stamp
from memfold.markdown.folding import note_id
from memfold.notices import warn
from memfold.storage.change import hash_of
from memfold.storage.homes import home, key_of, private_folder
from memfold.storage.journal import Journal
from memfold.storage.patch import Hunk, hunks_between
from memfold.storage.settings import UserSettings

FORMAT = 1

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS changes (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, time TEXT, operation TEXT, note TEXT,
    undoes INTEGER, new_folders TEXT, vacated_folders TEXT
);
CREATE TABLE IF NOT EXISTS files (
    change INTEGER REFERENCES changes ON DELETE CASCADE, path TEXT, before TEXT, after TEXT,
    shared INTEGER, mode INTEGER, moved_from TEXT, header BLOB, hunks BLOB
);
CREATE INDEX IF NOT EXISTS files_by_change ON files (change);
CREATE INDEX IF NOT EXISTS changes_by_undoes ON changes (undoes);
CREATE INDEX IF NOT EXISTS changes_by_time ON changes (time);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Record(NamedTuple):
    number: int
    time: str
    operation: str
    note: str
    undoes: int | None
    undone_by: int | None
    new_folders: list[str]
    vacated_folders: list[str]

    @property
    def is_standing_write(self) -> bool:
        return not self.undoes and not self.undone_by

    @property
    def is_undone_write(self) -> bool:
        return not self.undoes and bool(self.undone_by)


class FileRecord(NamedTuple):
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
    def __init__(self, root: Path, settings: UserSettings) -> None:
        self.root, self._settings = root, settings
        self._file = home("state") / "history" / f"{key_of(root)}.sqlite"

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """A history that does not exist reads as empty, and is not created by being read."""
        try:
            with closing(sqlite3.connect(self._file if os.path.exists(self._file) else ":memory:", 60)) as db:
                version = db.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT:
                    raise MemfoldError("bad-history", f"{self._file} is from a later memfold. Upgrade to use it.")
                db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;" + _SCHEMA * (not version))
                with db:
                    yield db
        except (sqlite3.DatabaseError, zlib.error) as error:
            message = f"the history in {self._file} cannot be used ({error}). If it is damaged, delete it."
            raise MemfoldError("bad-history", message) from None

    def record(self, journals: Sequence[Journal]) -> None:
        """Record an applied change, once however often it is recovered. Failing costs only the undo."""
        try:
            private_folder("state", "history")
            self._file.touch(0o600)
            with self._transaction() as db:
                self._insert(db, journals)
                oldest = datetime.now(UTC) - timedelta(days=min(self._settings.history_days, 365_000))
                db.execute(
                    "DELETE FROM changes WHERE time < ? OR number <= (SELECT max(number) FROM changes) - ?",
                    (utc_stamp(oldest), self._settings.history_changes),
                )
        except (OSError, MemfoldError) as error:
            warn(f"this write cannot be undone: {error}. MEMFOLD_HOME chooses where history is kept.")

    def _insert(self, db: sqlite3.Connection, journals: Sequence[Journal]) -> None:
        new = [self._name(journal.area / name) for journal in journals for name in journal.new_folders]
        vacated = [self._name(journal.area / name) for journal in journals for name in journal.vacated_folders]
        inserted = db.execute(
            "INSERT INTO changes SELECT NULL, :id, :time, :operation, :note, :undoes, :new, :vacated"
            " WHERE NOT EXISTS (SELECT 1 FROM changes WHERE id = :id)",
            journals[0].about | {"new": json.dumps(new), "vacated": json.dumps(vacated)},
        )
        for journal in journals if inserted.rowcount else ():
            for number, step in enumerate(journal.steps):
                old = journal.old(number)
                before = old.read_bytes() if step.before else None
                after = (journal.area / step.file).read_bytes() if step.after else None
                if hash_of(after) != step.after:
                    raise MemfoldError("conflict", f"another program has already changed {step.path}")
                hunks = zlib.compress(json.dumps(hunks_between(before, after)).encode(), 1)
                header = b"" if step.shared else header_of(after or b"")
                mode = old.stat().st_mode & 0o7777 if step.before else None
                row = (step.path, step.before, step.after, step.shared, mode, step.moved_from, header, hunks)
                db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (inserted.lastrowid, *row))

    def _name(self, folder: Path) -> str:
        return Path(os.path.relpath(folder, self.root)).as_posix()

    def records(self, paths: Collection[str] | None = None) -> list[Record]:
        """The retained changes, newest first: all, or those that touched one of `paths`."""
        with self._transaction() as db:
            rows = db.execute("SELECT * FROM changes ORDER BY number DESC").fetchall()
            among = "SELECT change FROM files WHERE path IN (SELECT value FROM json_each(?))"
            touching = {number for (number,) in db.execute(among, (json.dumps(list(paths)),))} if paths else ()
        undone_by: dict[int, int] = {}
        records = []
        for number, _, time, operation, note, undoes, new, vacated in rows:
            if undoes and number not in undone_by:  # an undo that was itself undone counts for nothing
                undone_by[undoes] = number
            if paths is None or number in touching:
                folders = json.loads(new), json.loads(vacated)
                records.append(Record(number, time, operation, note, undoes, undone_by.get(number), *folders))
        return records

    def files(self, number: int, path: str | None = None) -> list[FileRecord]:
        with self._transaction() as db:
            rows = db.execute(
                "SELECT * FROM files WHERE change = ? AND path = ifnull(?, path) ORDER BY rowid", (number, path)
            )
            return list(map(_file_record, rows))

    def moved_to(self, id: str) -> list[str]:
        """The later names of a note, newest first."""
        names = [id]
        with self._transaction() as db:
            for source, target in db.execute("SELECT moved_from, path FROM files WHERE moved_from NOT NULL"):
                if note_id(source) in names:
                    names.append(note_id(target))
        return names[:0:-1]

    def former_paths(self, paths: Collection[str]) -> set[str]:
        """These paths, and all that their notes had before."""
        known = set(paths)
        with self._transaction() as db:
            moves = db.execute("SELECT moved_from, path FROM files WHERE moved_from NOT NULL ORDER BY rowid DESC")
            for source, target in moves:
                if target in known:
                    known.add(source)
        return known

    def all_files(self) -> Iterator[tuple[int, FileRecord]]:
        """Each with its change's number, newest first."""
        with self._transaction() as db:
            for row in db.execute("SELECT * FROM files ORDER BY rowid DESC"):
                yield row[0], _file_record(row)

    def erase(self, numbers: Collection[int]) -> None:
        """Their bytes are overwritten, not just freed."""
        with self._transaction() as db:
            db.executemany("DELETE FROM changes WHERE number = ?", [(number,) for number in numbers])

    def of(self, root: Path) -> "History":
        return History(root, self._settings)


def header_of(data: bytes) -> bytes:
    found = re.match(rb"(?:\xef\xbb\xbf)?---\r?\n.*?\n---[ \t]*\r?\n", data[:20_000], re.DOTALL)
    return found[0] if found else b""


def _file_record(row: Sequence[Any]) -> FileRecord:
    _change, *fields, packed = row
    return FileRecord._make([*fields, [Hunk(*hunk) for hunk in json.loads(zlib.decompress(packed))]])
