"""Merge two versions of an index, and keep the result within its cap."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from typing import Literal

from memfold.markdown.index_file import MIN_SORTED_LINES, IndexEntry, IndexFile
from memfold.markdown.list_merge import ListMerger
from memfold.markdown.names import fold_case, note_id
from memfold.markdown.text_merge import changed_one


class IndexMerger(ListMerger):
    """Identifies each line by the note that it lists. If the two sides reworded a line differently, both are kept."""

    splits_nested = splits_rows = True
    finds_edits = False

    def __init__(self, path: str) -> None:
        self.path = path
        self._entries: dict[str, IndexEntry | None] = {}

    def entry_in(self, text: str) -> IndexEntry | None:
        if text not in self._entries:  # most lines are in all three versions
            self._entries[text] = next(IndexFile(self.path, text).entries([0]), None)
        return self._entries[text]

    def name_of(self, text: str) -> str | None:
        entry = self.entry_in(text)
        return fold_case(note_id(entry.path)) if entry and not entry.shares_line else None

    def rank_of(self, text: str) -> str | None:
        entry = self.entry_in(text)
        return fold_case(entry.label) if entry else None

    def order_of(self, ours: Sequence[str], theirs: Sequence[str]) -> Literal["rising"] | None:
        is_sorted = all(list(labels) == sorted(labels) for labels in (ours, theirs))
        return "rising" if is_sorted and max(len(ours), len(theirs)) >= MIN_SORTED_LINES else None

    def settle(self, base: str | None, ours: str, theirs: str) -> str:
        """Combine one side's new label with the other's new summary."""
        links, summaries = zip(*map(self._halves, (base or "", ours, theirs)), strict=True)
        if len({*links}) == 3 or len({*summaries}) == 3:
            return ours + theirs
        return "".join([changed_one(*links), changed_one(*summaries)])

    def _halves(self, text: str) -> tuple[str, str]:
        entry = self.entry_in(text) if text else None
        end = entry.link.end() if entry else 0
        return text[:end], text[end:]


def entries_not_in(path: str, text: str, other: str) -> list[IndexEntry]:
    """Return an index's entries on the lines that `other` lacks. The remaining lines are not parsed."""
    known, listing = set(re.split(r"\r?\n", other.removeprefix("\ufeff"))), IndexFile(path, text)
    return list(listing.entries(number for number, line in enumerate(listing.visible) if line not in known))


def without_entries(path: str, text: str, entries: Iterable[IndexEntry]) -> str:
    """Remove entries that were read from this text."""
    listing = IndexFile(path, text)
    for entry in sorted(entries, key=lambda entry: -entry.line):
        if entry.line < len(listing.visible):
            listing.remove(entry.line, {entry.path})
    return str(listing)


def within_cap(
    path: str, text: str, fits: Callable[[str], bool], sides: Sequence[str], first_to_go: Container[str] = ()
) -> tuple[str, list[str]]:
    """Remove lines from a merged index until it fits. Return its text, and the paths that lost their lines.

    After those of `first_to_go` go the lines that the first of `sides` lacks, from the end. A side that was over the
    cap already loses none.
    """
    if fits(text):
        return text, []
    listed = [{entry.path for entry in IndexFile(path, side).entries()} for side in sides]
    protected = {note for side, notes in zip(sides, listed, strict=True) if not fits(side) for note in notes}
    entries = [entry for entry in IndexFile(path, text).entries() if entry.path not in protected]
    entries.sort(key=lambda entry: (entry.path not in first_to_go, entry.path in listed[0], -entry.line))
    shorter, count = text, 0
    while count < len(entries) and not fits(shorter):
        count += 1
        shorter = without_entries(path, text, entries[:count])
    return shorter, [entry.path for entry in entries[:count]]
