"""Choose the store that a note's name refers to, among all the scopes."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from memfold.errors import MemfoldError, UsageError
from memfold.markdown.names import note_id, note_path
from memfold.notices import collecting_warnings, some_of, warn
from memfold.storage.settings import real_path
from memfold.store import discovery
from memfold.store.discovery import LOCAL, PROJECT, USER
from memfold.store.note_lookup import not_found
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.store_set import QUALIFIED_ID, checked_scope, qualified, tag_of

# A `history` or a `purge` may also mean a note that is gone.
Purpose = Literal["read", "write", "history", "purge"]
# Of several trusted notes with one name, a reader gets the one that is nearest to the work.
_NEAREST_FIRST = (LOCAL, PROJECT, USER, None)


class Named(NamedTuple):
    """A store, and a note's name in it."""

    store: Store
    name: str


def locate_note(call: Call, given: str | os.PathLike[str], purpose: Purpose, scope: str | None = None) -> Named:
    """Find the store that has a note. For a write, a name that could mean notes in two stores is refused.

    Giving the scope `project` also allows a write in a store that is not trusted.
    """
    found = _locate(call, os.fspath(given), purpose, scope)
    if purpose in ("write", "purge"):
        found.store.is_write_requested = scope is not None and checked_scope(scope) == PROJECT
        if call.stores.is_outside(found.store):
            _keep_undo_possible(call, found.store)
    return found


def _keep_undo_possible(call: Call, other: Store) -> None:
    if call.session.scopes:
        call.session.ledger().add_store_written(other.root)
    else:
        warn("other-store", f"this note is in {other.root}. To undo this, name that store with --store.")


def name_beside(call: Call, first: Named, given: str | os.PathLike[str]) -> str:
    """Return the name of a second note, which must be in the same store as the first."""
    name = os.fspath(given)
    if call.stores.members == [first.store] and not QUALIFIED_ID.fullmatch(name):
        return name
    is_there = any(store is first.store for store, _ in call.stores.holders(name))
    second = Named(first.store, name) if is_there else _locate(call, name, "write", None)
    if second.store is not first.store:
        raise other_store_error(name, f"`{first.name}`")
    return second.name


def other_store_error(name: str, other: str) -> UsageError:
    advice = "Move it there first with `memfold move --scope`, or remove it with `memfold forget`."
    return UsageError("other-scope", f"`{name}` is not in the same store as {other}. {advice}")


def _locate(call: Call, name: str, purpose: Purpose, scope: str | None) -> Named:
    """Look for the name as an id that was given out, a prefixed id, a path, a note's name, and then a former name."""
    stores = call.stores.within(scope)
    if scope is None and (other := _given_earlier(call, name, purpose)):
        return other
    if (parts := QUALIFIED_ID.fullmatch(name.strip())) and not any(_has_file(store, name) for store in stores):
        name, given = parts["id"], name
        stores = [store for store in stores if _is_meant(store, parts["scope"], parts["tag"])]
        if not stores:
            raise MemfoldError("not-found", f"the store of `{given[:200]}` is not one of those used here.")
    if not stores:
        raise MemfoldError("not-found", f"the {scope} scope has no notes, so none is called `{name[:200]}`.")
    if len(call.stores.existing()) == 1 or not name.strip():
        return Named(stores[0], name)
    if os.path.isabs(name) and (store := _holding_file(stores, name)):
        return Named(store, name)
    present = [(store, path) for store, path in call.stores.holders(name) if store in stores]
    # The catalog lacks a note that is not searched, and a write must not take a namesake elsewhere for it.
    unlisted = (store for store in stores if all(store is not holder for holder, _ in present))
    present += [(store, note_path(name)) for store in unlisted if present and _is_unsearched(call, store, name)]
    if present:
        return _among_present(call, name, purpose, present, stores)
    if store := _holding_file(stores, name):
        return Named(store, name)
    return _among_past(call, name, purpose, stores)


def _among_present(
    call: Call, name: str, purpose: Purpose, present: list[tuple[Store, str]], stores: list[Store]
) -> Named:
    present.sort(key=lambda each: (not each[0].is_trusted, _NEAREST_FIRST.index(each[0].scope)))
    store, key = present[0][0], name.partition("#^")[2]
    holders = {each for each, _ in present}
    ids = [(each, note_id(path) + f"#^{key}" * bool(key)) for each, path in present]
    is_its_id = any(id == note_id(name) for _, id in ids)
    # Someone who knew a note of that name in another scope may mean that one. A purge cannot be taken back.
    if purpose == "purge" or (purpose == "write" and not is_its_id):
        past = [each for each in stores if each not in holders and _once_had(each, name)]
        ids += [(each, name) for each in past if not _moved_out(call, each, name)]
    if len(rivals := {each for each, _ in ids}) > 1:
        listed = some_of([f"`{qualified(each, id, rivals)}`" for each, id in ids], 10)
        if purpose in ("write", "purge"):
            raise MemfoldError("ambiguous", f"`{name}` names notes in several stores: {listed}. Give one of those ids.")
        warn("ambiguous-name", f"`{name}` names notes in several stores: {listed}. This is the first.")
    return Named(store, name)


def _among_past(call: Call, name: str, purpose: Purpose, stores: list[Store]) -> Named:
    past = [store for store in stores if _once_had(store, name)]
    moves = {store: moved for store in past if (moved := _moved_out(call, store, name))}
    if moves and purpose != "purge":
        moved = next(iter(moves.values()))
        message = f"`{name}` was moved to `{call.stores.id_in(*moved)}`, in the {moved.store.scope} scope."
        if purpose == "write":
            raise MemfoldError("moved", f"{message} Use that id.")
        warn("moved", message)
        return moved
    last = [store for store in past if store not in moves] or past
    if last[1:] and purpose in ("history", "purge"):
        listed = some_of([f"`{qualified(store, name, last)}`" for store in last], 10)
        raise MemfoldError("ambiguous", f"several stores had a note called `{name}`: {listed}. Give one of those.")
    if last or len(stores) == 1:
        return Named((last or stores)[0], name)
    if purpose == "purge" and call.store in stores:  # another replica of it may have had the note
        return Named(call.store, name)
    raise not_found(call.stores.catalog(stores).tables, note_id(name))


def _given_earlier(call: Call, name: str, purpose: Purpose) -> Named | None:
    """Find a note of another store whose id this caller was given. No other name leads out of the memory."""
    if call.caller.is_confined or not (root := call.session.ledger().store_of(name.strip())):
        return None
    if any(store.root == root for store in call.stores.members):
        return None
    parts = QUALIFIED_ID.fullmatch(name.strip())
    if not parts:
        with collecting_warnings():
            if call.stores.holders(name):
                # Otherwise a second `forget` of this memory's note would remove the other store's.
                call.session.ledger().withdraw(name.strip())
                return None
        if purpose == "purge" and any(_once_had(store, name) for store in call.stores.existing()):
            message = f"`{name}` could mean a note that was here, or one in {root}. Name its store with --store."
            raise MemfoldError("ambiguous", message)
    location = next((each for each in discovery.all_stores() if each.root == root), None)
    return location and Named(call.session.open(location), parts["id"] if parts else name)


def _is_meant(store: Store, scope: str, tag: str | None) -> bool:
    if tag:
        return tag_of(store.root) == tag
    if store.scope:
        return store.scope == scope
    from memfold.store.scopes import scopes_at

    # A program may pass a hit's id together with its store.
    return any((each.root, each.scope) == (store.root, scope) for each in scopes_at(real_path(".")).locations)


def _is_unsearched(call: Call, store: Store, name: str) -> bool:
    catalog = call.stores.catalog_of(store) if _has_file(store, name) else None
    return bool(catalog and note_path(name) in catalog.sweep_of(store.root).unsearched)


def _has_file(store: Store, name: str) -> bool:
    return os.path.lexists(f"{store.root}/{note_path(name)}")


def _holding_file(stores: list[Store], name: str) -> Store | None:
    """Return the innermost store that has this path, which is absolute or starts at the working directory."""
    file = Path(os.path.abspath(os.path.expanduser(name)))
    if os.path.isabs(name) or os.path.lexists(file):
        file = real_path(file.parent) / file.name
        holding = (store for store in stores if file.is_relative_to(store.root))
        if found := max(holding, key=lambda store: len(store.root.parts), default=None):
            return found
    return next((store for store in stores if not os.path.isabs(name) and _has_file(store, note_id(name))), None)


def _once_had(store: Store, name: str) -> bool:
    from memfold.notes.past import is_in_past

    with suppress(MemfoldError), collecting_warnings():
        return is_in_past(store, name)
    return False


def _moved_out(call: Call, store: Store, name: str) -> Named | None:
    """Return where the last note with this name went, if it was moved to another scope and is still there."""
    from memfold.storage.lineage import Lineage

    former = Lineage(store.history()).formerly_called(name, by_title=True)
    if not former or former[0].hash:
        return None
    for change in call.session.history().changes:
        if any(part.store is store and part.record.number == former[0].states[-1].change for part in change.parts):
            arrived = (Named(part.store, part.record.note) for part in change.parts if part.store is not store)
            return next((each for each in arrived if _has_file(each.store, each.name.partition("#^")[0])), None)
    return None
