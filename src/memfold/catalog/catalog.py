"""A catalog over one store or several: opening it, keeping it fresh, and rebuilding it when it is damaged."""

import os
import sqlite3
import weakref
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memfold.catalog.source import Source
from memfold.catalog.tables import NameKind, ParsedNote, Row, Tables, Terms, key_for
from memfold.catalog.text_index import DamagedError, SharedIndexMaker, TantivyIndex, TextIndex
from memfold.errors import MemfoldError
from memfold.markdown.names import is_markdown
from memfold.markdown.text import readable_text
from memfold.notices import some_of, warn, with_progress
from memfold.storage import homes, sweep
from memfold.storage.disk import LockedError, retry_while_busy
from memfold.storage.homes import (
    TABLES,
    WITH_ENGINE,
    catalog_lock,
    purge_marker,
    record_indexed_folders,
    remove_catalog,
)
from memfold.storage.scope import read_bounded
from memfold.storage.sweep import Sweep, digest_of, restat, sweep_each

if TYPE_CHECKING:
    from memfold.catalog.parser import File

# Part of a catalog's name. Raise it whenever the same files would give other rows or terms.
VERSION = 11
DAMAGE_ERRORS = (DamagedError, sqlite3.DatabaseError)

# The most that a catalog that does not wait indexes by itself, which takes about as long as one edit does.
_FEW_FILES, _FEW_BYTES = 20, 300_000

_last_used: ContextVar["weakref.ref[Catalog]"] = ContextVar("last_used_catalog")


def rebuild_last_used() -> None:
    """Start again with the catalog that this thread refreshed last, which is the one that raised `DAMAGE`."""
    reference = _last_used.get(None)
    if catalog := reference and reference():
        catalog.rebuild()


class Catalog:
    """Not safe for threads: its owner takes turns.

    Unless it `waits`, it waits for no lock and does no long work. It answers from what it has, and names in `behind`
    the files that it has not caught up with. Where there is nothing to answer from yet, it raises `LockedError`.
    With `shared`, the text index is in a search engine, where other replicas use it too.
    """

    tables: Tables
    text_index: TextIndex

    def __init__(self, name: str, *, waits: bool = True, shared: SharedIndexMaker | None = None) -> None:
        self._waits = waits
        self.unindexed: set[str] = set()
        self._name = f"{name}{WITH_ENGINE if shared else ''}-{VERSION}"
        self._folder: Path | None = None
        self._identity: os.stat_result | None = None
        self._generation = -1
        self._refreshed: object = None
        self.sources: dict[int, Source] = {}
        self.sweeps: dict[int, Sweep] = {}
        self.is_new = False
        self._has_written = False
        self.shared = shared(self._look_again, lambda: purge_marker(self.folder)) if shared else None

    def refresh(self, sources: Sequence[Source], changed: Collection[str] | None = None) -> None:
        """Catch up with the files. Only a process that finds changes takes the lock.

        `changed` is a watcher's word that, in the one store, no other path has changed since the last refresh.
        """
        last, self._refreshed = self._refreshed, None
        _last_used.set(weakref.ref(self))
        self.sources = {key_for(source.scope.root): source for source in sources}
        self._open()
        if changed is None or last != (self._identity, sources) or not self._follow_watcher(sources[0], changed):
            self._follow_sweep()
        self._refreshed = (self._identity, sources)
        self._follow_generation()
        self._report_skipped()

    def _look_again(self) -> None:
        self._follow_sweep()
        self._follow_generation()

    def _follow_sweep(self) -> None:
        self._sweep()
        self.unindexed = set()
        if not (stale := self._stale_stores()):
            return
        if self._waits:
            self._follow_changes()
            return
        (store,) = stale  # a catalog of several stores always waits
        self.unindexed = {path for path, _ in self.sweeps[store].stamps.items() ^ self.tables.stamps(store).items()}
        if self._is_quick_to_index(store, self.unindexed):
            with suppress(LockedError):
                self._follow_changes()
                self.unindexed = set()

    def _follow_changes(self) -> None:
        with catalog_lock(self.folder, wait=self._waits):
            self._connect()
            if self._missed_a_note():
                self._sweep()
            stale = self._stale_stores()
            self._update({store: self.sweeps[store].stamps if store in self.sweeps else {} for store in stale})

    def _is_quick_to_index(self, store: int, paths: Collection[str]) -> bool:
        source, totals = self.sources[store], self.tables.totals()
        is_first = self.tables.store_state(store)[0] != repr(source.rules)
        # Once a tenth of its notes have been replaced, an update writes the whole text index again.
        may_rewrite = totals.notes > 500 and (totals.deleted + len(paths)) * 11 > totals.notes
        if is_first or may_rewrite or len(paths) > _FEW_FILES or not all(map(is_markdown, paths)):
            return False
        files = (source.scope.root / path for path in paths)
        return sum(file.stat().st_size for file in files if file.exists()) <= _FEW_BYTES

    def _follow_watcher(self, source: Source, changed: Collection[str]) -> bool:
        """False where more than notes changed, such as a folder or a link, and only a sweep can tell what."""
        store = key_for(source.scope.root)
        found = self.sweeps[store]
        paths = [path for path in changed if source.scope.includes(path)]
        stamps = restat(source.scope, paths)
        if stamps is None or found.followed or not found.skipped.keys().isdisjoint(paths):
            return False
        for path in paths:
            found.stamps.pop(path, None)
        found.stamps.update(stamps)
        return not paths or stamps == self.tables.stamps(store, paths) or self._index(source, paths)

    def index_written_files(self, source: Source, paths: Collection[str]) -> None:
        """Index the files that this process just wrote, so that the next reader need not."""
        # The write has succeeded. Whatever fails here, the next sweep repeats and reports.
        with suppress(*DAMAGE_ERRORS, OSError, MemfoldError):
            self._index(source, [path for path in paths if is_markdown(path) and source.scope.includes(path)])
            self._has_written = True

    def sync_shared_index(self) -> None:
        """After a write, with the store's lock released, so that a slow engine holds up no other writer."""
        has_written, self._has_written = self._has_written, False
        mark = purge_marker(self.folder)
        if mark.exists() and self.shared:
            self.shared.erase()
        elif mark.exists():
            advice = f"Run `reindex` with --index-url or, if that engine is gone, delete {mark}."
            warn("not-erased", f"a purged note was NOT erased from this store's search engine. {advice}")
        elif self.shared and has_written and self._is_current():
            with suppress(*DAMAGE_ERRORS, OSError, MemfoldError):  # the next search repeats it, and reports
                self.shared.publish()

    def _index(self, source: Source, paths: Collection[str]) -> bool:
        with catalog_lock(self.folder):
            stamps = restat(source.scope, paths) if self._is_current() else None
            if stamps is not None:
                self._update({key_for(source.scope.root): stamps}, paths)
            return stamps is not None

    @property
    def state(self) -> object:
        """Differs whenever the rows may."""
        return self._identity, self._generation

    def text_of(self, row: Row) -> str | None:
        """A note as it is now, or just an entry's lines. None if it has gone since the sweep."""
        if row.is_attachment:
            return self.tables.attachment_text(row.key)
        source, found = self.sources[row.store], self.sweeps[row.store]
        try:
            # The sweep has just seen that no link is on the way, which is slow to find out again.
            data = (
                source.scope.read(row.path)
                if found.followed
                else read_bounded(f"{source.scope.root}/{row.path}", row.path)
            )
        except MemfoldError:
            return None
        if data is not None and row.part:
            data = b"\n".join(data.split(b"\n", row.first_line + row.line_count)[row.first_line :][: row.line_count])
        return None if data is None else readable_text(data)

    def sweep_of(self, root: Path) -> Sweep:
        """What the last refresh found in a store."""
        return self.sweeps[key_for(root)]

    def rebuild(self) -> None:
        """Start again from nothing. The next refresh reads every file."""
        with catalog_lock(self.folder):
            self._create()

    def close(self) -> None:
        if self._identity:
            self._identity = None
            self.tables.db.close()
            del self.text_index

    @property
    def folder(self) -> Path:
        if not self._folder or not self._folder.parent.is_dir():
            self._folder = homes.catalogs_folder() / self._name
        return self._folder

    @property
    def folders(self) -> list[Path]:
        """The stores' roots, and the outside folders that they may read."""
        return [each for source in self.sources.values() for each in (source.scope.root, *source.scope.allowed)]

    @property
    def is_built(self) -> bool:
        return (self.folder / TABLES).exists()

    def _is_current(self) -> bool:
        """Whether what is open is still the catalog on disk, which another process may have replaced."""
        try:
            return bool(self._identity and os.path.samestat(self._identity, os.stat(self.folder / TABLES)))
        except OSError:
            return False

    def _open(self) -> None:
        if self._is_current():
            return
        with suppress(*DAMAGE_ERRORS, OSError):
            self._attach()
            return
        with catalog_lock(self.folder, wait=self._waits):  # another process may be making it
            self._connect()

    def _connect(self) -> None:
        """With the lock held."""
        if not self.is_built:
            self.is_new = True
            self._create()
        elif not self._is_current():
            self._attach()

    def _attach(self) -> None:
        self.close()
        identity = os.stat(self.folder / TABLES)
        self.text_index = self.shared or TantivyIndex(self.folder / "text")
        self.tables = Tables(self.folder / TABLES)
        if self.shared:
            self.shared.attach(self.tables)
        self._identity, self._generation = identity, -1

    def _create(self) -> None:
        self.close()
        remove_catalog(self.folder)
        self.folder.mkdir(parents=True)
        # The tables appear last and whole, so a catalog that has them is ready.
        draft = Tables(self.folder / "draft.sqlite", create=True)
        with closing(draft.db):
            if self.shared:
                self.shared.prepare(draft)
            else:
                (self.folder / "text").mkdir()
                TantivyIndex(self.folder / "text", create=True)
        (self.folder / "draft.sqlite").replace(self.folder / TABLES)
        self._attach()

    def _sweep(self) -> None:
        scopes = [source.scope for source in self.sources.values()]
        self.sweeps = dict(zip(self.sources, sweep.take_early(scopes) or sweep_each(scopes), strict=True))

    def _missed_a_note(self) -> bool:
        """Whether another process may have indexed a note made since the sweep, which would now be dropped."""
        return any(
            os.path.lexists(self.sources[store].scope.root / path)
            for store in self.sources.keys() & self._stale_stores()
            for path in self.tables.stamps(store).keys() - self.sweeps[store].stamps.keys()
        )

    def _stale_stores(self) -> list[int]:
        known = self.tables.store_states()
        return list(known.keys() - self.sources.keys()) + [
            store
            for store, source in self.sources.items()
            if known.get(store) != (repr(source.rules), digest_of(self.sweeps[store].stamps))
        ]

    def _update(self, stamps: Mapping[int, Mapping[str, int]], among: Collection[str] | None = None) -> None:
        if not stamps:
            return
        record_indexed_folders(self.folder, self.folders)
        self.text_index.reload()
        work = [
            Work(store, self.sources.get(store), found, self.tables.stamps(store, among))
            for store, found in stamps.items()
        ]
        update(self.tables, self.text_index, work)

    def _follow_generation(self) -> None:
        totals = self.tables.totals()
        if totals.generation != self._generation:
            self.text_index.reload()
            self._generation = totals.generation

    def _report_skipped(self) -> None:
        def name(store: int, path: str) -> str:
            return str(self.sources[store].scope.root / path) if len(self.sources) > 1 else path

        skipped = [
            f"{name(store, path)} ({why})"
            for store, found in self.sweeps.items()
            for path, why in found.skipped.items()
        ]
        if skipped:
            warn("skipped-file", f"skipped {some_of(sorted(skipped))}.")
        problems = [message for store, _, message in self.tables.problems() if store in self.sources]
        for message in problems[:3]:
            warn("skipped-file", f"skipped a note: {message}")
        if problems[3:]:
            warn("skipped-file", f"skipped {len(problems) - 3:,} more notes. Run `memfold lint` to list them.")


class Work(NamedTuple):
    """One store's files as the disk has them and as the catalog has them. A dropped store has no `source`."""

    store: int
    source: Source | None
    stamps: Mapping[str, int]
    indexed: Mapping[str, int]


def update(tables: Tables, text: TextIndex, work: Sequence[Work]) -> None:
    """Index the changed files. The text index commits first, so a failure before the tables follow is safe to retry."""
    folder = Path(tables.db.execute("PRAGMA database_list").fetchone()[2]).parent
    retry_while_busy(lambda: _update(tables, text, work), folder)


def _update(tables: Tables, text: TextIndex, work: Sequence[Work]) -> None:
    with tables.bulk_transaction():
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
        self._rules, self._digest = tables.store_state(self._store)
        changed = {path for path, _ in stamps.items() ^ indexed.items()}
        if self._source and self._rules != repr(self._source.rules):
            changed |= stamps.keys()
        self._gone = changed - stamps.keys()
        self._loaded: dict[str, File] = {}
        self.paths = sorted(changed | self._refresh_menus(changed))

    def _refresh_menus(self, changed: set[str]) -> set[str]:
        """Store the index files that changed, and return the notes whose lines in them did."""
        from memfold.catalog.index_files import relisted_stems
        from memfold.catalog.parser import load

        self._menus = self._tables.index_texts(self._store)
        stems: set[str] = set()
        for path in changed:
            before, after = self._menus.pop(path, ""), ""
            if self._source and self._source.rules.is_index(path) and path not in self._gone:
                # Read once, so that the labels and the stamp are of the same version.
                self._loaded[path] = load(self._source.scope.root, path)
                after = readable_text(self._loaded[path].data or b"")
            if before == after == "":
                continue
            self._db.execute("DELETE FROM index_files WHERE store = ? AND path = ?", (self._store, path))
            if after:
                self._menus[path] = after
                self._db.execute("INSERT INTO index_files VALUES (?, ?, ?)", (self._store, path, after))
            if self._rules:
                stems |= relisted_stems(path, before, after)
        notes = (row for stem in stems for row in self._tables.named(stem, [NameKind.STEM]))
        return {row.path for row in notes if row.store == self._store}

    def carry_out(self) -> Iterator[tuple[int, Terms | None]]:
        """Write each file's rows, and yield what the text index must do for it."""
        from memfold.catalog.parser import Job, parse_all

        before = self._tables.stamps(self._store, self.paths)
        keys = {key for path in before for key in self._remove(path)}
        after: dict[str, int] = {}
        if self._source:
            job = Job(self._source.scope.root, self._source.rules, self._menus, self._loaded)
            for files in parse_all(job, [path for path in self.paths if path not in self._gone]):
                after.update((file.path, file.stamp) for file in files if file.stamp is not None)
                for record in self._insert(files):
                    keys.discard(record.row.key)
                    yield record.row.key, record.terms
        yield from ((key, None) for key in keys)
        self._db.execute("DELETE FROM stores WHERE store = ?", (self._store,))
        if self._source:
            digest = (self._digest - digest_of(before) + digest_of(after)) % 2**63
            self._db.execute("INSERT INTO stores VALUES (?, ?, ?)", (self._store, repr(self._source.rules), digest))

    def _remove(self, path: str) -> list[int]:
        where = (self._store, path)
        self._db.execute("DELETE FROM files WHERE store = ? AND path = ?", where)
        keys = self._db.execute("SELECT key FROM notes WHERE store = ? AND path = ?", where).fetchall()
        length = "(SELECT length(body) FROM terms WHERE key = ?)"
        self._db.executemany(
            f"UPDATE totals SET notes = notes - 1, deleted = deleted + 1, length = length - {length}", keys
        )
        for table in ("notes", "terms", "names", "tags", "links", "facets", "extracts"):
            self._db.executemany(f"DELETE FROM {table} WHERE key = ?", keys)
        return [key for (key,) in keys]

    def _insert(self, files: list["File"]) -> list[ParsedNote]:
        records = [record for file in files for record in file.records]
        inserted: dict[str, list[tuple[object, ...]]] = {
            "files": [(self._store, file.path, file.stamp, file.problem) for file in files if file.stamp is not None],
            "notes": [record.row for record in records],
            "terms": [(record.row.key, *record.terms) for record in records],
            "names": [(record.row.key, *name) for record in records for name in record.names],
            "tags": [(record.row.key, tag) for record in records for tag in record.tags],
            "facets": [(record.row.key, *facet) for record in records for facet in record.facets],
            "extracts": [(record.row.key, record.extract) for record in records if record.extract is not None],
            "links": [(record.row.key, name) for record in records for name in record.linked],
        }
        for table, values in inserted.items():
            if values:
                self._db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values[0]))})", values)
        length = sum(len(record.terms.body) for record in records)
        self._db.execute("UPDATE totals SET notes = notes + ?, length = length + ?", (len(records), length))
        return records
