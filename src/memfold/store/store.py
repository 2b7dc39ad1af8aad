"""A store as operations see it: where it is, its settings, and its catalog, all current."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memfold.catalog.catalog import VERSION, Catalog
from memfold.catalog.source import Source
from memfold.errors import MemfoldError, needing_extra
from memfold.notices import warn
from memfold.storage import homes, known_stores
from memfold.storage.caches import ALL_STORES, REPLICA_FOLDER
from memfold.storage.locks import was_interrupted
from memfold.storage.scope import Scope, absolute
from memfold.storage.settings import StoreSettings, UserSettings, store_settings, user_settings
from memfold.store import discovery
from memfold.store.discovery import Location

if TYPE_CHECKING:
    from memfold.opensearch.engine import Engine
    from memfold.storage.history import History
    from memfold.storage.purge.notices import ReplicaFolder
    from memfold.storage.watcher import Lookout

_TIME_TO_ANSWER = 0.05


def chosen_index_url(given: str | None) -> str | None:
    """Only the user can name an engine, never a store's own settings. An empty URL means the local index."""
    return os.environ.get("MEMFOLD_INDEX_URL") if given is None else given


def _engine_at(url: str, store: "Store") -> "Engine":
    with needing_extra("opensearch"):
        from memfold.opensearch.engine import Engine
    from memfold.opensearch.index_owner import IndexOwner

    return Engine(url, lambda: IndexOwner(store.root, store.main_area))


def _lookout(*, is_shared: bool) -> "Lookout":
    from memfold.storage.watcher import Lookout

    return Lookout(is_shared=is_shared)


class Store:
    """Nothing is looked for until an operation needs it, since `init` and `stores` need no store."""

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        layout: str | None = None,
        *,
        watch: bool = False,
        hurried: bool = False,
        index_url: str | None = None,
        registers: bool = True,
    ) -> None:
        """With `registers`, the store joins those that `recall --all` searches when it is first indexed."""
        self.registers = registers
        self.named_path, self.named_layout = path, layout
        # Served to others: nothing outside the store is consulted on their behalf.
        self.is_confined = False
        self._catalogs: dict[str, Catalog] = {}
        self._last_used: Catalog | None = None
        self._turn = threading.RLock()
        self._turns_held, self._has_checked_purges = 0, False
        # Behind `serve`, which may be one of several replicas.
        self.is_served = False
        self.existed = False
        self._hurried = hurried
        self._lookout = _lookout(is_shared=bool(index_url)) if watch else None
        self._sources: dict[object, Source] = {}
        self.engine = _engine_at(index_url, self) if index_url else None
        self._written: Catalog | None = None
        self._unindexed: list[tuple[Source, list[str]]] = []

    @classmethod
    def at(cls, location: Location, *, hurried: bool = False, registers: bool = True) -> Self:
        """One that is already found, or is about to be made."""
        store = cls(hurried=hurried, registers=registers)
        store.location = location
        return store

    @cached_property
    def location(self) -> Location:
        return discovery.locate(self.named_path, self.named_layout)

    @cached_property
    def own_memory(self) -> "Store | None":
        """The user's own store, which may not exist yet, where this one is a checkout's project memory."""
        own = discovery.own_memory_beside(self.location)
        return own and Store.at(own)

    @property
    def root(self) -> Path:
        return self.location.root

    @cached_property
    def settings(self) -> StoreSettings:
        return store_settings(self.root)

    @cached_property
    def user(self) -> UserSettings:
        return user_settings()

    @cached_property
    def source(self) -> Source:
        return self._source_of(self.location, self.settings)

    def _source_of(self, location: Location, settings: StoreSettings) -> Source:
        """The same object for as long as the settings are, so that a catalog can tell when they change."""
        root, allowed = location.root, self.user.allowed_folders(location.root)
        reach = (
            root,
            settings.ignore,
            settings.include,
            allowed,
            location.layout.reach(root, settings.options, allowed),
        )
        if (location.layout, reach) not in self._sources:
            self._sources[location.layout, reach] = Source(Scope(*reach), location.layout.reading)
        return self._sources[location.layout, reach]

    @property
    def areas(self) -> list[Path]:
        allowed = [folder for folder in self.source.scope.allowed if os.access(folder, os.W_OK)]
        return list(dict.fromkeys([*self.location.layout.write_areas(self.root), *allowed]))

    @property
    def main_area(self) -> Path:
        """The folder that holds memfold's own files in the store."""
        return self.location.layout.write_areas(self.root)[0]

    def history(self, *, for_writing: bool = False) -> "History":
        from memfold.storage.history_lookup import history_of

        self._apply_remote_purges()
        return history_of(self.root, self.main_area, self.user, for_writing=for_writing)

    @property
    def replica_folder(self) -> "ReplicaFolder":
        from memfold.storage.purge.notices import ReplicaFolder

        return ReplicaFolder(self.main_area)

    @property
    def is_set_up_for_replicas(self) -> bool:
        return bool(self.engine or os.environ.get("MEMFOLD_TOKENS"))

    def _apply_remote_purges(self) -> None:
        """Erase what other replicas have purged, once in each turn. A hook has no time for it."""
        has_checked, self._has_checked_purges = self._has_checked_purges, True
        if has_checked or self._hurried or not os.path.isdir(self.main_area / REPLICA_FOLDER):
            return
        from memfold.storage.purge.notices import HandledNotices

        if (names := self.replica_folder.notice_names()) and names - HandledNotices(homes.key_of(self.root)).names():
            from memfold.storage.purge.remote import apply_new_notices

            for catalog in self._catalogs.values():
                catalog.close()  # Windows deletes none that is open
            apply_new_notices(self.replica_folder, self.history())
            if shared := self.own_catalog().shared:
                shared.erase_outdated()

    def path_of(self, path: str) -> str:
        return absolute(self.root, path)

    @property
    def today(self) -> date:
        now = datetime.now(UTC)
        return (now if self.location.layout.reading.utc_days else now.astimezone()).date()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Threads take turns, and each operation reads the settings afresh."""
        with self._turn:
            for name in ("settings", "user", "source"):
                self.__dict__.pop(name, None)
            self._turns_held += 1
            try:
                if self._turns_held == 1:  # within an outer turn, the caller may hold a catalog's lock
                    self._has_checked_purges = False
                    if "location" in self.__dict__:
                        self._apply_remote_purges()
                yield
                if written := self._written:
                    self._written = None
                    written.tell_engine()
            except OSError as error:
                message = f"{error.filename or 'a file'}: {error.strerror or error}. Check permissions and disk space."
                raise MemfoldError("io-error", message) from None
            finally:
                self._turns_held -= 1

    def exists(self) -> bool:
        """A default store may await its first write. One that has vanished since is an error."""
        exists = os.path.isdir(self.root)
        if self.existed and not exists:
            raise MemfoldError("no-store", f"the store {self.root} no longer exists. Restore it, or open another.")
        self.existed = exists
        return exists

    def catalog(self, *, for_writing: bool = False) -> Catalog:
        """The store's catalog, current as of now."""
        self._apply_remote_purges()
        self._catch_up()
        exists = self.exists()
        catalog = self.own_catalog()
        changed = self._lookout.changes() if self._lookout and exists else None
        # A write plans on what other processes wrote a moment ago, which a watcher may not have heard yet.
        catalog.refresh([self.source], None if for_writing else changed)
        self._written = catalog if for_writing else self._written
        if catalog.shared:
            catalog.shared.begin(for_writing=for_writing)
        if self._lookout:
            self._lookout.consider(self.root, len(catalog.sweep_of(self.root).stamps))
        if catalog.is_new and exists:
            catalog.is_new = False
            self.register()
        if not for_writing:
            if not exists:
                warn(f"{self.root} holds no memory yet; `remember` makes it. To read another folder, pass --store.")
            for area in filter(was_interrupted, self.areas):
                warn(f"a write in {area} was interrupted. The next write, or `lint --fix`, settles it.")
        return catalog

    def index(self, paths: list[str]) -> None:
        """Index what was just written. A server answers first; whatever it is asked next waits for this."""
        self._unindexed.append((self.source, paths))
        if self._lookout and not self.engine:
            threading.Timer(_TIME_TO_ANSWER, self._catch_up).start()
        else:
            self._catch_up()

    def _catch_up(self) -> None:
        with self._turn:
            while self._unindexed:
                self.own_catalog().catch_up(*self._unindexed.pop(0))

    def own_catalog(self) -> Catalog:
        """As it stands, not refreshed."""
        key = homes.key_of(self.root)
        if self.engine:
            self.engine.choose_index(key, VERSION)
        return self._catalog_named(f"{key}-{self.location.layout.name}", self.engine)

    def catalog_of_all(self) -> Catalog:
        """One catalog over this store and every other, so that their scores compare."""
        locations, name = {location.root: location for location in discovery.all_stores()}, ALL_STORES
        try:
            # The shared catalog must never hold a store that is not on the list: other processes search it too.
            name = name if self.root in locations or not self.exists() else f"{homes.key_of(self.root)}-{name}"
            locations[self.root] = self.location
        except MemfoldError:
            if self.named_path is not None or os.environ.get("MEMFOLD_STORE"):
                raise
        return self._catalog_over(locations.values(), name)

    def catalog_with_own_memory(self) -> Catalog:
        if self.engine or not (self.own_memory and self.own_memory.exists()):
            return self.catalog()
        return self._catalog_over([self.location, self.own_memory.location], f"{homes.key_of(self.root)}-with-own")

    def _catalog_over(self, locations: Iterable[Location], name: str) -> Catalog:
        sources = []
        for location in locations:
            try:
                sources.append(self._source_of(location, store_settings(location.root)))
            except MemfoldError as error:
                warn(f"skipped the store {location.root}: {error}")
        catalog = self._catalog_named(name)
        catalog.refresh(sources)
        return catalog

    def _catalog_named(self, name: str, engine: "Engine | None" = None) -> Catalog:
        if name not in self._catalogs:
            self._catalogs[name] = Catalog(name, hurried=self._hurried, engine=engine)
        self._last_used = self._catalogs[name]
        return self._last_used

    def register(self) -> None:
        if self.registers:
            with suppress(OSError):  # a read-only home costs only a place in `recall --all`
                known_stores.register(self.root)

    def discard_catalog(self) -> None:
        (self._last_used or self.own_catalog()).rebuild()

    def close(self) -> None:
        with self._turn:
            self._catch_up()
            if self._lookout:
                self._lookout.stop()
            for catalog in self._catalogs.values():
                catalog.close()
            if self.engine:
                self.engine.close()
            if own := self.__dict__.get("own_memory"):
                own.close()
