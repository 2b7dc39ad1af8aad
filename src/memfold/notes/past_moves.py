"""Find the other side of a move between stores, which `history`, a purge and an undo must also reach."""

from pathlib import Path

from memfold.errors import MemfoldError
from memfold.markdown.names import note_path
from memfold.notes.lookup import Named
from memfold.notes.past import find_for_purge
from memfold.notices import collecting_warnings, warn
from memfold.storage.history import ChangeRecord
from memfold.storage.history_lookup import all_histories
from memfold.storage.lineage import Lineage
from memfold.store import discovery
from memfold.store.joint_history import Part
from memfold.store.session import Call
from memfold.store.store import Store


def other_part(call: Call, own: Store, change_id: str) -> Part | None:
    """Return what a change did in another store, if anything. Raise `MemfoldError` if that store is out of reach."""
    if not (store := _other_store(call, own, change_id)):
        return None
    store.is_write_requested = True  # the user's own move has already written there
    return next((Part(store, record) for record in store.history().records() if record.id == change_id), None)


def _other_store(call: Call, own: Store, change_id: str) -> Store | None:
    for store in call.stores.existing():
        if store is not own and store.history().number_of(change_id):
            return store
    own_file = own.history().file
    for history, is_in_place in all_histories(own.user_settings):
        if history.file != own_file and history.number_of(change_id):
            if call.caller.is_confined:
                raise MemfoldError("outside-store", "this server does not reach that store")
            if not is_in_place:
                raise MemfoldError("no-store", f"that store is no longer at {history.root}")
            known = (each for each in discovery.all_stores() if each.root == history.root)
            return call.session.open(next(known, None) or discovery.at(history.root, None, "")._replace(way="found"))
    return None


def copies_in_other_stores(call: Call, found: Named) -> list[Named]:
    """List each version of a note that a move between stores has left behind or made."""
    copies: list[Named] = []
    followed: set[tuple[Path, str]] = set()

    def follow(note: Named) -> None:
        moves = _moves_of(note)
        followed.update((note.store.root, change_id) for change_id in moves)
        for change_id, path in moves.items():
            try:
                part = other_part(call, note.store, change_id)
            except MemfoldError as error:
                cause = f"this note was moved to or from another store, where a copy may remain, and {error}"
                warn("not-erased", f"{cause.rstrip('.')}. Purge it there too.")
                continue
            if part and (part.store.root, change_id) not in followed:
                followed.add((part.store.root, change_id))
                copies.append(_note_in(part.store, part.record, path))
                follow(copies[-1])

    follow(found)
    return copies


def _moves_of(note: Named) -> dict[str, str]:
    """Return the id of each `move` change that touched a note or entry, with the path that it had then."""
    store, lineage = note.store, Lineage(note.store.history())
    moves = {number: record for number, record in lineage.records.items() if record.operation == "move"}
    if not moves:
        return {}
    try:
        with collecting_warnings():
            store.catalog()
            target = find_for_purge(store, lineage, note.name)
    except MemfoldError:  # the purge itself will report it
        return {}
    if target.key:
        return {record.id: target.path for record in moves.values() if record.note == target.id}
    versions = target.notes_in(lineage, store.source.scope.read(target.path) or b"")
    return {moves[state.change].id: state.path for each in versions for state in each.states if state.change in moves}


def _note_in(store: Store, record: ChangeRecord, path: str) -> Named:
    """Name the note that a move touched. `adopt` records no one note, and keeps each at its `path`."""
    lineage = Lineage(store.history())
    path = note_path(record.note) if record.note else path
    note = None if "#^" in record.note else lineage.in_change(record.number, path)
    return Named(store, lineage.id_of(note) if note else f"{record.note}@{lineage.history.shown_number(record.number)}")
