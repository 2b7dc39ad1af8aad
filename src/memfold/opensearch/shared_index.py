"""A text index that replicas share in OpenSearch, with no leader and no queue.

Before a command searches, it compares a checksum of the engine's documents with one of its own tables. If they differ,
it repairs the engine's index from the files. That one step covers the first fill, a write, another replica's write, an
outage, and an index that was emptied or deleted.
"""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from memfold.catalog.tables import Tables, Terms
from memfold.notices import warn, with_progress
from memfold.opensearch import replica_tables
from memfold.opensearch.engine import DocumentState, Engine, TransientError, UnavailableError, Write
from memfold.opensearch.replica_tables import NOTE_NUMBERS, Checksums, ReplicaTables

Result = TypeVar("Result")

# Only the ranges whose checksums differ are listed, so repairing one note reads 1/256 of the index.
_RANGE_WIDTH = NOTE_NUMBERS // 256
# A writer holds the store's lock, so it sends no more missing documents than this while others wait.
_MAX_MISSING_FOR_A_WRITER = 1000
_SYNC_ATTEMPTS = 3
_RETRY_DELAYS = (0, 0.1, 0.3, 0.6)


class OpenSearchIndex:
    """The `SharedIndex` for OpenSearch.

    `sweep` brings the tables up to date with the files. While the file at `purge_marker()` exists, the engine may
    still hold a purged note's terms.
    """

    def __init__(self, engine: Engine, sweep: Callable[[], None], purge_marker: Callable[[], Path]) -> None:
        self._engine, self._sweep, self._purge_marker = engine, sweep, purge_marker
        self._own_checksums: Checksums | None = None
        self.begin(for_writing=False)

    @staticmethod
    def prepare(tables: Tables) -> None:
        tables.db.executescript(replica_tables.SCHEMA)

    def attach(self, tables: Tables) -> None:
        self._local = ReplicaTables(tables)
        self.reload()

    def begin(self, *, for_writing: bool) -> None:
        """Start a command. If the engine is down, a command that writes scans the tables instead of failing."""
        self._for_writing, self._is_synced, self._is_offline = for_writing, False, False

    def reload(self) -> None:
        self._own_checksums = None

    def size(self) -> int:
        return self._synced_tables().size()

    def count(self, term: str) -> int:
        return self._synced_tables().count(term)

    def completions(self, prefix: str, limit: int) -> list[str]:
        return self._synced_tables().completions(prefix, limit)

    def search(
        self, weights: Mapping[str, float], limit: int, only: Collection[int] | None, never: Collection[int]
    ) -> list[int]:
        def request() -> list[int]:
            among = None if only is None else self._local.note_numbers(only)
            hits = self._engine.search(weights, max(limit, 1), among, self._local.note_numbers(never))
            return self._local.keys_of(hits, weights)

        found = self._run_if_available(request)
        return self._local.scan(weights, limit, only, never) if found is None else found

    def update(self, notes: Iterable[tuple[int, Terms | None]], *, clear: bool = False) -> None:
        """Update only the local tables, so that indexing works while the engine is down. The next sync sends it."""
        self._local.update(notes, clear=clear)
        self.reload()

    def publish(self) -> None:
        """Send what this process wrote, so that other replicas find it at once."""
        self.begin(for_writing=False)
        try:
            self._run_synced(lambda: None)
        except UnavailableError as error:
            warn("engine-unavailable", f"the change is saved, but can be found only once search is back: {error}")

    def rebuild(self) -> None:
        self._with_retries(self._engine.drop)
        self.begin(for_writing=False)
        self._run_synced(lambda: None)

    def erase_outdated(self) -> None:
        """Erase the index if it predates another replica's purge, which may have been made without the engine."""
        try:
            self._with_retries(lambda: self._engine.erase(only_outdated=True))
        except UnavailableError as error:
            warn(
                "not-erased",
                f"a purged note may NOT be erased from the search engine until the next search, because {error}",
            )

    def erase(self) -> None:
        """Delete the whole index after a purge, since deleted documents stay in its files. A search refills it."""
        try:
            self._with_retries(self._erase_if_marked)
        except UnavailableError as error:
            warn(
                "not-erased",
                f"the purged note will NOT be erased from the engine until the next search from here, because {error}",
            )

    def _erase_if_marked(self) -> None:
        if self._purge_marker().exists():
            self._engine.erase()
            self._purge_marker().unlink(missing_ok=True)

    def _synced_tables(self) -> ReplicaTables:
        """Return the local tables, after syncing with the engine once for this command."""
        if not self._is_synced:
            self._run_if_available(lambda: None)
        return self._local

    def _run_if_available(self, request: Callable[[], Result]) -> Result | None:
        """Sync and run the request. If the engine is down during a write, warn and return None."""
        try:
            return None if self._is_offline else self._run_synced(request)
        except UnavailableError as error:
            if not self._for_writing:
                raise
            self._is_offline = True
            warn("partly-checked", f"only a rough check for similar notes was made, since {error}")
            return None

    def _run_synced(self, request: Callable[[], Result]) -> Result:
        """Sync the engine with the files, unless this command already has, and then run the request."""

        def attempt() -> Result:
            is_synced, self._is_synced = self._is_synced, False  # after an error, sync again
            if not is_synced:
                self._erase_if_marked()
                if not any(self._sync() for _ in range(_SYNC_ATTEMPTS)):
                    warn(
                        "store-changed",
                        "other replicas kept writing the same notes, so the results may be out of date. Search again.",
                    )
            result = request()
            self._is_synced = True
            return result

        return self._with_retries(attempt)

    def _with_retries(self, attempt: Callable[[], Result]) -> Result:
        for delay in _RETRY_DELAYS:
            time.sleep(delay)
            try:
                return attempt()
            except TransientError as error:
                reason = str(error)
        raise self._engine.fail(reason)

    def _sync(self) -> bool:
        """Send the engine the documents that differ from ours.

        Return False if another replica wrote one of them meanwhile, since it may have sent an older version.
        """
        if self._own_checksums is None:
            self._own_checksums = self._local.total_checksums()
        if self._engine.checksums(NOTE_NUMBERS) == self._own_checksums:
            return True
        theirs = self._engine.checksums(_RANGE_WIDTH)
        missing = self._local.size() - sum(count for count, _ in theirs.values())
        if self._for_writing and missing > _MAX_MISSING_FOR_A_WRITER:
            raise UnavailableError("engine-unavailable", "the search engine's index is not filled yet.")
        starts = {start for start, _ in theirs.items() ^ self._local.checksums(_RANGE_WIDTH).items()}
        # Read the engine first and the files second, and make each write conditional on the document that was read.
        # Then even a very slow replica can replace a document only with a later version of the file.
        states = self._engine.document_states(starts, _RANGE_WIDTH) if starts else {}
        self._sweep()
        theirs_by_note = {note: each.version for note, each in states.items()}
        notes = {note for note, _ in self._local.versions(starts, _RANGE_WIDTH).items() ^ theirs_by_note.items()}
        return not notes or self._engine.write(with_progress("Sending", self._writes(notes, states), len(notes)))

    def _writes(self, notes: Iterable[int], states: Mapping[int, DocumentState]) -> Iterator[Write]:
        for note in notes:
            if document := self._local.document(note):
                yield Write(note, states.get(note), *document)
            elif note in states:
                yield Write(note, states[note])
