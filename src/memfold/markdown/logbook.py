"""A log file: entries under one heading a day, newest first."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import NamedTuple

from memfold.markdown.dates import AmbiguousDateError, read_day
from memfold.markdown.lines import Lines, one_line
from memfold.markdown.links import encode_target, escape_label, inert, relative_path
from memfold.markdown.listing import markdown_lines

_ENTRY = re.compile(r"([-*+]) +(?:\*\*[^*]+\*\*(:?))?")


class Event(NamedTuple):
    verb: str
    path: str
    title: str
    remark: str


class Style(NamedTuple):
    """How an entry is written where no entry shows the way."""

    bullet: str
    after_verb: str
    separator: str


def day_of(line: str) -> date | None:
    """The day that a heading spells, in any unambiguous way."""
    try:
        return read_day(line[:80]) if line.startswith("##") else None
    except AmbiguousDateError:
        return None


def add_event(path: str, text: str, day: date, event: Event, style: Style) -> str:
    """Add an entry on top of its day. A log that runs oldest first keeps its direction."""
    lines = Lines(text)
    visible = markdown_lines(lines)

    def days(numbers: range) -> Iterator[tuple[int, date]]:
        return ((n, found) for n in numbers if visible[n][:2] == "##" and (found := day_of(visible[n])))

    everything = range(len(lines))
    first_days = list(islice(days(everything), 2))
    top = first_days[0][0] if first_days else None
    entry = _render(path, event, style, visible[top : top + 50] if top is not None else [])
    gap = [] if top is not None and top + 1 < len(lines) and lines[top + 1].strip() else [""]
    end = lines.end_of_text(0, len(lines))
    if len(first_days) == 2 and first_days[0][1] < first_days[1][1]:
        is_open = next(days(everything[::-1]))[1] == day
        lines.insert(end, [entry] if is_open else ["", f"## {day}", *gap, entry])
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
        else:
            lines.insert(at + 1, [*gap, entry])
    return str(lines)


def _render(path: str, event: Event, style: Style, samples: list[str]) -> str:
    entries = [found for line in samples if (found := _ENTRY.match(line))]
    bullet = entries[0][1] if entries else style.bullet
    after_verb = next((found[2] for found in entries if found[2] is not None), style.after_verb)
    from_root = any("](/" in line for line in samples)
    target = encode_target(f"/{event.path}" if from_root else relative_path(path, event.path))
    remark = style.separator + inert(one_line(event.remark)) if event.remark else ""
    return f"{bullet} **{event.verb}**{after_verb} [{escape_label(one_line(event.title))}]({target}){remark}"
