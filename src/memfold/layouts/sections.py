"""Putting text under a heading that people may have named in several ways."""

import re

from memfold.markdown import body_edit
from memfold.markdown.lines import line_start, newline_of, with_newline
from memfold.markdown.note import Note
from memfold.markdown.outline import Heading


def heading_like(text: str, pattern: str) -> Heading | None:
    """The first heading that matches. The title, which heads everything, is no section."""
    note = Note("", text.encode())
    sections = (heading for heading in note.outline.headings if heading != note.opening_heading)
    return next((heading for heading in sections if re.search(pattern, heading.text, re.IGNORECASE)), None)


def _end_of(text: str, heading: Heading) -> int:
    later = (other.start for other in Note("", text.encode()).outline.headings if other.start > heading.start)
    return next((line_start(text, start) for start in later), len(text))


def append_under(text: str, addition: str, pattern: str, title: str | None = None) -> str:
    """Where no heading matches, add one called `title` or, with none, append to the note."""
    if heading := heading_like(text, pattern):
        return body_edit.append_between(text, addition, heading.start, _end_of(text, heading))
    return body_edit.append(text, f"## {title}\n\n{addition}" if title else addition)


def text_under(text: str, pattern: str) -> str:
    heading = heading_like(text, pattern)
    return text[heading.end : _end_of(text, heading)].strip() if heading else ""


def replace_under(text: str, content: str, pattern: str, title: str) -> str:
    heading = heading_like(text, pattern)
    if not heading:
        return append_under(text, content, pattern, title)
    end, newline = _end_of(text, heading), newline_of(text)
    written = with_newline(f"\n\n{content.strip()}\n" + "\n" * (end < len(text)), newline)
    return text[: heading.end].rstrip("\r\n") + written + text[end:]
