"""Bring a catalog's rows and text index in line with the files that changed."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from memfold.catalog import rows
from memfold.catalog.menus import Menus, relisted_stems
from memfold.catalog.reading import record_of, record_of_reserved
from memfold.catalog.rows import Record, Terms
from memfold.catalog.source import Source
from memfold.catalog.tables import Tables
from memfold.catalog.text_index import TextIndex
from memfold.errors import MemfoldError
from memfold.markdown.note import Note
from memfold.notices import with_progress
from memfold.storage.scope import read_bounded
from memfold.storage.walk import digest_of, stamp_of

# A file saved twice within one tick of the disk's clock keeps its stamp. So a file is read only once its
# tick is over or, where ticks are too long to wait for, is read again by the next sweep.
_TICK_NS = 16_000_000
_COARSE_TICK_NS = 2_000_000_000
_UNSETTLED = 0


class Work(NamedTuple):
    """One store's files as the disk has them and as the catalog has them. A dropped store has no `source`."""

    store: int
    source: Source | None
    stamps: Mapping[str, int]
    indexed: Mapping[str, int]


class _File(NamedTuple):
    path: str
    stamp: int | None = None  # None for a file that is gone
    modified: float = 0
    data: bytes | None = None
    record: Record | None = None
    problem: str | None = None


def update(tables: Tables, text: TextIndex, work: Sequence[Work]) -> None:
    """The text index commits first. A crash before the tables follow only repeats this work."""
    tables.db.execute("BEGIN IMMEDIATE")
    with tables.db:
        plans = [_Plan(tables, job) for job in work]
        changes = (change for plan in plans for change in plan.carry_out())
        text.update(with_progress("Indexing", changes, sum(len(plan.paths) for plan in plans)))
        tables.db.execute("UPDATE totals SET generation = generation + 1")
        totals = tables.totals()
        # Deleted documents still count in the engine's statistics, and would skew its choice of candidates.
        if totals.deleted * 10 > max(totals.notes, 500):
            text.update(tables.all_terms(), clear=True)
            tables.db.execute("UPDATE totals SET deleted = 0")


class _Plan:
    def __init__(self, tables: Tables, work: Work) -> None:
        self._tables, self._db = tables, tables.db
        self._store, self._source, stamps, indexed = work
        self._rules, self._digest = tables.stores().get(self._store, ("", 0))
        changed = {path for path, _ in stamps.items() ^ indexed.items()}
        if self._source and self._rules != repr(self._source.rules):
            changed |= stamps.keys()
        self._gone = changed - stamps.keys()
        self._loaded: dict[str, _File] = {}
        self.paths = sorted(changed | self._refresh_menus(changed))

    def _refresh_menus(self, changed: set[str]) -> set[str]:
        """Store the index files that changed, and return the notes whose lines in them did."""
        self._menus = self._tables.menus(self._store)
        stems: set[str] = set()
        for path in changed:
            before, after = self._menus.pop(path, ""), ""
            if self._source and self._source.rules.is_index(path) and path not in self._gone:
                # Read once, so that the labels and the stamp are of the same version.
                self._loaded[path] = _load(self._source, path)
                after = (self._loaded[path].data or b"").decode(errors="replace")
            if before == after == "":
                continue
            self._db.execute("DELETE FROM menus WHERE store = ? AND path = ?", (self._store, path))
            if after:
                self._menus[path] = after
                self._db.execute("INSERT INTO menus VALUES (?, ?, ?)", (self._store, path, after))
            if self._rules:
                stems |= relisted_stems(path, before, after)
        notes = (row for stem in stems for row in self._tables.named(stem, [rows.STEM]))
        return {row.path for row in notes if row.store == self._store}

    def carry_out(self) -> Iterator[tuple[int, Terms | None]]:
        """Write each file's rows, and yield what the text index must do for it."""
        menus = Menus(self._menus)
        before = self._tables.stamps(self._store, self.paths)
        after = {}
        for path in self.paths:
            file = _File(path)
            if self._source and path not in self._gone:
                file = _parse(self._source, self._loaded.get(path) or _load(self._source, path), menus)
            key = self._remove(path) if path in before else None
            if file.stamp is not None:
                after[path] = file.stamp
                self._insert(file)
            if file.record:
                yield file.record.row.key, file.record.terms
            elif key is not None:
                yield key, None
        self._db.execute("DELETE FROM stores WHERE store = ?", (self._store,))
        if self._source:
            digest = (self._digest - digest_of(before) + digest_of(after)) % 2**63
            self._db.execute("INSERT INTO stores VALUES (?, ?, ?)", (self._store, repr(self._source.rules), digest))

    def _remove(self, path: str) -> int | None:
        where = (self._store, path)
        self._db.execute("DELETE FROM files WHERE store = ? AND path = ?", where)
        found = self._db.execute("SELECT key FROM notes WHERE store = ? AND path = ?", where).fetchone()
        if not found:
            return None
        length = "(SELECT length(body) FROM terms WHERE key = ?)"
        self._db.execute(
            f"UPDATE totals SET notes = notes - 1, deleted = deleted + 1, length = length - {length}", found
        )
        for table in ("notes", "terms", "names", "tags", "links"):
            self._db.execute(f"DELETE FROM {table} WHERE key = ?", found)
        return int(found[0])

    def _insert(self, file: _File) -> None:
        db = self._db
        db.execute("INSERT INTO files VALUES (?, ?, ?, ?)", (self._store, file.path, file.stamp, file.problem))
        if not file.record:
            return
        row, terms, names, tags, linked = file.record
        db.execute(f"INSERT INTO notes VALUES ({', '.join('?' * len(row))})", row)
        db.execute("INSERT INTO terms VALUES (?, ?, ?, ?, ?)", (row.key, *terms))
        db.executemany("INSERT INTO names VALUES (?, ?, ?)", [(row.key, *name) for name in names])
        db.executemany("INSERT INTO tags VALUES (?, ?)", [(row.key, tag) for tag in tags])
        db.executemany("INSERT INTO links VALUES (?, ?)", [(row.key, name) for name in linked])
        db.execute("UPDATE totals SET notes = notes + 1, length = length + ?", (len(terms.body),))


def _load(source: Source, path: str) -> _File:
    file = f"{source.scope.root}/{path}"
    try:
        status = os.stat(file)
    except OSError:
        return _File(path)
    stamp = stamp_of(status)
    age = time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns)
    if status.st_mtime_ns % 10_000_000 == status.st_ctime_ns % 10_000_000 == 0 and 0 <= age < _COARSE_TICK_NS:
        stamp = _UNSETTLED
    elif 0 <= age < _TICK_NS:
        time.sleep((_TICK_NS - age) / 1e9)
    try:
        data = read_bounded(file, path)
    except MemfoldError as error:
        return _File(path, stamp, problem=error.message)
    return _File(path) if data is None else _File(path, stamp, status.st_mtime, data)


def _parse(source: Source, file: _File, menus: Menus) -> _File:
    if file.data is None:
        return file
    try:
        if source.rules.is_reserved(file.path):
            record = record_of_reserved(file.path, file.data, source, file.modified)
        else:
            record = record_of(Note(file.path, file.data), source, menus.entries_for(file.path), file.modified)
    except MemfoldError as error:
        return _File(file.path, file.stamp, problem=error.message)
    return _File(file.path, file.stamp, record=record)
