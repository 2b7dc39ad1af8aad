"""What the callers of one memory have been told: the numbers of its changes, and ids of notes in other stores."""

import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.storage import homes
from memfold.storage.sqlite_format import format_of

if TYPE_CHECKING:
    from memfold.storage.history import ChangeRecord

FORMAT = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS numbers (change TEXT PRIMARY KEY, number INTEGER);
CREATE TABLE IF NOT EXISTS given_ids (hash BLOB PRIMARY KEY, root TEXT, time INTEGER);
CREATE TABLE IF NOT EXISTS written (root TEXT PRIMARY KEY);
"""
_SECONDS_AN_ID_IS_KEPT = 7 * 24 * 3600
_LOCK_TIMEOUT = 60


class Ledger:
    """A SQLite file in the state folder. It holds no text of a note. If it is lost, the changes are numbered again."""

    def __init__(self, name: str) -> None:
        self._file = homes.home("state") / "ledgers" / f"{name}.sqlite"

    def numbers_for(self, oldest_first: "Sequence[ChangeRecord]") -> dict[str, int]:
        """Return a number for each change, by its id. A change keeps its store's own number where that is free."""
        with self._transaction(to_write=bool(oldest_first)) as db:
            numbers = dict(db.execute("SELECT change, number FROM numbers"))
            last = max(numbers.values(), default=0)
            for record in oldest_first:
                if record.id not in numbers:
                    last = numbers[record.id] = max(record.number, last + 1)
                    db.execute("INSERT INTO numbers VALUES (?, ?)", (record.id, last))
        return numbers

    def give(self, roots_by_id: Mapping[str, Path]) -> None:
        """Record ids from other stores that a caller was given, so that they can be used for a while."""
        now = int(time.time())
        with self._transaction(to_write=True) as db:
            db.execute("DELETE FROM given_ids WHERE time < ?", (now - _SECONDS_AN_ID_IS_KEPT,))
            rows = ((_hashed(id), str(root), now) for id, root in roots_by_id.items())
            db.executemany("INSERT OR REPLACE INTO given_ids VALUES (?, ?, ?)", rows)
        if not all(map(self.store_of, list(roots_by_id)[:1])):
            cause = f"{self._file.parent.parent} is read-only, so the ids of notes in other stores were not recorded"
            warn("not-recorded", f"{cause}. To use one, name its store with --store.")

    def withdraw(self, id: str) -> None:
        with self._transaction(to_write=True) as db:
            db.execute("DELETE FROM given_ids WHERE hash = ?", (_hashed(id),))

    def store_of(self, id: str) -> Path | None:
        """Return the root of the other store that this id was given for, if it was."""
        if not self._file.exists():
            return None
        with self._transaction() as db:
            query = "SELECT root FROM given_ids WHERE hash = ? AND time >= ?"
            found = db.execute(query, (_hashed(id), time.time() - _SECONDS_AN_ID_IS_KEPT)).fetchone()
        return found and Path(found[0])

    def add_store_written(self, root: Path) -> None:
        with self._transaction(to_write=True) as db:
            db.execute("INSERT OR IGNORE INTO written VALUES (?)", (str(root),))

    def stores_written(self) -> list[Path]:
        """List the other stores that were written through a given id."""
        with self._transaction() as db:
            return [Path(root) for (root,) in db.execute("SELECT root FROM written")]

    @contextmanager
    def _transaction(self, *, to_write: bool = False) -> Iterator[sqlite3.Connection]:
        """Open the file or, where it is new or cannot be written as asked, a copy in memory."""
        try:
            with closing((self._locked_file() if to_write else self._filled_file()) or self._copy()) as db, db:
                if not format_of(db, self._file, FORMAT):
                    db.execute(f"PRAGMA user_version = {FORMAT}")
                yield db
        except sqlite3.DatabaseError as error:
            raise MemfoldError("bad-history", f"{self._file} is damaged ({error}). Delete it.") from None

    def _locked_file(self) -> sqlite3.Connection | None:
        with suppress(OSError):
            homes.private_folder("state", self._file.parent.name)
            self._file.touch(0o600)
            db = sqlite3.connect(self._file, _LOCK_TIMEOUT)
            try:
                db.executescript(f"BEGIN IMMEDIATE; {_SCHEMA}")
                return db
            except sqlite3.DatabaseError:  # it is read-only, or damaged, which reading it will report
                db.close()
        return None

    def _filled_file(self) -> sqlite3.Connection | None:
        """Open the file, unless no write has given it its tables yet."""
        if not self._file.exists():
            return None
        with ExitStack() as opened:
            db = opened.enter_context(closing(sqlite3.connect(self._file, _LOCK_TIMEOUT)))
            if not format_of(db, self._file, FORMAT):
                return None
            opened.pop_all()
        return db

    def _copy(self) -> sqlite3.Connection:
        copy = sqlite3.connect(":memory:")
        if self._file.exists():
            with closing(sqlite3.connect(self._file, _LOCK_TIMEOUT)) as stored:
                stored.backup(copy)
        copy.executescript(_SCHEMA)
        return copy


def _hashed(id: str) -> bytes:
    return homes.blake2b(id.encode(), digest_size=12).digest()
