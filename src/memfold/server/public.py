"""The store that a public token is answered from: a copy of the public notes, among memfold's catalogs.

Its folder is named after the store's key and is used only under that folder's catalog lock. So a purge in any process
deletes it as it does a catalog, and cannot be overtaken by a request that read the notes earlier.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.notices import collecting_warnings
from memfold.okf.exporter.public_copy import update_public_copy
from memfold.server.gate import log
from memfold.storage import homes
from memfold.storage.disk import is_held, locked
from memfold.storage.homes import catalog_lock, remove_catalog
from memfold.store.discovery import Location, layout_named
from memfold.store.session import Session
from memfold.store.store import Store

# Project memory's settings say what must never be public. They are no note, so the catalog does not follow them.
_DENY_PATTERNS = "memory.yaml"
_RANDOM_BYTES = 8
_ANY_COPY = "*-public-" + "[0-9a-f]" * 2 * _RANDOM_BYTES
# Ends the name of the file beside a copy that its server keeps locked for as long as it lives.
_CLAIM = ".server"


class _Copy(Store):
    def __init__(self, original: Path) -> None:
        name = f"{homes.key_of(original)}-public-{os.urandom(_RANDOM_BYTES).hex()}"
        self.folder = homes.catalogs_folder().resolve() / name
        # It is none of the user's stores, so `recall --all` must not search it.
        super().__init__(Location(self.folder / "public", layout_named("okf"), "it is public"), registers=False)
        self.session = Session.of(self)
        # The state of the store that it was made from.
        self.state: object = None
        self._claim = ExitStack()
        self._claim.enter_context(locked(_claim_on(self.folder), 1))

    def _catalog_name(self) -> str:
        """Inside the copy's folder, so that the two are deleted together."""
        return f"{self.folder.name}/catalog"

    def remove(self) -> None:
        with self._claim:
            _remove(self.folder)


def _catch_up(store: Store, copy: _Copy) -> None:
    # The folder comes first: a purge that does not find it has already changed the notes that are read next.
    if not (copy.root / "index.md").is_file():
        copy.folder.mkdir(mode=0o700, exist_ok=True)
        copy.root.mkdir(exist_ok=True)
        copy.state = None
    # Not on a watcher's word: a note that was just made private must be gone at once.
    catalog = store.catalog_for_writing()
    state = (catalog.state, store.source.scope.read(_DENY_PATTERNS))
    if state != copy.state:
        update_public_copy(store.view(catalog), copy.root)
        copy.state = state


class PublicCopy:
    def __init__(self, original: Session) -> None:
        self._original = original
        self._copy: _Copy | None = None
        self._turn = threading.RLock()
        _remove_abandoned()

    @contextmanager
    def turn(self) -> Iterator[Session]:
        """The copy as of now. It does not change under its reader."""
        with self._turn, ExitStack() as held:
            try:
                copy = self._current(held)
            except (MemfoldError, OSError) as error:  # its message could name a private note
                log.error("the public copy cannot be made: %s", error)
                held.close()
                self.discard()
                raise MemfoldError("unavailable", "the public notes cannot be read. The log says why.") from None
            yield copy.session

    def _current(self, held: ExitStack) -> _Copy:
        """The copy, up to date and locked until `held` closes."""
        if not self._copy or not is_held(_claim_on(self._copy.folder)):  # the whole cache may have been deleted
            self.discard()
            self._copy = _Copy(self._original.stores.main.root)
        copy, before = self._copy, self._copy.state
        # A purge through this server takes the store's turn and then this lock. The other order would deadlock.
        with self._original.turn():
            held.enter_context(catalog_lock(copy.folder))
            held.callback(copy.close)  # Windows deletes no catalog that is open
            with collecting_warnings() as warnings:
                self._original.run(lambda: _catch_up(self._original.stores.main, copy))
        for warning in warnings if copy.state != before else ():
            log.warning("the public copy: %s", warning)
        return copy

    def discard(self) -> None:
        with self._turn:
            copy, self._copy = self._copy, None
            if copy:
                copy.remove()


def _claim_on(folder: Path) -> Path:
    return folder.with_name(folder.name + _CLAIM)


def _remove(folder: Path) -> None:
    try:
        if folder.exists():
            with catalog_lock(folder):
                remove_catalog(folder)
    except OSError as error:
        log.error("the public copy %s cannot be deleted: %s", folder, error)


def _remove_abandoned() -> None:
    """Delete the copies of servers that were killed, whichever stores they served."""
    with suppress(MemfoldError, OSError):
        for claim in homes.catalogs_folder().glob(_ANY_COPY + _CLAIM):
            with suppress(MemfoldError), locked(claim, 0):  # a live server holds it
                _remove(claim.with_suffix(""))
