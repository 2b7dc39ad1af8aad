"""Find sections in a note's body, and append or replace text there."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memfold.errors import MemfoldError, UsageError
from memfold.markdown.header import Header
from memfold.markdown.names import fold_case
from memfold.markdown.note import Note
from memfold.markdown.outline import Heading, Outline
from memfold.markdown.outliners import as_blocks
from memfold.markdown.syntax import MARKDOWN, Syntax
from memfold.markdown.text import (
    line_at,
    line_start,
    newline_of,
    next_line_start,
    one_line,
    starts_item_or_row,
    with_newline,
)
from memfold.notices import some_of

_FOOTER = re.compile(
    r"\n[ \t]*+\r?\n(?:-{3,}+|\*{3,}+|_{3,}+|[*_]{1,2}Last [Uu]pdated\b[^\n]*+)\s*+"
    r"(?:(?<=\n)[*_]{1,2}\w[^\n]*+\s*+){0,3}\Z"
)


class Section(NamedTuple):
    """A heading and its text, up to the next heading of the same or a higher level.

    `own_end` is where its first subsection starts.
    """

    start: int
    own_end: int
    end: int


def find_section(outline: Outline, name: str) -> Section:
    """Find a section by its heading, with or without the `#`s. `June > Notes` picks the Notes under June."""
    headings = outline.section_headings
    found = _headings_named(outline, name) or _headings_at_path(outline, name.split(">"))
    if not found:
        known = some_of([f"“{heading.text}”" for heading in headings], 10) or "none"
        raise MemfoldError("unknown-section", f"the note has no section “{name}”. Its headings are: {known}.")
    if len(found) > 1:
        lines = some_of([str(line_at(outline.text, headings[index].start)) for index in found[:50]])
        message = f"several sections are called “{name}”, at lines {lines}. Add the heading above: “Parent > {name}”."
        raise MemfoldError("ambiguous-section", message)
    [index] = found
    starts = [line_start(outline.text, heading.start) for heading in headings[index : index + 2]]
    after = _next_section(headings, index)
    end = line_start(outline.text, headings[after].start) if after < len(headings) else len(outline.text)
    return Section(max(starts[0], outline.start), starts[1] if starts[1:] else end, end)


def _next_section(headings: list[Heading], index: int) -> int:
    """Return the index of the next heading that is not a subheading of this one."""
    later = range(index + 1, len(headings))
    return next((other for other in later if headings[other].level <= headings[index].level), len(headings))


def _headings_named(outline: Outline, name: str) -> list[int]:
    hashes, _, rest = name.strip().partition(" ")
    level = len(hashes) if set(hashes) == {"#"} else None
    wanted = fold_case(one_line(rest if level else name))
    return [
        index
        for index, heading in enumerate(outline.section_headings)
        if level in (None, heading.level)
        and wanted in (fold_case(one_line(heading.text)), fold_case(outline.plain_text(heading.start, heading.end)))
    ]


def _headings_at_path(outline: Outline, path: list[str]) -> list[int]:
    found = _headings_named(outline, path[0])
    for name in path[1:]:
        inside = {
            index for parent in found for index in range(parent + 1, _next_section(outline.section_headings, parent))
        }
        found = [index for index in _headings_named(outline, name) if index in inside]
    return found


def append(text: str, addition: str, section: str | None = None, syntax: Syntax = MARKDOWN) -> str:
    """Add text at the end of the note, or at the end of a section's own text, before its subsections."""
    start, end = Header(text).body_start, len(text)
    if section is not None:
        start, end, _ = find_section(Outline(text, start, syntax=syntax), section)
        end = _before_footer(text, start, end)
    if syntax.outlines:
        addition = as_blocks(addition, below=text[start:end] if section else "")
    return append_between(text, addition, start, end)


def _before_footer(text: str, start: int, end: int) -> int:
    """Return where a section's own text ends, if a rule or a line such as `*Last updated*` closes it."""
    footer = _FOOTER.search(text, start, end)
    return footer.start() + 1 if footer else end


def append_between(text: str, addition: str, start: int, end: int) -> str:
    """Add text after the last non-blank line of `text[start:end]`."""
    written = text[start:end].rstrip()
    at = next_line_start(text, start + len(written)) if written else start
    newline = newline_of(text)
    addition = addition.strip("\r\n")
    last_line = written.rpartition("\n")[2]
    # A list item or table row continues what is above it. Other text needs a blank line to start a new paragraph.
    continues = starts_item_or_row(addition) and (starts_item_or_row(last_line) or last_line[:1] in " \t#")
    gap = newline if written and not continues and (addition[:1] == "#" or not last_line.startswith("#")) else ""
    line_end = "" if text[:at].lstrip("\ufeff")[-1:] in ("", "\n") else newline
    return text[:at] + line_end + gap + with_newline(addition + "\n", newline) + text[at:]


def replace_once(text: str, old: str, new: str) -> str:
    """Replace the only occurrence of `old` in the body or, if the body has none, in the header.

    Both texts are literal, apart from their line ends, which are converted to the file's.
    """
    if not old:
        raise UsageError("empty-text", "the text to replace is empty. Pass --replace the old text, then the new.")
    newline = newline_of(text)
    # Try the file's line ends first. Otherwise a leading LF would match half of a CRLF, and leave the CR behind.
    if (converted := with_newline(old, newline)) in text:
        old = converted
    first = text.find(old, Header(text).body_start)
    first = text.find(old) if first < 0 else first
    if first < 0:
        raise MemfoldError(
            "text-not-found", "the text to replace is not in the note. Copy it exactly from `memfold show`."
        )
    if (second := text.find(old, first + 1)) >= 0:
        lines = f"{line_at(text, first)} and {line_at(text, second)}"
        message = f"the text to replace occurs more than once (lines {lines}). Include more of the text around it."
        raise MemfoldError("text-ambiguous", message)
    return text[:first] + with_newline(new, newline) + text[first + len(old) :]


def _find_heading(text: str, patterns: Sequence[str]) -> tuple[Heading, int] | None:
    """Return the first heading that matches, trying the patterns in order, and where its own text ends."""
    note = Note("", text.encode())
    # Skip the note's title, which does not start a section.
    headings = note.outline.section_headings[bool(note.opening_heading) :]
    ends = [*(line_start(text, heading.start) for heading in headings[1:]), len(text)]
    for pattern in patterns:
        for heading, end in zip(headings, ends, strict=False):
            if re.search(pattern, heading.text, re.IGNORECASE):
                return heading, end
    return None


def append_under(text: str, addition: str, *patterns: str, title: str | None = None) -> str:
    """Append under the first heading that matches a pattern.

    If none matches, add a section called `title`. Without a title, append to the note.
    """
    if section := _find_heading(text, patterns):
        heading, end = section
        return append_between(text, addition, heading.start, _before_footer(text, heading.start, end))
    return append(text, f"## {title}\n\n{addition}" if title else addition)


def text_under(text: str, pattern: str) -> str:
    """Return the text under the first heading that matches, without its subsections."""
    section = _find_heading(text, [pattern])
    return text[section[0].end : section[1]].strip() if section else ""


def replace_under(text: str, content: str, pattern: str, title: str) -> str:
    """Replace the text under the first heading that matches. If none does, add a section called `title`."""
    if not (section := _find_heading(text, [pattern])):
        return append_under(text, content, title=title)
    heading, end = section
    written = with_newline(f"\n\n{content.strip()}\n" + "\n" * (end < len(text)), newline_of(text))
    return text[: heading.end].rstrip("\r\n") + written + text[end:]
