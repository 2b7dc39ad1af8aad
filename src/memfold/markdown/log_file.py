"""Add and remove entries in a log: a file with a heading for each day, normally newest first."""

import re
from collections.abc import Callable, Collection, Iterator
from datetime import date
from itertools import islice
from typing import NamedTuple

from memfold.markdown.dates import AmbiguousDateError, read_day
from memfold.markdown.index_file import indent_of, visible_lines
from memfold.markdown.links import encode_target, escape_label, escape_text, relative_path
from memfold.markdown.text import Lines, one_line

_ENTRY = re.compile(r"([-*+]) +(?:\*\*[^*]+\*\*(:?))?")


class Event(NamedTuple):
    """What a log entry says: what was done to which note, and an optional remark such as the reason."""

    verb: str
    path: str
    title: str
    remark: str


class LogStyle(NamedTuple):
    """The style of a new entry where the log has no entry to copy it from."""

    bullet: str
    after_verb: str
    separator: str


def day_of(line: str) -> date | None:
    """Return the date in a `##` heading, in any unambiguous format."""
    try:
        return read_day(line[:80]) if line.startswith("##") else None
    except AmbiguousDateError:
        return None


def add_event(path: str, text: str, day: date, event: Event, style: LogStyle) -> str:
    """Add an entry first under its day. In a log that is ordered oldest first, add it last."""
    lines = Lines(text)
    visible = visible_lines(lines)

    def days(numbers: range) -> Iterator[tuple[int, date]]:
        return ((n, found) for n in numbers if visible[n][:2] == "##" and (found := day_of(visible[n])))

    everything = range(len(lines))
    first_days = list(islice(days(everything), 2))
    top = first_days[0][0] if first_days else None
    entry = _render_entry(path, event, style, visible[top : top + 50] if top is not None else [])
    gap = [] if top is not None and top + 1 < len(lines) and lines[top + 1].strip() else [""]
    end = lines.end_of_text(0, len(lines))
    last, last_day = next(days(everything[::-1]), (0, None))
    is_oldest_first = last_day and first_days[0][1] < last_day and first_days[0][1] < first_days[1][1]
    if is_oldest_first:
        after = next(
            (number for number in everything[last + 1 :] if visible[number].startswith(("## ", "# "))), len(lines)
        )
        lines.insert(lines.end_of_text(0, after), [entry] if last_day == day else ["", f"## {day}", *gap, entry])
        return str(lines)
    at, newest = next(((number, found) for number, found in days(everything) if found <= day), (None, None))
    if at is None:
        lines.insert(end, [*([""] if end else []), f"## {day}", *gap, entry])
    elif newest != day:
        lines.insert(at, [f"## {day}", *gap, entry, ""])
    else:
        first = next((number for number in everything[at + 1 :] if visible[number].strip()), None)
        if first is not None and _ENTRY.match(visible[first]):
            lines.insert(first, [entry])
        elif first is not None and (indented := re.match(r" {1,3}(?=[-*+] )", visible[first])):
            lines.insert(first, [indented[0] + entry])
        else:
            lines.insert(at + 1, [*gap, entry, *([""] if first == at + 1 else [])])
    return str(lines)


def without_events(text: str, is_purged: Callable[[str], bool]) -> str:
    """Remove each entry that has a line for which `is_purged` is true, and any day that this leaves empty."""
    lines = Lines(text)
    start = len(lines)
    for number in reversed(range(len(lines))):
        if number < min(start, len(lines)) and is_purged(lines[number]):
            start, end = number, number + 1
            while start and indent_of(lines[start]) and not _ENTRY.match(lines[start].lstrip()):
                start -= 1
            while end < len(lines) and indent_of(lines[end]) > indent_of(lines[start]):
                end += 1
            lines.delete(start, end)
            drop_empty_section(lines, start, ())
    return str(lines)


def drop_empty_section(lines: Lines, at: int, headings: Collection[str], *, with_gap: bool = False) -> slice:
    """Remove the heading above a line deleted at `at`, if its section is now empty. Return what was removed.

    Only a day's heading, or one of `headings`, is removed. Under any other heading, `with_gap` removes one blank line.
    """
    start = lines.end_of_text(0, at) - 1
    end = next((number for number in range(at, len(lines)) if lines[number].strip()), len(lines))
    removed = slice(0, 0)
    if start >= 0 and (level := _level(lines[start])) and (end == len(lines) or 0 < _level(lines[end]) <= level):
        if day_of(lines[start]) or lines[start].strip() in headings:
            removed = slice(start if end < len(lines) else lines.end_of_text(0, start), end)
        elif with_gap and at > start + 1:
            removed = slice(at - 1, at)  # the blank line that was added with the section's first line
    lines.delete(removed.start, removed.stop)
    return removed


def _level(line: str) -> int:
    """Return the level of a heading, or 0 for any other line."""
    return len(heading[1]) if (heading := re.match(r"(#+)(?:\s|$)", line)) else 0


def _render_entry(path: str, event: Event, style: LogStyle, samples: list[str]) -> str:
    entries = [found for line in samples if (found := _ENTRY.match(line))]
    bullet = entries[0][1] if entries else style.bullet
    after_verb = next((found[2] for found in entries if found[2] is not None), style.after_verb)
    from_root = any("](/" in line for line in samples)
    target = encode_target(f"/{event.path}" if from_root else relative_path(path, event.path))
    remark = style.separator + escape_text(one_line(event.remark)) if event.remark else ""
    return f"{bullet} **{event.verb}**{after_verb} [{escape_label(one_line(event.title))}]({target}){remark}"
