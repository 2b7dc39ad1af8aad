"""The `where` command."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.storage.obsidian import vault_at
from memfold.store.command import Arguments, Result, command
from memfold.store.discovery import PROJECT
from memfold.store.session import Call
from memfold.terminal import Output, Pen, with_tilde

if TYPE_CHECKING:
    from memfold.store.scopes import Scopes


@dataclass(kw_only=True)
class ScopeStore:
    """A store of one scope. One that does not exist yet is made by its first write."""

    scope: str
    path: str
    layout: str
    trusted: bool


@dataclass(kw_only=True)
class Located(Result):
    """`path` is the store for a command that works on one, such as `lint`. If it is named, there are no `scopes`.

    `default_path` is the store that takes a fact when no scope is given.
    """

    path: str
    layout: str
    reason: str
    exists: bool
    scopes: list[ScopeStore] = field(default_factory=list)
    default_path: str | None = None
    disabled: bool = False


@command("read", "memfold where", is_public=True)
def where(call: Call) -> Located:
    """Say which stores a command that is run here would use, and why."""
    try:
        store = call.store
    except MemfoldError:
        if not (call.session.scopes and call.session.scopes.locations):
            raise
        store = call.stores.existing()[0]  # this raises too, unless another scope can still be read
    found = Located(path=str(store.root), layout=store.layout.name, reason=store.location.reason, exists=store.exists())
    if scopes := call.session.scopes:
        from memfold.notes.placement import default_location

        call.stores.warn_of_setup()
        found.scopes = _scope_stores(call, scopes)
        found.disabled = call.session.project.disabled_at is not None
        if not scopes.nearest and (vault := vault_at(scopes.checkout)):
            advice = "Name it with --store, or run `memfold init --layout plain` in it."
            warn("vault-not-used", f"{vault} is an Obsidian vault, but not yet a store. {advice}")
        with suppress(MemfoldError):  # there is already a warning about it
            found.default_path = str(default_location(scopes).root)
    return found


def _scope_stores(call: Call, scopes: "Scopes") -> list[ScopeStore]:
    stores = list(call.stores.members)
    if call.session.project.is_repository and not any(store.scope == PROJECT for store in stores):
        with suppress(MemfoldError):
            stores.append(call.session.open(scopes.for_new_fact(PROJECT)))
    return [
        ScopeStore(scope=str(store.scope), path=str(store.root), layout=store.layout.name, trusted=store.is_trusted)
        for store in stores
    ]


@where.renderer
def _render(result: Located, request: Arguments, pen: Pen) -> Output:
    yield pen(result.path, "bold")
    yield f"layout: {result.layout}"
    yield pen(f"because {result.reason}" + ("" if result.exists else "; the first write makes it"))
    yield from [""] * bool(result.scopes)
    for each in result.scopes:
        remarks = (
            each.layout,
            "" if os.path.isdir(each.path) else "no notes yet",
            "new facts go here" * (each.path == result.default_path),
        )
        distrust = pen("  not trusted; see `memfold trust --help`", "yellow") * (not each.trusted)
        yield f"{each.scope:8} {pen(with_tilde(each.path))}  {pen(', '.join(filter(None, remarks)), 'dim')}{distrust}"
    if result.disabled:
        yield pen("memory is off for this project; `memfold enable` turns it on", "yellow")
