"""Read the header fields that a write has to keep or update."""

from typing import Any

from memfold.layout.planner import Fact
from memfold.markdown.note import Note, plain_text
from memfold.markdown.text import first_sentence, one_line
from memfold.secrets import redacted


def has_derived_description(note: Note) -> bool:
    """Whether the description was derived from the text, and so must follow it."""
    stated, derived = note.field("description") or "", Fact(note.body).completed().description
    return derived in (stated, plain_text(stated))


def updated_description(note: Note, body: str) -> str:
    """What follows a description that quotes the text. One that kept the text's markup keeps the new text's."""
    derived, stated = str(Fact(body).completed().description), note.field("description") or ""
    if stated == Fact(note.body).completed().description:
        return derived
    if plain_text(stated) == derived:
        return stated
    openings = (first_sentence(one_line(passage)) for passage in redacted(body).split("\n\n"))
    return next((opening for opening in openings if plain_text(opening) == derived), derived)


def field_values(note: Note, key: str) -> list[str]:
    """As `Note.field`, item by item."""
    return note.header.texts(f"metadata.{key}", key)


def header_tags(note: Note) -> list[str]:
    """As the header spells them, if it lists them."""
    is_listed = isinstance(flat_header(note).get("tags"), list)
    return field_values(note, "tags") if is_listed else note.tags


def flat_header(note: Note) -> dict[str, Any]:
    """With the fields under `metadata` among the others."""
    nested = note.header.tree.get("metadata")
    return note.header.tree | (nested if isinstance(nested, dict) else {})
