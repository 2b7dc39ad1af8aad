"""Split notes into chunks, embed them, and cache the vectors on disk.

The cache is separate from the catalog and survives `reindex`, because embedding is far slower than indexing.
"""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

import numpy as np

from memfold.catalog.catalog import Catalog
from memfold.catalog.tables import Row
from memfold.errors import MemfoldError
from memfold.markdown.note import Note
from memfold.markdown.text import one_line
from memfold.notices import warn, with_progress
from memfold.search.meaning.bert import Array
from memfold.search.meaning.model import Model
from memfold.storage.homes import TABLES, catalog_lock, record_indexed_folders, remove_catalog

_VERSION = 1
_NOTES_PER_COMMIT = 32
_DIGEST_BYTES = 8
_SCHEMA = """
CREATE TABLE IF NOT EXISTS versions (key INTEGER PRIMARY KEY, version TEXT);
CREATE TABLE IF NOT EXISTS passages (key INTEGER UNIQUE, digests BLOB, lines BLOB, vectors BLOB);
"""

# In characters. A much shorter chunk lacks context, and a much longer one mixes several subjects in one vector.
_MIN_CHUNK_LENGTH = 50
_MAX_CHUNK_LENGTH = 600
_MAX_CHUNKS = 500


class _Chunk(NamedTuple):
    line: int  # counted from 0, or -1 for the title and description
    text: str


class Vectors:
    """The vectors of all the notes in one generation of a catalog. Each is scaled to the full range of int8."""

    def __init__(self, catalog: Catalog, model: Model) -> None:
        self._catalog, self._model = catalog, model
        suffix = blake2b(f"{_VERSION} {model.name}".encode(), digest_size=6).hexdigest()
        folder = catalog.folder.with_name(f"{catalog.folder.name}-vectors-{suffix}")
        with catalog_lock(folder):
            for attempt in range(2):
                folder.mkdir(exist_ok=True)
                record_indexed_folders(folder, catalog.folders)
                try:
                    with closing(sqlite3.connect(folder / TABLES)) as db:
                        db.executescript(_SCHEMA)
                        self._update(db)
                        self._load(db)
                    return
                except (sqlite3.DatabaseError, ValueError) as error:
                    if attempt:
                        message = f"cannot store vectors in {folder} ({error}). Check permissions and disk space."
                        raise MemfoldError("catalog-failed", message) from None
                    warn("rebuilt", f"the stored vectors were damaged ({error}), so they were rebuilt.")
                    remove_catalog(folder)

    def _update(self, db: sqlite3.Connection) -> None:
        """Embed the notes that have changed. Each batch is committed, so an interrupted run can resume."""
        versions = {row.key: (row, f"{stamp} {row.title}") for row, stamp in self._catalog.tables.rows_with_stamps()}
        stored = dict(db.execute("SELECT * FROM versions"))
        stale = [row for key, (row, version) in versions.items() if stored.get(key) != version]
        gone = stored.keys() - versions.keys()
        # A moved note has a new key, but can reuse the vectors that are stored under its old one.
        known = {digest: vector for key in gone if stale for digest, vector in _stored_vectors(db, key)}
        rows = with_progress("Embedding", stale, len(stale))
        while batch := list(islice(rows, _NOTES_PER_COMMIT)):
            earlier = {digest: vector for row in batch for digest, vector in _stored_vectors(db, row.key)}
            with db:
                for row, *blobs in self._embed(batch, known | earlier if known else earlier):
                    db.execute("REPLACE INTO passages VALUES (?, ?, ?, ?)", (row.key, *blobs))
                    db.execute("REPLACE INTO versions VALUES (?, ?)", (row.key, versions[row.key][1]))
        with db:
            for table in ("versions", "passages"):
                db.executemany(f"DELETE FROM {table} WHERE key = ?", [(key,) for key in gone])

    def _embed(self, rows: Sequence[Row], known: dict[bytes, bytes]) -> Iterator[tuple[Row, bytes, bytes, bytes]]:
        """Yield each row with its chunks' digests, lines and vectors as blobs. `known` holds vectors by digest."""
        chunks = {row: [(_digest(chunk.text), chunk) for chunk in self._chunks(row)] for row in rows}
        new = {digest: chunk.text for each in chunks.values() for digest, chunk in each if digest not in known}
        for digest, vector in zip(new, self._model.embed_all(list(new.values())), strict=True):
            known[digest] = np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes()
        for row, each in chunks.items():
            lines = np.array([chunk.line for _, chunk in each], np.int32).tobytes()
            yield row, b"".join(digest for digest, _ in each), lines, b"".join(known[digest] for digest, _ in each)

    def _chunks(self, row: Row) -> list[_Chunk]:
        try:
            return _chunks_of(Note(row.path, (self._catalog.text_of(row) or "").encode()), row.title)
        except MemfoldError:
            return []

    def _load(self, db: sqlite3.Connection) -> None:
        rows = db.execute("SELECT key, lines, vectors FROM passages WHERE length(lines)").fetchall()
        self._keys = np.array([key for key, _, _ in rows], np.int64)
        self._starts = np.cumsum([0] + [len(lines) // 4 for _, lines, _ in rows])
        self._lines = np.frombuffer(b"".join(lines for _, lines, _ in rows), np.int32)
        vectors = np.frombuffer(b"".join(vectors for _, _, vectors in rows), np.int8)
        self._matrix = vectors.reshape(len(self._lines), -1) if rows else vectors
        self._lengths = np.sqrt(np.einsum("...i,...i", self._matrix, self._matrix, dtype=np.float32, casting="unsafe"))

    def nearest(self, question: Array) -> tuple[dict[int, float], dict[int, int]]:
        """Return the similarity and the line of each note's best chunk, by key, with the most similar note first."""
        if not len(self._keys):
            return {}, {}
        blocks = np.array_split(self._matrix, len(self._matrix) // 4096 + 1)  # to limit the memory used as floats
        similarities = np.concatenate([block @ question for block in blocks]) / self._lengths
        best = np.maximum.reduceat(similarities, self._starts[:-1])
        at_best = np.flatnonzero(similarities == np.repeat(best, np.diff(self._starts)))
        lines = self._lines[at_best[np.searchsorted(at_best, self._starts[:-1])]]
        order = np.argsort(-best, kind="stable")
        keys = self._keys[order].tolist()
        return dict(zip(keys, best[order].tolist(), strict=True)), dict(zip(keys, lines[order].tolist(), strict=True))


def _digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=_DIGEST_BYTES).digest()


def _stored_vectors(db: sqlite3.Connection, key: int) -> Iterator[tuple[bytes, bytes]]:
    """Yield (digest, vector) for each stored chunk of a note."""
    for digests, vectors in db.execute("SELECT digests, vectors FROM passages WHERE key = ?", (key,)):
        count = len(digests) // _DIGEST_BYTES
        for at in range(count):
            width = len(vectors) // count
            yield digests[at * _DIGEST_BYTES : (at + 1) * _DIGEST_BYTES], vectors[at * width : (at + 1) * width]


def _chunks_of(note: Note, title: str) -> list[_Chunk]:
    """Split a note into the chunks to embed.

    Where a chunk ends depends only on the lines around it, so an edit leaves the other chunks unchanged.
    """
    summary = [title if title != note.stem or re.search(r"[^\W\d]{3}", title) else "", note.field("description")]
    chunks = [_Chunk(-1, ". ".join(filter(None, summary))), *_body_chunks(note)]
    return [chunk for chunk in chunks if chunk.text][:_MAX_CHUNKS]


def _body_chunks(note: Note) -> Iterator[_Chunk]:
    lines = note.outline.visible(note.header.body_start, len(note.text)).split("\n")
    start, gathered = 0, ""
    for number, line in enumerate([*lines, "#"], note.text.count("\n", 0, note.header.body_start)):
        is_complete = len(gathered) >= _MIN_CHUNK_LENGTH and (
            not line.lstrip()[:1].islower() or len(gathered) >= _MAX_CHUNK_LENGTH
        )
        if gathered and (is_complete or line.startswith("#")):
            yield from (_Chunk(start, piece) for piece in _split_paragraph(gathered))
            gathered = ""
        if words := one_line(re.sub(r"\]\([^()]*\)|^[#>*+\s-]+|[*`\[\]]", "", line)):
            start, gathered = start if gathered else number, f"{gathered} {words}".lstrip()


def _split_paragraph(text: str) -> Iterator[str]:
    """Split a long paragraph, at the ends of sentences where possible."""
    start = 0
    while len(text) - start > _MAX_CHUNK_LENGTH:
        stops = [found.end() for found in re.finditer(r"[.!?] |[。！？]", text[start : start + _MAX_CHUNK_LENGTH])]
        end = start + (stops[-1] if stops and stops[-1] >= _MIN_CHUNK_LENGTH else _MAX_CHUNK_LENGTH)
        yield text[start:end].strip()
        start = end
    yield text[start:]
