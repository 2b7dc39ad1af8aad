"""A replica's own record of the documents that the engine should hold, and of how many notes contain each term.

These tables are in the catalog's database, and change in the same transaction as its other tables.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from hashlib import blake2b

from memfold.catalog.tables import IN_JSON_LIST, Tables, Terms

# The engine computes in floating point, which is exact up to this. Versions have only 32 bits, to keep their sums
# exact.
NOTE_NUMBERS = 2**53
# By the start of each range of note numbers: the number of documents in it, and the sum of their versions.
Checksums = dict[int, tuple[int, int]]

SCHEMA = """
CREATE TABLE documents (key INTEGER PRIMARY KEY, note INTEGER, version INTEGER);
CREATE INDEX documents_by_note ON documents (note, version);
CREATE TABLE vocabulary (term TEXT PRIMARY KEY, notes INTEGER) WITHOUT ROWID;
CREATE TABLE uncounted (text TEXT);
CREATE TRIGGER uncount AFTER DELETE ON terms BEGIN
    INSERT INTO uncounted VALUES (old.names || old.summary || old.body || old.hidden);
END;
"""
# Each term costs a pass over every note.
_SCANNED_TERMS = 6


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest())


class ReplicaTables:
    """Maps row keys, which depend on where the store is mounted, to note numbers, which are the same on every machine.

    A note's number is a hash of its path, and its version is a hash of its path and terms.
    """

    def __init__(self, tables: Tables) -> None:
        self._tables, self._db = tables, tables.db

    def update(self, notes: Iterable[tuple[int, Terms | None]], *, clear: bool) -> None:
        """Apply an update of the text index to these tables."""
        db, uses = self._db, Counter[str]()
        if clear:
            db.execute("DELETE FROM documents")
            db.execute("DELETE FROM vocabulary")
        for key, terms in notes:
            if terms and (row := self._tables.row(key)):
                name = f"{row.path}\0{row.part or ''}"
                numbers = _hash(name) % NOTE_NUMBERS, _hash("\0".join([name, *terms])) % 2**32
                db.execute("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", (key, *numbers))
                uses.update(set("".join(terms).split()))
            else:
                db.execute("DELETE FROM documents WHERE key = ?", (key,))
        for (text,) in db.execute("SELECT text FROM uncounted"):
            uses.subtract(set(text.split()))
        db.execute("DELETE FROM uncounted")
        changes = sorted(change for change in uses.items() if change[1])
        db.executemany("INSERT INTO vocabulary VALUES (?1, ?2) ON CONFLICT DO UPDATE SET notes = notes + ?2", changes)
        fewer = ((term,) for term, change in changes if change < 0)
        db.executemany("DELETE FROM vocabulary WHERE term = ? AND notes = 0", fewer)

    def size(self) -> int:
        return self._tables.totals().notes

    def count(self, term: str) -> int:
        found = self._db.execute("SELECT notes FROM vocabulary WHERE term = ?", (term,)).fetchone()
        return int(found[0]) if found else 0

    def completions(self, prefix: str, limit: int) -> list[str]:
        sql = "SELECT term FROM vocabulary WHERE term BETWEEN ?1 AND ?1 || char(1114111) ORDER BY notes DESC, term"
        return [term for (term,) in self._db.execute(f"{sql} LIMIT ?2", (prefix, limit))]

    def checksums(self, width: int) -> Checksums:
        sql = "SELECT note / ?1 * ?1, count(*), sum(version) FROM documents GROUP BY 1"
        return {start: (count, versions) for start, count, versions in self._db.execute(sql, (width,))}

    def total_checksums(self) -> Checksums:
        """Return the checksums with all the documents in one range. This is faster than `checksums`, which sorts."""
        count, versions = self._db.execute("SELECT count(*), sum(version) FROM documents").fetchone()
        return {0: (count, versions)} if count else {}

    def versions(self, starts: Collection[int], width: int) -> dict[int, int]:
        """Return the version of each document in the ranges that begin at `starts`, by note number."""
        sql = "SELECT note, version FROM documents WHERE note >= ? AND note < ?"
        return dict(pair for start in starts for pair in self._db.execute(sql, (start, start + width)))

    def document(self, note: int) -> tuple[int, Terms] | None:
        """Return the version and terms of the note with this number, if there is one."""
        sql = "SELECT version, names, summary, body, hidden FROM documents JOIN terms USING (key) WHERE note = ?"
        found = self._db.execute(sql, (note,)).fetchone()
        return (found[0], Terms._make(found[1:])) if found else None

    def note_numbers(self, keys: Collection[int]) -> list[int]:
        sql = f"SELECT note FROM documents WHERE key {IN_JSON_LIST}"
        return [note for (note,) in self._db.execute(sql, (json.dumps(list(keys)),))]

    def keys_of(self, hits: list[tuple[int, int]], terms: Collection[str]) -> list[int]:
        """Return the row keys for the engine's hits. If our version of a note differs, it too must have a term."""
        sql = f"SELECT note, key, version FROM documents WHERE note {IN_JSON_LIST}"
        ours = {note: rest for note, *rest in self._db.execute(sql, (json.dumps([note for note, _ in hits]),))}
        return [
            ours[note][0]
            for note, version in hits
            if note in ours and (ours[note][1] == version or self.scan(dict.fromkeys(terms, 1), 1, ours[note][:1], ()))
        ]

    def scan(
        self, weights: Mapping[str, float], limit: int, only: Collection[int] | None, never: Collection[int]
    ) -> list[int]:
        """Search without the engine, by reading every note. Unless `only` is given, just the top terms are used."""
        terms = sorted(weights, key=weights.__getitem__, reverse=True)[: _SCANNED_TERMS if only is None else None]
        score = " + ".join(["0", *["? * (instr(names || summary || body || hidden, ?) > 0)"] * len(terms)])
        values: list[object] = [value for term in terms for value in (weights[term], f" {term} ")]
        where = f"key NOT {IN_JSON_LIST}" + ("" if only is None else f" AND key {IN_JSON_LIST}")
        values += [json.dumps(list(keys)) for keys in (never, only) if keys is not None]
        sql = f"SELECT key, {score} AS score FROM terms WHERE {where} ORDER BY score DESC, key LIMIT ?"
        return [key for key, score in self._db.execute(sql, [*values, limit]) if score]
