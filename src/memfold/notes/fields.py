"""Read the header fields that a write has to keep or update."""

from typing import Any

from memfold.catalog.source import ReadingRules
from memfold.layout.planner import Fact
from memfold.markdown.note import Note
from memfold.markdown.outline import plain_text
from memfold.markdown.text import first_sentence, one_line
from memfold.secrets import redacted


def has_derived_description(note: Note) -> bool:
    """Tell whether the description was derived from the text, and so has to change with it."""
    current, derived = note.field("description") or "", Fact(note.body).completed().description
    return derived in (current, plain_text(current), f"{current}.")


def updated_description(note: Note, body: str) -> str:
    """Return the description for a new body, in a note whose description is derived from its text.

    If the old description kept the text's Markdown formatting, so does the new one.
    """
    derived, current = str(Fact(body).completed().description), note.field("description") or ""
    if current == Fact(note.body).completed().description:
        return derived
    if f"{current}." == Fact(note.body).completed().description:
        return derived.removesuffix(".")
    if plain_text(current) == derived:
        return current
    first_sentences = (first_sentence(one_line(passage)) for passage in redacted(body).split("\n\n"))
    return next((sentence for sentence in first_sentences if plain_text(sentence) == derived), derived)


def updated_title(reading: ReadingRules, note: Note, title: str, body: str) -> str | None:
    """Return the title for a new body, if the note's title is the first words of its text and those have changed."""
    if reading.naming:  # links use the title, and would break
        return None
    old, new = (Note("", f"\n{text}".encode(), note.syntax) for text in (note.body, body))
    if old.opening_heading or new.opening_heading or not body.strip():
        return None
    derived = Fact(body).completed().title
    return derived if derived != title == Fact(note.body).completed().title else None


def field_values(note: Note, key: str) -> list[str]:
    """Return a field's values as a list. Like `Note.field`, look under `metadata` too."""
    return note.header.texts(f"metadata.{key}", key)


def header_tags(note: Note) -> list[str]:
    """Return the tags as written in the header if it has a list of them, and the parsed tags otherwise."""
    is_listed = isinstance(flat_header(note).get("tags"), list)
    return field_values(note, "tags") if is_listed else note.tags


def flat_header(note: Note) -> dict[str, Any]:
    """Return the header's fields, with those under `metadata` moved to the top level."""
    nested = note.header.tree.get("metadata")
    return note.header.tree | (nested if isinstance(nested, dict) else {})
