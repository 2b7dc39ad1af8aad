"""Keep text that is marked private out of a store that a team reads.

`write` checks every change with `refuse_new_private_text`. Saving a fact can drop a mark, such as a comment in its
header or on its old index line, so `remember` and `move` also check the fact as it was given.
"""

import re
from collections.abc import Iterable

from memfold.catalog.tables import Row
from memfold.disclosure.marks import marks_in, yaml_marks_in
from memfold.disclosure.passages import PrivatePassages
from memfold.disclosure.visibility import is_marked_private
from memfold.errors import MemfoldError
from memfold.layout.planner import Fact
from memfold.markdown.index_file import IndexFile
from memfold.markdown.names import is_markdown
from memfold.markdown.note import Note
from memfold.markdown.text import readable_text
from memfold.secrets import secrets_in
from memfold.store.transaction import Transaction
from memfold.store.view import StoreView

_PRIVATE_TAGS = ("private", "confidential")


def refuse_new_private_text(tx: Transaction) -> None:
    """Refuse a change that adds a private note or passage. Text that the team already has may be marked or moved."""
    change = tx.change
    edits = [edit for edit in change.edits if is_markdown(edit.path) and not tx.reading.is_reserved(edit.path)]

    def words_before(path: str) -> set[str]:
        return _words(readable_text(change.original(path, limited=False) or b""))

    # A merge brings the text of the note that it deletes, and a move puts the new name in links.
    removed = (words_before(edit.path) for edit in edits if edit.content is None)
    known = set(_PRIVATE_TAGS).union(*removed, *(_words(edit.path) for edit in edits if edit.moved_from))
    for edit in (edit for edit in edits if edit.content is not None):
        note = change.note(edit.path)
        if edit.expected or edit.moved_from:
            text = note.text.replace("\r\n", "\n")
            passages = [text[start:end] for start, end in PrivatePassages(text).spans]
            before = Note(edit.path, change.original(edit.moved_from or edit.path, limited=False) or b"", note.syntax)
            if _is_private_as_a_whole(note) and not _is_private_as_a_whole(before):
                passages.append(note.body)
            private = _words(" ".join(passages)) - known
            is_refused = bool(private and private - words_before(edit.path))
        else:
            is_refused = _is_private(note)
        if is_refused:
            raise _private_text_error()


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def require_new_fact_fit_for_team(fact: Fact, text: str) -> None:
    """Refuse a new fact if any part of it is marked private. `text` is as it was given, with any header."""
    if is_private_fact(fact, text):
        raise _private_text_error()


def is_private_fact(fact: Fact, text: str) -> bool:
    return _is_private(Note("", text.encode())) or _has_private_field(fact)


def is_private_row(view: StoreView, row: Row) -> bool:
    """Tell whether a saved note or entry is marked private, in whole or in part."""
    note = view.files.note(row.path)
    return _is_private_entry(note, row) if row.part else _is_private(note)


def require_note_fit_for_team(view: StoreView, row: Row, fact: Fact) -> None:
    """Refuse a saved note or entry if it, or its index line, holds a secret or is marked private."""
    note = view.files.note(row.path)
    lines = [entry.link.string for entry in view.indexes.entries_for(row.path)]
    if secrets := secrets_in("\n".join([fact.text if row.part else note.text, *lines])):
        problem = f"`{row.id}` holds what looks like a secret ({secrets[0].kind}), so it cannot go to the project scope"
        raise MemfoldError("secret", f"{problem}. Take the secret out with `memfold edit`.")
    if is_private_row(view, row) or _has_private_field(fact) or _has_private_index_line(view, row.path):
        raise _private_text_error()


def _private_text_error() -> MemfoldError:
    problem = "this is marked private, and the project scope is for everyone who has the repository"
    return MemfoldError("private-text", f"{problem}. Take out what is private, or keep it in the local scope.")


def _is_private(note: Note) -> bool:
    """Tell whether a note is marked private, in whole or in part."""
    header = note.text[: note.header.body_start]
    has_marks = _private_lines(note) or marks_in(header) or yaml_marks_in(header)
    return bool(has_marks) or _is_private_as_a_whole(note)


def _is_private_as_a_whole(note: Note) -> bool:
    return _has_private_tag(note.tags) or is_marked_private(note)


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
