"""What the user has forgotten or dismissed, so that it does not come back from a conversation.

Only salted hashes are kept. A sentence is hashed as a run of words, so it is also found inside a longer one.
"""

import math
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from memfold.conversations.settings import turn_ids_in
from memfold.errors import MemfoldError
from memfold.storage import homes
from memfold.storage.sqlite_format import format_of

FORMAT = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS salt (value BLOB);
CREATE TABLE IF NOT EXISTS hashes (hash BLOB PRIMARY KEY, length INTEGER, anchor BLOB, offset INTEGER);
PRAGMA user_version = {FORMAT};
"""
# A shorter sentence counts only where it is all that was said, since it could be part of any other.
MIN_WORDS_IN_A_RUN = 4
# The same limit for a note that has no longer sentence, and so has its whole fact in a short one.
_MIN_WORDS_IN_A_SHORT_NOTE = 3
_MAX_SENTENCES = 500
# Scripts without spaces count each character as a word.
_WORD = r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+"
_LABEL = r"^[\s>*+-]*(?:\*\*[^*\n]{1,60}\*\*[\s:—–-]*|description: )?"


def words_of(text: str) -> list[str]:
    folded = text.casefold().replace("’", "").replace("'", "")
    return re.findall("[a-z0-9]+" if folded.isascii() else _WORD, folded)


def sentences_of(text: str) -> list[str]:
    """Split a note or a turn into sentences, without headings, list markers, labels and block ids."""
    unwrapped = re.sub(r"(?<=[^\s.!?:])\r?\n(?=[a-z]+ )", " ", text)
    lines = (re.sub(rf"{_LABEL}| \^[\w-]+\s*$", "", line) for line in unwrapped.splitlines() if line[:1] != "#")
    return [each.strip() for line in lines for each in re.split(r"(?<=[.!?])\s+|(?<=[。！？])", line) if each.strip()]


class Forgotten:
    """The hashes as they are now."""

    def __init__(self) -> None:
        self._salt, self._hashes = b"", set[bytes]()
        # For the hash of a run's longest word: the run's length, and that word's place in it.
        self._runs: dict[bytes, set[tuple[int, int]]] = {}
        self._runs_around = cache(lambda word: self._runs.get(self._hash(word)[:2], ()))
        if _file().exists():
            with _opened() as db:
                self._salt = next(db.execute("SELECT value FROM salt"), (b"",))[0]
                for hash, length, anchor, offset in db.execute("SELECT * FROM hashes"):
                    self._hashes.add(hash)
                    if length:
                        self._runs.setdefault(anchor, set()).add((length, offset))

    @property
    def version(self) -> str:
        """A value that changes whenever a hash is added."""
        return f"{self._hash('').hex()}-{len(self._hashes)}"

    def has(self, text: str) -> bool:
        """Whether this whole sentence or id was recorded."""
        return bool(self._hashes) and self._hash(" ".join(words_of(text))) in self._hashes

    def was_removed(self, turn_id: str, sentence: str) -> bool:
        """Whether a sync has removed a note that came from this turn, or that had this sentence."""
        return bool(self._hashes) and any(map(self.has, _removal_keys([turn_id], [sentence])))

    def covers(self, turn_id: str, text: str) -> bool:
        """Whether a forgotten note came from this turn, or has a sentence that is in it."""
        if self.has(turn_id):
            return True
        words = words_of(text) if self._hashes else []
        if len(words) < MIN_WORDS_IN_A_RUN and self.has(text):
            return True
        return any(
            self._hash(" ".join(words[at - offset : at - offset + length])) in self._hashes
            for at, runs in enumerate(map(self._runs_around, words))
            if runs
            for length, offset in runs
            if at >= offset
        )

    def _hash(self, text: str) -> bytes:
        return _hash(self._salt, text)


def record_note(text: str) -> None:
    """Record a forgotten note's sentences, and the turns that it names as its source."""
    from memfold.conversations.statements import gist
    from memfold.secrets import redacted

    sentences = sentences_of(redacted(text))[:_MAX_SENTENCES]  # turns are compared after they are redacted
    is_short = all(len(words_of(each)) < MIN_WORDS_IN_A_RUN for each in sentences)
    shortest_run = _MIN_WORDS_IN_A_SHORT_NOTE if is_short else MIN_WORDS_IN_A_RUN
    _record([*turn_ids_in(text), *sentences, *map(gist, sentences)], shortest_run)


def record_removed_notes(texts: Iterable[str]) -> None:
    """Record notes that a sync removes. They may only have been moved, so their turns can still be searched for."""
    from memfold.secrets import redacted

    notes = ((turn_ids_in(text), sentences_of(redacted(text))[:_MAX_SENTENCES]) for text in texts)
    record_keys([key for turn_ids, sentences in notes for key in _removal_keys(turn_ids, sentences)])


def _removal_keys(turn_ids: Iterable[str], sentences: Iterable[str]) -> Iterator[str]:
    from memfold.conversations.statements import gist

    return (f"removed {each}" for each in (*turn_ids, *(gist(sentence) or sentence for sentence in sentences)))


def record_keys(keys: Iterable[str]) -> None:
    """Record turn ids, or other keys that `has` finds only whole."""
    _record(keys, shortest_run=math.inf)


def _record(texts: Iterable[str], shortest_run: float) -> None:
    """Record texts. Those with at least `shortest_run` words are also found inside a longer text."""
    homes.home("state").mkdir(mode=0o700, parents=True, exist_ok=True)
    _file().touch(0o600)
    with _opened(to_write=True) as db:
        db.execute("INSERT INTO salt SELECT ? WHERE NOT EXISTS (SELECT 1 FROM salt)", (os.urandom(16),))
        (salt,) = db.execute("SELECT value FROM salt").fetchone()
        for words in (words for words in map(words_of, texts) if words[1:]):
            longest, is_run = max(words, key=len), len(words) >= shortest_run
            # Two bytes of a single word's hash match too many other words to give that word away.
            run = (len(words), _hash(salt, longest)[:2], words.index(longest)) if is_run else (0, b"", 0)
            db.execute("INSERT OR IGNORE INTO hashes VALUES (?, ?, ?, ?)", (_hash(salt, " ".join(words)), *run))


def _hash(salt: bytes, text: str) -> bytes:
    return homes.blake2b(text.encode(errors="replace"), digest_size=12, salt=salt).digest()


def _file() -> Path:
    return homes.home("state") / "forgotten.sqlite"


@contextmanager
def _opened(*, to_write: bool = False) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(_file(), 60)) as db, db:
            if not format_of(db, _file(), FORMAT) or to_write:
                db.executescript(f"BEGIN IMMEDIATE; {_SCHEMA}")
            yield db
    except sqlite3.DatabaseError as error:
        message = f"the record of forgotten notes in {_file()} cannot be used ({error}). If it is damaged, delete it."
        raise MemfoldError("bad-history", message) from None
