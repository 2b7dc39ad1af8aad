"""Work out which files one side moved, from the files that it removed and those that it added."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from memfold.markdown.names import fold_case
from memfold.sync.merge.changes import File

# The target of a link to another file, which a move may rewrite.
_LINK_TARGET = re.compile(r"(?<=\[\[)[^\[\]\n]+(?=\]\])|(?<=\]\()(?!<?\w+:)[^()\n]+(?=\))")
# A note was moved if this share of its lines is in the new one. With the same name or title, its words count instead.
_MIN_SHARE = 0.5
# A line or name that more files have, such as one from a template, does not tell which of them moved.
_MAX_HOLDERS = 3


class _Traits(NamedTuple):
    names: set[Hashable]
    lines: set[str]
    words: set[str]

    @property
    def clues(self) -> set[Hashable]:
        return self.names | self.lines


def without_link_targets(text: str) -> str:
    return _LINK_TARGET.sub("", text)


def find_moves(removed: Mapping[str, bytes], added: Mapping[str, bytes]) -> dict[str, str]:
    """Return the new path of each removed file that is among the added ones, perhaps with changes."""
    if not removed or not added:
        return {}
    old, new = ({path: _traits_of(File(path, data)) for path, data in files.items()} for files in (removed, added))
    holders = defaultdict(list)
    for path, traits in new.items():
        for clue in traits.clues:
            holders[clue].append(path)
    scores = {}
    for source, traits in old.items():
        candidates = {path for clue in traits.clues if len(holders[clue]) <= _MAX_HOLDERS for path in holders[clue]}
        for target in sorted(candidates):
            is_certain = removed[source] == added[target] or fold_case(source) == fold_case(target)
            if share := 1 if is_certain else _share_kept(traits, new[target]):
                scores[source, target] = is_certain, len(traits.names & new[target].names), share
    return _one_to_one(sorted(scores, key=scores.__getitem__, reverse=True))


def _traits_of(file: File) -> _Traits:
    names: set[Hashable] = {fold_case(file.path), fold_case(file.path.rpartition("/")[2]), file.data}
    if not (note := file.as_note()):
        return _Traits(names, set(), set())
    body = without_link_targets(note.body)
    lines = {line.strip() for line in body.split("\n") if re.search(r"\w", line) and not line.startswith("#")}
    if title := note.field("title"):
        names.add(("title", title))
    return _Traits(names, lines, set(re.findall(r"\w+", body)))


def _share_kept(old: _Traits, new: _Traits) -> float:
    """Return how much of the old note is in the new one, or 0 if that is too little for them to be one note."""
    before, after = (old.words, new.words) if old.names & new.names else (old.lines, new.lines)
    sizes = Counter({text: len(text) for text in before})
    share = sum(sizes[text] for text in after) / max(sizes.total(), 1)
    return share if share >= _MIN_SHARE else 0


def _one_to_one(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    moves, taken = {}, set()
    for source, target in pairs:
        if source not in moves and target not in taken:
            moves[source] = target
            taken.add(target)
    return moves
