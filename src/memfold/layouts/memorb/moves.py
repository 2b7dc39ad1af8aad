"""Move and archive orbs. A bundle or an island moves as a whole."""

import os

from memfold.errors import MemfoldError
from memfold.layouts.memorb import places
from memfold.layouts.memorb.pages import free_path, is_taken
from memfold.markdown.names import folder_of, note_id, stem_of, without_suffix
from memfold.markdown.note import Note
from memfold.notes import forget as forgetting
from memfold.notes import move as moving
from memfold.store.transaction import Transaction
from memfold.store.view import StoreView


def owner_of(view: StoreView, path: str) -> str | None:
    return next(filter(view.files.exists, view.reading.owners_of(path)), None)


def moves_for(tx: Transaction, path: str, new: str) -> dict[str, str]:
    """A bundle moves whole, and its folder keeps the name of its orb."""
    if stem_of(path) == places.MOC:  # and so does an island
        name = stem_of(folder_of(new)) if stem_of(new) == places.MOC else stem_of(new)
        if tx.change.exists(f"{places.ISLANDS}/{name}"):
            raise MemfoldError("exists", f"the island `{name}` already exists. Choose another name.")
        return folder_moves(tx, folder_of(path), f"{places.ISLANDS}/{name}")
    if not places.is_bundle(path):
        return {path: new}
    new = f"{places.home_of(path)}/{stem_of(new)}.md" if folder_of(new) == folder_of(path) else new
    new = new if places.is_bundle(new) else f"{without_suffix(new)}/{stem_of(new)}.md"
    if folder_of(new).lower() != folder_of(path).lower() and is_taken(tx, f"{folder_of(new)}.md"):
        raise MemfoldError("exists", f"{folder_of(new)} already exists. Choose another name.")
    return folder_moves(tx, folder_of(path), folder_of(new)) | {path: new}


def folder_moves(tx: Transaction, old: str, new: str) -> dict[str, str]:
    if places.is_in(new, old):
        raise MemfoldError("bad-name", f"{old} cannot be moved into itself. Choose another place.")
    moves: dict[str, str] = {}
    real = tx.scope.locate(old)
    for parent, _, names in os.walk(real):
        inner = os.path.relpath(parent, real).replace(os.sep, "/")
        inner = "" if inner == "." else f"/{inner}"
        moves |= {f"{old}{inner}/{name}": f"{new}{inner}/{name}" for name in sorted(names)}
        tx.change.vacated_folders.append(old + inner)
    return moves


def require_movable(view: StoreView, note: Note) -> None:
    if note.path in places.FIXED:
        raise MemfoldError(
            "reserved", f"{note.path} is read at every start, and must stay. Change it with `memfold edit`."
        )
    if owner := owner_of(view, note.path):
        raise MemfoldError(
            "attachment", f"{note.path} is an attachment, and goes where its orb goes. Name `{note_id(owner)}`."
        )


def archive(tx: Transaction, note: Note) -> str:
    """Move an orb, a bundle or a whole island to the Dump, under the name of its shelf."""
    require_movable(tx, note)
    if places.is_in(note.path, places.DUMP):
        raise MemfoldError("archived", f"`{note.id}` is already archived. Only --purge deletes it.")
    is_island = note.stem == places.MOC
    if is_island:
        forgetting.drop_pointers(tx, note.path, [places.IDENTITY])
    home = places.ISLANDS if places.is_in(note.path, places.ISLANDS) else places.home_of(note.path)
    new = free_path(tx, f"{places.DUMP}/{stem_of(home)}", stem_of(folder_of(note.path)) if is_island else note.stem)
    moves = folder_moves(tx, folder_of(note.path), note_id(new)) if is_island else moves_for(tx, note.path, new)
    moving.relocate(tx, moves, in_full=True)
    path = moves[note.path]
    tx.set_fields(path, {"status": "archived", "archived_at": tx.today.isoformat()})
    return path
