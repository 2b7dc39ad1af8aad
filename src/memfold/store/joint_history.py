"""The changes of several stores as one history, with numbers that are unique among them."""

import heapq
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.storage import homes
from memfold.storage.history import ChangeRecord, FileRecord
from memfold.store.scopes import USER
from memfold.store.store import Store

_SCHEMA = """
CREATE TABLE IF NOT EXISTS numbers (change TEXT PRIMARY KEY, number INTEGER);
CREATE TABLE IF NOT EXISTS given_ids (hash BLOB PRIMARY KEY, root TEXT, time INTEGER);
CREATE TABLE IF NOT EXISTS written (root TEXT PRIMARY KEY);
"""
_SECONDS_AN_ID_IS_KEPT = 7 * 24 * 3600


class Ledger:
    """What one memory's callers have been told: the numbers of its changes, and ids of notes in other stores.

    It holds no text of a note. If it is lost, the changes are numbered again.
    """

    def __init__(self, name: str) -> None:
        self._file = homes.home("state") / "ledgers" / f"{name}.sqlite"

    def numbers_for(self, oldest_first: Sequence[ChangeRecord]) -> dict[str, int]:
        """Return a number for each change, by its id. A change keeps its store's own number where that is free."""
        with self._open(to_write=bool(oldest_first)) as db:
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
        with self._open(to_write=bool(roots_by_id)) as db:
            db.execute("DELETE FROM given_ids WHERE time < ?", (now - _SECONDS_AN_ID_IS_KEPT,))
            rows = ((_hashed(id), str(root), now) for id, root in roots_by_id.items())
            db.executemany("INSERT OR REPLACE INTO given_ids VALUES (?, ?, ?)", rows)

    def store_of(self, id: str) -> Path | None:
        if not self._file.exists():
            return None
        with self._open() as db:
            query = "SELECT root FROM given_ids WHERE hash = ? AND time >= ?"
            found = db.execute(query, (_hashed(id), time.time() - _SECONDS_AN_ID_IS_KEPT)).fetchone()
        return found and Path(found[0])

    def add_store_written(self, root: Path) -> None:
        with self._open(to_write=True) as db:
            db.execute("INSERT OR IGNORE INTO written VALUES (?)", (str(root),))

    def stores_written(self) -> list[Path]:
        """List the other stores that were written through a given id."""
        with self._open() as db:
            return [Path(root) for (root,) in db.execute("SELECT root FROM written")]

    @contextmanager
    def _open(self, *, to_write: bool = False) -> Iterator[sqlite3.Connection]:
        with closing(self._connect(to_write)) as db, db:
            yield db

    def _connect(self, to_write: bool) -> sqlite3.Connection:
        """Begin a transaction on the file or, where it cannot be written, on a copy in memory."""
        with suppress(OSError):
            if to_write:
                homes.private_folder("state", self._file.parent.name)
                self._file.touch(0o600)
        copy = sqlite3.connect(":memory:")
        if self._file.exists():
            db = sqlite3.connect(self._file, 60)
            try:
                if to_write:
                    with suppress(sqlite3.OperationalError):
                        db.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} PRAGMA user_version = 1;")
                        copy.close()
                        return db
                db.backup(copy)
            except sqlite3.DatabaseError as error:
                copy.close()
                db.close()
                raise MemfoldError("bad-history", f"{self._file} is damaged ({error}). Delete it.") from None
            db.close()
        copy.executescript(_SCHEMA)
        return copy


def _hashed(id: str) -> bytes:
    return blake2b(id.encode(), digest_size=12).digest()


class Part(NamedTuple):
    """What one change did in one store."""

    store: Store
    record: ChangeRecord


class JointChange(NamedTuple):
    """A move between stores has a part in each. Any other change has one."""

    number: int
    parts: list[Part]

    @property
    def record(self) -> ChangeRecord:
        return self.parts[0].record

    @property
    def is_undone(self) -> bool:
        return all(part.record.undone_by for part in self.parts)


class JointHistory:
    """`changes` are newest first. Without a `ledger` there is one store, and its own numbers are used."""

    def __init__(self, stores: Sequence[Store], ledger: Ledger | None = None, project: str | None = None) -> None:
        self._project = project
        by_store = [list(self._parts_in(store, may_skip=len(stores) > 1)) for store in stores]
        parts = list(heapq.merge(*by_store, key=lambda part: part.record.order, reverse=True))
        records = [part.record for part in reversed(parts)]
        numbers = ledger.numbers_for(records) if ledger else {each.id: each.number for each in records}
        by_id: dict[str, JointChange] = {}
        self._by_store: dict[Store, dict[int, int]] = {}
        for part in parts:
            number = numbers[part.record.id]
            by_id.setdefault(part.record.id, JointChange(number, [])).parts.append(part)
            self._by_store.setdefault(part.store, {})[part.record.number] = number
        self.changes = list(by_id.values())

    def _parts_in(self, store: Store, *, may_skip: bool) -> Iterable[Part]:
        try:
            records = store.history().records()
        except MemfoldError as error:
            if not may_skip:
                raise
            warn("skipped-store", f"skipped the history of {store.root}: {error}")
            return ()
        is_member = store.scope or not self._project
        return (Part(store, record) for record in records if is_member or record.origin == self._project)

    def numbers_in(self, store: Store) -> dict[int, int]:
        """Map a store's own numbers to those of this history."""
        return self._by_store.get(store, {})

    def number_of(self, store: Store, own: int | None) -> int | None:
        return own and self.numbers_in(store).get(own, own)

    def was_made_here(self, change: JointChange) -> bool:
        """Whether a change was made from this project.

        One that names no project, or perhaps none, counts as made here unless it is in the store that all share.
        """
        origin = change.record.origin
        if not self._project or origin.removesuffix("?") == self._project:
            return True
        return (not origin or origin.endswith("?")) and all(part.store.scope != USER for part in change.parts)


def adds_a_note(files: Sequence[FileRecord]) -> bool:
    """Whether this is the part of a move between stores in which the note arrived."""
    if any(not file.after and not file.shared for file in files):
        return False
    hunks = [hunk for file in files for hunk in file.hunks]
    return sum(len(hunk.added) - len(hunk.removed) for hunk in hunks) > 0
