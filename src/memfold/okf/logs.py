"""Rearranging a log into the format that OKF requires: one `## YYYY-MM-DD` heading per day, newest first."""

import re
from collections import defaultdict
from collections.abc import Callable
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from memfold.health.log_rules import DATE_ALONE
from memfold.markdown.index_file import visible_lines
from memfold.markdown.log_file import day_of
from memfold.markdown.text import BOM, Lines, newline_of

DayLookup = Callable[[str], date | None]

ENTRY = re.compile(r"[-*+] |[*\[(]{0,3}\d{4}-\d\d-\d\d")
_OPENING_DAY = re.compile(r"\W{0,6}(\d{4}[-/.]\d\d?[-/.]\d\d?|\w+\.? \w+,? \d{4})")
# A date in a file name or a URL is not the date of the entry.
_LATER_DAY = re.compile(r"(?<![^\s*])(?:[(\[])?(\d{4}-\d\d-\d\d)(?![\w-]*\.md|[\d-])")


class _Block(NamedTuple):
    """A day's section, or one entry of a flat list, with all the lines that follow it."""

    day: date
    lines: list[str]


def group_by_day(text: str, day_for: DayLookup = lambda entry: None, default_day: date | None = None) -> str:
    """Return the log grouped by day. It is unchanged if it is already grouped, or if some line has no day.

    `day_for` may look up the day of an entry from its first line. An entry with no day goes under `default_day`.
    """
    visible = visible_lines(Lines(text))
    starts = _block_starts(visible)
    lines = (text if text.endswith("\n") else text + newline_of(text)).removeprefix(BOM).split("\n")[:-1]
    blocks = []
    for start, end in pairwise([*starts, len(lines)]):
        first, is_entry = visible[start], not visible[start].startswith("## ")
        day = (_day_of_entry(first, day_for) or default_day) if is_entry else day_of(first)
        if not day or any(line.startswith("# ") for line in visible[start:end]):
            return text
        # A heading with more than the date is kept as a subheading.
        opening = [lines[start]] if is_entry else [] if DATE_ALONE.fullmatch(first.rstrip()) else [f"#{lines[start]}"]
        blocks.append(_Block(day, _strip_blank_lines(opening + lines[start + 1 : end])))
    days = sorted({block.day for block in blocks}, reverse=True)
    headings = [f"## {day}" for day in days]
    if [visible[start].rstrip() for start in starts] == headings:
        return text
    result = BOM * text.startswith(BOM) + _render(lines[: starts[0]], blocks, newline_of(text)[:-1])
    # An unclosed code fence or comment, once moved up, would swallow the days below it.
    shown = [line.rstrip() for line in visible_lines(Lines(result)) if line.startswith("## ")]
    return result if shown == headings else text


def _block_starts(visible: list[str]) -> list[int]:
    headings = [number for number, line in enumerate(visible) if line.startswith("## ")]
    flat = visible[: headings[0]] if headings else visible
    return [number for number, line in enumerate(flat) if ENTRY.match(line)] + headings


def _day_of_entry(entry: str, day_for: DayLookup) -> date | None:
    """Return an entry's day. A date in the middle of the line may be part of a title, so it is tried last."""
    return _parse_day(_OPENING_DAY.match(entry)) or day_for(entry) or _parse_day(_LATER_DAY.search(entry))


def _parse_day(found: re.Match[str] | None) -> date | None:
    return day_of(f"## {found[1]}") if found else None


def _strip_blank_lines(lines: list[str]) -> list[str]:
    written = [number for number, line in enumerate(lines) if line.strip()]
    return lines[written[0] : written[-1] + 1] if written else []


def _render(preamble: list[str], blocks: list[_Block], blank: str) -> str:
    """Join the blocks under day headings. `blank` is an empty line: a carriage return in a CRLF file, else nothing."""
    is_oldest_first = blocks[0].day < blocks[-1].day and all(one.day <= other.day for one, other in pairwise(blocks))
    by_day = defaultdict[date, list[str]](list)
    for block in reversed(blocks) if is_oldest_first else blocks:
        earlier = by_day[block.day]
        is_one_list = bool(earlier and block.lines) and earlier[-1][:2] in ("- ", "* ", "+ ", "  ")
        needs_gap = block.lines and not (is_one_list and block.lines[0][:2] in ("- ", "* ", "+ "))
        earlier += [blank] * bool(needs_gap) + block.lines
    lines = _strip_blank_lines(preamble)
    for day in sorted(by_day, reverse=True):
        lines += [*[blank] * bool(lines), f"## {day}{blank}", *by_day[day]]
    return "\n".join([*lines, ""])
