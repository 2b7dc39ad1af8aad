"""What a store's index files say about its notes. A label or a hook belongs to the note that it lists."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from memfold.markdown.index_file import IndexEntry, IndexFile
from memfold.markdown.names import fold_case, folder_of, stem_of

# Looking for one note's lines is quicker than parsing them all, until this many notes are asked for.
_FEW = 8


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
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._indexes = {folder_of(path): (path, text) for path, text in sorted(texts.items())}
        self._listings: dict[str, IndexFile] = {}
        self._grouped: dict[str, dict[str, list[IndexEntry]]] = {}
        self._asked = 0

    def entries_for(self, path: str) -> list[IndexEntry]:
        """The lines for a note in the indexes at and above its folder, nearest first."""
        self._asked += 1
        entries = []
        for folder in filter(self._indexes.__contains__, _folders_above(path)):
            if folder not in self._listings:
                self._listings[folder] = IndexFile(*self._indexes[folder])
            listing = self._listings[folder]
            if self._asked <= _FEW:
                entries += listing.entries_for(path)
                continue
            if folder not in self._grouped:
                self._grouped[folder] = _by_stem(listing.entries())
            entries += [entry for entry in self._grouped[folder].get(fold_case(stem_of(path)), ()) if entry.lists(path)]
        return entries

    def covers(self, path: str) -> bool:
        """Whether any index stands at or above a note's folder."""
        return any(folder in self._indexes for folder in _folders_above(path))


def relisted_stems(path: str, before: str, after: str) -> set[str]:
    """The folded file names of the notes whose lines differ between two versions of an index."""
    old, new = IndexFile(path, before), IndexFile(path, after)
    head = _shared(old.visible, new.visible)
    tail = _shared(old.visible[head:][::-1], new.visible[head:][::-1])
    was, now = (
        {
            stem: [(entry.path, entry.label, entry.summary) for entry in entries]
            for stem, entries in _by_stem(listing.entries(range(head, len(listing.visible) - tail))).items()
        }
        for listing in (old, new)
    )
    return {stem for stem in was.keys() | now.keys() if was.get(stem) != now.get(stem)}


def _shared(first: list[str], second: list[str]) -> int:
    differences = (count for count, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differences, min(len(first), len(second)))
