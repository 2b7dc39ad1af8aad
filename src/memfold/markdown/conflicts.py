"""Find the conflict blocks that an unfinished git merge leaves in a text, and keep writes out of them."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from memfold.errors import MemfoldError
from memfold.markdown.text import BOM, line_at
from memfold.notices import warn

Span = tuple[int, int]

# Compiled on first use, since few texts have markers. Git's `conflict-marker-size` can make them longer than 7.
_MARKER = r"(?m)^\ufeff?(<{7,}+|={7,}+|>{7,}+)(?: .*|\r)?$\n?"
_BASE_START, _DIVIDER = r"\|{7,}(?: .*)?\n", r"={7,}\n"
_WHOLE_BLOCK = (
    rf"<{{7,}}(?: .*)?\n(?P<ours>(?:(?!{_BASE_START}|{_DIVIDER}).*\n)*+)"
    rf"(?:{_BASE_START}(?P<base>(?:(?!{_DIVIDER}).*\n)*+))?"
    rf"{_DIVIDER}(?P<theirs>(?:.*\n)*?)>{{7,}}(?: .*)?\n?"
)
_FENCE = r"(?m)^\ufeff? {0,3}(`{3,}+(?!.*`)|~{3,}+)(.*)"


def conflict_blocks(text: str) -> list[Span]:
    """Return the span of each conflict block, in order, as whole lines with their markers.

    A block that is never closed runs to the end of the text. A block without its first marker starts at `=======`. If
    every block is inside a closed code fence, they are only examples and none is returned.
    """
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return []
    blocks, is_unmerged = [], False
    fences = list(_closed_fences(text))
    opening = divider = None
    for marker in re.finditer(_MARKER, text):
        sign, size = marker[1][0], len(marker[1])
        if sign == "=":
            divider = marker
        elif sign == "<":
            # A longer marker within a block belongs to a conflict in the merge base.
            if not opening or len(opening[1]) > size or _fence_at(fences, opening.start()):
                opening = marker
        elif (first := opening or divider) and len(first[1]) == size:
            fence = _fence_at(fences, first.start())
            is_unmerged = is_unmerged or not fence or marker.start() > fence[1]
            blocks.append((first.start(), marker.end()))
            opening = divider = None
    if opening and len(opening[1]) == 7 and not _fence_at(fences, opening.start()):
        return [*blocks, (opening.start(), len(text))]
    return blocks if is_unmerged else []


def without_conflicts(text: str, *, keep_numbering: bool = False) -> str:
    """Remove each conflict block. With `keep_numbering`, its lines are left blank instead."""
    pieces, position = [], 0
    for start, end in conflict_blocks(text):
        pieces += [text[position:start], "\n" * text.count("\n", start, end) * keep_numbering]
        position = end
    return "".join(pieces) + text[position:]


def drop_conflicts_and_warn(path: str, text: str) -> str:
    """Remove the conflict blocks from a file's text, and warn if it had any."""
    kept = without_conflicts(text)
    if kept != text:
        warn(
            "merge-conflict",
            f"a git merge is unfinished in {path}, so its conflicting text was left out. Resolve the conflict.",
        )
    return kept


def require_conflicts_kept(path: str, old: str, new: str, *, may_resolve: bool, is_repairable: bool) -> None:
    """Refuse a file's new text unless it has exactly the same conflict blocks as the old text.

    With `may_resolve`, a text that resolves a conflict is accepted too. `is_repairable` is for an index or a log.
    """
    if may_resolve and resolves_conflict(old, new):
        return
    kept = Counter(_blocks_by_start(new).values())
    for start, block in _blocks_by_start(old).items():
        kept[block] -= 1
        if kept[block] < 0:
            cause = f"{path} has an unfinished git merge at line {line_at(old, start)}, and this would change it"
            by_hand = "keep the right side and delete the conflict markers, then try again."
            advice = f"Run `memfold lint --fix`, or {by_hand}" if is_repairable else by_hand.capitalize()
            raise MemfoldError("merge-conflict", f"nothing was saved: {cause}. {advice}")
    if +kept:
        advice = "Finish the merge that they come from, or put them in a code fence to quote them."
        raise MemfoldError("merge-conflict", f"nothing was saved: {path} would gain git conflict markers. {advice}")


def resolves_conflict(old: str, new: str) -> bool:
    """Whether the new text has fewer markers. A conflict may be resolved one marker at a time."""
    return _count_markers(new) < _count_markers(old)


def _blocks_by_start(text: str) -> dict[int, str]:
    return {start: text[start:end].lstrip(BOM).rstrip("\r\n") for start, end in conflict_blocks(text)}


def _count_markers(text: str) -> int:
    return sum(len(re.findall(_MARKER, text[start:end])) for start, end in conflict_blocks(text))


def _closed_fences(text: str) -> Iterator[Span]:
    opening = None
    for fence in re.finditer(_FENCE, text):
        if not opening:
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            yield opening.start(), fence.end()
            opening = None


def _fence_at(fences: list[Span], offset: int) -> Span | None:
    index = bisect_right(fences, offset, key=lambda span: span[0])
    return fences[index - 1] if index and offset < fences[index - 1][1] else None


def conflict_sides(text: str) -> tuple[str, str, str] | None:
    """Return the whole text as the base, our side and their side had it, or None if a block's markers are damaged.

    Only the diff3 styles record the base's lines. Otherwise the base has none, as if both sides had added theirs.
    """
    base = ours = theirs = ""
    position = 0
    for start, end in conflict_blocks(text):
        block = re.fullmatch(_WHOLE_BLOCK, text[start:end])
        if not block or re.search(_MARKER, block["ours"] + block["theirs"]):
            return None
        between, position = text[position:start], end
        base += between + without_conflicts(block["base"] or "")
        ours += between + block["ours"]
        theirs += between + block["theirs"]
    return base + text[position:], ours + text[position:], theirs + text[position:]
