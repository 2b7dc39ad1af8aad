"""Compare the summaries in an index with the notes' descriptions, to tell which line is true after a merge."""

from collections.abc import Iterable

from memfold.markdown.conflicts import conflict_blocks
from memfold.markdown.index_file import IndexEntry, IndexFile
from memfold.markdown.names import note_path
from memfold.markdown.outline import plain_text
from memfold.store.view import StoreView


def description_for(view: StoreView, entry: IndexEntry) -> str:
    """Return the description of the note that an entry lists, or "" if it has none or is still in conflict."""
    row = view.tables.row_at(entry.path) or view.tables.row_at(note_path(entry.path))
    return row.description if row and not conflict_blocks(view.files.note(row.path).text) else ""


def has_summary(entry: IndexEntry, description: str) -> bool:
    return bool(description) and description in (entry.summary, plain_text(entry.summary))


def with_summaries_moved(view: StoreView, index: str, text: str, dead: Iterable[IndexEntry]) -> str:
    """Give a moved note's line the summary from its dead line, if that is the one that describes the note.

    Git leaves both lines when one branch edited a note and the other moved it.
    """
    listing, by_label = IndexFile(index, text), {entry.label: entry for entry in dead}
    for entry in reversed(list(listing.entries())):
        old = by_label.get(entry.label)
        if old and old.summary != entry.summary and has_summary(old, description_for(view, entry)):
            listing.reword(entry, summary=old.summary, style=view.planner.index_rules.style)
    return str(listing)
