"""The catalog of one or more stores: open it, update it from changed files, and rebuild it if it is damaged."""

import os
import re
import sqlite3
import weakref
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memfold.catalog.source import Source
from memfold.catalog.tables import NameKind, ParsedNote, Row, Tables, Terms, key_for
from memfold.catalog.text_index import DamagedError, SharedIndexMaker, TantivyIndex, TextIndex, TextReader
from memfold.errors import MemfoldError
from memfold.markdown.names import is_markdown
from memfold.markdown.text import readable_text
from memfold.notices import some_of, warn, with_progress
from memfold.storage import homes, sweep
from memfold.storage.disk import LockedError, retry_while_busy
from memfold.storage.exclusions import is_exclusion_file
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

# Part of a catalog's folder name. Raise it when the schema changes, or the same files would give other rows or terms.
VERSION = 14
DAMAGE_ERRORS = (DamagedError, sqlite3.DatabaseError)

# The most that a catalog with `waits=False` will index. It takes about as long as one edit.
_MAX_QUICK_FILES, _MAX_QUICK_BYTES = 20, 300_000

_last_used: ContextVar["weakref.ref[Catalog]"] = ContextVar("last_used_catalog")


def rebuild_last_used() -> None:
    """Rebuild the catalog that this thread refreshed last, which is the one that raised one of `DAMAGE_ERRORS`."""
    reference = _last_used.get(None)
    if catalog := reference and reference():
        catalog.rebuild()


def text_in(data: bytes | None, row: Row) -> str | None:
    """Return the text of a note or an entry, given its file's bytes."""
    if data is not None and row.part:
        data = b"\n".join(data.split(b"\n", row.first_line + row.line_count)[row.first_line :][: row.line_count])
    return None if data is None else readable_text(data)


class _Stamps(NamedTuple):
    """The stamps of some or all of a store's files, by path."""

    on_disk: Mapping[str, int]
    indexed: Mapping[str, int]


class Searchable:
    """What a search reads: one catalog, or several together."""

    tables: Tables
    text_index: TextReader
    # By the key that a row gives for its store.
    sources: dict[int, Source]
    sweeps: dict[int, Sweep]

    @property
    def parts(self) -> Sequence["Catalog"]:
        raise NotImplementedError

    def text_of(self, row: Row) -> str | None:
        """Return the current text of a note, entry or attachment, or None if the file can no longer be read."""
        if row.is_attachment:
            return self.tables.attachment_text(row.key)
        source, found = self.sources[row.store], self.sweeps[row.store]
        try:
            # If the sweep followed no symlinks, the slow check for them can be skipped.
            data = (
                source.scope.read(row.path)
                if found.followed
                else read_bounded(f"{source.scope.root}/{row.path}", row.path)
            )
        except MemfoldError:
            return None
        return text_in(data, row)

    def sweep_of(self, root: Path) -> Sweep:
        """Return the files that the last refresh found in a store."""
        return self.sweeps[key_for(root)]


class Catalog(Searchable):
    """The tables and text index of one or more stores. It is not thread-safe.

    With `waits=False`, as in a hook, it never waits for a lock or does slow work. It keeps the rows that it has, and
    lists the changed files in `unindexed`. If it has not been built yet and is locked, it raises `LockedError`.

    With `shared`, the text index is in a search engine, where other replicas use it too.
    """

    text_index: TextIndex

    def __init__(self, name: str, *, waits: bool = True, shared: SharedIndexMaker | None = None) -> None:
        self._waits = waits
        self.unindexed: set[str] = set()
        self._name = f"{name}{WITH_ENGINE if shared else ''}-{VERSION}"
        self._folder: Path | None = None
        self._file_status: os.stat_result | None = None
        self._generation = -1
        self._last_refresh: object = None
        self.sources, self.sweeps = {}, {}
        self.is_new = False
        self._has_written = False
        self.shared = shared(self._sweep_and_reload, lambda: purge_marker(self.folder)) if shared else None

    @property
    def parts(self) -> Sequence["Catalog"]:
        return [self]

    def refresh(self, sources: Sequence[Source], changed: Collection[str] | None = None) -> None:
        """Bring the catalog up to date with the files. The lock is taken only if something has changed.

        For a single store, a file watcher may pass `changed`: all the paths that have changed since the last refresh.
        """
        last, self._last_refresh = self._last_refresh, None
        _last_used.set(weakref.ref(self))
        self.sources = {key_for(source.scope.root): source for source in sources}
        self._open()
        if changed is None or last != (self._file_status, sources) or not self._refresh_paths(sources[0], changed):
            self._refresh_all()
        self._last_refresh = (self._file_status, sources)
        self._reload_if_changed()
        self._report_skipped()

    def _sweep_and_reload(self) -> None:
        self._refresh_all()
        self._reload_if_changed()

    def _refresh_all(self) -> None:
        self._sweep()
        self.unindexed = set()
        if not (stale := self._stale_stores()):
            return
        if self._waits:
            self._index_stale_stores()
            return
        (store,) = stale  # a catalog of several stores always waits
        self.unindexed = {path for path, _ in self.sweeps[store].stamps.items() ^ self.tables.stamps(store).items()}
        if self._is_quick_to_index(store, self.unindexed):
            with suppress(LockedError):
                self._index_stale_stores()
                self.unindexed = set()

    def _index_stale_stores(self) -> None:
        with catalog_lock(self.folder, wait=self._waits):
            self._connect()
            stale = self._stamps_of_stale_stores()
            if self._sweep_is_outdated(stale):
                self._sweep()
                stale = self._stamps_of_stale_stores()
            self._update(stale)

    def _stamps_of_stale_stores(self) -> dict[int, _Stamps]:
        return {
            store: _Stamps(self.sweeps[store].stamps if store in self.sweeps else {}, self.tables.stamps(store))
            for store in self._stale_stores()
        }

    def _is_quick_to_index(self, store: int, paths: Collection[str]) -> bool:
        source, totals = self.sources[store], self.tables.totals()
        needs_full_index = self.tables.store_state(store)[0] != repr(source.rules)
        # Once a tenth of the notes have been replaced, an update rebuilds the whole text index.
        may_rewrite = totals.notes > 500 and (totals.deleted + len(paths)) * 11 > totals.notes
        if needs_full_index or may_rewrite or len(paths) > _MAX_QUICK_FILES or not all(map(is_markdown, paths)):
            return False
        files = (source.scope.root / path for path in paths)
        return sum(file.stat().st_size for file in files if file.exists()) <= _MAX_QUICK_BYTES

    def _refresh_paths(self, source: Source, changed: Collection[str]) -> bool:
        """Check only these paths. Return False if a full sweep is needed, as when a folder or a symlink has changed."""
        store = key_for(source.scope.root)
        found = self.sweeps[store]
        paths = [path for path in changed if source.scope.includes(path)]
        stamps = restat(source.scope, paths)
        if (
            stamps is None
            or any(map(is_exclusion_file, changed))
            or found.followed
            or not found.skipped.keys().isdisjoint(paths)
        ):
            return False
        for path in paths:
            found.stamps.pop(path, None)
        found.stamps.update(stamps)
        return not paths or stamps == self.tables.stamps(store, paths) or self._index_paths(source, paths)

    def index_written_files(self, source: Source, paths: Collection[str]) -> None:
        """Index the files that this process has just written, so that the next reader does not have to."""
        # The write has already succeeded. If indexing fails, the next sweep tries again and reports the error.
        with suppress(*DAMAGE_ERRORS, OSError, MemfoldError):
            self._index_paths(source, [path for path in paths if is_markdown(path) and source.scope.includes(path)])
            self._has_written = True

    def sync_shared_index(self) -> None:
        """Pass a write or a purge on to the search engine.

        Call this after releasing the store's lock, so that a slow engine does not delay other writers.
        """
        has_written, self._has_written = self._has_written, False
        marker = purge_marker(self.folder)
        if marker.exists() and self.shared:
            self.shared.erase()
        elif marker.exists():
            advice = f"Run `memfold reindex --index-url URL` or, if that engine no longer exists, delete {marker}."
            warn("not-erased", f"a purged note was NOT erased from this store's search engine. {advice}")
        elif self.shared and has_written and self._is_current():
            with suppress(*DAMAGE_ERRORS, OSError, MemfoldError):  # the next search retries and reports the error
                self.shared.publish()

    def _index_paths(self, source: Source, paths: Collection[str]) -> bool:
        """Index these files. Return False if that needs a full sweep, or if the catalog on disk has been replaced."""
        with catalog_lock(self.folder):
            stamps = restat(source.scope, paths) if self._is_current() else None
            if stamps is not None:
                store = key_for(source.scope.root)
                self._update({store: _Stamps(stamps, self.tables.stamps(store, paths))})
            return stamps is not None

    @property
    def state(self) -> object:
        """A value that changes whenever the rows may have changed, for use as a cache key."""
        return self._file_status, self._generation

    def rebuild(self) -> None:
        """Replace the catalog with an empty one. The next refresh reads every file."""
        with catalog_lock(self.folder):
            self._create()

    def close(self) -> None:
        if self._file_status:
            self._file_status = None
            self.tables.close()
            del self.text_index

    @property
    def folder(self) -> Path:
        if not self._folder or not self._folder.parent.is_dir():
            self._folder = homes.catalogs_folder() / self._name
        return self._folder

    @property
    def folders(self) -> list[Path]:
        """The stores' roots, and the folders outside them that they may read."""
        return [each for source in self.sources.values() for each in (source.scope.root, *source.scope.allowed)]

    @property
    def is_built(self) -> bool:
        return (self.folder / TABLES).exists()

    def _is_current(self) -> bool:
        """Return whether the open catalog is still the one on disk. Another process may have replaced it."""
        try:
            return bool(self._file_status and os.path.samestat(self._file_status, os.stat(self.folder / TABLES)))
        except OSError:
            return False

    def _open(self) -> None:
        if self._is_current():
            return
        with suppress(*DAMAGE_ERRORS, OSError):
            self._attach()
            return
        with catalog_lock(self.folder, wait=self._waits):  # another process may be creating it
            self._connect()

    def _connect(self) -> None:
        """Open the catalog, or create it if there is none. The caller holds the lock."""
        if not self.is_built:
            self.is_new = True
            self._create()
        elif not self._is_current():
            self._attach()

    def _attach(self) -> None:
        self.close()
        status = os.stat(self.folder / TABLES)
        # If one part is damaged, neither may stay open, or Windows could not delete them.
        self.tables = Tables(self.folder / TABLES)
        try:
            self.text_index = self.shared or TantivyIndex(self.folder / "text", self.tables)
        except BaseException:
            self.tables.close()
            raise
        if self.shared:
            self.shared.attach(self.tables)
        self._file_status, self._generation = status, -1

    def _create(self) -> None:
        self.close()
        remove_catalog(self.folder)
        self.folder.mkdir(parents=True)
        # The tables are renamed into place last, so a catalog that has them is complete.
        draft = Tables(self.folder / "draft.sqlite", create=True)
        with closing(draft):
            if self.shared:
                self.shared.prepare(draft)
            else:
                (self.folder / "text").mkdir()
                TantivyIndex(self.folder / "text", draft, create=True)
        (self.folder / "draft.sqlite").replace(self.folder / TABLES)
        self._attach()
        self._remove_earlier_versions()

    def _remove_earlier_versions(self) -> None:
        """Delete this catalog's earlier versions and their vectors, or they would keep old text for good."""
        stem = self._name.partition("-")[0] + "-"  # without the layout, which an upgrade may have changed
        pattern = re.compile(rf"{re.escape(stem)}(?:.+-)?(\d{{1,3}})(?:-(?:vectors|sentences)-\w+)?")
        for name in os.listdir(self.folder.parent):
            if name.startswith(stem) and (found := pattern.fullmatch(name)) and int(found[1]) < VERSION:
                with suppress(LockedError, OSError), catalog_lock(earlier := self.folder.with_name(name), wait=False):
                    remove_catalog(earlier)

    def _sweep(self) -> None:
        scopes = [source.scope for source in self.sources.values()]
        self.sweeps = dict(zip(self.sources, sweep.take_early(scopes) or sweep_each(scopes), strict=True))

    def _sweep_is_outdated(self, stale: Mapping[int, _Stamps]) -> bool:
        """Return whether another process has indexed a file that is newer than our sweep. An update would drop it."""
        return any(
            os.path.lexists(self.sources[store].scope.root / path)
            for store in self.sources.keys() & stale.keys()
            for path in stale[store].indexed.keys() - stale[store].on_disk.keys()
        )

    def _stale_stores(self) -> list[int]:
        """Return the keys of the stores whose files or rules have changed, or that no longer belong in this catalog."""
        known = self.tables.store_states()
        return list(known.keys() - self.sources.keys()) + [
            store
            for store, source in self.sources.items()
            if known.get(store) != (repr(source.rules), digest_of(self.sweeps[store].stamps))
        ]

    def _update(self, stamps: Mapping[int, _Stamps]) -> None:
        """Index the files whose stamps differ. The caller has held the lock since it read the indexed ones."""
        if not stamps:
            return
        record_indexed_folders(self.folder, self.folders)
        self.text_index.reload()
        retry_while_busy(lambda: self._commit_update(stamps), self.folder)

    def _commit_update(self, stamps: Mapping[int, _Stamps]) -> None:
        """Commit the text index and then the tables, so that a failure between the two is safe to retry."""
        tables = self.tables
        with tables.bulk_transaction():
            updates = [_StoreUpdate(tables, store, self.sources.get(store), each) for store, each in stamps.items()]
            changes = (change for update in updates for change in update.apply())
            self.text_index.update(with_progress("Indexing", changes, sum(len(update.paths) for update in updates)))
            tables.db.execute("UPDATE totals SET generation = generation + 1")
            totals = tables.totals()
            # Deleted documents still count in the text index's statistics, and would skew its choice of candidates.
            if totals.deleted * 10 > max(totals.notes, 500):
                self.text_index.update(tables.all_terms(), clear=True)
                tables.db.execute("UPDATE totals SET deleted = 0")
        self._generation = totals.generation  # the text index has reloaded itself

    def _reload_if_changed(self) -> None:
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


class _StoreUpdate:
    """The changes to one store's rows. Without a `source`, the store is removed from the catalog.

    The parser is imported inside the methods, so that a search of an unchanged store never loads it.
    """

    def __init__(self, tables: Tables, store: int, source: Source | None, stamps: _Stamps) -> None:
        self._tables, self._db = tables, tables.db
        self._store, self._source = store, source
        self._rules, self._digest = tables.store_state(store)
        changed = {path for path, _ in stamps.on_disk.items() ^ stamps.indexed.items()}
        if source and self._rules != repr(source.rules):
            changed |= stamps.on_disk.keys()
        self._gone = {path for path in changed if path not in stamps.on_disk}
        self._loaded: dict[str, File] = {}
        self.paths = sorted(changed | self._update_index_files(changed))

    def _update_index_files(self, changed: set[str]) -> set[str]:
        """Save the index files that changed, and return the paths of the notes whose lines in them differ."""
        from memfold.catalog.index_files import stems_with_changed_lines
        from memfold.catalog.parser import load_file

        self._index_texts = self._tables.index_texts(self._store)
        stems: set[str] = set()
        for path in changed:
            before, after = self._index_texts.pop(path, ""), ""
            if self._source and self._source.rules.is_index(path) and path not in self._gone:
                # The file is read only once, so that its labels and its stamp come from the same version.
                self._loaded[path] = load_file(self._source.scope.root, path)
                after = readable_text(self._loaded[path].data or b"")
            if before == after == "":
                continue
            self._db.execute("DELETE FROM index_files WHERE store = ? AND path = ?", (self._store, path))
            if after:
                self._index_texts[path] = after
                self._db.execute("INSERT INTO index_files VALUES (?, ?, ?)", (self._store, path, after))
            if self._rules:
                stems |= stems_with_changed_lines(path, before, after)
        notes = (row for stem in stems for row in self._tables.named(stem, [NameKind.STEM]))
        return {row.path for row in notes if row.store == self._store}

    def apply(self) -> Iterator[tuple[int, Terms | None]]:
        """Write each file's rows. Yield (key, terms) for the text index, with None as the terms of a deleted row."""
        from memfold.catalog.commit_dates import with_commit_dates
        from memfold.catalog.parser import ParseJob, parse_all

        before = self._tables.stamps(self._store, self.paths)
        keys = {key for path in before for key in self._remove(path)}
        after: dict[str, int] = {}
        if self._source:
            job = ParseJob(self._source.scope.root, self._source.rules, self._index_texts, self._loaded)
            parsed = parse_all(job, [path for path in self.paths if path not in self._gone])
            for files in with_commit_dates(job.root, parsed):
                after.update((file.path, file.stamp) for file in files if file.stamp is not None)
                for note in self._insert(files):
                    keys.discard(note.row.key)
                    yield note.row.key, note.terms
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
        for table in ("notes", "terms", "names", "tags", "links", "facets", "attachments"):
            self._db.executemany(f"DELETE FROM {table} WHERE key = ?", keys)
        return [key for (key,) in keys]

    def _insert(self, files: list["File"]) -> list[ParsedNote]:
        notes = [note for file in files for note in file.notes]
        inserted: dict[str, list[tuple[object, ...]]] = {
            "files": [(self._store, file.path, file.stamp, file.problem) for file in files if file.stamp is not None],
            "notes": [note.row for note in notes],
            "terms": [(note.row.key, *note.terms) for note in notes],
            "names": [(note.row.key, *name) for note in notes for name in note.names],
            "tags": [(note.row.key, tag) for note in notes for tag in note.tags],
            "facets": [(note.row.key, *facet) for note in notes for facet in note.facets],
            "attachments": [(note.row.key, note.attachment_text) for note in notes if note.attachment_text is not None],
            "links": [(note.row.key, name) for note in notes for name in note.link_stems],
        }
        for table, values in inserted.items():
            if values:
                self._db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values[0]))})", values)
        length = sum(len(note.terms.body) for note in notes)
        self._db.execute("UPDATE totals SET notes = notes + ?, length = length + ?", (len(notes), length))
        return notes
