"""Bringing a project's conversation index up to date with its logs."""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from memfold.catalog.tables import IN_JSON_LIST, Row, local_day
from memfold.catalog.terms import analyse
from memfold.conversations.forgotten import Forgotten
from memfold.conversations.index import ConversationIndex
from memfold.conversations.logs import Turn, UnreadableLogError
from memfold.conversations.private import ends_earlier_passage, without_private, without_private_turns
from memfold.conversations.readers import readers
from memfold.conversations.registry import Logged
from memfold.conversations.replies import LeftOut
from memfold.conversations.settings import ID_PREFIX
from memfold.notices import with_progress
from memfold.secrets import redacted
from memfold.storage.homes import blake2b

_SEGMENT_LENGTH = 8000
# A longer turn is mostly pasted text, and only its start is indexed.
_MAX_TURN_LENGTH = 100_000
# Progress is saved after this many characters.
_BATCH_LENGTH = 4_000_000


class Indexer:
    """The caller holds the index's lock."""

    def __init__(self, index: ConversationIndex, forgotten: Forgotten) -> None:
        self._index, self._db, self._forgotten = index, index.db, forgotten
        # The length of the turns that were added since the last commit, and the segments that changed.
        self._unsaved, self._changed = 0, set[int]()

    def update(self, logged: Sequence[Logged], *, reads: bool = True) -> None:
        """Remove what is gone or forgotten. With `reads`, also index what is new."""
        with self._transaction():
            present = {(each.file, each.conversation.id) for each in logged}
            for number, *name in self._db.execute("SELECT number, file, id FROM conversations").fetchall():
                if tuple(name) not in present:
                    self._remove(number)
            self._remove_forgotten()
            stale = self._index.stale_among(logged) if reads else []
            for each in with_progress("Indexing conversations", stale, len(stale)):
                self._read(each)
                if self._unsaved > _BATCH_LENGTH:
                    self._index_changed_segments()
                    self._db.execute("COMMIT")
                    self._db.execute("BEGIN IMMEDIATE")
                    self._unsaved = 0

    def erase_forgotten(self) -> None:
        with self._transaction():
            self._remove_forgotten()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("PRAGMA secure_delete = ON")
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield
            self._index_changed_segments()
        if self._index.needs_scrubbing():
            # Until its parts are merged and its log is emptied, the index keeps the words of deleted rows.
            self._db.execute("INSERT INTO words (words) VALUES ('rebuild')")
            self._db.execute("VACUUM")
            if not self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                self._db.execute("UPDATE state SET needs_scrubbing = 0")

    def _read(self, logged: Logged) -> None:
        harness, file, conversation = logged
        query = "SELECT number, position FROM conversations WHERE file = ? AND id = ?"
        number, position = self._db.execute(query, (file, conversation.id)).fetchone() or (self._add(logged), "")
        try:
            reading = readers()[harness].read(Path(file), conversation, position)
            if reading.is_continuation and any(map(ends_earlier_passage, reading.turns)):
                reading = readers()[harness].read(Path(file), conversation, "")
        except (UnreadableLogError, OSError) as error:
            self._db.execute("UPDATE conversations SET problem = ? WHERE number = ?", (str(error), number))
            return
        turns = {_id_of(harness, turn): turn for turn in reversed(without_private_turns(reading.turns))}
        if not reading.is_continuation:
            self._drop_if_rewritten(number, turns)
        left_out = self._append(number, reversed(turns.items()))
        self._db.execute(
            "UPDATE conversations SET version = ?, position = ?, skipped = skipped * ? + ?, has_partial_line = ?,"
            " problem = NULL WHERE number = ?",
            (
                conversation.version,
                "" if left_out else reading.position,  # a later reply has to be compared with that prompt
                reading.is_continuation,
                reading.skipped,
                reading.has_partial_line,
                number,
            ),
        )

    def _add(self, logged: Logged) -> int:
        harness, file, (id, folder, started, _, resume_id) = logged
        query = "INSERT INTO conversations VALUES (NULL, ?, ?, ?, ?, ?, ?, '', '', 0, 0, NULL) RETURNING number"
        return int(self._db.execute(query, (harness, file, id, folder, started, resume_id)).fetchone()[0])

    def _drop_if_rewritten(self, conversation: int, turns: dict[str, Turn]) -> None:
        """A log that is read whole has usually only grown. Otherwise the conversation is indexed afresh."""
        indexed = self._db.execute("SELECT id, checksum FROM turns WHERE conversation = ?", (conversation,)).fetchall()
        if any(id not in turns or _checksum(turns[id].text) != checksum for id, checksum in indexed):
            self._remove_turns(conversation)

    def _append(self, conversation: int, turns: Iterable[tuple[str, Turn]]) -> LeftOut:
        """Add the turns that are new, and return what was left out of the last prompt."""
        query = "SELECT segment, time FROM turns WHERE conversation = ? ORDER BY number DESC LIMIT 1"
        segment, time = self._db.execute(query, (conversation,)).fetchone() or (None, "")
        length = sum(len(turn.text) for turn in self._index.turns_in_segment(segment)) if segment else 0
        day, next_key = local_day(time), self._next_key()
        left_out = LeftOut()
        for id, turn in turns:
            if turn.role == "user":
                left_out = LeftOut(turn.text[: 2 * _MAX_TURN_LENGTH])
            if owner := self._db.execute("SELECT conversation FROM turns WHERE id = ?", (id,)).fetchone():
                if owner[0] != conversation:
                    self._db.execute("INSERT OR IGNORE INTO forks VALUES (?, ?)", (conversation, *owner))
                continue
            if not (text := _for_index(turn.text)) or (turn.role != "user" and left_out.is_repeated_in(text)):
                continue
            if self._forgotten.covers(id, text):
                if turn.role == "user":
                    left_out = LeftOut(turn.text[: 2 * _MAX_TURN_LENGTH], is_forgotten=True)
                continue
            # A segment has one date, for --since and --until.
            day_before, day = day, local_day(turn.time)
            if not segment or length + len(text) > _SEGMENT_LENGTH or day != day_before:
                segment, next_key, length = next_key, next_key + 1, 0
            row = (id, conversation, segment, turn.role, turn.time, text, _checksum(turn.text))
            self._db.execute("INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)
            length, self._unsaved = length + len(text), self._unsaved + len(text)
            self._changed.add(segment)
        return left_out

    def _next_key(self) -> int:
        """Keys rise, which is fastest for the text index. Their high bits differ between projects."""
        (last,) = self._db.execute("SELECT max(segment) FROM turns").fetchone()
        return int(last or self._index.key >> 32 << 32) + 1

    def _index_changed_segments(self) -> None:
        """Replace their rows and terms with those of the turns that they have now.

        The text index takes them all in one statement, since it writes out what it holds whenever another begins.
        """
        if not self._changed:
            return
        db, keys = self._db, sorted(self._changed)
        changed, listed = f"WHERE key {IN_JSON_LIST}", (json.dumps(keys),)
        db.execute(f"INSERT INTO words (words, rowid, body) SELECT 'delete', key, body FROM terms {changed}", listed)
        lengths = [length for (length,) in db.execute(f"DELETE FROM terms {changed} RETURNING length(body)", listed)]
        db.execute("UPDATE totals SET notes = notes - ?, length = length - ?", (len(lengths), sum(lengths)))
        db.execute(f"DELETE FROM notes {changed}", listed)
        for key in keys:
            self._add_segment(key)
        db.execute(f"INSERT INTO words (rowid, body) SELECT key, body FROM terms {changed} ORDER BY key", listed)
        self._changed.clear()

    def _add_segment(self, key: int) -> None:
        db = self._db
        if turns := db.execute("SELECT time, text FROM turns WHERE segment = ? ORDER BY number", (key,)).fetchall():
            body = analyse("\n".join(text for _, text in turns))
            row = Row(key, self._index.key, str(key), "", "", None, turns[0][0], True, None, None, False, False, 1, 0)
            db.execute(f"INSERT INTO notes VALUES ({', '.join('?' * len(row))})", row)
            db.execute("INSERT INTO terms VALUES (?, '', '', ?, '')", (key, body))
            db.execute("UPDATE totals SET notes = notes + 1, length = length + ?", (len(body),))

    def _remove(self, conversation: int) -> None:
        self._remove_turns(conversation)
        self._db.execute("DELETE FROM conversations WHERE number = ?", (conversation,))

    def _remove_turns(self, conversation: int) -> None:
        """Remove a conversation's turns. Its forks have some of them too, so those are read again."""
        self._delete_turns("conversation = ?", [conversation])
        self._db.execute("DELETE FROM forks WHERE conversation = ?", (conversation,))
        query = "SELECT conversation FROM forks WHERE original = ?"
        for (fork,) in self._db.execute(query, (conversation,)).fetchall():
            self._remove_turns(fork)
            self._db.execute("UPDATE conversations SET version = '', position = '' WHERE number = ?", (fork,))

    def _remove_forgotten(self) -> None:
        if self._index.forgotten_version() != self._forgotten.version:
            self._delete_turns("number = ?", list(self._forgotten_turns()))
            self._db.execute("UPDATE state SET forgotten = ?", (self._forgotten.version,))

    def _forgotten_turns(self) -> Iterator[int]:
        """Yield the number of each turn that is forgotten, or that repeats a forgotten prompt."""
        turns = self._db.execute("SELECT conversation, number, id, role, text FROM turns ORDER BY conversation, number")
        for _, of_one_conversation in groupby(turns, key=itemgetter(0)):
            left_out = LeftOut()
            for _, number, id, role, text in of_one_conversation:
                is_forgotten = self._forgotten.covers(id, text)
                if role == "user":
                    left_out = LeftOut(text, is_forgotten=is_forgotten)
                if is_forgotten or left_out.is_repeated_in(text):
                    yield number

    def _delete_turns(self, condition: str, values: Sequence[int]) -> None:
        query = f"DELETE FROM turns WHERE {condition} RETURNING segment"
        if segments := {segment for value in values for (segment,) in self._db.execute(query, (value,)).fetchall()}:
            self._changed |= segments
            self._db.execute("UPDATE state SET needs_scrubbing = 1")


def _id_of(harness: str, turn: Turn) -> str:
    return ID_PREFIX + blake2b(f"{harness}\0{turn.key}".encode(errors="replace"), digest_size=7).hexdigest()


def _checksum(text: str) -> int:
    """Return a number that changes with a turn's text. It is too short to test a guess at a secret with."""
    return len(text) << 8 | zlib.crc32(text.encode(errors="replace")) & 0xFF


def _for_index(text: str) -> str:
    """Return a turn without its private passages and secrets."""
    text = without_private(text.replace("\r\n", "\n").replace("\0", " "))
    if len(text) <= _MAX_TURN_LENGTH:
        return redacted(text).strip()
    # The cut comes after the redaction, since half of a secret cannot be recognised.
    return redacted(text[: 2 * _MAX_TURN_LENGTH])[:_MAX_TURN_LENGTH].strip()
