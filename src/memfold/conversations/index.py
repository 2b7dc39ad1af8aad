"""One project's conversations, redacted and ready to search.

A conversation is cut into segments of a few thousand characters. Each is a row in a catalog's tables, so that it is
ranked as a note would be, and a new turn changes only the last one. The text index is SQLite's own, since it commits
with the tables and takes a small change quickly.
"""

import sqlite3
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memfold.catalog.catalog import Searchable
from memfold.catalog.source import ReadingRules, Source
from memfold.catalog.tables import Row, Tables, key_for
from memfold.catalog.terms import analyse
from memfold.conversations.logs import Role
from memfold.conversations.registry import Logged
from memfold.conversations.settings import ID_PREFIX
from memfold.storage.homes import key_of
from memfold.storage.scope import Scope

# The terms are made in Python, so SQLite only has to split them at spaces.
_TERM_CHARACTERS = r"!#$%&()*+,-./:;<=>?@[\]^_`{|}~"
SCHEMA = f"""
BEGIN;
CREATE TABLE conversations (
    number INTEGER PRIMARY KEY, harness TEXT, file TEXT, id TEXT, folder TEXT, started TEXT, resume_id TEXT,
    version TEXT, position TEXT, skipped INTEGER, has_partial_line INTEGER, problem TEXT
);
CREATE TABLE turns (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, conversation INTEGER, segment INTEGER, role TEXT, time TEXT,
    text TEXT, checksum INTEGER
);
CREATE INDEX turns_by_conversation ON turns (conversation);
CREATE INDEX turns_by_segment ON turns (segment);
-- A fork has turns that are kept under the conversation that it was made from.
CREATE TABLE forks (conversation INTEGER, original INTEGER, PRIMARY KEY (conversation, original)) WITHOUT ROWID;
CREATE TABLE state (root TEXT, forgotten TEXT, needs_scrubbing INTEGER);
CREATE VIRTUAL TABLE words USING fts5(
    body, content = terms, content_rowid = key, tokenize = "ascii tokenchars '{_TERM_CHARACTERS}'"
);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row);
COMMIT;
"""


class Said(NamedTuple):
    """A turn as it is indexed, with its conversation."""

    number: int
    id: str
    conversation: int
    segment: int
    role: Role
    time: str
    text: str
    harness: str
    file: str
    conversation_id: str
    folder: str
    started: str
    resume_id: str

    @property
    def id_terms(self) -> dict[str, float]:
        """The query for the notes that give this turn as their source."""
        return dict.fromkeys(analyse(self.id.removeprefix(ID_PREFIX)).split(), 1.0)


def index_file(folder: Path, root: str) -> Path:
    return folder / f"{key_of(Path(root))}-index.sqlite"


def delete_index_file(file: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{file}{suffix}").unlink(missing_ok=True)


class ConversationIndex(Searchable):
    def __init__(self, file: Path) -> None:
        self.tables = Tables(file)
        self.db, self.text_index = self.tables.db, _FullTextIndex(self.tables)
        try:
            self.root: str = self.db.execute("SELECT root FROM state").fetchone()[0]
        except sqlite3.Error:
            self.db.close()
            raise
        self.key = key_for(Path(self.root))
        self.sources, self.sweeps = {self.key: Source(Scope(Path(self.root)), ReadingRules())}, {}

    @classmethod
    def create(cls, file: Path, root: str) -> None:
        """Make an empty index. It is renamed into place, so one that exists is complete."""
        draft = file.with_suffix(".draft")
        delete_index_file(draft)
        delete_index_file(file)
        with closing(Tables(draft, create=True).db) as db:
            db.executescript(SCHEMA)
            db.execute("INSERT INTO state VALUES (?, '', 0)", (root,))
        draft.replace(file)

    def close(self) -> None:
        self.db.close()

    def stale_among(self, logged: Sequence[Logged]) -> list[Logged]:
        """List the conversations that are new, or have changed since they were read."""
        indexed = set(self.db.execute("SELECT file, id, version FROM conversations"))
        return [each for each in logged if (each.file, each.conversation.id, each.conversation.version) not in indexed]

    def forgotten_version(self) -> str:
        return str(self.db.execute("SELECT forgotten FROM state").fetchone()[0])

    def is_current(self, logged: Sequence[Logged], forgotten_version: str) -> bool:
        query = "SELECT forgotten, needs_scrubbing, (SELECT count(*) FROM conversations) FROM state"
        is_settled = self.db.execute(query).fetchone() == (forgotten_version, 0, len(logged))
        return is_settled and not self.stale_among(logged)

    def has_turns_to_remove(self, logged: Sequence[Logged], forgotten_version: str) -> bool:
        """Whether a conversation was deleted, or a note forgotten, since the last update."""
        present = {(each.file, each.conversation.id) for each in logged}
        indexed = self.db.execute("SELECT file, id FROM conversations").fetchall()
        return self.forgotten_version() != forgotten_version or not present.issuperset(indexed)

    def needs_scrubbing(self) -> bool:
        return bool(self.db.execute("SELECT needs_scrubbing FROM state").fetchone()[0])

    def text_of(self, row: Row) -> str:
        return "\n".join(turn.text for turn in self.turns_in_segment(row.key))

    def turns_in_segment(self, key: int) -> list[Said]:
        return self._turns("segment = ?", key)

    def turns_of(self, conversation: int) -> list[Said]:
        return self._turns("conversation = ?", conversation)

    def turns_by(self, role: Role) -> list[Said]:
        return self._turns("role = ?", role)

    def turn(self, id: str) -> Said | None:
        return next(iter(self._turns("turns.id = ?", id)), None)

    def prompts_since(self, time: str) -> list[Said]:
        return self._turns("role = 'user' AND time >= ?", time)

    def _turns(self, condition: str, value: object) -> list[Said]:
        columns = "turns.number, turns.id, conversation, segment, role, time, text"
        about = "harness, file, conversations.id, folder, started, resume_id"
        source = "turns JOIN conversations ON conversation = conversations.number"
        query = f"SELECT {columns}, {about} FROM {source} WHERE {condition} ORDER BY turns.number"
        return list(map(Said._make, self.db.execute(query, (value,))))

    def conversation_and_originals(self, id: str) -> set[int]:
        """Return the numbers of the conversation that a harness calls `id`, and of those that it was forked from."""
        own = "SELECT number FROM conversations WHERE ? IN (id, resume_id, file)"
        query = f"{own} UNION SELECT original FROM forks WHERE conversation IN ({own})"
        return {number for (number,) in self.db.execute(query, (id, id))}


class _FullTextIndex:
    def __init__(self, tables: Tables) -> None:
        self._tables, self._db = tables, tables.db

    def size(self) -> int:
        return self._tables.totals().notes

    def count(self, term: str) -> int:
        (count,) = self._db.execute("SELECT count(*) FROM words WHERE words MATCH ?", (_quoted(term),)).fetchone()
        return int(count)

    def completions(self, prefix: str, limit: int) -> list[str]:
        query = "SELECT term FROM vocabulary WHERE term >= ? AND term < ? LIMIT ?"
        return [term for (term,) in self._db.execute(query, (prefix, f"{prefix}\U0010ffff", limit))]

    def search(
        self, weights: Mapping[str, float], limit: int, only: Collection[int] | None, never: Collection[int]
    ) -> list[int]:
        query = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rank"
        keys = (key for (key,) in self._db.execute(query, (" OR ".join(map(_quoted, weights)),)))
        allowed = None if only is None else set(only)
        return list(islice((key for key in keys if allowed is None or key in allowed), limit))


def _quoted(term: str) -> str:
    return '"{}"'.format(term.replace('"', '""'))
