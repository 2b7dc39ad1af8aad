"""Bring a catalog's rows and text index in line with the files that changed."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from memfold.catalog import rows
from memfold.catalog.index_files import relisted_stems
from memfold.catalog.parsing import File, Job, load, parse_all
from memfold.catalog.rows import Record, Terms
from memfold.catalog.source import Source
from memfold.catalog.tables import Tables
from memfold.catalog.text_index import TextIndex
from memfold.markdown.text import readable_text
from memfold.notices import with_progress
from memfold.storage.disk import retry_while_busy
from memfold.storage.sweep import digest_of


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
        self._rules, self._digest = tables.store(self._store)
        changed = {path for path, _ in stamps.items() ^ indexed.items()}
        if self._source and self._rules != repr(self._source.rules):
            changed |= stamps.keys()
        self._gone = changed - stamps.keys()
        self._loaded: dict[str, File] = {}
        self.paths = sorted(changed | self._refresh_menus(changed))

    def _refresh_menus(self, changed: set[str]) -> set[str]:
        """Store the index files that changed, and return the notes whose lines in them did."""
        self._menus = self._tables.menus(self._store)
        stems: set[str] = set()
        for path in changed:
            before, after = self._menus.pop(path, ""), ""
            if self._source and self._source.rules.is_index(path) and path not in self._gone:
                # Read once, so that the labels and the stamp are of the same version.
                self._loaded[path] = load(self._source.scope.root, path)
                after = readable_text(self._loaded[path].data or b"")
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

    def _insert(self, files: list[File]) -> list[Record]:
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
