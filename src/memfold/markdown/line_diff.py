"""Compare and merge lists of lines, in close to linear time.

`difflib` alone is quadratic or worse on a long file with many changes. So the lines that occur once on each side are
matched first, as in patience diff, and `difflib` only gets the short stretches between them.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

_MAX_DIFFLIB_LINES = 60


class Difference(NamedTuple):
    """`old[old_start:old_end]` became `new[start:end]`."""

    old_start: int
    old_end: int
    start: int
    end: int


def differences(old: Sequence[str], new: Sequence[str]) -> Iterator[Difference]:
    """Yield the ranges of lines that differ, in order."""
    anchors = _anchors(old, new) if max(len(old), len(new)) > _MAX_DIFFLIB_LINES else []
    old_start = start = 0
    for old_end, end in [*anchors, (len(old), len(new))]:
        if old[old_start:old_end] != new[start:end]:
            for each in _between_anchors(old[old_start:old_end], new[start:end]):
                yield Difference(
                    old_start + each.old_start, old_start + each.old_end, start + each.start, start + each.end
                )
        old_start, start = old_end + 1, end + 1


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Return the (old, new) positions of the longest sequence of unique lines that both sides have in order."""
    in_old, in_new, old_numbers = Counter(old), Counter(new), {line: number for number, line in enumerate(old)}
    pairs = [(old_numbers[line], number) for number, line in enumerate(new) if in_old[line] == in_new[line] == 1]
    # The longest increasing subsequence: `ends[n]` is the pair that ends the best run of length n + 1.
    ends: list[tuple[int, int]] = []
    previous: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in pairs:
        length = bisect_left(ends, pair)
        previous[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    run = ends[-1:]
    while run and (earlier := previous[run[-1]]):
        run.append(earlier)
    return run[::-1]


def _between_anchors(old: Sequence[str], new: Sequence[str]) -> Iterator[Difference]:
    if len(old) == len(new) == 1 or not old or not new:
        yield Difference(0, len(old), 0, len(new))
    elif max(len(old), len(new)) <= _MAX_DIFFLIB_LINES:
        blocks = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        yield from (Difference(*block[1:]) for block in blocks if block[0] != "equal")
    elif len(old) == len(new):  # lines were changed in place, as when a move rewrites links
        for is_same, run in groupby(range(len(old)), lambda number: old[number] == new[number]):
            if not is_same and (numbers := list(run)):
                yield Difference(numbers[0], numbers[-1] + 1, numbers[0], numbers[-1] + 1)
    else:
        shorter = range(min(len(old), len(new)))
        head = next((n for n in shorter if old[n] != new[n]), len(shorter))
        tail = next((n for n in shorter[: len(shorter) - head] if old[-1 - n] != new[-1 - n]), len(shorter) - head)
        yield Difference(head, len(old) - tail, head, len(new) - tail)


def merge_lines(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> list[str] | None:
    """Apply both sides' changes to `base`. Return None if they changed the same lines differently."""
    changes = {
        (each.old_start, each.old_end, tuple(side[each.start : each.end]))
        for side in (ours, theirs)
        for each in differences(base, side)
    }
    result: list[str] = []
    done = 0
    for start, end, lines in sorted(changes):
        if start < done:
            return None
        result += [*base[done:start], *lines]
        done = end
    return [*result, *base[done:]]
