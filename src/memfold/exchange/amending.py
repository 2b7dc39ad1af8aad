"""Giving an imported note the fields that its new layout asks for. A value that gives way is kept beside it."""

import re

from memfold.layouts.planner import Fields, Planner
from memfold.markdown.header import typed
from memfold.markdown.lines import newline_of
from memfold.markdown.note import Note
from memfold.markdown.scalars import render_field


def amended(planner: Planner, note: Note, fields: Fields) -> Note:
    """The old value of `type` is kept as `original_type`, and so on."""
    fields = {key: value for key, value in fields.items() if value is not None and value != note.field(key)}
    if not fields:
        return note
    tree = note.header.tree
    olds = {key: tree[key] if isinstance(tree.get(key), dict) else note.field(key) for key in fields}
    displaced = {key: old for key, old in olds.items() if old and not _is_kept(note, key)}
    if quickly := _in_one_splice(planner, note, fields, list(displaced)):
        return quickly
    kept: Fields = {f"original_{key}": old for key, old in displaced.items()}
    return Note(note.path, planner.with_fields(note, fields | kept).encode())


def _is_kept(note: Note, key: str) -> bool:
    return bool(note.field(f"original_{key}") or note.header.tree.get(f"original_{key}"))


def _in_one_splice(planner: Planner, note: Note, fields: Fields, displaced: list[str]) -> Note | None:
    """Setting keys one by one parses the header thrice for each. Most headers are flat, and need only more lines."""
    header, newline = note.header, newline_of(note.text)
    source, expected = header.source, dict(header.fields)
    for key in displaced:
        source = re.sub(rf"^{re.escape(key)}:", f"original_{key}:", source, flags=re.MULTILINE)
        expected[f"original_{key}"] = expected.pop(key, None)
    if not header.present or any(key in expected or planner.key_path(key, note) != key for key in fields):
        return None
    source += "".join(line + newline for key, value in fields.items() for line in render_field(key, value))
    text = note.text[: header.start] + source + note.text[header.start + len(header.source) :]
    result = Note(note.path, text.encode())
    return result if not result.header.problem and result.header.fields == expected | typed(fields) else None
