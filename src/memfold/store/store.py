"""One store: its folder, settings, history and catalog, and the ways in which it keeps that catalog up to date."""

import os
import threading
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager, suppress
from datetime import UTC, date, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from memfold.catalog.catalog import VERSION, Catalog
from memfold.catalog.source import Source
from memfold.catalog.tables import key_for
from memfold.catalog.text_index import SharedIndexMaker
from memfold.errors import MemfoldError, needing_extra
from memfold.notices import warn
from memfold.storage import homes
from memfold.storage.scope import REPLICA_FOLDER, Scope, absolute, was_interrupted
from memfold.storage.settings import StoreSettings, UserSettings, store_settings, user_settings
from memfold.store.discovery import Location

if TYPE_CHECKING:
    from memfold.opensearch.engine import Engine
    from memfold.storage.history import History
    from memfold.storage.purge.notices import ReplicaFolder
    from memfold.store.transaction import Transaction
    from memfold.store.view import StoreView

# Long enough for a server to send its answer before it indexes what was written.
_SECONDS_TO_ANSWER = 0.05


class Store:
    """A folder of notes with its settings, history and catalog. It is not thread-safe; `Session` holds the lock."""

    def __init__(
        self,
        location: Location,
        freshness: "Freshness | None" = None,
        *,
        index_url: str | None = None,
        registers: bool = True,
    ) -> None:
        """With `registers`, the store joins those that `recall --all` searches when it is first indexed."""
        self.location, self.root, self.layout = location, location.root, location.layout
        self.existed = False
        # Whether the caller has asked, in this command, to write here even if the store is not trusted.
        self.is_write_requested = False
        # A session sets these: the project that a write is made from, and the change numbers that its callers see.
        self.origin: Callable[[], str] = str
        self.change_numbers: Callable[[], Mapping[int, int] | None] = lambda: None
        self._freshness, self._registers = freshness or Freshness(), registers
        self.engine = self._engine_at(index_url) if index_url else None
        self._source: Source | None = None
        self._source_key: object = None
        self._catalog: Catalog | None = None
        self._has_checked_purges = self._may_have_written = False
        self._unindexed: list[tuple[Source, list[str]]] = []

    def _engine_at(self, url: str) -> "Engine":
        with needing_extra("opensearch"):
            from memfold.opensearch.engine import Engine
        from memfold.opensearch.index_owner import IndexOwner

        return Engine(url, lambda: IndexOwner(self.root, self.main_area))

    @property
    def scope(self) -> str | None:
        """user, local or project, or None for a named store. `source.scope` is which files belong to it."""
        return self.location.scope

    @cached_property
    def key(self) -> int:
        """What a catalog's rows give for this store."""
        return key_for(self.root)

    @cached_property
    def is_trusted(self) -> bool:
        if self.location.is_chosen_by_user:
            return True
        from memfold.store.trust import is_trusted

        return is_trusted(self.location)

    @cached_property
    def settings(self) -> StoreSettings:
        return store_settings(self.root)

    @cached_property
    def user_settings(self) -> UserSettings:
        return user_settings()

    @cached_property
    def source(self) -> Source:
        """The files to read, and how. It stays the same object until the settings change, so a catalog can tell."""
        settings, allowed = self.settings, self.user_settings.allowed_folders(self.root)
        reach = self.layout.reach(self.root, settings.options, allowed)
        key = settings.ignore, settings.include, allowed, reach
        rules = self.layout.reading_at(self.root)
        if not self._source or (key, rules) != self._source_key:
            self._source, self._source_key = Source(Scope(self.root, *key), rules), (key, rules)
        return self._source

    @property
    def areas(self) -> list[Path]:
        """The folders that a write may change."""
        allowed = [folder for folder in self.source.scope.allowed if os.access(folder, os.W_OK)]
        return list(dict.fromkeys([*self.layout.write_areas(self.root), *allowed]))

    @property
    def main_area(self) -> Path:
        """The folder that holds memfold's own files in the store."""
        return self.layout.write_areas(self.root)[0]

    @property
    def today(self) -> date:
        return self.layout.reading.day_of(datetime.now(UTC))

    def path_of(self, path: str) -> str:
        return absolute(self.root, path)

    def exists(self) -> bool:
        """Tell whether the folder exists yet. It is an error if a named store's folder has since been removed."""
        exists = os.path.isdir(self.root)
        if self.existed and not exists and not self.scope:
            raise MemfoldError("no-store", f"the store {self.root} no longer exists. Restore it, or open another.")
        self.existed = exists
        return exists

    def register(self) -> None:
        if self._registers and self.is_trusted:
            with suppress(OSError):  # a read-only home only keeps the store out of `recall --all`
                homes.register_store(self.root)

    def view(self, catalog: Catalog | None = None) -> "StoreView":
        """Return the store for reading. Pass its `catalog` if that has just been refreshed."""
        from memfold.storage.change import Files
        from memfold.store.view import StoreView

        catalog, (scope, rules) = catalog or self.catalog(), self.source
        return StoreView(self.location, self.settings, rules, catalog, Files(scope, rules.syntax), self.history)

    def transaction(self, extra_folder: Path | None = None) -> "Transaction":
        """Start planning a write. `extra_folder` is one more folder that it may change."""
        from memfold.store.transaction import Transaction

        scope = self.source.scope.with_folder(extra_folder) if extra_folder else self.source.scope
        return Transaction(
            self.location, self.settings, self.source.rules, self.catalog_for_writing(), scope, self.history
        )

    def history(self, *, for_writing: bool = False) -> "History":
        from memfold.storage.history_lookup import history_of

        self._apply_remote_purges()
        history = history_of(self.root, self.main_area, self.user_settings, for_writing=for_writing)
        history.numbering = self.change_numbers
        return history

    @property
    def replica_folder(self) -> "ReplicaFolder":
        from memfold.storage.purge.notices import ReplicaFolder

        return ReplicaFolder(self.main_area)

    @property
    def is_set_up_for_replicas(self) -> bool:
        return bool(self.engine or os.environ.get("MEMFOLD_TOKENS"))

    def _apply_remote_purges(self) -> None:
        """Erase what other replicas have purged, once for each command. A hook has no time for it."""
        has_checked, self._has_checked_purges = self._has_checked_purges, True
        if has_checked or not self._freshness.waits or not os.path.isdir(self.main_area / REPLICA_FOLDER):
            return
        from memfold.storage.purge.notices import HandledNotices

        if (names := self.replica_folder.notice_names()) and names - HandledNotices(homes.key_of(self.root)).names():
            from memfold.storage.purge.remote import apply_new_notices

            self.own_catalog().close()  # Windows cannot delete open files
            apply_new_notices(self.replica_folder, self.history())
            if shared := self.own_catalog().shared:
                shared.erase_outdated()

    def catalog(self) -> Catalog:
        """Return the store's catalog, refreshed."""
        catalog = self._refreshed(for_writing=False)
        if not self.existed:
            self._warn_of_no_memory()
        for area in filter(was_interrupted, self.areas):
            warn(
                "interrupted-write",
                f"a write in {area} was interrupted. The next write, or `memfold lint --fix`, recovers it.",
            )
        return catalog

    def _warn_of_no_memory(self) -> None:
        warn(
            "empty-store",
            f"{self.root} holds no memory yet. Save a fact with `memfold remember`, or name a folder with --store.",
        )

    def catalog_for_writing(self) -> Catalog:
        """Refresh from every file, since a watcher may not yet know what another process wrote a moment ago."""
        catalog = self._refreshed(for_writing=True)
        self._may_have_written = True
        return catalog

    def _refreshed(self, *, for_writing: bool) -> Catalog:
        self._apply_remote_purges()
        self._index_writes()
        exists, catalog = self.exists(), self.own_catalog()
        changed = self._freshness.changed_paths() if exists else None
        catalog.refresh([self.source], None if for_writing else changed)
        if catalog.shared:
            catalog.shared.begin(for_writing=for_writing)
        self._freshness.after_refresh(self.root, len(catalog.sweep_of(self.root).stamps))
        if catalog.is_new and exists:
            catalog.is_new = False
            self.register()
        return catalog

    def own_catalog(self) -> Catalog:
        """Return the store's catalog as it is, without a refresh."""
        if self.engine:
            self.engine.choose_index(homes.key_of(self.root), VERSION)
        if not self._catalog:
            self._catalog = Catalog(self._catalog_name(), waits=self._freshness.waits, shared=self._shared_index())
        return self._catalog

    def _shared_index(self) -> SharedIndexMaker | None:
        if not self.engine:
            return None
        from memfold.opensearch.shared_index import OpenSearchIndex

        return partial(OpenSearchIndex, self.engine)

    def _catalog_name(self) -> str:
        return f"{homes.key_of(self.root)}-{self.layout.name}"

    def index(self, paths: list[str]) -> None:
        """Index the files that were just written, now or before the next read."""
        self._unindexed.append((self.source, paths))
        self._freshness.after_write(self._index_writes)

    def _index_writes(self) -> None:
        while self._unindexed:
            self.own_catalog().index_written_files(*self._unindexed.pop(0))

    def begin_command(self) -> None:
        """Read the settings and the user's trust again, and look for other replicas' purges."""
        for name in ("settings", "user_settings", "source", "is_trusted"):
            self.__dict__.pop(name, None)
        self._has_checked_purges = self.is_write_requested = False
        self._apply_remote_purges()

    def end_command(self) -> None:
        if self._may_have_written:
            self._may_have_written = False
            self.own_catalog().sync_shared_index()

    def tidy_up(self) -> None:
        """Run after each command, even one that failed."""

    def close(self) -> None:
        """Release the catalog's files. A later read opens them again."""
        self._index_writes()
        self._freshness.close()
        if self._catalog:
            self._catalog.close()
        if self.engine:
            self.engine.close()


class Freshness:
    """How a store keeps its catalog up to date: check every file before each read, and index each write at once."""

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

    def __init__(self, lock: AbstractContextManager[object], *, is_shared: bool, has_peers: bool) -> None:
        """`lock` keeps background indexing apart from commands.

        A store that `is_shared` has other replicas. One that `has_peers` is open in other sessions of the same server.
        """
        from memfold.storage.watcher import StoreWatcher

        self._lock, self._watcher = lock, StoreWatcher(is_shared=is_shared)
        self._has_other_readers = is_shared or has_peers

    def changed_paths(self) -> Collection[str] | None:
        return self._watcher.changes()

    def after_refresh(self, root: Path, note_count: int) -> None:
        self._watcher.consider(root, note_count)

    def after_write(self, index: Callable[[], None]) -> None:
        def in_background() -> None:
            with self._lock:
                index()

        if self._has_other_readers:  # they must find the write as soon as it is answered
            index()
        else:
            threading.Timer(_SECONDS_TO_ANSWER, in_background).start()

    def close(self) -> None:
        self._watcher.stop()
