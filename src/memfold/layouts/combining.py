"""Planning `merge`: one note takes in another's text, names, tags, sources and links."""

import re
from typing import TYPE_CHECKING, Any

from memfold.catalog.likeness import is_same_text
from memfold.layouts import moving
from memfold.layouts.fact import Fact
from memfold.layouts.remembering import with_body
from memfold.markdown import body_edit
from memfold.markdown.folding import name_key
from memfold.markdown.note import Note, editable_text
from memfold.markdown.visibility import is_marked_private, is_public
from memfold.notices import some_of, warn

if TYPE_CHECKING:
    from memfold.layouts.planner import Fields, Planner

# These say what a note is, or when it was written, and stay as the kept one has them.
_OWN = (
    *("name", "title", "description", "type", "status", "visibility", "private", "id", "issue", "opensymphony"),
    *("created", "updated", "modified", "date", "timestamp", "generated", "verified", "recall_count", "last_recalled"),
    *("expires", "stale_after", "valid_from", "valid_until", "superseded_by", "originsessionid", "node_type"),
)
_CITATIONS = re.compile(r"^#+ Citations\s*$(.*)", re.MULTILINE | re.DOTALL)
_JOINED = ("tags", "tag", "aliases", "alias", "source", "sources", "metadata")


def merge(planner: "Planner", kept_path: str, gone_path: str, text: str | None, reason: str) -> None:
    change = planner.change
    editable_text(gone_path, change.note(gone_path).data)
    title = planner.title_of(change.note(gone_path))
    carried = moving.redirect(planner, gone_path, kept_path)
    kept = change.note(kept_path)
    if text and (cited := _CITATIONS.search(carried.body)) and not _CITATIONS.search(text):
        own = _CITATIONS.search(kept.body)
        text += f"\n\n{own[0].strip()}\n\n{cited[1].strip()}" if own else f"\n\n{cited[0]}"
    merged = Note(kept.path, with_new_text(planner, kept, text).encode()) if text else _with_text_of(carried, kept)
    planner.edit(kept, planner.with_fields(merged, _fields(planner, kept, carried, title)), reason)
    planner.forget(change.note(gone_path), reason)


def with_new_text(planner: "Planner", note: Note, text: str) -> str:
    return with_body(planner, note, Fact(text)).text


def _with_text_of(other: Note, kept: Note) -> Note:
    heading = other.opening_heading
    body = other.text[heading.end if heading else other.header.body_start :].strip()
    if not body or is_same_text(body, kept.body) or f"\n{body}\n" in f"\n{kept.body}\n":
        return kept
    return Note(kept.path, body_edit.append(editable_text(kept.path, kept.data), body).encode())


def _fields(planner: "Planner", kept: Note, other: Note, title: str) -> "Fields":
    own_names = {name_key(name) for name in (kept.stem, planner.title_of(kept))}
    names = {name_key(name): name for name in reversed([*kept.aliases, *other.aliases, title, other.stem])}
    sources = list(
        dict.fromkeys(text for note in (kept, other) for text in note.header.texts("metadata.source", "source"))
    )
    fields: dict[str, Any] = {
        "aliases": [name for key, name in reversed(names.items()) if key not in own_names],
        "tags": _tags(kept) + new_tags if (new_tags := [tag for tag in other.tags if tag not in kept.tags]) else None,
        "source": sources if sources[1:] else sources and sources[0],
        "sources": _union(kept.header.tree.get("sources"), other.header.tree.get("sources")),
    }
    mine, differing = _flat(kept), []
    for key, value in _flat(other).items():
        if key.lower() in (*_OWN, *_JOINED) or value == mine.get(key):
            continue
        if not mine.get(key):
            fields[key] = value
        elif isinstance(value, list) or isinstance(mine[key], list):
            fields[key] = _union(mine[key], value)
        else:
            differing.append(f"`{key}`")
    if differing:
        warn(f"the notes differ in {some_of(differing)}, and `{kept.id}` keeps its own. `undo` brings the other back.")
    if (is_public(kept) and not is_public(other)) or (is_marked_private(other) and not is_marked_private(kept)):
        fields["visibility"] = "private"
        warn(f"`{kept.id}` is now private, since `{other.id}` was.")
    return {key: value for key, value in fields.items() if value}


def _tags(note: Note) -> list[str]:
    """As the header spells them, if it lists them."""
    is_listed = isinstance(_flat(note).get("tags"), list)
    return note.header.texts("metadata.tags", "tags") if is_listed else note.tags


def _flat(note: Note) -> dict[str, Any]:
    nested = note.header.tree.get("metadata")
    return note.header.tree | (nested if isinstance(nested, dict) else {})


def _union(first: Any, second: Any) -> list[Any]:
    one, other = (value if isinstance(value, list) else [value] * bool(value) for value in (first, second))
    return one + [item for item in other if item not in one]
