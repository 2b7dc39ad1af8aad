"""Sections of a note's body, and the edits that add or replace text in it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memfold.errors import MemfoldError, UsageError
from memfold.markdown.header import Header
from memfold.markdown.names import fold_case
from memfold.markdown.note import Heading, Note, Outline
from memfold.markdown.text import line_at, line_start, newline_of, next_line_start, one_line, with_newline
from memfold.notices import some_of

_LIST_ITEM_OR_ROW = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s|\|)")


class Section(NamedTuple):
    """From a heading to the next one of its rank. `own_end` stops at the first subheading."""

    start: int
    own_end: int
    end: int


def find_section(outline: Outline, name: str) -> Section:
    """`name` is a heading's text, with or without its `#`s. `June > Notes` picks one of several."""
    headings = outline.headings
    found = _named(outline, name) or _named_by_trail(outline, name.split(">"))
    if not found:
        known = some_of([heading.text for heading in headings], 10) or "none"
        raise MemfoldError("unknown-section", f"no section `{name}`. The note's headings are: {known}.")
    if len(found) > 1:
        lines = some_of([str(line_at(outline.text, headings[index].start)) for index in found[:50]])
        message = f"`{name}` heads several sections, at lines {lines}. Name its parent too: `Parent > {name}`."
        raise MemfoldError("ambiguous-section", message)
    [index] = found
    starts = [line_start(outline.text, heading.start) for heading in headings[index : index + 2]]
    after = _end_of(headings, index)
    end = line_start(outline.text, headings[after].start) if after < len(headings) else len(outline.text)
    return Section(max(starts[0], outline.start), starts[1] if starts[1:] else end, end)


def _end_of(headings: list[Heading], index: int) -> int:
    later = range(index + 1, len(headings))
    return next((other for other in later if headings[other].level <= headings[index].level), len(headings))


def _named(outline: Outline, name: str) -> list[int]:
    marks, _, rest = name.strip().partition(" ")
    level = len(marks) if set(marks) == {"#"} else None
    wanted = fold_case(one_line(rest if level else name))
    return [
        index
        for index, heading in enumerate(outline.headings)
        if level in (None, heading.level)
        and wanted in (fold_case(one_line(heading.text)), fold_case(outline.plain_text(heading.start, heading.end)))
    ]


def _named_by_trail(outline: Outline, trail: list[str]) -> list[int]:
    found = _named(outline, trail[0])
    for name in trail[1:]:
        inside = {index for parent in found for index in range(parent + 1, _end_of(outline.headings, parent))}
        found = [index for index in _named(outline, name) if index in inside]
    return found


def append(text: str, addition: str, section: str | None = None) -> str:
    """Add lines after the last text of the note, or of a section before its subsections."""
    start, end = Header(text).body_start, len(text)
    if section is not None:
        start, end, _ = find_section(Outline(text, start), section)
    return append_between(text, addition, start, end)


def append_between(text: str, addition: str, start: int, end: int) -> str:
    written = text[start:end].rstrip()
    at = next_line_start(text, start + len(written)) if written else start
    newline = newline_of(text)
    addition = addition.strip("\r\n")
    last_line = written.rpartition("\n")[2]
    # A list or a table grows by a line. Anything else would run into the last paragraph without a gap.
    continues = _LIST_ITEM_OR_ROW.match(addition) and (_LIST_ITEM_OR_ROW.match(last_line) or last_line[:1] in " #")
    gap = newline if written and not continues and (addition[:1] == "#" or not last_line.startswith("#")) else ""
    line_end = "" if text[:at].lstrip("\ufeff")[-1:] in ("", "\n") else newline
    return text[:at] + line_end + gap + with_newline(addition + "\n", newline) + text[at:]


def replace_once(text: str, old: str, new: str) -> str:
    """Replace the one place where `old` stands: in the body or, failing that, the header.

    Both are literal text, in the file's own line ends.
    """
    if not old:
        raise UsageError("empty-text", "--replace needs the text to replace, and OLD is empty.")
    newline = newline_of(text)
    if old not in text:
        old = with_newline(old, newline)
    first = text.find(old, Header(text).body_start)
    first = text.find(old) if first < 0 else first
    if first < 0:
        raise MemfoldError("text-not-found", "OLD was not found in the note. Run `show` and copy it exactly.")
    if (second := text.find(old, first + 1)) >= 0:
        lines = f"{line_at(text, first)} and {line_at(text, second)}"
        message = f"OLD was found more than once (lines {lines}). Include more of the text around it."
        raise MemfoldError("text-ambiguous", message)
    return text[:first] + with_newline(new, newline) + text[first + len(old) :]


def _section_like(text: str, patterns: Sequence[str]) -> tuple[Heading, int] | None:
    """The first heading that matches, by the first pattern that any does, and where its own text ends."""
    note = Note("", text.encode())
    # The title, which heads everything, is no section.
    headings = note.outline.headings[bool(note.opening_heading) :]
    ends = [*(line_start(text, heading.start) for heading in headings[1:]), len(text)]
    for pattern in patterns:
        for heading, end in zip(headings, ends, strict=False):
            if re.search(pattern, heading.text, re.IGNORECASE):
                return heading, end
    return None


def append_under(text: str, addition: str, *patterns: str, title: str | None = None) -> str:
    """Where no heading matches, add one called `title` or, with none, append to the note."""
    if section := _section_like(text, patterns):
        heading, end = section
        return append_between(text, addition, heading.start, end)
    return append(text, f"## {title}\n\n{addition}" if title else addition)


def text_under(text: str, pattern: str) -> str:
    section = _section_like(text, [pattern])
    return text[section[0].end : section[1]].strip() if section else ""


def replace_under(text: str, content: str, pattern: str, title: str) -> str:
    if not (section := _section_like(text, [pattern])):
        return append_under(text, content, title=title)
    heading, end = section
    written = with_newline(f"\n\n{content.strip()}\n" + "\n" * (end < len(text)), newline_of(text))
    return text[: heading.end].rstrip("\r\n") + written + text[end:]
