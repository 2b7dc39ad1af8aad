"""Telling a store that was emptied or replaced from one whose notes were removed or changed on purpose."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from memfold.markdown.names import is_markdown
from memfold.storage.change import hash_of
from memfold.storage.history import PURGE, SYNC, ChangeRecord, FileState
from memfold.store.transaction import Transaction
from memfold.sync.git import Repository, Tree, blob_id, differing
from memfold.sync.snapshot import is_nearly_all

EMPTY_BLOB = blob_id(b"")


class Losses:
    """`is_new_folder` says that the store's folder has been replaced since the last sync, as by a backup."""

    def __init__(self, tx: Transaction, repository: Repository, base: Tree, ours: Tree, *, is_new_folder: bool) -> None:
        self._tx, self._repository, self._base, self._ours = tx, repository, base, ours
        self._is_new_folder = is_new_folder

    def find(self, left_alone: Collection[str]) -> set[str]:
        """Return the files that this store has lost. Unless its folder was replaced, that is nearly all, or none."""
        changed = (differing(self._base, self._ours) & self._base.keys()).difference(left_alone)
        if not self._is_accident(changed):  # this spares an ordinary sync from reading the history
            return set()
        present, moved = changed & self._ours.keys(), set(self._ours.values())
        lost = {path for path in changed - present if self._base[path] not in moved and not self._was_removed(path)}
        replaced = self._not_edited_by_memfold(present)
        lost |= {path for path in replaced if self._is_new_folder or self._was_begun_again(path)}
        return lost | replaced if self._is_accident(lost) else set()

    def _is_accident(self, paths: set[str]) -> bool:
        if not paths or self._is_new_folder or not self._ours:
            return bool(paths)
        return is_nearly_all(len(paths & self._notes), len(self._notes))

    @cached_property
    def _notes(self) -> set[str]:
        reading = self._tx.reading
        return {path for path in self._base if is_markdown(path) and not reading.is_reserved(path)}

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
