"""A file watcher, so that a long-running process need not sweep a large store before every answer."""

import os
import threading
import time
import weakref
from pathlib import Path

from memfold.markdown.names import fold_case
from memfold.notices import warn

# A smaller store is swept in about the time that a query takes.
_WORTH_WATCHING = 2000
# More events than this at once may have overflowed the OS's queue, and new folders may have gone unwatched.
_FLOOD = 2000
# A watcher is blind to other machines, and to whatever else goes wrong in silence.
_TRUST_SECONDS = 30
_TRUST_SECONDS_IF_SHARED = 1


class _Events:
    """What the thread shares with its `_Watcher`. The thread holds only this, so the watcher can be collected."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.lock, self.stop = threading.Lock(), threading.Event()
        self.paths: set[str] | None = None  # None until a sweep has begun under a live watch
        self.is_live = False
        self.failure: str | None = None

    def listen(self) -> None:
        try:
            while not self.stop.is_set():
                self._listen_until_flooded()
        except Exception as error:  # whatever it is, sweeping gives the right answers
            self.failure = str(error) or type(error).__name__
        self._lose_track()

    def _listen_until_flooded(self) -> None:
        from watchfiles import watch

        options = {"debounce": 40, "step": 10, "rust_timeout": 100, "yield_on_timeout": True, "force_polling": False}
        for changes in watch(self.root, watch_filter=None, stop_event=self.stop, **options):  # type: ignore[arg-type]
            with self.lock:
                self.is_live = True
                if self.paths is not None:
                    self.paths.update(path for _, path in changes)
            if max(len(changes), len(self.paths or ())) > _FLOOD:
                break
        self._lose_track()

    def _lose_track(self) -> None:
        with self.lock:
            self.is_live, self.paths = False, None


def _stop(events: _Events, thread: threading.Thread) -> None:
    events.stop.set()
    if thread is not threading.current_thread():
        thread.join()


class _Watcher:
    def __init__(self, root: Path, *, is_shared: bool) -> None:
        self._events = _Events(root)
        self._trust = _TRUST_SECONDS_IF_SHARED if is_shared else _TRUST_SECONDS
        self._swept, self._folder = 0.0, root.stat()
        thread = threading.Thread(target=self._events.listen, name="memfold-watch", daemon=True)
        thread.start()
        self.close = weakref.finalize(self, _stop, self._events, thread)

    @property
    def failure(self) -> str | None:
        return self._events.failure

    def is_outdated(self) -> bool:
        """Whether the folder was swapped for another, which no event tells."""
        return not os.path.samestat(self._folder, self._events.root.stat())

    def changes(self) -> set[str] | None:
        """The paths that changed since the last call. None if that is not known: then the caller must sweep."""
        events = self._events
        with events.lock:
            paths, events.paths = events.paths, set() if events.is_live else None
        if paths is None or time.monotonic() - self._swept > self._trust:
            self._swept = time.monotonic()
            return None
        changed = {os.path.relpath(path, events.root).replace(os.sep, "/") for path in paths}
        # Where the disk ignores letter case, events may spell the root differently, and a note that was renamed
        # from `oak` to `Oak` answers to both names. Only a listing gives the true spelling.
        is_respelled = len(set(map(fold_case, changed))) < len(changed)
        return None if is_respelled or any(path.startswith("../") for path in changed) else changed


class StoreWatcher:
    """Keeps a watcher on a store for as long as one is worth having, and works."""

    def __init__(self, *, is_shared: bool) -> None:
        self._is_shared, self._has_failed = is_shared, False
        self._watcher: _Watcher | None = None

    def consider(self, root: Path, notes: int) -> None:
        if notes > _WORTH_WATCHING and not (self._watcher or self._has_failed):
            self._watcher = _Watcher(root, is_shared=self._is_shared)

    def changes(self) -> set[str] | None:
        """As its watcher tells them. With none, the caller must sweep."""
        if self._watcher and self._watcher.failure:
            warn(
                "watcher-failed",
                f"the file watcher failed ({self._watcher.failure}), so every call checks the files itself.",
            )
            self._has_failed = True
        if self._watcher and (self._has_failed or self._watcher.is_outdated()):
            self.stop()
        return self._watcher.changes() if self._watcher else None

    def stop(self) -> None:
        if self._watcher:
            self._watcher.close()
            self._watcher = None
