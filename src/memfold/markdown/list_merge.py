"""Merge two versions of a file that is a list of items under headings, such as an index, a log or a daily note.

Each version is read as blocks with keys. A block is kept unless one side removed it and the other left it as it was.
Texts here have LF line ends, and end with one.
"""

import heapq
import re
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain, islice, pairwise, takewhile
from typing import Literal, NamedTuple

from memfold.markdown.entries import find_block_id
from memfold.markdown.index_file import visible_lines
from memfold.markdown.log_file import day_of
from memfold.markdown.text import Lines, starts_list_item
from memfold.markdown.text_merge import changed_one, lines_of, merge_text

Kind = Literal["heading", "item", "row", "text"]

_HEADING = re.compile(r"#{1,6}(?=\s)")
# A time of day that starts an item or a heading, perhaps after a date, or that ends a log entry.
_TIME = re.compile(r"^\W*((?:\d{4}-\d\d-\d\d[ T])?\d\d:\d\d)|\((\d\d:\d\d:\d\d)Z\)$")
# A new item is an edit of a removed one if this share of their words is the same.
_MIN_SIMILARITY = 0.5
# Of the new items that have its rarest words, the closest are compared with it in order, over this many words.
_MAX_CANDIDATES, _MAX_COMPARED, _MAX_WORDS = 20, 2, 300


class _Block(NamedTuple):
    kind: Kind
    text: str
    # The keys of its heading and of the block before it, or None at the top. `gap` is the blank lines above it.
    section: Hashable
    previous: Hashable
    gap: str


_Blocks = dict[Hashable, _Block]


class ListMerger:
    """Merges files of entries. Subclasses describe the other kinds of list."""

    # Whether a nested list item, and a table's row, are blocks of their own.
    splits_nested = False
    splits_rows = False
    # Whether a block without a name can be edited. If not, a changed one counts as removed and added.
    finds_edits = True

    def name_of(self, text: str) -> str | None:
        """Return what identifies a block when its text or section changes, if anything does."""
        return found[1] if (found := find_block_id(text)) else None

    def is_one_block(self, heading: str) -> bool:
        """Tell whether a heading and the lines under it belong together."""
        return False

    def rank_of(self, text: str) -> str | None:
        """Return the value by which a block is sorted among those that the other side added at the same place."""
        line = text.partition("\n")[0].rstrip()
        if time := _TIME.search(line):
            return time[1] or time[2]
        return str(day) if (day := day_of(line)) else None

    def order_of(self, ours: Sequence[str], theirs: Sequence[str]) -> Literal["rising", "falling"] | None:
        """Return how a section is sorted, given the ranks of its blocks on each side."""
        return "rising"

    def restores(self, text: str) -> bool:
        """Tell whether a block is kept although one side removed it."""
        return False

    def settle(self, base: str | None, ours: str, theirs: str) -> str:
        """Return the text for a block that the two sides changed in conflicting ways."""
        return ours + theirs

    def merge(self, base: str, ours: str, theirs: str) -> str:
        """Merge three bodies, which have no header."""
        versions = [list(self._split(text)) for text in (base, ours, theirs)]
        title = _take_title(versions)
        old, mine, other = map(self._keyed, versions)
        if self.finds_edits:
            mine, other = _with_edits_matched(old, mine, other)
        kept = self._kept(old, mine, other)
        in_order = list(self._in_order(kept, old, mine, other))
        text = title + _render(in_order, kept, [mine, other], after_title=bool(title))
        lines = lines_of(ours)
        return "".join([*_blank_start(lines) * bool(title), text, *reversed(_blank_start(reversed(lines)))])

    def _split(self, text: str) -> Iterator[tuple[Kind, str, str]]:
        """Yield the kind, the text and the gap of each block."""
        kind: Kind | None = None
        lines: list[str] = []
        gap = blanks = ""
        was_hidden = is_whole = False
        for line, visible in zip(lines_of(text), visible_lines(Lines(text)), strict=False):
            if not line.strip():
                blanks += line
                continue
            is_hidden = not visible.strip()  # it is in a code fence or a comment
            starts = None if is_hidden and was_hidden else self._kind_started(line, visible, kind, bool(blanks))
            if starts and (starts == "heading" or not is_whole):
                if kind:
                    yield kind, "".join(lines), gap
                kind, lines, gap = starts, [line], blanks
                is_whole = kind == "heading" and self.is_one_block(line)
            else:
                lines += [blanks, line]
            blanks, was_hidden = "", is_hidden
        if kind:
            yield kind, "".join(lines), gap

    def _kind_started(self, line: str, visible: str, current: Kind | None, after_gap: bool) -> Kind | None:
        """Return the kind of block that a line starts, or None if it continues the current one."""
        is_nested = line[0] in " \t" and current == "item"
        if _HEADING.match(visible):
            return "heading"
        if starts_list_item(visible) and (self.splits_nested or not is_nested):
            return "item"
        if visible.startswith("|") and self.splits_rows:
            return "row"
        return "text" if current in (None, "heading", "row") or (after_gap and not is_nested) else None

    def _keyed(self, blocks: Sequence[tuple[Kind, str, str]]) -> _Blocks:
        keyed: _Blocks = {}
        uses = Counter[Hashable]()
        headings: list[tuple[int, Hashable]] = []
        previous = outer = None
        for kind, text, gap in blocks:
            level = len(text) - len(text.lstrip("#")) if kind == "heading" else None
            while level and headings and headings[-1][0] >= level:
                headings.pop()
            section = headings[-1][1] if headings else None
            is_nested = text[0] in " \t"
            key: Hashable = None if level else self.name_of(text)
            if key is None or key in keyed:
                place = (outer if is_nested else section, " ".join(text.split()))
                uses[place] += 1
                key = (*place, uses[place])
            keyed[key] = _Block(kind, text, section, previous, gap)
            if level and not self.is_one_block(text):
                headings.append((level, key))
            previous, outer = key, outer if is_nested else key
        return keyed

    def _kept(self, old: _Blocks, mine: _Blocks, other: _Blocks) -> _Blocks:
        kept: _Blocks = {}
        either = other | mine
        for key, block in either.items():
            before = old.get(key)
            if key in mine and key in other:
                text = self._merge_block(before and before.text, block.text, other[key].text)
                section = changed_one(before.section, block.section, other[key].section) if before else block.section
                kept[key] = block._replace(text=text, section=section)
            elif not before or before.text != block.text or self.restores(block.text):
                kept[key] = block
        for block in list(kept.values()):  # a removed heading returns if something is still under it
            section = block.section
            while section is not None and section not in kept:
                kept[section] = either[section]
                section = either[section].section
        return kept

    def _merge_block(self, base: str | None, ours: str, theirs: str) -> str:
        if base in (ours, theirs) or ours.split() == theirs.split():
            return theirs if ours == base else ours
        merged = merge_text(base, ours, theirs)
        return merged.ours if merged.is_clean else self.settle(base, *merged)

    def _in_order(self, kept: _Blocks, *versions: _Blocks) -> Iterator[Hashable]:
        """Yield the keys in the order of the merged file."""
        children = [defaultdict[Hashable, list[Hashable]](list) for _ in versions]
        for listed, blocks in zip(children, versions, strict=True):
            for key, block in blocks.items():
                if key in kept and kept[key].section == block.section:
                    listed[block.section].append(key)

        def under(section: Hashable) -> Iterator[Hashable]:
            keys = self._merge_order(kept, *(listed.get(section, []) for listed in children))
            for key in sorted(keys, key=lambda key: kept[key].kind == "heading"):
                yield key
                yield from under(key) if kept[key].kind == "heading" else ()

        return under(None)

    def _merge_order(
        self, kept: _Blocks, old: list[Hashable], mine: list[Hashable], other: list[Hashable]
    ) -> list[Hashable]:
        """Order one section. A block that only one side has stays after the last block that both have."""
        if mine == other:
            return mine
        shared = {*mine} & {*other}
        orders = [[key for key in keys if key in shared] for keys in (old, mine, other)]
        ranks = {key: self.rank_of(kept[key].text) or "" for key in (*mine, *other)}
        order = self.order_of(*([ranks[key] for key in keys if ranks[key]] for keys in (mine, other)))
        runs = [_runs_after(shared, keys) for keys in (mine, other)]
        merged: list[Hashable] = []
        for anchor in (None, *changed_one(*orders)):
            first, second = (each.get(anchor, []) for each in runs)
            merged += [] if anchor is None else [anchor]
            if order and all(ranks[key] for key in (*first, *second)):
                merged += heapq.merge(first, second, key=ranks.__getitem__, reverse=order == "falling")
            else:
                merged += first + second
        return merged


class LogMerger(ListMerger):
    finds_edits = False

    def name_of(self, text: str) -> None:
        return None

    def is_one_block(self, heading: str) -> bool:
        """A heading with a time of day is one event, as in memOrb's journal."""
        return bool(_TIME.match(heading))

    def order_of(self, ours: Sequence[str], theirs: Sequence[str]) -> Literal["rising", "falling"]:
        return "rising" if any(ranks and ranks[0] < ranks[-1] for ranks in (ours, theirs)) else "falling"


def _blank_start(lines: Iterable[str]) -> list[str]:
    return list(takewhile(str.isspace, lines))


def _take_title(versions: list[list[tuple[Kind, str, str]]]) -> str:
    """Remove each version's title, and return the merged one. Files with several level 1 headings have none."""
    titles = [blocks[0][1] if blocks and blocks[0][1].startswith("# ") else "" for blocks in versions]
    rests = [blocks[bool(title) :] for blocks, title in zip(versions, titles, strict=True)]
    if any(text.startswith("# ") for blocks in rests for _, text, _ in blocks):
        return ""
    versions[:] = rests
    return changed_one(*titles)


def _with_edits_matched(old: _Blocks, *sides: _Blocks) -> list[_Blocks]:
    """Find the blocks without a name that both sides edited, and give the edited ones the old key."""
    mine, other = sides
    added = [
        _NewBlocks({key: block for key, block in side.items() if key not in known and _is_unnamed(key, block)})
        for side, known in ((mine, old | other), (other, old | mine))
    ]
    old_keys: dict[Hashable, Hashable] = {}
    for key, block in old.items():
        if _is_unnamed(key, block) and key not in mine and key not in other:
            edits = [candidates.edit_of(block) for candidates in added]
            for edit, candidates in zip(edits, added, strict=True) if all(edits) else ():
                old_keys[edit] = key
                candidates.remove(edit)
    return [{old_keys.get(key, key): block for key, block in side.items()} for side in sides]


def _is_unnamed(key: Hashable, block: _Block) -> bool:
    return isinstance(key, tuple) and block.kind != "heading"


class _NewBlocks:
    """The blocks that one side added, indexed by word, so that a removed block is compared with only a few."""

    def __init__(self, blocks: _Blocks) -> None:
        self._blocks = blocks
        self._words = {key: _words_of(block) for key, block in blocks.items()}
        self._holders = defaultdict[tuple[Hashable, str], OrderedDict[Hashable, None]](OrderedDict)
        for key, words in self._words.items():
            for word in words:
                self._holders[blocks[key].section, word][key] = None

    def edit_of(self, block: _Block) -> Hashable:
        """Return the key of the most similar block in the same section, or None if none is similar enough."""
        words = _words_of(block)
        rarest_first = sorted((self._holders.get((block.section, word), ()) for word in dict.fromkeys(words)), key=len)
        candidates = dict.fromkeys(islice(chain.from_iterable(rarest_first), _MAX_CANDIDATES))
        distinct = set(words)

        def overlap(key: Hashable) -> float:
            return len(distinct.intersection(self._words[key])) / (len(words) + len(self._words[key]))

        closest = heapq.nlargest(_MAX_COMPARED, candidates, key=overlap)
        scores = {key: SequenceMatcher(None, words, self._words[key]).ratio() for key in closest}
        best = max(scores, key=scores.__getitem__, default=None)
        return best if best and scores[best] >= _MIN_SIMILARITY else None

    def remove(self, key: Hashable) -> None:
        for word in set(self._words[key]):
            del self._holders[self._blocks[key].section, word][key]


def _words_of(block: _Block) -> list[str]:
    return re.findall(r"[A-Za-z0-9]+|\w", block.text)[:_MAX_WORDS]  # scripts without spaces are compared by character


def _runs_after(shared: set[Hashable], keys: Sequence[Hashable]) -> dict[Hashable, list[Hashable]]:
    """Group the keys that are not shared by the shared key before them, or by None."""
    runs, anchor = defaultdict(list), None
    for key in keys:
        if key in shared:
            anchor = key
        else:
            runs[anchor].append(key)
    return runs


def _render(keys: Sequence[Hashable], kept: _Blocks, sides: Sequence[_Blocks], *, after_title: bool) -> str:
    """Join the blocks. Two that were not neighbours on either side get the gap that is usual between their kinds."""
    usual: dict[tuple[Kind | None, Kind], str] = {("item", "item"): ""}
    for side in reversed(sides):
        for block in side.values():
            usual[side[block.previous].kind if block.previous in side else None, block.kind] = block.gap
    usual["row", "row"] = ""  # a gap would end the table
    pieces = []
    for previous, key in pairwise([None, *keys]):
        gaps = [side[key].gap for side in sides if key in side and side[key].previous == previous]
        kinds = kept[previous].kind if previous else None, kept[key].kind
        default = "\n" if previous or after_title else ""
        pieces += [gaps[0] if gaps else usual.get(kinds, default), kept[key].text]
    return "".join(pieces)
