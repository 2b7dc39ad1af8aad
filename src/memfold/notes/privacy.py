"""Keep secrets, and text that is marked private, out of the project scope."""

import re
from collections.abc import Iterable

from memfold.catalog.tables import Row
from memfold.disclosure.marks import marks_in, yaml_marks_in
from memfold.disclosure.passages import PrivatePassages
from memfold.disclosure.visibility import is_marked_private
from memfold.errors import MemfoldError
from memfold.layout.planner import Fact
from memfold.markdown.index_file import IndexFile
from memfold.markdown.note import Note
from memfold.secrets import secrets_in
from memfold.store.view import StoreView

_PRIVATE_TAGS = ("private", "confidential")


def require_new_fact_fit_for_team(fact: Fact, text: str) -> None:
    """Refuse a new fact if any part of it is marked private. `text` is as it was given, with any header."""
    if _is_private(Note("", text.encode())) or _has_private_field(fact):
        raise _private_text_error()


def require_note_fit_for_team(view: StoreView, row: Row, fact: Fact) -> None:
    """Refuse a saved note or entry if it, or its index line, holds a secret or is marked private."""
    note = view.files.note(row.path)
    lines = [entry.link.string for entry in view.indexes.entries_for(row.path)]
    if secrets := secrets_in("\n".join([fact.text if row.part else note.text, *lines])):
        problem = f"`{row.id}` holds what looks like a secret ({secrets[0].kind}), so it cannot go to the project scope"
        raise MemfoldError("secret", f"{problem}. Take the secret out with `memfold edit`.")
    is_private = _is_private_entry(note, row) if row.part else _is_private(note)
    if is_private or _has_private_field(fact) or _has_private_index_line(view, row.path):
        raise _private_text_error()


def require_no_new_private_text(before: str, after: str) -> None:
    """Refuse an edit that adds a private passage. Marking text that the team already has is allowed."""
    after = after.replace("\r\n", "\n")
    known = {*re.findall(r"\w+", before.lower()), *_PRIVATE_TAGS}
    passages = (after[start:end].lower() for start, end in PrivatePassages(after).spans)
    if not all(known.issuperset(re.findall(r"\w+", passage)) for passage in passages):
        raise _private_text_error()


def _private_text_error() -> MemfoldError:
    problem = "this is marked private, and the project scope is for everyone who has the repository"
    return MemfoldError("private-text", f"{problem}. Take out what is private, or keep it in the local scope.")


def _is_private(note: Note) -> bool:
    """Tell whether a note is marked private, in whole or in part."""
    header = note.text[: note.header.body_start]
    has_marks = _private_lines(note) or marks_in(header) or yaml_marks_in(header)
    return bool(has_marks) or _has_private_tag(note.tags) or is_marked_private(note)


def _is_private_entry(file: Note, row: Row) -> bool:
    """Tell whether an entry is private: its whole file is, or it overlaps a private passage."""
    header = Note("", file.text[: file.header.body_start].encode())
    lines = range(row.first_line, row.first_line + row.line_count)
    return _is_private(header) or is_marked_private(file) or not _private_lines(file).isdisjoint(lines)


def _has_private_field(fact: Fact) -> bool:
    texts = filter(None, (fact.title, fact.description, fact.source, fact.why, fact.how))
    has_marks = any(PrivatePassages(text.replace("\r\n", "\n")).spans for text in texts)
    return has_marks or fact.visibility == "private" or _has_private_tag(fact.tags or ())


def _has_private_tag(tags: Iterable[str]) -> bool:
    return any(tag.lower().partition("/")[0] in _PRIVATE_TAGS for tag in tags)


def _has_private_index_line(view: StoreView, path: str) -> bool:
    for index in map(view.files.note, view.indexes.above(path)):
        lines = {entry.line for entry in IndexFile(index.path, index.text).entries_for(path)}
        if lines & _private_lines(index):
            return True
    return False


def _private_lines(note: Note) -> set[int]:
    """Return the lines of the file, counted from 0, that are wholly or partly in a private passage."""
    body, first = note.body.replace("\r\n", "\n"), note.text.count("\n", 0, note.header.body_start)
    return {
        first + line
        for start, end in PrivatePassages(body).spans
        for line in range(body.count("\n", 0, start), body.count("\n", 0, end - 1) + 1)
    }
