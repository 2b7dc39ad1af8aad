"""Where a store's vectors are kept, and whether they are complete.

They are apart from the catalog and survive `reindex`, because embedding is far slower than indexing.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from memfold.catalog.catalog import Catalog, Searchable
from memfold.catalog.source import Source
from memfold.storage.homes import TABLES, catalog_lock, key_of, path_hash, record_indexed_folders, remove_catalog

# What reading raises if the stored vectors are damaged. An `OperationalError` has another cause, such as a full disk.
DAMAGE = (sqlite3.DatabaseError, ValueError, TypeError)

_VERSION = 2
# `signs` has one bit for each number of `vectors`. It is a table of its own because a search reads all of it.
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS signs (key INTEGER UNIQUE, version TEXT, count INTEGER, bits BLOB);
CREATE TABLE IF NOT EXISTS vectors (key INTEGER UNIQUE, digests BLOB, lines BLOB, numbers BLOB, lengths BLOB);
CREATE TABLE IF NOT EXISTS identity AS SELECT random();
"""
_COMPLETE_FOR, _POSTPONED = "complete-for", "postponed"
_POSTPONED_SECONDS = 300


class VectorCache(NamedTuple):
    """One store's vectors from one model. It is pickled for the process that embeds."""

    folder: Path
    model_name: str
    # The store, its key in the catalog, and that catalog's folder.
    source: Source
    store: int
    catalog_folder: Path

    def is_complete(self, catalog: Searchable) -> bool:
        """Return whether every note has been embedded, or tried, as it is now."""
        with suppress(OSError), open(f"{self.folder}/{_COMPLETE_FOR}", "rb", 0) as file:
            return file.readall() == b"%d" % catalog.tables.store_state(self.store)[1]
        return False

    def mark_complete(self, digest: int) -> None:
        """Record the digest of the files that the vectors are of."""
        (self.folder / _COMPLETE_FOR).write_bytes(b"%d" % digest)

    def is_postponed(self) -> bool:
        """Return whether a process to embed these notes has just been started, or has just failed."""
        with suppress(OSError):
            return abs(time.time() - (self.folder / _POSTPONED).stat().st_mtime) < _POSTPONED_SECONDS
        return False

    def postpone(self) -> bool:
        """Have no further process started for some minutes. Return False if the folder cannot be written."""
        with suppress(OSError):
            self.folder.mkdir(exist_ok=True)
            (self.folder / _POSTPONED).touch()
            return True
        return False

    def stop_postponing(self) -> None:
        with suppress(OSError):
            (self.folder / _POSTPONED).unlink()

    def discard(self, *, wait: bool = True) -> None:
        with catalog_lock(self.folder, wait=wait):
            remove_catalog(self.folder)

    @contextmanager
    def writing(self, *, wait: bool) -> Iterator[sqlite3.Connection]:
        """Open the vectors under their lock, creating them if need be. Hold it briefly, since a purge waits for it."""
        with catalog_lock(self.folder, wait=wait):
            self.folder.mkdir(exist_ok=True)
            record_indexed_folders(self.folder, (self.source.scope.root, *self.source.scope.allowed))
            with closing(sqlite3.connect(self.folder / TABLES)) as db:
                db.executescript(_SCHEMA)
                yield db

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Open the vectors without waiting for a writer. Raises `sqlite3.OperationalError` if there are none."""
        with closing(sqlite3.connect(f"{(self.folder / TABLES).as_uri()}?mode=rw", uri=True)) as db:
            yield db


def require_same_model(db: sqlite3.Connection, fingerprint: int, *, claims: bool) -> None:
    """Treat another model's vectors as damaged. With `claims`, record this model if none is recorded."""
    [stored] = db.execute("PRAGMA user_version").fetchone()
    if stored not in (0, fingerprint):
        raise sqlite3.DatabaseError("they are from another model of this name")
    if claims and not stored:
        db.execute(f"PRAGMA user_version = {fingerprint}")


def cache_of(catalog: Catalog, store: int, model_name: str) -> VectorCache:
    """A store has the same vectors in its own catalog and in that of `--all`, since its notes have the same keys."""
    source = catalog.sources[store]
    name = f"{key_of(source.scope.root)}-vectors-{path_hash(f'{_VERSION} {model_name}', 6).hex()}"
    return VectorCache(catalog.folder.parent / name, model_name, source, store, catalog.folder)
