"""The stores that a front end has open, from its first command to its last."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self, TypeVar

from memfold.catalog.catalog import DAMAGE_ERRORS, Catalog, rebuild_last_used
from memfold.errors import MemfoldError, UsageError
from memfold.notices import warn
from memfold.storage import homes
from memfold.storage.homes import ALL_STORES
from memfold.storage.repository import project_checkout_at
from memfold.storage.settings import real_path
from memfold.store import discovery
from memfold.store.discovery import SCOPES, Location
from memfold.store.store import Freshness, NoWait, Store, Watched
from memfold.store.store_set import StoreSet

if TYPE_CHECKING:
    from memfold.storage.projects import Project
    from memfold.store.joint_history import JointHistory
    from memfold.store.ledger import Ledger
    from memfold.store.scopes import Scopes
    from memfold.store.user_store import Users

Answer = TypeVar("Answer")


def chosen_index_url(given: str | None) -> str | None:
    """Return the search engine that the user named. A store's settings never can. An empty URL means none."""
    return os.environ.get("MEMFOLD_INDEX_URL") if given is None else given


class Session:
    """One named store, or all the scopes of a working directory. Threads may share it.

    No store is looked for until a command needs one. The scopes are found again for each command, so that a running
    server sees a new store, and what the user has just trusted or turned off.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        layout: str | None = None,
        *,
        watch: bool = False,
        waits: bool = True,
        index_url: str | None = None,
        registers: bool = True,
        workspace: Path | None = None,
        user: str | None = None,
        here: Path | None = None,
        has_peers: bool = False,
    ) -> None:
        """`workspace` is the folder in which the calling harness keeps its own tiered memory.

        With `user`, the session's one store is that user's, under the named one. `here` stands for the working
        directory. A session that `has_peers` is one of several that answer the same callers.
        """
        if user is not None:
            from memfold.storage.users import checked_id

            checked_id(user)
        self.named_path, self.named_layout, self.user, self.index_url = path, layout, user, index_url
        self._watch, self._waits, self._registers = watch, waits, registers
        self._workspace, self._here, self._has_peers = workspace, here, has_peers
        self._lock, self._is_in_command = threading.RLock(), False
        self._stores: dict[tuple[Path, str], Store] = {}
        self._catalogs: dict[str, Catalog] = {}

    @classmethod
    def of(cls, store: Store) -> Self:
        """Make a session for one store that is already open."""
        session = cls(store.root, store.layout.name)
        session._stores[store.root, store.layout.name] = store
        session._sole_location = store.location
        return session

    def for_user(self, user: str) -> "Session":
        """Return a new session for one of this store's users."""
        session = Session(self.named_path, self.named_layout, index_url=self.index_url, user=user)
        session.users = self.users
        session._named_location = self.users.parent
        return session

    def for_project(self) -> "Session":
        """Return a session for the working directory's scopes, even if the environment names a store."""
        if self.named_path is not None:
            raise UsageError("bad-usage", "this is about the project that you are in. Run it there, without --store.")
        if self.scopes and not self.named_layout:
            return self
        session = Session()
        session._sole_location = None
        return session

    @cached_property
    def _named_location(self) -> Location | None:
        return discovery.named_store(self.named_path, self.named_layout)

    @cached_property
    def _sole_location(self) -> Location | None:
        if self.user is None:
            return self._named_location
        if not self._named_location:  # a user's memory must not depend on the working directory
            raise UsageError("bad-usage", "a user belongs to a store that you name. Pass --store.")
        return self.users.location_of(self.user)

    @cached_property
    def users(self) -> "Users":
        """The users of the named store or, with none, of the one that `serve` would serve here."""
        from memfold.store.user_store import Users

        parent = self._named_location or Session(layout=self.named_layout).stores.main.location
        return Users.of(parent, self.named_folder)

    @property
    def named_folder(self) -> Path | None:
        named = os.environ.get("MEMFOLD_STORE") if self.named_path is None else self.named_path
        return real_path(named) if named else None

    @property
    def is_for_a_user(self) -> bool:
        """Whether it has one user's store, named by their id or by its folder. It then reaches nothing else."""
        if self.user is not None:
            return True
        # The store is not looked for yet, since the command may be about to make it.
        root = location.root if (location := self.__dict__.get("_sole_location")) else self.named_folder
        return bool(root and homes.belongs_to_a_user(root))

    @property
    def names_a_store(self) -> bool:
        return self._sole_location is not None

    def confine(self, location: Location) -> None:
        """Use only this store from now on. Unlike naming it, this does not make it trusted."""
        self._named_location = self._sole_location = location._replace(scope=None)
        self._find_again()

    @cached_property
    def scopes(self) -> "Scopes | None":
        """What was found from the working directory, unless a store is named."""
        if self._sole_location:
            return None
        from memfold.store.scopes import scopes_at

        if not (self._here and os.path.isdir(self._here)):  # a program may change its directory after opening
            self._here = real_path(".")
        return scopes_at(self._here, discovery.layout_named(self.named_layout) if self.named_layout else None)

    @cached_property
    def project(self) -> "Project":
        """The project that the caller works in."""
        from memfold.storage.projects import Project

        if self.scopes:
            return Project(self.scopes.checkout)
        here = real_path(".")
        return Project(project_checkout_at(here) or here)

    @cached_property
    def stores(self) -> StoreSet:
        if self._sole_location:
            sole = self.open(self._sole_location, is_main=True)
            return StoreSet([sole], lambda: sole, self.ledger)
        left_behind = self._follow_project()
        scopes = self.scopes
        assert scopes
        locations = sorted([*scopes.locations, *left_behind], key=lambda each: SCOPES.index(str(each.scope)))
        main = scopes.nearest or scopes.default
        return StoreSet(
            [self.open(each, is_main=bool(main and main.root == each.root)) for each in locations],
            lambda: self.open(scopes.main()),
            self.ledger,
            warn_of_setup=partial(_warn_of_setup, scopes, left_behind),
        )

    def _follow_project(self) -> list[Location]:
        """Bring along the local memory of a project that has moved. Return the stores that stay where they were."""
        if not ((self.project.former_roots or self.project.predecessor) and (local := self.local_location)):
            return []
        from memfold.store.relocation import follow_project, return_to_predecessor

        return_to_predecessor(self.project, local)
        left_behind = follow_project(self.project, local)
        del self.scopes  # the folder that was moved may be a link
        return left_behind

    @property
    def local_location(self) -> Location | None:
        return self.scopes.local if self.scopes else None

    def all_locations(self) -> list[Location]:
        """List every store of the user's or, if a layout is named, those that have it."""
        chosen = discovery.layout_named(self.named_layout) if self.named_layout else None
        found = [each for each in discovery.all_stores() if chosen in (None, each.layout)]
        return [each for each in found if each.way != "registered"] if chosen and chosen.all_means_installed else found

    def all_stores(self) -> StoreSet:
        """Return this session's stores together with those of `all_locations`, where memory is on."""
        from memfold.storage.projects import disabled_roots

        off = disabled_roots()
        listed = {each.root: each for each in self.all_locations() if not (off and _belongs_to(each, off))}
        own = {store.root: store for store in self.stores.members}
        # Other processes search that catalog too, so it must never hold a store that is not on the list.
        unlisted = [root for root, store in own.items() if root not in listed and store.exists()]
        name = f"{homes.key_of(unlisted[0])}-{ALL_STORES}" if unlisted else ALL_STORES
        name += f"-{self.named_layout.lower()}" if self.named_layout else ""
        members = {root: own.get(root) or self.open(location) for root, location in listed.items()} | own
        merged = self._catalogs.setdefault(name, Catalog(name))
        return StoreSet(list(members.values()), lambda: self.stores.main, self.ledger, merged=merged)

    def open(self, location: Location, *, is_main: bool = False) -> Store:
        """Return the session's store at this location. Only the main one keeps its index in a search engine."""
        if location.root == self._workspace and location.way == "found" and location.layout.name == "tiered":
            location = location._replace(way="default")
        key = location.root, location.layout.name
        if key not in self._stores:
            index_url = self.index_url if is_main else None
            freshness = Freshness() if self._waits else NoWait()
            if self._watch and (is_main or location.scope):
                freshness = Watched(self._lock, is_shared=bool(index_url), has_peers=self._has_peers)
            if location.belongs_to_a_user:
                from memfold.store.user_store import UserStore

                self._stores[key] = own = UserStore(location, freshness, index_url=index_url)
                if self.user is not None:
                    own.user_id, own.above = self.user, self.users.parent.root
            else:
                self._stores[key] = store = Store(location, freshness, index_url=index_url, registers=self._registers)
                store.origin, store.change_numbers = self._origin, partial(self._change_numbers, store)
        self._stores[key].location = location
        return self._stores[key]

    def new_store(self, location: Location) -> Store:
        """Open a store that a command is about to make. The caller closes it."""
        store = Store(location, registers=self._registers)
        store.origin = self._origin
        return store

    def require_enabled(self) -> None:
        if not self.is_for_a_user and (folder := self.project.disabled_at):
            raise MemfoldError("disabled", f"memory is turned off for {folder}. Run `memfold enable` to turn it on.")

    def ledger(self) -> "Ledger":
        from memfold.store.ledger import Ledger

        return Ledger(self.project.id if self.scopes else homes.key_of(self.stores.main.root))

    def history(self) -> "JointHistory":
        from memfold.store.joint_history import JointHistory

        stores = self.stores.existing()
        if not self.scopes:
            return JointHistory(stores)
        ledger, roots = self.ledger(), {store.root for store in stores}
        written = set(ledger.stores_written()) - roots
        others = [self.open(each) for each in discovery.all_stores() if each.root in written] if written else []
        return JointHistory([*stores, *others], ledger, self.project.id)

    def _change_numbers(self, store: Store) -> dict[int, int] | None:
        return self.history().numbers_in(store) if self.scopes and store.scope else None

    def _origin(self) -> str:
        """Return the id of the project that a write is made from. A final `?` means that it may be no project."""
        with suppress(OSError, MemfoldError):  # the working directory is gone, or `init` has yet to make the store
            return self.project.id + ("" if self.scopes or self.project.is_repository else "?")
        return ""

    def _find_again(self) -> None:
        for name in ("scopes", "project", "stores"):
            self.__dict__.pop(name, None)
        if self.user is not None:  # a user who was erased starts again, perhaps in another folder or layout
            self.__dict__.pop("_sole_location", None)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Lock out other threads, for one command or for several that belong together."""
        with self._lock:
            was_in_command, self._is_in_command = self._is_in_command, True
            try:
                if not was_in_command:
                    self._find_again()
                    for store in self._stores.values():
                        store.begin_command()
                yield
                for store in self._stores.values():
                    store.end_command()
            except OSError as error:
                message = f"{error.filename or 'a file'}: {error.strerror or error}. Check permissions and disk space."
                raise MemfoldError("io-error", message) from None
            finally:
                self._is_in_command = was_in_command
                for store in () if was_in_command else self._stores.values():
                    store.tidy_up()

    def run(self, work: Callable[[], Answer]) -> Answer:
        """Do the work in a turn of its own. If it finds a damaged catalog, rebuild that and try once more."""
        with self.turn():
            try:
                return work()
            except DAMAGE_ERRORS as damage:
                # A write reads the catalog only while it plans, so running it again repeats nothing.
                warn("rebuilt", f"the catalog was damaged ({damage}) and has been rebuilt from the files.")
            try:
                self._rebuild()
                return work()
            except DAMAGE_ERRORS as damage:
                message = f"the catalog cannot be built ({damage}). Check the disk space, or set MEMFOLD_HOME."
                raise MemfoldError("catalog-failed", message) from None

    def _rebuild(self) -> None:
        """Rebuild the catalog that was last used or, where several were searched together, each of them."""
        rebuild_last_used()
        if self.scopes and len(stores := self.stores.existing()) > 1:
            for store in stores:
                store.own_catalog().rebuild()
        self._find_again()

    def close(self) -> None:
        with self._lock:
            for store in self._stores.values():
                store.close()
            self.close_merged_catalogs()

    def close_merged_catalogs(self) -> None:
        """Release the catalogs of `all_stores`. The next search of them opens them again."""
        for catalog in self._catalogs.values():
            catalog.close()


def _belongs_to(location: Location, projects: set[Path]) -> bool:
    return location.project() in projects or not projects.isdisjoint((location.root, *location.root.parents))


def _warn_of_setup(scopes: "Scopes", left_behind: list[Location]) -> None:
    for error in scopes.failures.values():
        warn("skipped-store", f"skipped a store: {error}")
    for location in left_behind:
        from memfold.store.relocation import warn_of_left_behind

        warn_of_left_behind(location)


class Caller(NamedTuple):
    # Over HTTP. Such a caller is shown no path of this machine, and nothing outside the store is read for them.
    is_remote: bool = False
    # Through `serve`, which may be one of several replicas.
    is_hosted: bool = False
    # A server that was started for one memory. No id can reach a store outside it.
    is_confined: bool = False


class Call(NamedTuple):
    """Every command's first argument: the stores to work with, and who is asking."""

    session: Session
    caller: Caller = Caller()

    @property
    def stores(self) -> StoreSet:
        return self.session.stores

    @property
    def store(self) -> Store:
        """The store for a command that works on one: the named one, else the nearest, else the user's default."""
        return self.session.stores.main

    def on(self, store: Store) -> "Call":
        """Return the same caller's call to one other store."""
        return Call(Session.of(store), self.caller)
