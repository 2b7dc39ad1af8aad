"""Compare a question's vector with those of a store's notes.

Only the vectors' signs are held in memory, at an eighth of their size. They pick the candidates, whose vectors are then
read from disk.
"""

import json
import sqlite3
from collections.abc import Collection
from contextlib import suppress

import numpy as np

from memfold.catalog.tables import IN_JSON_LIST, Tables
from memfold.search.meaning.bert import Array
from memfold.search.meaning.embedding import signs_of
from memfold.search.meaning.vector_cache import VectorCache, require_same_model
from memfold.search.scoring import Similarity

# A note's similarity is mostly that of its two best chunks. The rest is that of its mean vector.
_WHOLE_NOTE_SHARE = 0.2


class Vectors:
    """The vectors that a store has for its notes as they are now. Those of a note that has changed are not used."""

    def __init__(self, cache: VectorCache, tables: Tables, fingerprint: int) -> None:
        self.cache = cache
        versions, stored = tables.versions(cache.store), []
        with suppress(sqlite3.OperationalError), cache.reading() as db:
            require_same_model(db, fingerprint, claims=False)
            stored = db.execute("SELECT * FROM signs").fetchall()
        current = [(key, count, bits) for key, version, count, bits in stored if versions.get(key) == version]
        self.missing = len(versions) - len(current)
        current = [each for each in current if each[1]]
        self._keys = np.array([key for key, _, _ in current], np.int64)
        self._has_vectors = set(self._keys.tolist())
        self._starts = np.cumsum([0, *(count for _, count, _ in current)])
        words = np.frombuffer(b"".join(bits for _, _, bits in current), np.uint64)
        self._signs = words.reshape(self._starts[-1], -1).T.copy() if current else words

    def roughly_nearest(self, question: Array) -> tuple[Array, Array]:
        """Return each note's key, and the number of signs in which its nearest chunk differs from the question."""
        distances = np.zeros(self._starts[-1], np.uint16)
        for column, word in zip(self._signs, signs_of(question[None])[0], strict=False):
            distances += np.bitwise_count(column ^ word)
        return self._keys, np.minimum.reduceat(distances, self._starts[:-1]) if len(distances) else distances

    def compare(self, question: Array, keys: Collection[int]) -> dict[int, Similarity]:
        """Return the similarity of each of these notes that has vectors."""
        rows = []
        if own := self._has_vectors.intersection(keys):
            # A purge may have deleted the vectors meanwhile.
            with suppress(sqlite3.OperationalError), self.cache.reading() as db:
                sql = f"SELECT key, lines, numbers, lengths FROM vectors WHERE key {IN_JSON_LIST}"
                rows = db.execute(sql, (json.dumps(list(own)),)).fetchall()
        with np.errstate(all="ignore"):  # damage is reported below
            return {key: _similarity(question, *blobs) for key, *blobs in rows}


def _similarity(question: Array, lines: bytes, numbers: bytes, lengths: bytes) -> Similarity:
    matrix = np.frombuffer(numbers, np.int8).reshape(-1, len(question))
    whole, *chunks = (matrix.astype(np.float32) @ question / np.frombuffer(lengths, np.float32)).tolist()
    best, starts = sorted(chunks)[-2:], memoryview(lines).cast("i")[1:]
    if not (chunks and len(starts) == len(chunks) and all(abs(cosine) < 1.01 for cosine in (whole, *best))):
        raise ValueError("their lengths do not match")
    blend = _WHOLE_NOTE_SHARE * whole + (1 - _WHOLE_NOTE_SHARE) * sum(best) / len(best)
    return Similarity(blend, best[-1], starts, chunks)
