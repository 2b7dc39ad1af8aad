"""A note of any layout as an OKF concept: its own keys and text, with what other readers need added."""

from typing import Any, NamedTuple

from memfold.catalog.reading import DATE_KEYS
from memfold.catalog.rows import Row
from memfold.disclosure import for_listing
from memfold.disclosure.public import PublicView, note_of
from memfold.exchange.privacy import Privacy
from memfold.layouts.okf import enriching
from memfold.layouts.okf.linking import Linker
from memfold.layouts.okf.project_memory import project_type, utc_moment
from memfold.markdown.encoding import as_utf8
from memfold.markdown.header import top_level_blocks
from memfold.markdown.header_edit import render_header
from memfold.markdown.note import Note


class Concept(NamedTuple):
    fields: dict[str, Any]
    text: str


def as_written_elsewhere(data: bytes) -> bytes:
    """Many readers stumble on UTF-16, a byte order mark, or CRLF in a header."""
    data = as_utf8(data).removeprefix(b"\xef\xbb\xbf")
    return data.replace(b"\r\n" if b"\n" in data else b"\r", b"\n")


def concept_of(note: Note, row: Row, kind: str, linker: Linker, privacy: Privacy | None) -> Concept:
    """`kind` is the type of a note that states none."""
    view = PublicView(note) if privacy else None
    shown = privacy.without_links_to_private_headings(view.shown) if privacy and view else note
    fields, body = linker.relinked_value(note.path, shown.header.tree), linker.relinked(note.path, shown.body)
    if privacy:
        fields = (privacy.without_private_values(privacy.censored(fields)) or {}) | {"visibility": "public"}
        body = privacy.censored(body)
    # All else is derived from what is left, so that nothing private comes back that way.
    draft = note if (fields, body) == (note.header.tree, note.body) else note_of(note.path, fields, body)
    title = privacy.title_of(note, row, draft, view) if privacy and view else row.title
    derived = _derived(draft, row._replace(title=title), kind)
    derived |= {key: for_listing(derived[key], draft.text) for key in ("title", "description") if key in derived}
    displaced = {f"original_{key}": fields[key] for key in derived if _would_be_lost(key, fields.get(key))}
    fields = {key: derived[key] for key in derived if key not in fields} | fields | derived | displaced
    body = enriching.with_citations(draft)[draft.header.body_start :]
    if fields == note.header.tree and not privacy and _is_sound(note):
        return Concept(fields, note.text[: note.header.body_start].lstrip() + body)
    return Concept(fields, render_header(fields) + "\n" * (not note.header.present) + body)


def _would_be_lost(key: str, value: Any) -> bool:
    """Whether the text that is derived for `key` cannot say what its mapping or list did."""
    return bool(value) and (isinstance(value, dict) or (isinstance(value, list) and key in ("timestamp", "status")))


def _is_sound(note: Note) -> bool:
    keys = [key for key, _, _ in top_level_blocks(note.header.source)]
    return not note.header.problem and len(keys) == len(set(keys))


def _derived(note: Note, row: Row, kind: str) -> dict[str, Any]:
    """The recommended fields that the note lacks, or has in a form that other readers would not take."""
    tree = note.header.tree
    types = note.header.texts("metadata.type", "type", "orb_type")
    is_dated = row.dated and "generated" not in tree
    candidates = {
        "type": types[0] if types else kind,
        "title": row.title,
        "description": note.description,
        "timestamp": _timestamp(note, row) if is_dated else None,
        "status": "archived" if row.retired and not note.field("superseded_by") else None,
    }
    derived: dict[str, Any] = {
        key: value
        for key, value in candidates.items()
        if value and not (isinstance(tree.get(key), str) and note.header.text(key))
    }
    if types[1:]:
        derived["types"] = types
    if not isinstance(tree.get("tags"), list) and (tags := note.tags):
        derived["tags"] = tags
    return enriching.recommended_fields(note, row.title) | derived if project_type(note.field("type")) else derived


def _timestamp(note: Note, row: Row) -> str:
    """The note's date, with the time of day if it states one. The file's own time would differ in a copy."""
    for key in DATE_KEYS:
        if (moment := utc_moment(note.field(key))) and moment.startswith(row.date):
            return moment
    return f"{row.date[:10]}T00:00:00Z"
