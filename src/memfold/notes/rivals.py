"""Find the facts that claim to supersede another. After a merge, two of them may claim the same one."""

from collections.abc import Iterator

from memfold.catalog.source import ReadingRules
from memfold.markdown.entries import entries_of, find_supersedes_remarks
from memfold.markdown.note import Note
from memfold.notes.fields import field_values


def superseded_in(note: Note, reading: ReadingRules) -> Iterator[tuple[str, str | None]]:
    """Yield each reference to a superseded fact as it is written, with the key of the entry that has it, if any."""
    if "supersedes" not in note.text:
        return
    yield from ((reference, None) for reference in field_values(note, "supersedes"))
    has_entries = reading.has_entries(note.path)
    for text, key in [(each.source, each.key) for each in entries_of(note)] if has_entries else [(note.body, None)]:
        yield from ((remark[remark.index("[[") : -1], key) for remark in find_supersedes_remarks(text))
