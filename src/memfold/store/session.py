"""The stores that a front end has open, from its first command to its last."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from memfold.catalog.catalog import DAMAGE_ERRORS, Catalog, rebuild_last_used
from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.storage import homes
from memfold.storage.homes import ALL_STORES
from memfold.store import discovery
from memfold.store.discovery import Location
from memfold.store.freshness import Watched
from memfold.store.store import Store
from memfold.store.store_set import StoreSet

Answer = TypeVar("Answer")


def chosen_index_url(given: str | None) -> str | None:
    """Only the user can name an engine, never a store's own settings. An empty URL means the local index."""
    return os.environ.get("MEMFOLD_INDEX_URL") if given is None else given


class Session:
    """Threads may share it. No store is looked for until a command needs one, since some need none."""

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        layout: str | None = None,
        *,
        watch: bool = False,
        index_url: str | None = None,
        registers: bool = True,
    ) -> None:
        self.named_path, self.named_layout = path, layout
        self._watch, self._index_url, self._registers = watch, index_url, registers
        self._lock, self._is_in_command = threading.RLock(), False
        self._stores: dict[tuple[Path, str], Store] = {}
        self._catalogs: dict[str, Catalog] = {}

    @classmethod
    def of(cls, store: Store) -> Self:
        """Make a session for one store that is already open."""
        session = cls(store.root, store.layout.name)
        session._stores[store.root, store.layout.name] = store
        session.stores = session._set_of([store])
        return session

    @property
    def names_a_store(self) -> bool:
        return self.named_path is not None or bool(os.environ.get("MEMFOLD_STORE"))

    @cached_property
    def stores(self) -> StoreSet:
        """The store that was named or found and, if that is a checkout's project memory, the user's own beside it."""
        location = discovery.locate(self.named_path, self.named_layout)
        freshness = Watched(self._lock, is_shared=bool(self._index_url)) if self._watch else None
        main = Store(location, freshness, index_url=self._index_url, registers=self._registers)
        self._stores[main.root, main.layout.name] = main
        own = discovery.own_memory_beside(location)
        return self._set_of([main, self._opened(own)] if own else [main])

    def confine(self) -> None:
        """Keep to the main store from now on, as if it had been named."""
        main = self.stores.main
        main.location = main.location._replace(way="named")
        self.stores = self._set_of([main])

    def all_stores(self) -> StoreSet:
        """Return this session's stores together with every other store of the user's."""
        members = {location.root: self._opened(location) for location in discovery.all_stores()}
        try:
            own = self.stores
        except MemfoldError:
            if self.names_a_store:
                raise
            return StoreSet(list(members.values()), None, self._catalog_named(ALL_STORES))
        # Other processes search that catalog too, so it must never hold a store that is not on the list.
        is_listed = all(store.root in members or not store.exists() for store in own.members)
        name = ALL_STORES if is_listed else f"{homes.key_of(own.main.root)}-{ALL_STORES}"
        members |= {store.root: store for store in own.members}
        return StoreSet(list(members.values()), own.main, self._catalog_named(name))

    def new_store(self, location: Location) -> Store:
        """Open a store that a command is about to make. The caller closes it."""
        return Store(location, registers=self._registers)

    def _opened(self, location: Location) -> Store:
        key = location.root, location.layout.name
        if key not in self._stores:
            self._stores[key] = self.new_store(location)
        return self._stores[key]

    def _set_of(self, members: list[Store]) -> StoreSet:
        return StoreSet(members, members[0], self._catalog_named(f"{homes.key_of(members[0].root)}-with-own"))

    def _catalog_named(self, name: str) -> Catalog:
        return self._catalogs.setdefault(name, Catalog(name))

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Keep other threads out, for one command or for several that belong together."""
        with self._lock:
            was_in_command, self._is_in_command = self._is_in_command, True
            try:
                for store in [] if was_in_command else self._stores.values():
                    store.begin_command()
                yield
                for store in self._stores.values():
                    store.end_command()
            except OSError as error:
                message = f"{error.filename or 'a file'}: {error.strerror or error}. Check permissions and disk space."
                raise MemfoldError("io-error", message) from None
            finally:
                self._is_in_command = was_in_command

    def run(self, work: Callable[[], Answer]) -> Answer:
        """Do the work in a turn of its own. If it meets a damaged catalog, rebuild that and try once more."""
        with self.turn():
            try:
                return work()
            except DAMAGE_ERRORS as damage:
                # A write reads the catalog only while it plans, so running it again repeats nothing.
                warn("rebuilt", f"the catalog was damaged ({damage}) and has been rebuilt from the files.")
            try:
                rebuild_last_used()
                return work()
            except DAMAGE_ERRORS as damage:
                message = f"the catalog cannot be built ({damage}). Check the disk space, or set MEMFOLD_HOME."
                raise MemfoldError("catalog-failed", message) from None

    def close(self) -> None:
        with self._lock:
            for store in self._stores.values():
                store.close()
            for catalog in self._catalogs.values():
                catalog.close()


class Caller(NamedTuple):
    # Over HTTP. Such a caller is shown no path of this machine, and nothing outside the store is read for them.
    is_remote: bool = False
    # Through `serve`, which may be one of several replicas.
    is_hosted: bool = False


class Call(NamedTuple):
    """Every command's first argument: the stores to work with, and who is asking."""

    session: Session
    caller: Caller = Caller()

    @property
    def stores(self) -> StoreSet:
        return self.session.stores

    @property
    def store(self) -> Store:
        """The store that was named or found, for a command that works on one."""
        return self.session.stores.main

    def on(self, store: Store) -> "Call":
        """Return the same caller's call to one other store."""
        return Call(Session.of(store), self.caller)
