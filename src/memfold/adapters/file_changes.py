"""Create, update, delete and move files at paths that the caller chose. For a note, also update the index and log."""

from collections.abc import Mapping

from memfold.errors import MemfoldError
from memfold.markdown.names import is_markdown, note_id
from memfold.markdown.note import Note
from memfold.notes import move as moving
from memfold.notes.verbs import verbs_of
from memfold.notices import warn
from memfold.store.transaction import Transaction
from memfold.store.view import StoreView
from memfold.store.writes import require_changeable


def is_note(view: StoreView, path: str) -> bool:
    return is_markdown(path) and not view.reading.is_reserved(path)


def create(tx: Transaction, path: str, text: str) -> None:
    require_changeable(tx, path)
    if not tx.scope.includes(path):
        raise MemfoldError(
            "ignored", f"{path} is excluded by .memfold.toml, so recall would miss it. Include it there."
        )
    tx.change.write(path, text)
    if is_note(tx, path):
        _index_and_log(tx, tx.change.note(path))


def _index_and_log(tx: Transaction, note: Note) -> None:
    title = tx.title_of(note)
    if not tx.indexes.entries_for(note.path):
        tx.list_note(note.path, title, note.description, note.field("type"))
    tx.log("Create", note.path, title, note.description or "created")


def update(tx: Transaction, path: str, text: str) -> None:
    require_changeable(tx, path)
    if text == tx.change.text(path):
        return
    if is_note(tx, path):
        old = tx.change.note(path)
        verbs_of(tx).edit(old, text, "changed text")
        # A note with no `description` is listed by its first sentence, which the edit may have changed.
        if any(entry.summary == old.description for entry in tx.indexes.entries_for(path)):
            tx.reword(path, None, tx.change.note(path).description)
        return
    tx.change.write(path, text, shared=tx.reading.is_reserved(path))
    if tx.reading.is_index(path) and (cap := tx.planner.index_rules.cap) and not cap.fits(text):
        warn("index-full", f"{path} is over its cap of {cap}, so its end is not loaded at start. Shorten it.")


def delete(tx: Transaction, path: str) -> None:
    require_changeable(tx, path)
    if not is_note(tx, path):
        tx.change.delete(path)
    elif (outcome := verbs_of(tx).forget(tx.change.note(path), "forgotten")).path != path:
        warn("archived", f"this layout archives notes instead of deleting them: {path} is now {outcome.path}.")


def move(tx: Transaction, moves: Mapping[str, str]) -> None:
    """Move files of any kind and update the links to them, in one pass."""
    startup_files = tx.planner.startup_files()
    if fixed := next((path for path in moves if path in startup_files or tx.reading.has_entries(path)), None):
        raise MemfoldError("reserved", f"this layout expects {fixed} at that path, so it cannot move. Edit it instead.")
    notes = {old: tx.change.note(old) for old in moves if is_note(tx, old)}
    entries = {old: tx.indexes.entries_for(old) for old in notes}
    for old in notes:
        if not is_note(tx, moves[old]):
            tx.indexes.remove(old)
    moving.relocate(tx, moves)
    for old, new in moves.items():
        if is_note(tx, new) and old in notes:
            tx.indexes.follow_move(old, new, entries[old], notes[old].field("type"))
            tx.log("Update", new, tx.title_of(tx.change.note(new)), f"moved from {note_id(old)}")
        elif is_note(tx, new):
            _index_and_log(tx, tx.change.note(new))
