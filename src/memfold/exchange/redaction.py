"""A public note without the parts that its author never meant for a reader."""

import re
from typing import Any

from memfold.errors import MemfoldError
from memfold.layouts.okf.enriching import type_of
from memfold.layouts.okf.linking import Splice, spliced, with_wikilink
from memfold.layouts.okf.project_memory import CAPSULE, NAMESPACE, project_type
from memfold.markdown.header_edit import render_header
from memfold.markdown.lines import line_at
from memfold.markdown.note import Note
from memfold.markdown.outline import Outline

# `PRIVATE_LINE` however it is typed, unless it is quoted as code. The lines indented under it go with it.
_PRIVATE_LINE = re.compile(
    r"^([ \t]*+).*(?<!`)<!--[^\S\n]*private[^\S\n]*-->.*\n?(?:\1[ \t]+\S.*\n?)*", re.MULTILINE | re.IGNORECASE
)
# A legacy capsule quotes the tracker's comments under these headings, and marks no line.
_LEGACY_COMMENTS = re.compile(
    r"^## (?:Decisions and actions|Follow-ups and risks)\b.*\n(?:(?!##? |<!-- END).*\n)*", re.MULTILINE | re.IGNORECASE
)
# These tell of the machine that captured it, and not of the work.
_CAPTURE_WARNINGS = re.compile(r"^## Capture warnings\b.*\n(?:(?!##? |<!-- END).*\n)*", re.MULTILINE | re.IGNORECASE)
_COMMENT_OPENING = re.compile(r"^ {0,3}<!--|%%", re.MULTILINE)
# `[//]: # (…)` defines a link that nothing uses.
_DEFINITION_AS_COMMENT = re.compile(r"""^ {0,3}\[[^\]\n]+\]:[ \t]*(?:#|<>)[ \t]+["'(].*\n?""", re.MULTILINE)
_PRIVATE_KINDS = re.compile("comment|snapshot|workpad|session", re.IGNORECASE)


def redacted(note: Note) -> Note:
    _require_closed_comments(note)
    if "<!--" in note.text:
        header = _PRIVATE_LINE.sub("", note.text[: note.header.body_start])
        note = Note(note.path, (header + _PRIVATE_LINE.sub("", note.body)).encode())
    fields, body = _redacted_fields(note.header.tree), _without_comments(_without_a_capsules_asides(note))
    if isinstance(own := fields.get(NAMESPACE), dict):
        own.pop("warnings", None)
    is_whole = (fields, body) == (note.header.tree, note.body) and "#" not in note.header.source
    return note if is_whole else note_of(note.path, fields, body)


def note_of(path: str, fields: dict[str, Any], body: str) -> Note:
    """It has a header even with no fields, so that the body is never read as one."""
    return Note(path, ((render_header(fields) or "---\n---\n") + body).encode())


def _require_closed_comments(note: Note) -> None:
    """Viewers hide all that follows an open one, and only its author knows where it should end."""
    for found in _COMMENT_OPENING.finditer(note.text, note.header.body_start):
        if not note.outline.hides(found.end() - 1):
            place = f"{note.path}:{line_at(note.text, found.start())}"
            message = f"nothing was exported: {place} opens a comment that is never closed. Close it, or remove it."
            raise MemfoldError("private-leak", message)


def _without_a_capsules_asides(note: Note) -> str:
    if project_type(type_of(note)) != CAPSULE:
        return note.body
    body = _CAPTURE_WARNINGS.sub("", note.body)
    is_legacy = not note.header.text(f"{NAMESPACE}.source_hash")
    return _LEGACY_COMMENTS.sub("", body) if is_legacy else body


def _without_comments(text: str) -> str:
    outline = Outline(text)
    spans = [
        (start, end + (text[start - 1 : start] in ("", "\n") and text[end : end + 1] == "\n"))
        for start, end in outline.comments
    ]
    spans += [found.span() for found in _DEFINITION_AS_COMMENT.finditer(text) if not outline.hides(found.start())]
    return spliced(text, (Splice(start, end, "") for start, end in sorted(spans))) if spans else text


def _redacted_fields(tree: dict[str, Any]) -> dict[str, Any]:
    pairs = ((key, _redacted_value(item)) for key, item in tree.items() if key != "originSessionId")
    return {key: item for key, item in pairs if item is not None}


def _redacted_value(tree: Any) -> Any:
    """None for a reference to a tracker's comment, a snapshot or a session."""
    tree = with_wikilink(tree)
    if isinstance(tree, list):
        kept = [item for item in map(_redacted_value, tree) if item is not None]
        return kept if kept or not tree else None
    if not isinstance(tree, dict):
        return _without_comments(tree)
    is_private = _PRIVATE_KINDS.search(str(tree.get("kind", ""))) and ("id" in tree or "url" in tree)
    return None if is_private else _redacted_fields(tree)
