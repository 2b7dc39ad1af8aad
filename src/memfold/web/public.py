"""The store that a public token is answered from: a temporary copy of the public notes."""

import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.exchange.public_copy import mirror
from memfold.layouts.discovery import Location
from memfold.layouts.registry import layout_named
from memfold.operations.declaration import Result, operation
from memfold.operations.planning import planner_for
from memfold.operations.store import Store
from memfold.storage import caches
from memfold.web.gate import log

# Project memory's settings say what must never be public. They are no note, so the catalog does not follow them.
_DENY_PATTERNS = "memory.yaml"


class _Copy(Store):
    def __init__(self) -> None:
        super().__init__()
        folder = Path(tempfile.mkdtemp(prefix="memfold-public-"), "public").resolve()
        folder.mkdir()
        self.location, self.is_confined = Location(folder, layout_named("okf"), "it is public"), True
        # The state of the store that it was made from.
        self.state: object = None

    def register(self) -> None:
        """It is none of the user's stores, and `recall --all` must not search it."""


@operation("read", "")
def _catch_up(store: Store, copy: _Copy) -> Result:
    """As an operation, so that a damaged catalog is rebuilt."""
    # Not on a watcher's word: a note that was just made private must be gone at once.
    catalog = store.catalog(for_writing=True)
    state = (catalog.state, store.source.scope.read(_DENY_PATTERNS))
    if state != copy.state:
        mirror(planner_for(store), copy.root)
        copy.state = state
    return Result()


class PublicCopy:
    def __init__(self, original: Store) -> None:
        self._original = original
        self._copy: _Copy | None = None
        self._turn = threading.RLock()

    @contextmanager
    def turn(self) -> Iterator[Store]:
        """The copy as of now. It does not change under its reader."""
        with self._turn:
            try:
                if not self._copy or not self._copy.root.is_dir():
                    self.discard()
                    self._copy = _Copy()
                before = self._copy.state
                warnings = _catch_up(self._original, self._copy).warnings
            except (MemfoldError, OSError) as error:  # its message could name a private note
                log.error("the public copy cannot be made: %s", error)
                self.discard()
                raise MemfoldError("unavailable", "the public notes cannot be read. The log says why.") from None
            for warning in warnings if self._copy.state != before else ():
                log.warning("the public copy: %s", warning)
            yield self._copy

    def discard(self) -> None:
        with self._turn:
            copy, self._copy = self._copy, None
            if copy:
                folder = copy.own_catalog().folder
                copy.close()
                caches.remove_catalog(folder)
                shutil.rmtree(copy.root.parent, ignore_errors=True)
