"""A file watcher, so that a long-running process need not sweep a large store before every answer."""

import os
import threading
import time
import weakref
from pathlib import Path

from memfold.markdown.names import fold_case
from memfold.notices import warn

# A smaller store is swept in about the time that a query takes.
_MIN_NOTES = 2000
# More events than this at once may have overflowed the OS's queue, and left new folders unwatched.
_MAX_EVENTS = 2000
# Seconds between full sweeps. A watcher misses other machines' writes, and can fail silently.
_SWEEP_INTERVAL = 30
_SWEEP_INTERVAL_IF_SHARED = 1


class _Events:
    """The state that a `_Watcher` shares with its thread, which holds only this so that the watcher can be freed."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.lock, self.stop = threading.Lock(), threading.Event()
        self.paths: set[str] | None = None  # None until a sweep has started while the watch was live
        self.is_live = False
        self.failure: str | None = None

    def listen(self) -> None:
        try:
            while not self.stop.is_set():
                self._listen_until_overflow()
        except Exception as error:  # whatever it is, sweeping gives the right answers
            self.failure = str(error) or type(error).__name__
        self._reset()

    def _listen_until_overflow(self) -> None:
        from watchfiles import watch

        options = {"debounce": 40, "step": 10, "rust_timeout": 100, "yield_on_timeout": True, "force_polling": False}
        for changes in watch(self.root, watch_filter=None, stop_event=self.stop, **options):  # type: ignore[arg-type]
            with self.lock:
                self.is_live = True
                if self.paths is not None:
                    self.paths.update(path for _, path in changes)
            if max(len(changes), len(self.paths or ())) > _MAX_EVENTS:
                break
        self._reset()

    def _reset(self) -> None:
        with self.lock:
            self.is_live, self.paths = False, None


def _stop(events: _Events, thread: threading.Thread) -> None:
    events.stop.set()
    if thread is not threading.current_thread():
        thread.join()


class _Watcher:
    def __init__(self, root: Path, *, is_shared: bool) -> None:
        self._events = _Events(root)
        self._sweep_interval = _SWEEP_INTERVAL_IF_SHARED if is_shared else _SWEEP_INTERVAL
        self._last_sweep, self._folder = 0.0, root.stat()
        thread = threading.Thread(target=self._events.listen, name="memfold-watch", daemon=True)
        thread.start()
        self.close = weakref.finalize(self, _stop, self._events, thread)

    @property
    def failure(self) -> str | None:
        return self._events.failure

    def is_outdated(self) -> bool:
        """Return whether the folder was replaced by another, which causes no event."""
        return not os.path.samestat(self._folder, self._events.root.stat())

    def changes(self) -> set[str] | None:
        """Return the paths that changed since the last call, or None if they are unknown and the caller must sweep."""
        events = self._events
        with events.lock:
            paths, events.paths = events.paths, set() if events.is_live else None
        if paths is None or time.monotonic() - self._last_sweep > self._sweep_interval:
            self._last_sweep = time.monotonic()
            return None
        changed = {os.path.relpath(path, events.root).replace(os.sep, "/") for path in paths}
        # If the disk ignores letter case, events may spell the root differently, and a note that was renamed
        # from `oak` to `Oak` exists under both names. Only a listing gives the true spelling.
        has_case_rename = len(set(map(fold_case, changed))) < len(changed)
        return None if has_case_rename or any(path.startswith("../") for path in changed) else changed


class StoreWatcher:
    """Watches a store once it is large enough, until the watcher fails."""

    def __init__(self, *, is_shared: bool) -> None:
        self._is_shared, self._has_failed = is_shared, False
        self._watcher: _Watcher | None = None

    def consider(self, root: Path, notes: int) -> None:
        """Start watching if the store has enough notes."""
        if notes > _MIN_NOTES and not (self._watcher or self._has_failed):
            self._watcher = _Watcher(root, is_shared=self._is_shared)

    def changes(self) -> set[str] | None:
        """Return the paths that changed since the last call, or None if the caller must sweep."""
        if self._watcher and self._watcher.failure:
            warn(
                "watcher-failed",
                f"the file watcher failed ({self._watcher.failure}), so each call now checks every file.",
            )
            self._has_failed = True
        if self._watcher and (self._has_failed or self._watcher.is_outdated()):
            self.stop()
        return self._watcher.changes() if self._watcher else None

    def stop(self) -> None:
        if self._watcher:
            self._watcher.close()
            self._watcher = None
