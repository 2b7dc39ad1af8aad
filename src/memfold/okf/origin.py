"""A note's way back. Where folders have a meaning, a note that a conversion takes out of one says where it lay."""

from collections.abc import Iterable
from contextlib import suppress

from memfold.errors import MemfoldError
from memfold.layout.naming import checked_id
from memfold.markdown.header_edit import set_field
from memfold.markdown.names import folder_of, note_id, note_path
from memfold.markdown.note import Note
from memfold.store.view import StoreView

# Its value is `LAYOUT:ID`.
HOME_KEY = "migrated_from"


def homes_left(source: StoreView, layout: str, concepts: Iterable[Note]) -> dict[str, str]:
    """The value of `HOME_KEY` for each concept that would need one. A note keeps the first that it was given."""
    if source.planner.one_fact:  # facts lie side by side
        return {}
    filed = (note for note in concepts if folder_of(note.path) and not note.field(HOME_KEY))
    return {note.path: f"{layout}:{note_id(note.path)}" for note in filed}


def homes_in(layout: str, source: StoreView) -> dict[str, str]:
    """For each of the source's notes that came from a store of this layout, its path there."""
    homes = {}
    for row in source.tables.notes():
        data = source.scope.read(row.path) or b""
        home = Note(row.path, data).field(HOME_KEY) if HOME_KEY.encode() in data else None
        if home and home.startswith(f"{layout}:"):
            with suppress(MemfoldError):  # a path that no store could hold is passed over
                homes[row.path] = note_path(checked_id(home.partition(":")[2]))
    return homes


def at_home(source: StoreView, concept: Note) -> Note:
    """With the type that it had there, if that had to give way."""
    type = concept.field("original_type")
    text = source.without_fields(concept, [HOME_KEY, "original_type"] if type else [HOME_KEY])
    for key in ("type", source.planner.key_path("type", concept)) if type else ():
        text = set_field(text, key, type)
    return Note(concept.path, text.encode())
