"""Count how often each Long-Term page is read. A count is not an edit: hashes, plans and `undo` ignore it."""

from contextlib import suppress
from datetime import date

from memfold.errors import MemfoldError
from memfold.layouts.memorb import places
from memfold.markdown.header import Value
from memfold.markdown.header_edit import unset_field
from memfold.markdown.note import Note

DEFAULTS: dict[str, Value] = {"aliases": [], "orb_emotions": [], "recall_count": 0, "last_recalled": None}
COUNTERS = ("recall_count", "last_recalled")


def is_counted(path: str) -> bool:
    """Tell whether reads of a file are counted. They are for a page on a shelf, but not for its attachments."""
    return places.home_of(path) in places.SHELVES.values()


def missing_fields(note: Note) -> dict[str, Value]:
    present = {key.lower() for key in note.header.fields}
    return {key: default for key, default in DEFAULTS.items() if key not in present}


def count_of(note: Note) -> int:
    written = note.field("recall_count") or ""
    return int(written) if written.isdecimal() and len(written) < 10 else 0


def after_reading(note: Note, today: date) -> dict[str, Value]:
    return missing_fields(note) | {"recall_count": count_of(note) + 1, "last_recalled": today.isoformat()}


def without_counts(note: Note) -> bytes:
    """Return the page without the fields that counting sets or adds."""
    text = note.text
    for key, default in DEFAULTS.items():
        if key in COUNTERS or note.header.fields.get(key) == default:
            with suppress(MemfoldError):
                text = unset_field(text, key)
    return note.data if text == note.text else text.encode()
