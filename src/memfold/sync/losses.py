"""Telling a store that was emptied, replaced or restored from one whose notes were removed or changed on purpose."""

import os
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from itertools import islice

from memfold.markdown.names import is_markdown
from memfold.storage.change import hash_of
from memfold.storage.history import PURGE, SYNC, ChangeRecord, FileState
from memfold.store.transaction import Transaction
from memfold.sync.git import Repository
from memfold.sync.snapshot import is_nearly_all
from memfold.sync.state import StoreState, version_hash
from memfold.sync.trees import Tree, blob_id, differing

EMPTY_BLOB = blob_id(b"")


class Losses:
    """`is_new_folder` says that the store's folder has been replaced since the last sync, as by a backup."""

    def __init__(
        self, tx: Transaction, repository: Repository, known: StoreState, ours: Tree, *, is_new_folder: bool
    ) -> None:
        self._tx, self._repository, self._known, self._base, self._ours = tx, repository, known, known.base, ours
        self._is_from_backup = is_new_folder
        # The lost files that another program has put back to an earlier version.
        self.put_back: set[str] = set()

    def find(self, left_alone: Collection[str]) -> set[str]:
        """Return the files that this store has lost. Unless it is from a backup, that is nearly all, or none."""
        changed = (differing(self._base, self._ours) & self._base.keys()).difference(left_alone)
        self.put_back = self._find_put_back(changed & self._ours.keys())
        self._is_from_backup |= bool(self.put_back)
        if not self._is_accident(changed):  # this spares an ordinary sync from reading the history
            return set()
        present, moved = changed & self._ours.keys(), set(self._ours.values())
        lost = {path for path in changed - present if self._base[path] not in moved and not self._was_removed(path)}
        replaced = self._not_edited_by_memfold(present) | self.put_back
        lost |= {path for path in replaced if self._is_from_backup or self._was_begun_again(path)}
        return lost | replaced if self._is_accident(lost) else set()

    def _find_put_back(self, changed: set[str]) -> set[str]:
        """Return the files that have changed to an earlier version since the last sync, and yet are dated before it.

        A restored backup keeps its modification times. An edit that takes back a change has a new one.
        """
        hashes = {path: version_hash(path, self._ours[path]) for path in filter(self._is_dated_earlier, changed)}
        if not hashes:
            return set()
        unsent, former = set(self._known.unsent_versions), set(self._known.former_versions)
        return {path for path, hash in hashes.items() if hash not in unsent and (hash in former or self._had(path))}

    def _is_dated_earlier(self, path: str) -> bool:
        with suppress(OSError):
            return os.stat(self._tx.root / path).st_mtime_ns < self._known.read_at
        return False

    def _had(self, path: str) -> bool:
        """Whether the history knows a file's present version as one that a write replaced."""
        version = hash_of(self._tx.change.original(path, limited=False) or b"")
        return any(state.before == version for state in self._states[path])

    def _is_accident(self, paths: set[str]) -> bool:
        if not paths or self._is_from_backup or not self._ours:
            return bool(paths)
        lost = sum(map(self._is_note, paths))
        # With twice as many notes as were lost, the answer is no, and the rest need not be counted.
        return is_nearly_all(lost, len(list(islice(filter(self._is_note, self._base), 2 * lost))))

    def _is_note(self, path: str) -> bool:
        return is_markdown(path) and not self._tx.reading.is_reserved(path)

    @cached_property
    def _records(self) -> dict[int | None, ChangeRecord]:
        return {record.number: record for record in self._tx.history().records()}

    @cached_property
    def _states(self) -> defaultdict[str, list[FileState]]:
        states = defaultdict(list)
        for state in self._tx.history().states():
            states[state.path].append(state)
        return states

    def _was_removed(self, path: str) -> bool:
        """Whether a recorded write removed a file. Undoing a first sync is no wish to delete every note."""
        if not (states := self._states[path]) or states[-1].after:
            return False
        undone = self._records.get(self._records[states[-1].change].undoes)
        return not (undone and undone.operation == SYNC)

    def _not_edited_by_memfold(self, paths: set[str]) -> set[str]:
        """Return the files whose latest recorded writes do not lead back to the version that was synced."""
        contents = self._repository.read({self._base[path] for path in paths})

        def is_edit(path: str) -> bool:
            synced = hash_of(contents.get(self._base[path], b""))
            writes = self._latest_writes(path)
            return any(
                each.before == synced or self._records[each.change].operation in (SYNC, PURGE) for each in writes
            )

        return {path for path in paths if not is_edit(path)}

    def _was_begun_again(self, path: str) -> bool:
        """Whether another program cut a file to nothing, or removed it before memfold made a new one."""
        writes = self._latest_writes(path)
        is_new = bool(writes) and not writes[-1].before and writes[-1] != self._states[path][0]
        return is_new or self._ours[path] == EMPTY_BLOB

    def _latest_writes(self, path: str) -> list[FileState]:
        """Return the writes to a file since another program last changed it, latest first."""
        version: str | None = hash_of(self._tx.change.original(path, limited=False) or b"")
        writes = []
        for state in reversed(self._states[path]):
            if state.after != version:
                break
            writes.append(state)
            version = state.before
        return writes
