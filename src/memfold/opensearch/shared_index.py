"""A text index that replicas share in OpenSearch, with no leader and no queue.

Before an operation searches, it compares a checksum of the engine's documents with one of its own tables. Where they
differ, it mends the engine from the files. That one step covers the first fill, a write, another replica's write, an
outage, and an index that was emptied or deleted.
"""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from memfold.catalog.tables import Tables, Terms
from memfold.notices import warn, with_progress
from memfold.opensearch import replica_tables
from memfold.opensearch.engine import Engine, Held, TransientError, UnavailableError, Write
from memfold.opensearch.replica_tables import NOTE_NUMBERS, Ledger, Sums

Answer = TypeVar("Answer")

# Only the ranges whose sums differ are listed, so mending one note reads a 256th of the index.
_RANGE = NOTE_NUMBERS // 256
# A writer holds the store's lock, and must not keep others waiting while it fills more than this.
_MOST_FOR_A_WRITER = 1000
_ROUNDS = 3
_PAUSES = (0, 0.1, 0.3, 0.6)


class OpenSearchIndex:
    """`sweep` brings the tables up to date with the files. While `purge_marker` exists, the index may hold a secret."""

    def __init__(self, engine: Engine, sweep: Callable[[], None], purge_marker: Callable[[], Path]) -> None:
        self._engine, self._sweep, self._purge_mark = engine, sweep, purge_marker
        self._own_sums: Sums | None = None
        self.begin(for_writing=False)

    @staticmethod
    def prepare(tables: Tables) -> None:
        tables.db.executescript(replica_tables.SCHEMA)

    def attach(self, tables: Tables) -> None:
        self._ledger = Ledger(tables)
        self.reload()

    def begin(self, *, for_writing: bool) -> None:
        """An operation starts. One that writes must not fail for want of the engine, so it scans the tables instead."""
        self._for_writing, self._is_checked, self._scans = for_writing, False, False

    def reload(self) -> None:
        self._own_sums = None

    def size(self) -> int:
        return self._checked().size()

    def count(self, term: str) -> int:
        return self._checked().count(term)

    def completions(self, prefix: str, limit: int) -> list[str]:
        return self._checked().completions(prefix, limit)

    def search(
        self, weights: Mapping[str, float], limit: int, only: Collection[int] | None, never: Collection[int]
    ) -> list[int]:
        def ask() -> list[int]:
            among = None if only is None else self._ledger.notes_of(only)
            hits = self._engine.search(weights, max(limit, 1), among, self._ledger.notes_of(never))
            return self._ledger.keys_of(hits, weights)

        found = self._if_possible(ask)
        return self._ledger.scan(weights, limit, only, never) if found is None else found

    def update(self, notes: Iterable[tuple[int, Terms | None]], *, clear: bool = False) -> None:
        """The engine is not told yet, so the tables follow the files whether or not it is there."""
        self._ledger.record(notes, clear=clear)
        self.reload()

    def publish(self) -> None:
        """Send what this process wrote, so that other replicas find it at once."""
        self.begin(for_writing=False)
        try:
            self._in_step(lambda: None)
        except UnavailableError as error:
            warn("engine-unavailable", f"the change is saved, and will be found once search is back: {error}")

    def rebuild(self) -> None:
        self._patiently(self._engine.drop)
        self.begin(for_writing=False)
        self._in_step(lambda: None)

    def erase_outdated(self) -> None:
        """After another replica's purge, which may have been made without the engine."""
        try:
            self._patiently(lambda: self._engine.erase(only_outdated=True))
        except UnavailableError as error:
            warn(
                "not-erased", f"a purged note may NOT yet be erased from the engine; the next search does that: {error}"
            )

    def erase(self) -> None:
        """After a purge. Deleted documents stay in the engine's files, so the index goes; a search refills it."""
        try:
            self._patiently(self._erase_if_marked)
        except UnavailableError as error:
            warn(
                "not-erased",
                f"the purged note was NOT yet erased from the engine; the next search from here does that: {error}",
            )

    def _erase_if_marked(self) -> None:
        if self._purge_mark().exists():
            self._engine.erase()
            self._purge_mark().unlink(missing_ok=True)

    def _checked(self) -> Ledger:
        if not self._is_checked:
            self._if_possible(lambda: None)
        return self._ledger

    def _if_possible(self, ask: Callable[[], Answer]) -> Answer | None:
        try:
            return None if self._scans else self._in_step(ask)
        except UnavailableError as error:
            if not self._for_writing:
                raise
            self._scans = True
            warn("partly-checked", f"only a rough check for similar notes was made, since {error}")
            return None

    def _in_step(self, ask: Callable[[], Answer]) -> Answer:
        def attempt() -> Answer:
            is_checked, self._is_checked = self._is_checked, False  # after an error, it is checked again
            if not is_checked:
                self._erase_if_marked()
                if not any(self._mend() for _ in range(_ROUNDS)):
                    warn(
                        "store-changed",
                        "other replicas kept writing the same notes, so the search may lag behind them. Ask again.",
                    )
            answer = ask()
            self._is_checked = True
            return answer

        return self._patiently(attempt)

    def _patiently(self, attempt: Callable[[], Answer]) -> Answer:
        for pause in _PAUSES:
            time.sleep(pause)
            try:
                return attempt()
            except TransientError as error:
                reason = str(error)
        raise self._engine.fail(reason)

    def _mend(self) -> bool:
        """False if another replica wrote one of the same notes meanwhile, perhaps from an earlier look at its file."""
        if self._own_sums is None:
            self._own_sums = self._ledger.whole_sums()
        if self._engine.sums(NOTE_NUMBERS) == self._own_sums:
            return True
        theirs = self._engine.sums(_RANGE)
        lacking = self._ledger.size() - sum(count for count, _ in theirs.values())
        if self._for_writing and lacking > _MOST_FOR_A_WRITER:
            raise UnavailableError("engine-unavailable", "the search engine's index had yet to be filled.")
        starts = {start for start, _ in theirs.items() ^ self._ledger.sums(_RANGE).items()}
        # The engine first, then the files, and each write only if the engine's document is still the one seen.
        # In that order, however slow a replica is, it replaces a document only with what the file said later.
        held = self._engine.held(starts, _RANGE) if starts else {}
        self._sweep()
        theirs_by_note = {note: each.version for note, each in held.items()}
        notes = {note for note, _ in self._ledger.versions(starts, _RANGE).items() ^ theirs_by_note.items()}
        return not notes or self._engine.write(with_progress("Sending", self._writes(notes, held), len(notes)))

    def _writes(self, notes: Iterable[int], held: Mapping[int, Held]) -> Iterator[Write]:
        for note in notes:
            if document := self._ledger.document(note):
                yield Write(note, held.get(note), *document)
            elif note in held:
                yield Write(note, held[note])
