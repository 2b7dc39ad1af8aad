"""Choose between a checkout's project memory and the user's own memory of that project.

`capture` makes project memory in the checkout, which is then the nearest store. That must not hide the user's notes,
nor take their new facts into a folder that may be shared.
"""

import os
from collections.abc import Mapping
from typing import Any

from memfold.errors import MemfoldError
from memfold.storage.lineage import Lineage
from memfold.store.command import Result, operation
from memfold.store.finding import find_note
from memfold.store.store import Store

_PERSONAL_TYPES = ("user", "feedback")
_OTHER_OWN_TYPES = ("", "project", "reference")
# The argument with which a command names a note.
_NOTE_ARGUMENTS = ("supersedes", "id", "first")


def store_for(store: Store, own: Store, command: str, request: Mapping[str, Any], *, writes: bool) -> Store:
    name = next((request[key] for key in _NOTE_ARGUMENTS if request.get(key)), None)
    if name and own.exists() and _has(own, name):
        if not _has(store, name):
            return own
        if writes:
            message = f"`{name}` names a note in {store.root} and one in {own.root}. Choose with --store."
            raise MemfoldError("ambiguous", message)
    if command == "remember" and not name and not request.get("issue"):
        type = (request.get("type") or "").lower()
        return own if type in _PERSONAL_TYPES or (type in _OTHER_OWN_TYPES and own.exists()) else store
    if command == "undo" and own.exists():
        number = request.get("change")
        return max((store, own), key=_time_of_latest_write) if number is None else _with_change(store, own, number)
    return store


def _with_change(store: Store, own: Store, number: int) -> Store:
    """Each store numbers its own changes, and `history ID` gives those of the store that has the note."""
    found = [each for each in (store, own) if any(record.number == number for record in each.history().records())]
    if found[1:]:
        message = f"there is a change {number} in {store.root} and one in {own.root}. Choose with --store."
        raise MemfoldError("ambiguous", message)
    return found[0] if found else store


def _has(store: Store, name: str) -> bool:
    try:
        _find(store, name)
    except MemfoldError as error:
        if error.code == "not-found":
            return bool(Lineage(store.history()).formerly_called(os.fspath(name).partition("@")[0]))
        return error.code in ("ambiguous", "moved")
    return True


@operation("admin-read", "")
def _find(store: Store, name: str) -> Result:
    """An operation of its own, so that its warnings, and any damage to the catalog, stay with this store."""
    find_note(store, store.catalog().tables, name, reading=True)
    return Result()


def _time_of_latest_write(store: Store) -> tuple[str, float]:
    """History counts whole seconds. Within one, the file that was changed last decides."""
    history = store.history()
    latest = next((record.time for record in history.records() if record.is_standing_write), "")
    return latest, history.file.stat().st_mtime if history.file.exists() else 0
