"""Move and archive orbs. A bundle or an island moves as a whole."""

import os

from memfold.errors import MemfoldError
from memfold.layouts.memorb import places
from memfold.layouts.memorb.pages import free_path, is_taken
from memfold.markdown.names import folder_of, note_id, stem_of, without_suffix
from memfold.markdown.note import Note
from memfold.notes.forget import drop_pointers
from memfold.notes.move import relocate
from memfold.store.transaction import Transaction
from memfold.store.view import StoreView


def owner_of(view: StoreView, path: str) -> str | None:
    """Return the orb that a file is attached to, or None if it is not an attachment."""
    return next(filter(view.files.exists, view.reading.owners_of(path)), None)


def moves_for(tx: Transaction, path: str, new: str) -> dict[str, str]:
    """Return every file that moves with an orb, and its new path. A bundle's folder is renamed with its orb."""
    if stem_of(path) == places.MOC:  # moving an island's map moves the island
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
    """Return the new path of every file in a folder, and mark its folders for removal."""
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
    if note.path in places.STARTUP_PAGES:
        raise MemfoldError(
            "reserved", f"{note.path} is a start-up file, so it must stay where it is. Change it with `memfold edit`."
        )
    if owner := owner_of(view, note.path):
        raise MemfoldError(
            "attachment", f"{note.path} is an attachment, so it moves with its orb. Name `{note_id(owner)}`."
        )


def archive(tx: Transaction, note: Note) -> str:
    """Move an orb, a bundle or an island to the Dump, into a folder named after its own. Return its new path."""
    require_movable(tx, note)
    if places.is_in(note.path, places.DUMP):
        raise MemfoldError("archived", f"`{note.id}` is already archived. To delete it, pass --purge.")
    is_island = note.stem == places.MOC
    if is_island:
        drop_pointers(tx, note.path, [places.IDENTITY])
    home = places.ISLANDS if places.is_in(note.path, places.ISLANDS) else places.home_of(note.path)
    new = free_path(tx, f"{places.DUMP}/{stem_of(home)}", stem_of(folder_of(note.path)) if is_island else note.stem)
    moves = folder_moves(tx, folder_of(note.path), note_id(new)) if is_island else moves_for(tx, note.path, new)
    relocate(tx, moves, full_paths=True)
    path = moves[note.path]
    tx.set_fields(path, {"status": "archived", "archived_at": tx.today.isoformat()})
    return path
