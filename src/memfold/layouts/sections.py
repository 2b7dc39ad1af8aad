"""Putting text under a heading that people may have named in several ways."""

import re
from collections.abc import Sequence

from memfold.markdown import body_edit
from memfold.markdown.lines import line_start, newline_of, with_newline
from memfold.markdown.note import Note
from memfold.markdown.outline import Heading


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
        return body_edit.append_between(text, addition, heading.start, end)
    return body_edit.append(text, f"## {title}\n\n{addition}" if title else addition)


def text_under(text: str, pattern: str) -> str:
    section = _section_like(text, [pattern])
    return text[section[0].end : section[1]].strip() if section else ""


def replace_under(text: str, content: str, pattern: str, title: str) -> str:
    if not (section := _section_like(text, [pattern])):
        return append_under(text, content, title=title)
    heading, end = section
    written = with_newline(f"\n\n{content.strip()}\n" + "\n" * (end < len(text)), newline_of(text))
    return text[: heading.end].rstrip("\r\n") + written + text[end:]
