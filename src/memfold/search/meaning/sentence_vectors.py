"""Embed sentences, keep their vectors on disk, and find the sentences that are nearest in meaning."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from itertools import islice

import numpy as np

from memfold.catalog.catalog import Catalog
from memfold.errors import MemfoldError
from memfold.notices import warn, with_progress
from memfold.search.meaning.bert import Array
from memfold.search.meaning.embedding import as_int8, digest_of
from memfold.search.meaning.model import Model
from memfold.search.meaning.vector_cache import require_same_model
from memfold.storage.homes import TABLES, catalog_lock, path_hash, record_indexed_folders, remove_catalog

_VERSION = 1
_SENTENCES_PER_COMMIT = 256
# Up to this many sentences are each compared with all the others. More are split into groups, in a few ways.
_GROUP_SIZE, _SPLITS = 2048, 3
_NEAREST, _MIN_COSINE = 2, 0.6


class SentenceVectors:
    """The vectors of some sentences, by text. Each is scaled to the full range of int8."""

    def __init__(self, model: Model, limit: int | None) -> None:
        """At most `limit` sentences will be embedded anew. `left` counts those that then have no vector."""
        self._model, self._limit = model, limit
        self._vectors: dict[str, bytes] = {}
        self.left = 0

    def load(self, catalog: Catalog, texts: Collection[str]) -> None:
        """Get the vectors of all a catalog's sentences, the most useful first. Stored vectors of others are deleted."""
        suffix = path_hash(f"{_VERSION} {self._model.name}", 6).hex()
        # A purge finds this folder by its name and its recorded folders, as it finds the catalog.
        folder = catalog.folder.with_name(f"{catalog.folder.name}-sentences-{suffix}")
        with catalog_lock(folder):
            for is_retry in (False, True):
                folder.mkdir(exist_ok=True)
                record_indexed_folders(folder, catalog.folders)
                try:
                    with closing(sqlite3.connect(folder / TABLES)) as db:
                        self._update(db, texts)
                    if not catalog.is_built:  # a purge has run since the sentences were read
                        remove_catalog(folder)
                    return
                except sqlite3.DatabaseError as error:
                    if is_retry:
                        message = f"cannot store vectors in {folder} ({error}). Check permissions and disk space."
                        raise MemfoldError("catalog-failed", message) from None
                    warn("rebuilt", f"the stored vectors were damaged ({error}), so they were rebuilt.")
                    remove_catalog(folder)

    def _update(self, db: sqlite3.Connection, texts: Collection[str]) -> None:
        require_same_model(db, self._model.fingerprint, claims=True)
        db.execute("CREATE TABLE IF NOT EXISTS vectors (digest BLOB PRIMARY KEY, vector BLOB)")
        stored = dict(db.execute("SELECT * FROM vectors"))
        missing = []
        for text in texts:
            if (vector := stored.pop(digest_of(text), None)) is None:
                missing.append(text)
            elif vector:
                self._vectors[text] = vector
        with db:
            db.executemany("DELETE FROM vectors WHERE digest = ?", ((digest,) for digest in stored))
        chosen = missing[: self._limit]
        self.left += len(missing) - len(chosen)
        self._limit = self._limit and self._limit - len(chosen)
        queue = with_progress("Embedding", chosen, len(chosen))
        while batch := list(islice(queue, _SENTENCES_PER_COMMIT)):
            readable = list(filter(self._model.can_read, batch))
            vectors = (as_int8(vector).tobytes() for vector in self._model.embed_all(readable))
            self._vectors.update(zip(readable, vectors, strict=True))
            with db:
                rows = ((digest_of(text), self._vectors.get(text, b"")) for text in batch)
                db.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)

    def cosine(self, first: str, second: str) -> float | None:
        if first not in self._vectors or second not in self._vectors:
            return None
        ours, theirs = self._matrix([first, second])
        return float(ours @ theirs)

    def nearest_pairs(self, texts: Sequence[str], notes: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Yield the positions of sentences of different notes that are close in meaning."""
        known = np.array([position for position, text in enumerate(texts) if text in self._vectors], np.int64)
        if not len(known):
            return
        matrix, note_of = self._matrix([texts[position] for position in known]), np.array(notes)[known]
        for seed in range(_SPLITS if len(known) > _GROUP_SIZE else 1):
            for group in _groups(matrix, np.arange(len(known)), np.random.default_rng(seed)):
                cosines = matrix[group] @ matrix[group].T
                cosines[note_of[group, None] == note_of[group]] = 0
                for _ in range(_NEAREST):
                    best = cosines.argmax(1)
                    close = np.flatnonzero(cosines.max(1) >= _MIN_COSINE)
                    yield from zip(known[group[close]].tolist(), known[group[best[close]]].tolist(), strict=True)
                    cosines[close, best[close]] = 0

    def _matrix(self, texts: Sequence[str]) -> Array:
        joined = b"".join(self._vectors[text] for text in texts)
        matrix = np.frombuffer(joined, np.int8).reshape(len(texts), -1).astype(np.float32)
        matrix /= np.sqrt(np.einsum("ij,ij->i", matrix, matrix))[:, None]
        return matrix


def _groups(matrix: Array, rows: Array, random: np.random.Generator) -> Iterator[Array]:
    """Halve the rows along the line between two of them until each group is small. Close rows mostly stay in one."""
    if len(rows) <= _GROUP_SIZE:
        yield rows
        return
    first, second = matrix[random.choice(rows, 2, replace=False)]
    for half in np.array_split(rows[np.argsort(matrix[rows] @ (first - second))], 2):
        yield from _groups(matrix, half, random)
