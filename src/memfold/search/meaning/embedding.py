"""Bring a store's vectors up to date with its notes. Run as a script, this is the process that `background` starts."""

import sqlite3
from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import islice
from pathlib import Path

import numpy as np

from memfold.catalog.catalog import text_in
from memfold.catalog.tables import Row, Tables
from memfold.errors import MemfoldError
from memfold.markdown.note import Note
from memfold.notices import with_progress
from memfold.search.meaning.bert import Array
from memfold.search.meaning.chunks import Chunk, chunks_of
from memfold.search.meaning.model import Model, load
from memfold.search.meaning.vector_cache import DAMAGE, VectorCache, require_same_model
from memfold.storage.disk import LockedError, locked
from memfold.storage.homes import TABLES, blake2b

# The line that is stored for the mean of a note's vectors, which comes before them.
WHOLE_NOTE = -2

_NOTES_PER_COMMIT = 32
_DIGEST_BYTES = 8


class _ErasedError(Exception):
    pass


class Update:
    """The notes of one store that have no current vectors."""

    def __init__(self, cache: VectorCache, model: Model, *, waits: bool = True) -> None:
        self._cache, self._model, self._waits = cache, model, waits
        with self._tables() as tables, cache.writing(wait=waits) as db:
            require_same_model(db, model.fingerprint, claims=True)
            self._digest = tables.store_state(cache.store)[1]
            self._versions = tables.versions(cache.store)
            self._identity = _identity_of(db)
            stored = dict(db.execute("SELECT key, version FROM signs"))
            self.stale = [key for key, version in self._versions.items() if stored.get(key) != version]
            self._gone = stored.keys() - self._versions.keys()

    def _tables(self) -> closing[Tables]:
        """Open the catalog, for a moment only: Windows cannot delete one that is open."""
        return closing(Tables(self._cache.catalog_folder / TABLES))

    @contextmanager
    def _saving(self) -> Iterator[sqlite3.Connection]:
        """Start a transaction, unless a purge has deleted the vectors. The text that was read may be what it erased."""
        if not self._cache.folder.exists():
            raise _ErasedError
        with self._cache.writing(wait=self._waits) as db, db:
            if _identity_of(db) != self._identity:
                raise _ErasedError
            yield db

    def run(self, *, most_chunks: int | None = None, threads: int | None = None) -> None:
        """Embed them. Stop at a batch with more than `most_chunks` new chunks, or at a purge.

        Each batch is committed, so an interrupted run resumes. No lock is held while the model runs.
        """
        with suppress(_ErasedError):
            with self._saving() as db:
                # A moved note has a new key, but can reuse the vectors that are stored under its old one.
                moved = dict(_stored_vectors(db, list(self._gone) if self.stale else []))
            keys = with_progress("Embedding", self.stale, len(self.stale))
            while batch := list(islice(keys, _NOTES_PER_COMMIT)):
                with self._saving() as db:
                    known = ChainMap(dict(_stored_vectors(db, batch)), moved)
                chunks = dict(self._chunks(batch))
                new = sorted(
                    {each.text for own in chunks.values() for each in own if digest_of(each.text) not in known}
                )
                if most_chunks is not None and len(new) > most_chunks:
                    return
                for text, vector in zip(new, self._model.embed_all(new, threads), strict=True):
                    known[digest_of(text)] = as_int8(vector)
                with self._saving() as db:
                    for key, own in chunks.items():
                        self._save(db, key, own, [known[digest_of(chunk.text)] for chunk in own])
            with self._saving() as db:
                for table in ("signs", "vectors"):
                    db.executemany(f"DELETE FROM {table} WHERE key = ?", [(key,) for key in self._gone])
                self._cache.mark_complete(self._digest)

    def _chunks(self, keys: Sequence[int]) -> Iterator[tuple[int, list[Chunk]]]:
        with self._tables() as tables:
            rows = {
                row: row.is_attachment and tables.attachment_text(row.key)
                for row in filter(None, map(tables.row, keys))
            }
        for row, attachment in rows.items():
            yield (
                row.key,
                [chunk for chunk in self._chunks_of(row, attachment or "") if self._model.can_read(chunk.text)],
            )

    def _chunks_of(self, row: Row, attachment: str) -> list[Chunk]:
        source = self._cache.source
        try:
            text = attachment if row.is_attachment else text_in(source.scope.read(row.path), row)
            # An entry's title is only its opening words.
            return chunks_of(Note(row.path, (text or "").encode(), source.rules.syntax), "" if row.part else row.title)
        except MemfoldError:
            return []

    def _save(self, db: sqlite3.Connection, key: int, chunks: Sequence[Chunk], vectors: Sequence[Array]) -> None:
        count, bits = 0, b""
        db.execute("DELETE FROM vectors WHERE key = ?", (key,))
        if chunks:
            mean = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).mean(0)
            matrix = np.stack([as_int8(mean), *vectors])
            count, bits = len(matrix), signs_of(matrix).tobytes()
            digests = b"".join(digest_of(chunk.text) for chunk in chunks)
            lines = np.array([WHOLE_NOTE, *(chunk.line for chunk in chunks)], np.int32)
            lengths = np.linalg.norm(matrix, axis=1).astype(np.float32)
            blobs = (digests, lines.tobytes(), matrix.tobytes(), lengths.tobytes())
            db.execute("INSERT INTO vectors VALUES (?, ?, ?, ?, ?)", (key, *blobs))
        db.execute("REPLACE INTO signs VALUES (?, ?, ?, ?)", (key, self._versions[key], count, bits))


def _identity_of(db: sqlite3.Connection) -> object:
    return db.execute("SELECT * FROM identity").fetchone()


def signs_of(matrix: Array) -> Array:
    """Return one bit for each number of each row, in words of 64. Vectors that are close differ in few bits."""
    return np.packbits(np.pad(matrix > 0, ((0, 0), (0, -matrix.shape[1] % 64))), axis=1).view(np.uint64)


def as_int8(vector: Array) -> Array:
    scaled: Array = np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8)
    return scaled


def digest_of(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=_DIGEST_BYTES).digest()


def _stored_vectors(db: sqlite3.Connection, keys: Sequence[int]) -> Iterator[tuple[bytes, Array]]:
    """Yield (digest, vector) for each stored chunk of these notes."""
    for key in keys:
        for digests, numbers in db.execute("SELECT digests, numbers FROM vectors WHERE key = ?", (key,)):
            starts = range(0, len(digests), _DIGEST_BYTES)
            vectors = np.frombuffer(numbers, np.int8).reshape(len(starts) + 1, -1)[1:]
            yield from zip((digests[at : at + _DIGEST_BYTES] for at in starts), vectors, strict=True)


def _embed(cache: VectorCache) -> None:
    model = load(cache.model_name)
    try:
        Update(cache, model).run(threads=1)
    except sqlite3.OperationalError:
        raise  # the catalog is gone or the disk is full, and the vectors are sound
    except DAMAGE:
        cache.discard()
        Update(cache, model).run(threads=1)


def _embed_each(lock: Path, caches: Sequence[VectorCache]) -> None:
    with ExitStack() as held:
        try:
            held.enter_context(locked(lock, 0.1))
        except LockedError:  # one at a time, and no queue
            return
        finally:
            for cache in caches:
                cache.stop_postponing()
        for cache in caches:
            try:
                _embed(cache)
            except Exception:  # nobody reads this process's errors, and a search that meets one reports it
                if (cache.catalog_folder / TABLES).exists():  # if not, a purge or `reindex` was the cause
                    cache.postpone()


if __name__ == "__main__":
    import pickle
    import sys

    _embed_each(*pickle.load(sys.stdin.buffer))
