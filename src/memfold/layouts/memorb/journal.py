"""Read and write the journal, which lists events newest first. Its field labels are in Chinese in every vault."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime
from typing import Literal, NamedTuple, get_args

from memfold.disclosure import redact_summary
from memfold.layouts.memorb import places
from memfold.markdown.links import escape_text
from memfold.markdown.text import newline_of, shorten, with_newline

PATH = f"{places.ROOT}/log.md"
Kind = Literal["ingest", "triage", "decision", "archive", "island", "dream", "query"]
KINDS: tuple[str, ...] = get_args(Kind)

_HEADING = re.compile(r"^## .*", re.MULTILINE)
# Older journals have no time of day, and allow any word as the kind.
_EVENT_HEADING = re.compile(r"## \[(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d))?\] +(\S+) *\| *(.*?)\s*")


class Event(NamedTuple):
    """A section of the journal. `day` is None if its heading is not in the expected form."""

    day: str | None
    time: str | None
    kind: str
    title: str
    text: str
    start: int
    end: int


def blank(since: date) -> str:
    return f"# Timeline — since {since}\n"


def events_in(text: str) -> list[Event]:
    headings = list(_HEADING.finditer(text))
    events = []
    for heading, end in zip(headings, [*(each.start() for each in headings[1:]), len(text)], strict=False):
        parsed = _EVENT_HEADING.fullmatch(heading[0])
        day, time, kind, title = parsed.groups() if parsed else (None, None, "", heading[0][3:].strip())
        events.append(Event(day, time, kind, title, text[heading.end() : end].strip(), heading.start(), end))
    return events


def start_date(text: str) -> str | None:
    """Return the date in the journal's title or, if it has none, the date of the oldest event."""
    stated = re.search(r"^\W*# .*since (\d{4}-\d\d-\d\d)", text, re.MULTILINE)
    return stated[1] if stated else min((event.day for event in events_in(text) if event.day), default=None)


def render(moment: datetime, kind: Kind, title: str, pages: Sequence[str], remark: str, cue: str | None) -> str:
    def line(words: str, length: int) -> str:
        return escape_text(shorten(redact_summary(words), length)).replace("[[", "[\\[")

    links = "、".join(map(places.link, dict.fromkeys(pages))) or "—"
    heading = f"## [{moment:%Y-%m-%d %H:%M}] {kind} | {line(title, 80)}"
    entry = f"{heading}\n- 影響頁面：{links}\n- 操作註記：{line(remark, 300)}\n"
    return f"{entry}- 訊號：{line(cue, 300)}\n" if cue else entry


def prepend_events(text: str, events: str) -> str:
    newline = newline_of(text)
    if first := _HEADING.search(text):
        return text[: first.start()] + with_newline(f"{events.rstrip()}\n\n", newline) + text[first.start() :]
    gap = "" if text.endswith(newline * 2) else "\n" if text.endswith("\n") else "\n\n"
    return text + with_newline(f"{gap}{events.rstrip()}\n", newline)


def without_events(text: str, is_purged: Callable[[str], bool]) -> str:
    """Return the journal without the events that have a line for which `is_purged` returns true."""
    for event in reversed(events_in(text)):
        if any(map(is_purged, event.text.splitlines())):
            kept = text[: event.start] + text[event.end :]
            text = kept if event.end < len(text) else kept.rstrip() + newline_of(text)
    return text
