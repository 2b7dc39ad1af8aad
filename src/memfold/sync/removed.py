"""Finding the notes and entries that a planned merge deletes."""

from collections.abc import Iterator

from memfold.markdown.entries import entries_of
from memfold.markdown.names import is_markdown
from memfold.markdown.note import Note
from memfold.markdown.text import readable_text
from memfold.store.transaction import Transaction


def removed_texts(tx: Transaction) -> Iterator[str]:
    """Yield the text of each, with its source."""
    for path in (edit.path for edit in tx.change.edits if edit.expected):
        if not is_markdown(path) or tx.reading.is_reserved(path):
            continue
        if (merged := tx.change.read(path)) is None:
            old = _readable(path, tx.change.original(path))
            yield "\n\n".join([old.body, old.field("description") or "", old.field("source") or ""])
        elif tx.reading.has_entries(path):
            kept = {entry.key for entry in entries_of(_readable(path, merged))}
            before = entries_of(_readable(path, tx.change.original(path)))
            yield from (entry.source for entry in before if entry.key not in kept)


def _readable(path: str, data: bytes | None) -> Note:
    return Note(path, readable_text(data or b"").encode())
