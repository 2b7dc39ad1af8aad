"""Planning changes to files whose paths the caller chose. Notes among them keep their index lines and log."""

from collections.abc import Mapping

from memfold.errors import MemfoldError
from memfold.layout.planner import Planner
from memfold.markdown.names import is_markdown, note_id
from memfold.markdown.note import Note
from memfold.notes import move as moving
from memfold.notices import warn
from memfold.store.writing import require_own


def is_note(planner: Planner, path: str) -> bool:
    return is_markdown(path) and not planner.reading.is_reserved(path)


def create(planner: Planner, path: str, text: str) -> None:
    require_own(planner, path)
    if not planner.change.scope.admits(path):
        raise MemfoldError("ignored", f"{path} is ignored by .memfold.toml and would not be found. Include it there.")
    planner.change.write(path, text)
    if is_note(planner, path):
        _announce(planner, planner.change.note(path))


def _announce(planner: Planner, note: Note) -> None:
    title = planner.title_of(note)
    if not planner.indexes.entries_for(note.path):
        planner.list_note(note.path, title, note.description, note.field("type"))
    planner.log("Create", note.path, title, note.description or "created")


def update(planner: Planner, path: str, text: str) -> None:
    require_own(planner, path)
    if text == planner.change.text(path):
        return
    if is_note(planner, path):
        old = planner.change.note(path)
        planner.edit(old, text, "changed text")
        # A note with no `description` was listed by its first sentence, which must not outlive the edit.
        if any(entry.hook == old.description for entry in planner.indexes.entries_for(path)):
            planner.reword(path, None, planner.change.note(path).description)
        return
    planner.change.write(path, text, shared=planner.reading.is_reserved(path))
    if planner.reading.is_index(path) and (cap := planner.index_rules.cap) and not cap.fits(text):
        warn(f"{path} is over its cap of {cap}, so its end is not loaded at start. Shorten it.")


def delete(planner: Planner, path: str) -> None:
    require_own(planner, path)
    if not is_note(planner, path):
        planner.change.delete(path)
    elif (outcome := planner.forget(planner.change.note(path), "forgotten")).path != path:
        warn(f"this layout archives what is deleted: {path} is now {outcome.path}.")


def move(planner: Planner, moves: Mapping[str, str]) -> None:
    """Move files of any kind in one pass over the links."""
    at_start = planner.startup_files()
    if fixed := next((path for path in moves if path in at_start or planner.reading.has_entries(path)), None):
        raise MemfoldError("reserved", f"this layout looks for {fixed} by its name, so it must stay. Edit it instead.")
    notes = {old: planner.change.note(old) for old in moves if is_note(planner, old)}
    entries = {old: planner.indexes.entries_for(old) for old in notes}
    for old in notes:
        if not is_note(planner, moves[old]):
            planner.indexes.remove(old)
    moving.relocate(planner, moves)
    for old, new in moves.items():
        if is_note(planner, new) and old in notes:
            planner.indexes.follow_move(old, new, entries[old], notes[old].field("type"))
            planner.log("Update", new, planner.title_of(planner.change.note(new)), f"moved from {note_id(old)}")
        elif is_note(planner, new):
            _announce(planner, planner.change.note(new))
