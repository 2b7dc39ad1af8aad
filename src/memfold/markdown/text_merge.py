"""Merge two versions of a text line by line. Texts here have LF line ends, and end with one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple, TypeVar

from memfold.markdown.line_diff import differences
from memfold.markdown.text import BOM, newline_of, starts_item_or_row, with_newline

Anything = TypeVar("Anything")


class Merged(NamedTuple):
    """A merged text, twice: each has all the changes that agree, and its own side's wherever they conflict."""

    ours: str
    theirs: str

    @classmethod
    def clean(cls, text: str) -> "Merged":
        return cls(text, text)

    @classmethod
    def joined(cls, parts: Iterable["Merged"]) -> "Merged":
        parts = list(parts)
        return cls("".join(part.ours for part in parts), "".join(part.theirs for part in parts))

    @property
    def is_clean(self) -> bool:
        return self.ours == self.theirs


class _Hunk(NamedTuple):
    """One side replaced `base[start:end]` with `lines`."""

    start: int
    end: int
    is_theirs: bool
    lines: list[str]


def changed_one(base: Anything, ours: Anything, theirs: Anything) -> Anything:
    """Return the value that differs from `base`. If both do, return ours."""
    return theirs if ours == base else ours


def lines_of(text: str) -> list[str]:
    """Split a text at LF alone, and keep the line ends. `str.splitlines` also splits at other characters."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def merge_text(
    base: str | None, ours: str, theirs: str, *, joins_additions: bool = True, edits_survive: bool = True
) -> Merged:
    """Apply both sides' changes. Without a base, the texts merge only if one has all the lines of the other.

    With `joins_additions`, different lines that were added at the same place are all kept. Otherwise they conflict.
    With `edits_survive`, lines that one side edited and the other removed are kept. Otherwise they conflict.
    """
    if base is None:
        fuller = _fuller(lines_of(ours), lines_of(theirs))
        return Merged(ours, theirs) if fuller is None else Merged.clean("".join(fuller))
    old, parts, done = lines_of(base), [], 0
    hunks = [*_hunks(old, lines_of(ours), is_theirs=False), *_hunks(old, lines_of(theirs), is_theirs=True)]
    for start, end, group in _overlapping(sorted(hunks)):
        mine, other = (
            _applied(old, start, end, [hunk for hunk in group if hunk.is_theirs == side]) for side in (False, True)
        )
        merged = _merge_range(old[start:end], mine, other, joins_additions, edits_survive)
        parts += [Merged.clean("".join(old[done:start])), merged]
        done = end
    return Merged.joined([*parts, Merged.clean("".join(old[done:]))])


def _hunks(old: Sequence[str], new: list[str], *, is_theirs: bool) -> Iterator[_Hunk]:
    return (_Hunk(*each[:2], is_theirs, new[each.start : each.end]) for each in differences(old, new))


def _overlapping(hunks: Iterable[_Hunk]) -> list[tuple[int, int, list[_Hunk]]]:
    """Group the sorted hunks that change the same lines or add at the same place, and give each group's range."""
    groups: list[tuple[int, int, list[_Hunk]]] = []
    for hunk in hunks:
        if groups and (hunk.start < groups[-1][1] or hunk[:2] == groups[-1][:2]):
            start, end, group = groups.pop()
            group.append(hunk)
            groups.append((start, max(end, hunk.end), group))
        else:
            groups.append((hunk.start, hunk.end, [hunk]))
    return groups


def _applied(old: list[str], start: int, end: int, hunks: Iterable[_Hunk]) -> list[str]:
    lines = []
    for hunk in hunks:
        lines += [*old[start : hunk.start], *hunk.lines]
        start = hunk.end
    return lines + old[start:end]


def _merge_range(
    old: list[str], ours: list[str], theirs: list[str], joins_additions: bool, edits_survive: bool
) -> Merged:
    if ours == theirs or old in (ours, theirs):
        return Merged.clean("".join(changed_one(old, ours, theirs)))
    if _contains(old, ours) and _contains(old, theirs):  # both only removed lines
        return Merged.clean("".join(filter(set(theirs).__contains__, ours)))
    if (edits_survive or not old) and (fuller := _fuller(ours, theirs)) is not None:
        return Merged.clean("".join(fuller))
    if not old and joins_additions:
        return Merged.clean("".join(_both_additions(ours, theirs)))
    return Merged("".join(ours), "".join(theirs))


def _fuller(ours: list[str], theirs: list[str]) -> list[str] | None:
    return ours if _contains(ours, theirs) else theirs if _contains(theirs, ours) else None


def _contains(whole: Iterable[str], part: Iterable[str]) -> bool:
    """Tell whether `whole` has all the lines of `part` in their order, apart from blank ones."""
    remaining = iter(whole)
    return all(line in remaining for line in part if line.strip())


def _both_additions(ours: list[str], theirs: list[str]) -> list[str]:
    """Return one addition after the other. What they both start with, such as a new heading, is not repeated."""
    pairs = zip(ours, theirs, strict=False)
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1] and not re.match(r"\s*(?:```|~~~)", pair[0]), pairs)))
    rest = theirs[shared:]
    is_one_list = starts_item_or_row(ours[-1]) and starts_item_or_row(rest[0])
    needs_gap = shared and not ours[shared - 1].strip() and ours[-1].strip() and not is_one_list
    return [*ours, *["\n"] * bool(needs_gap), *rest]


def normalised(text: str) -> str:
    """Return a text in the form that merging needs: no BOM, LF line ends, and one at the end."""
    text = text.removeprefix(BOM).replace("\r\n", "\n")
    return text + "\n" * (text[-1:] not in ("", "\n"))


def in_form_of(model: str, text: str) -> str:
    """Give a normalised text the BOM and line ends of `model`. A line keeps its own end, even if it is edited."""
    newline, is_unfinished = newline_of(model), model.removeprefix(BOM)[-1:] not in ("", "\n")
    written = lines_of(model.removeprefix(BOM) + newline * is_unfinished)
    lines, pieces, done = lines_of(text), [BOM * model.startswith(BOM)], 0
    for each in differences(lines_of(normalised(model)), lines):
        replaced = iter(written[each.old_start : each.old_end])
        pieces += written[done : each.old_start]
        pieces += (with_newline(line, newline_of(next(replaced, newline))) for line in lines[each.start : each.end])
        done = each.old_end
    whole = "".join([*pieces, *written[done:]])
    return whole.removesuffix(newline) if is_unfinished else whole
