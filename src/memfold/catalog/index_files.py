"""Look up the lines that index files, such as `MEMORY.md`, have for a note.

A line's label and summary are indexed as part of the note that it lists, so a search for them finds that note.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from memfold.markdown.index_file import IndexEntry, IndexFile
from memfold.markdown.names import fold_case, folder_of, stem_of

# Searching an index for one note's lines is faster than parsing all of it, up to this many lookups.
_MAX_SINGLE_LOOKUPS = 8


def _by_stem(entries: Iterable[IndexEntry]) -> dict[str, list[IndexEntry]]:
    grouped = defaultdict(list)
    for entry in entries:
        grouped[fold_case(stem_of(entry.path))].append(entry)
    return grouped


def _folders_above(path: str) -> Iterator[str]:
    while path:
        path = folder_of(path)
        yield path


class IndexFiles:
    """A store's index files, given as the text of each by its path. Each is parsed on first use."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._indexes = {folder_of(path): (path, text) for path, text in sorted(texts.items())}
        self._listings: dict[str, IndexFile] = {}
        self._grouped: dict[str, dict[str, list[IndexEntry]]] = {}
        self._lookups = 0

    def entries_for(self, path: str) -> list[IndexEntry]:
        """Return the lines that list a note, from the index files in and above its folder, nearest first."""
        self._lookups += 1
        entries = []
        for folder in filter(self._indexes.__contains__, _folders_above(path)):
            if folder not in self._listings:
                self._listings[folder] = IndexFile(*self._indexes[folder])
            listing = self._listings[folder]
            if self._lookups <= _MAX_SINGLE_LOOKUPS:
                entries += listing.entries_for(path)
                continue
            if folder not in self._grouped:
                self._grouped[folder] = _by_stem(listing.entries())
            entries += [entry for entry in self._grouped[folder].get(fold_case(stem_of(path)), ()) if entry.lists(path)]
        return entries

    def covers(self, path: str) -> bool:
        """Return whether there is an index file in or above a note's folder."""
        return any(folder in self._indexes for folder in _folders_above(path))


def stems_with_changed_lines(path: str, before: str, after: str) -> set[str]:
    """Return the case-folded stems of the notes whose lines differ between two versions of an index file."""
    old, new = IndexFile(path, before), IndexFile(path, after)
    head = _common_prefix_length(old.visible, new.visible)
    tail = _common_prefix_length(old.visible[head:][::-1], new.visible[head:][::-1])
    old_lines, new_lines = (
        {
            stem: [(entry.path, entry.label, entry.summary) for entry in entries]
            for stem, entries in _by_stem(listing.entries(range(head, len(listing.visible) - tail))).items()
        }
        for listing in (old, new)
    )
    return {stem for stem in old_lines.keys() | new_lines.keys() if old_lines.get(stem) != new_lines.get(stem)}


def _common_prefix_length(first: list[str], second: list[str]) -> int:
    differences = (count for count, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differences, min(len(first), len(second)))
