"""How a store keeps its catalog up to date."""

import threading
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from pathlib import Path

# Long enough for a server to send its answer before it indexes what was written.
_SECONDS_TO_ANSWER = 0.05


class Freshness:
    """Check every file before each read, and index each write at once."""

    # Whether a read waits for locks and for indexing.
    waits = True

    def changed_paths(self) -> Collection[str] | None:
        """Return the only paths that can have changed since the last read, or None if any can."""
        return None

    def after_refresh(self, root: Path, note_count: int) -> None:
        pass

    def after_write(self, index: Callable[[], None]) -> None:
        index()

    def close(self) -> None:
        pass


class NoWait(Freshness):
    """For hooks: answer from the catalog as it is, unless very little has changed."""

    waits = False


class Watched(Freshness):
    """For a long-running process: in a large store, ask a file watcher what has changed."""

    def __init__(self, lock: AbstractContextManager[object], *, is_shared: bool) -> None:
        """`lock` keeps background indexing apart from commands. A store that `is_shared` has other replicas."""
        from memfold.storage.watcher import StoreWatcher

        self._lock, self._is_shared, self._watcher = lock, is_shared, StoreWatcher(is_shared=is_shared)

    def changed_paths(self) -> Collection[str] | None:
        return self._watcher.changes()

    def after_refresh(self, root: Path, note_count: int) -> None:
        self._watcher.consider(root, note_count)

    def after_write(self, index: Callable[[], None]) -> None:
        def in_background() -> None:
            with self._lock:
                index()

        if self._is_shared:  # other replicas must find the write as soon as it is answered
            index()
        else:
            threading.Timer(_SECONDS_TO_ANSWER, in_background).start()

    def close(self) -> None:
        self._watcher.stop()
