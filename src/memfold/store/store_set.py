"""Stores that are read together as one memory. One store is a set of one."""

import os
from collections.abc import Sequence
from datetime import UTC, date, datetime

from memfold.catalog.catalog import Catalog
from memfold.errors import MemfoldError
from memfold.notices import collecting_warnings, warn
from memfold.store.store import Store

# These types are about the user, so they never go into a folder that a team may share.
_PERSONAL_TYPES = ("user", "feedback")
_OTHER_OWN_TYPES = ("", "project", "reference")


class StoreSet:
    def __init__(self, members: Sequence[Store], main: Store | None, catalog: Catalog) -> None:
        """`main` is the store that was named or found. `catalog` indexes several together, so that scores compare."""
        self.members, self._main, self._catalog = members, main, catalog

    @property
    def main(self) -> Store:
        assert self._main, "only the set of all stores can lack one"
        return self._main

    def existing(self) -> list[Store]:
        """List the members that exist or, if none does yet, the main one."""
        return [store for store in self.members if store.exists()] or ([self._main] if self._main else [])

    @property
    def today(self) -> date:
        """Some layouts count days in UTC and others locally. What has ended in either has ended."""
        return max((store.today for store in self.existing()), default=datetime.now(UTC).date())

    @property
    def wants_semantic_search(self) -> bool:
        """Only the main store decides, since a search by meaning may download a model."""
        return bool(self._main and self._main.settings.semantic)

    def catalog(self) -> Catalog:
        """Return one refreshed catalog of all the members. One whose settings are broken is skipped."""
        stores, sources = self.existing(), []
        if len(stores) == 1:
            return stores[0].catalog()
        for store in stores:
            try:
                sources.append(store.source)
            except MemfoldError as error:
                warn("skipped-store", f"skipped the store {store.root}: {error}")
        self._catalog.refresh(sources)
        return self._catalog

    def indexed_in(self, catalog: Catalog) -> dict[int, Store]:
        """Return the members by the number that the catalog's rows give for their store."""
        by_root = {store.root: store for store in self.members}
        return {number: by_root[source.scope.root] for number, source in catalog.sources.items()}

    def holding(self, name: str | os.PathLike[str], *, for_writing: bool = False) -> Store:
        """Return the member that has this note, or once had it. For a write, a name that two have is refused."""
        stores = self.existing()
        found = [store for store in stores if _has(store, name)] if stores[1:] else []
        if found[1:] and for_writing:
            message = f"`{name}` names a note in {found[0].root} and one in {found[1].root}. Choose with --store."
            raise MemfoldError("ambiguous", message)
        return found[0] if found else self.main

    def for_fact(self, type: str | None) -> Store:
        """Choose where a new fact goes. Beside a checkout's project memory, the user's own store takes most."""
        own, type = self.members[-1], (type or "").lower()
        return own if type in _PERSONAL_TYPES or (type in _OTHER_OWN_TYPES and own.exists()) else self.main

    def with_change(self, number: int | None) -> Store:
        """Return the member whose history has this change or, with no number, the latest write."""
        stores = self.existing()
        if not stores[1:]:
            return self.main
        if number is None:
            return max(stores, key=_time_of_latest_write)
        found = [store for store in stores if any(record.number == number for record in store.history().records())]
        if found[1:]:
            message = f"there is a change {number} in {found[0].root} and one in {found[1].root}. Choose with --store."
            raise MemfoldError("ambiguous", message)
        return found[0] if found else self.main


def _has(store: Store, name: str | os.PathLike[str]) -> bool:
    from memfold.storage.lineage import Lineage
    from memfold.store.finding import find_note

    try:
        with collecting_warnings():  # the chosen store gives its own again
            find_note(store.view(), name, reading=True)
    except MemfoldError as error:
        if error.code == "not-found":
            return bool(Lineage(store.history()).formerly_called(os.fspath(name).partition("@")[0]))
        return error.code in ("ambiguous", "moved")
    return True


def _time_of_latest_write(store: Store) -> tuple[str, float]:
    """History counts whole seconds. Within one, the file that was changed last decides."""
    history = store.history()
    latest = next((record.time for record in history.records() if record.is_active_write), "")
    return latest, history.file.stat().st_mtime if history.file.exists() else 0
