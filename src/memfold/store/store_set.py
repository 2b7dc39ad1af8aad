"""Stores that are read together as one memory. One store is a set of one."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import UTC, date, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from memfold.catalog.catalog import DAMAGE_ERRORS, Catalog, Searchable
from memfold.errors import MemfoldError, UsageError
from memfold.markdown.names import fold_case, name_key, note_id, note_path
from memfold.notices import collecting_warnings, warn
from memfold.storage.homes import key_of
from memfold.storage.scope import absolute
from memfold.storage.settings import user_settings
from memfold.store.discovery import LOCAL, PROJECT, SCOPES, USER
from memfold.store.store import Store

if TYPE_CHECKING:
    from memfold.store.ledger import Ledger

# An id that is in several stores starts with its scope or, where that is not enough, with its store's tag as well.
QUALIFIED_ID = re.compile(r"(?P<scope>user|local|project|store)(?:-(?P<tag>[0-9a-f]{6}))?:(?P<id>.+)", re.DOTALL)


def tag_of(root: Path) -> str:
    return key_of(root)[:6]


class StoreSet:
    """A set lasts for one command, and refreshes each member's catalog once."""

    def __init__(
        self,
        members: Sequence[Store],
        main: Callable[[], Store],
        ledger: Callable[[], "Ledger"],
        *,
        merged: Catalog | None = None,
        warn_of_setup: Callable[[], None] = lambda: None,
    ) -> None:
        """`merged` indexes all the members, where they may be too many to open each. A read calls `warn_of_setup`."""
        self.members, self._main, self._ledger, self._merged = members, main, ledger, merged
        self.warn_of_setup = warn_of_setup
        self._refreshed: dict[Store, Catalog | None] = {}
        # Why a member was skipped.
        self.failures: dict[Store, Exception] = {}

    @property
    def main(self) -> Store:
        """The store for a command that works on one."""
        return self._main()

    def existing(self) -> list[Store]:
        """List the members that exist or, if none does yet, the main one."""
        return [store for store in self.members if store.exists()] or ([] if self._merged else [self.main])

    def within(self, scope: str | None) -> list[Store]:
        """List the existing members of one scope or, given none, of all."""
        if scope is None:
            return self.existing()
        scope = checked_scope(scope)
        if not any(store.scope for store in self.members):
            raise UsageError("bad-usage", "a named store is used alone, and has no scope. Leave out --scope.")
        return [store for store in self.members if store.scope == scope and store.exists()]

    @property
    def today(self) -> date:
        """The latest day by any member's count, since some layouts count in UTC and others in local time."""
        return max((store.today for store in self.existing()), default=datetime.now(UTC).date())

    def catalog_of(self, store: Store) -> Catalog | None:
        """Return a member's refreshed catalog. Among several stores, one that cannot be read gives only a warning."""
        catalog = self._catalog_if_readable(store)
        if not catalog and self.existing() == [store]:
            raise self.failures[store]
        return catalog

    def readable_besides(self, own: Store, *, trusted_only: bool = False) -> dict[Store, Catalog]:
        """Return the refreshed catalogs of the other members, apart from those that cannot be read."""
        others = (each for each in self.members if each is not own and each.exists())
        wanted = (each for each in others if not trusted_only or each.is_trusted)
        return {each: catalog for each in wanted if (catalog := self._catalog_if_readable(each))}

    def _catalog_if_readable(self, store: Store) -> Catalog | None:
        if store not in self._refreshed:
            try:
                self._refreshed[store] = store.catalog()
            except (MemfoldError, OSError) as error:
                self._refreshed[store], self.failures[store] = None, error
                warn("skipped-store", f"skipped the store {store.root}: {error}")
        return self._refreshed[store]

    def forget_refreshes(self) -> None:
        """Refresh each catalog again when it is next needed, as after a write to several members."""
        self._refreshed.clear()

    def catalog(self, stores: Sequence[Store] | None = None) -> Searchable:
        """Return one refreshed catalog of these members, or of all."""
        self.warn_of_setup()
        if self._merged and stores is None:
            return self._merged_catalog(self._merged)
        parts = list(filter(None, map(self.catalog_of, self.existing() if stores is None else stores)))
        if len(parts) == 1:
            return parts[0]
        from memfold.catalog.joint import JointCatalog

        return JointCatalog(parts)

    def _merged_catalog(self, catalog: Catalog) -> Catalog:
        sources, read_once = [], cache(user_settings)
        for store in self.existing():
            try:
                store.user_settings = read_once()
                sources.append(store.source)
            except MemfoldError as error:
                warn("skipped-store", f"skipped the store {store.root}: {error}")
        catalog.refresh(sources)
        return catalog

    def by_key(self) -> dict[int, Store]:
        """Return the members by the key that a catalog's row gives for its store."""
        return {store.key: store for store in self.members}

    def holders(self, name: str) -> list[tuple[Store, str]]:
        """List each member that has a note with this id or name, and the note's path. A shared file counts once."""
        names = [name]
        if patterns := {pattern for store in self.members for pattern in store.layout.reading.syntax.links}:
            from memfold.markdown.links import pattern_links

            names += [link.target for link in pattern_links(name, patterns) if link.end == len(name)]
        found = self.catalog().tables.holders_of([each for name in names for each in _spellings(name)])
        members = self.by_key()
        by_file = {absolute(members[key].root, path): (members[key], path) for _, key, path in reversed(found)}
        return list(reversed(by_file.values()))

    def is_outside(self, store: Store) -> bool:
        """Tell whether a store is no part of this memory. One that a write has just made has a scope, and is part."""
        return not store.scope and store not in self.members

    def id_in(self, store: Store, id: str) -> str:
        return self.ids_in(store, [id])[id] if id else id

    def ids_in(self, store: Store, ids: Collection[str]) -> dict[str, str]:
        """Return the form in which a result gives each of a store's ids, so that other commands take it."""
        unique = self.unique_ids(store, ids)
        if not (ids and self.is_outside(store)):
            return unique
        ledger = self._ledger()
        given = {id: id if unique[id] == id and ledger.store_of(id) == store.root else tagged(store, id) for id in ids}
        ledger.give(dict.fromkeys(given.values(), store.root))
        return given

    def unique_ids(self, store: Store, ids: Collection[str], catalog: Searchable | None = None) -> dict[str, str]:
        """Prefix each of a store's ids that is also a name in another member.

        Pass a `catalog` that has all the members, if there is one already.
        """
        spellings = {id: _spellings(id) for id in ids}
        try:
            holders = self._holders_besides(store, {name for names in spellings.values() for name in names}, catalog)
        except DAMAGE_ERRORS:  # this may follow a write, which must not be run again as a read would be
            return {id: tagged(store, id) for id in ids}

        def unique(id: str) -> str:
            file = absolute(store.root, id.partition("#^")[0])
            found = (holder for name in spellings[id] for holder in holders.get(name, ()))
            rivals = [other for other, path in found if absolute(other.root, note_id(path)) != file]
            if store.layout.reading.is_reserved(path := note_path(id)):  # the catalog has no names for an index or log
                rivals += [each for each in self.members if each is not store and os.path.exists(each.root / path)]
            return qualified(store, id, rivals) if rivals else id

        return {id: unique(id) for id in ids}

    def _holders_besides(
        self, own: Store, names: set[str], catalog: Searchable | None
    ) -> dict[str, list[tuple[Store, str]]]:
        others = {key: store for key, store in self.by_key().items() if store is not own}
        if not (names and others):
            return {}
        with collecting_warnings():  # the caller did not ask about these stores, which may be untrusted
            catalogs = [catalog] if catalog else list(self.readable_besides(own).values())
        holders: dict[str, list[tuple[Store, str]]] = {}
        for name, key, path in (found for each in catalogs for found in each.tables.holders_of(names)):
            if key in others:
                holders.setdefault(name, []).append((others[key], path))
        return holders


def tagged(store: Store, id: str) -> str:
    """Prefix an id with its store's tag. This form means one note in any memory, and with a named store."""
    return f"{store.scope or 'store'}-{tag_of(store.root)}:{id}"


def qualified(store: Store, id: str, rivals: Iterable[Store]) -> str:
    """Prefix an id, to distinguish it from the notes of that name in the `rivals`."""
    is_only_one = store.scope and all(other is store or other.scope != store.scope for other in rivals)
    return f"{store.scope}:{id}" if is_only_one else tagged(store, id)


def _spellings(name: str) -> set[str]:
    """Return the forms in which the catalog may have a name."""
    name = name.strip().removeprefix("[[").removesuffix("]]").partition("#^")[0]
    id = note_id(name)
    return {fold_case(id), fold_case(f"../{id}"), name_key(id), name_key(name)}


def reaches_readers_of(wider: Store, other: Store) -> bool:
    """Tell whether everyone who reads `other` also reads `wider`."""
    return other.scope == LOCAL and wider.scope in (USER, PROJECT)


def checked_scope(scope: str) -> str:
    if (known := scope.strip().lower()) not in SCOPES:
        raise UsageError("bad-usage", f"--scope is user, local or project, not `{scope}`.")
    return known


def share_budget(stores: Sequence[Store], budget: int, size_within: Callable[[Store, int], int]) -> dict[Store, int]:
    """Give each store an equal share of a budget. What a small one does not use goes to the others.

    `size_within` says how much of a given room a store's text takes.
    """
    rooms = dict.fromkeys(stores, budget)
    sizes = {store: size_within(store, budget) for store in stores}
    for place, store in enumerate(sorted(stores, key=sizes.__getitem__)):
        if sizes[store] > (share := budget // (len(stores) - place)):
            rooms[store], sizes[store] = share, size_within(store, share)
        budget -= sizes[store]
    return rooms


def heading_of(store: Store) -> str:
    """Return the line that introduces a store's part of a text about several."""
    checkout = store.location.checkout
    base = checkout if checkout and store.root.is_relative_to(checkout) else store.root.parent
    folder = " ".join(store.root.relative_to(base).as_posix().split())
    about = {USER: "yours, in every project", LOCAL: "yours, in this project"}.get(str(store.scope), folder)
    return f"[scope {store.scope}: {about}]\n"
