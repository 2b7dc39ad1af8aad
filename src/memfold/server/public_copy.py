"""A copy of a store's public notes, which is all that a `public` token can read.

The copy lies among memfold's catalogs, is named after the store's key, and is used only under its catalog lock. So a
purge in any process deletes it like a catalog, and a request that read the notes earlier cannot write it back.
"""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.notices import collecting_warnings
from memfold.okf.exporter.public_copy import update_public_copy
from memfold.storage import homes
from memfold.storage.disk import is_held, locked
from memfold.storage.homes import catalog_lock, remove_catalog
from memfold.storage.settings import StoreSettings
from memfold.store.discovery import Location, layout_named
from memfold.store.session import Session
from memfold.store.store import Store

log = logging.getLogger(__name__)
# This file lists text that must never be public. It is not a note, so the catalog does not track its changes.
_DENY_PATTERNS_FILE = "memory.yaml"
_RANDOM_BYTES = 8
_COPY_GLOB = "*-public-" + "[0-9a-f]" * 2 * _RANDOM_BYTES
# Beside each copy is a file with this suffix, which its server keeps locked while it runs.
_OWNER_LOCK_SUFFIX = ".server"


class _CopiedStore(Store):
    def __init__(self, original: Store) -> None:
        self._original = original
        name = f"{homes.key_of(original.root)}-public-{os.urandom(_RANDOM_BYTES).hex()}"
        self.folder = homes.catalogs_folder().resolve() / name
        # The copy is not one of the user's stores, so `recall --all` must not search it.
        super().__init__(Location(self.folder / "public", layout_named("okf"), "it is public"), registers=False)
        self.session = Session.of(self)
        # The state of the original store when it was last copied.
        self.state: object = None
        self._owner_lock = ExitStack()
        self._owner_lock.enter_context(locked(_owner_lock_of(self.folder), 1))

    @cached_property
    def settings(self) -> StoreSettings:
        """If the original is not to be searched by meaning, neither is its copy."""
        return StoreSettings(semantic=False if self._original.settings.semantic is False else None)

    def _catalog_name(self) -> str:
        """Keep the catalog inside the copy's folder, so that the two are deleted together."""
        return f"{self.folder.name}/catalog"

    def remove(self) -> None:
        with self._owner_lock:
            _remove_copy(self.folder)


def _refresh(store: Store, copy: _CopiedStore) -> None:
    # Create the folder before reading the notes. A purge that missed the folder has then already changed them.
    if not (copy.root / "index.md").is_file():
        copy.folder.mkdir(mode=0o700, exist_ok=True)
        copy.root.mkdir(exist_ok=True)
        copy.state = None
    # Check the files instead of trusting the watcher, since a note that was just made private must vanish at once.
    catalog = store.catalog_for_writing()
    state = (catalog.state, store.source.scope.read(_DENY_PATTERNS_FILE))
    if state != copy.state:
        update_public_copy(store.view(catalog), copy.root)
        copy.state = state


class PublicCopy:
    def __init__(self, original: Session) -> None:
        self._original = original
        self._copy: _CopiedStore | None = None
        self._lock = threading.RLock()
        _remove_abandoned_copies()

    @contextmanager
    def open(self) -> Iterator[Session]:
        """Yield a session on an up-to-date copy, which does not change during the block."""
        with self._lock, ExitStack() as held:
            try:
                copy = self._refreshed_copy(held)
            except (MemfoldError, OSError) as error:  # its message could name a private note
                log.error("the public copy cannot be made: %s", error)
                held.close()
                self.discard()
                raise MemfoldError(
                    "unavailable", "the public notes cannot be read. Ask the server's administrator."
                ) from None
            yield copy.session

    def _refreshed_copy(self, held: ExitStack) -> _CopiedStore:
        """Update the copy and return it. It stays locked until `held` closes."""
        if not self._copy or not is_held(_owner_lock_of(self._copy.folder)):  # the whole cache may have been deleted
            self.discard()
            self._copy = _CopiedStore(self._original.stores.main)
        copy, before = self._copy, self._copy.state
        # A purge through this server takes the store's lock and then this one. The other order would deadlock.
        with self._original.turn():
            held.enter_context(catalog_lock(copy.folder))
            held.callback(copy.close)  # Windows cannot delete a catalog that is open
            with collecting_warnings() as warnings:
                self._original.run(lambda: _refresh(self._original.stores.main, copy))
        for warning in warnings if copy.state != before else ():
            log.warning("the public copy: %s", warning)
        return copy

    def discard(self) -> None:
        with self._lock:
            copy, self._copy = self._copy, None
            if copy:
                copy.remove()


def _owner_lock_of(folder: Path) -> Path:
    return folder.with_name(folder.name + _OWNER_LOCK_SUFFIX)


def _remove_copy(folder: Path) -> None:
    try:
        if folder.exists():
            with catalog_lock(folder):
                remove_catalog(folder)
    except OSError as error:
        log.error("the public copy %s cannot be deleted: %s", folder, error)


def _remove_abandoned_copies() -> None:
    """Delete the copies of servers that were killed, whichever stores they served."""
    with suppress(MemfoldError, OSError):
        for owner_lock in homes.catalogs_folder().glob(_COPY_GLOB + _OWNER_LOCK_SUFFIX):
            with suppress(MemfoldError), locked(owner_lock, 0):  # this fails if its server is still running
                _remove_copy(owner_lock.with_suffix(""))
