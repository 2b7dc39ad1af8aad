"""Split a note into the chunks of text that are embedded."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from memfold.markdown.note import Note
from memfold.markdown.text import one_line, shorten

# In characters. A much shorter chunk lacks context, and a much longer one mixes several subjects in one vector.
_MIN_LENGTH = 50
_MAX_LENGTH = 600
_MAX_CHUNKS = 500
_MAX_TITLE = 80


class Chunk(NamedTuple):
    line: int  # counted from 0, or -1 for the title and description
    text: str


def chunks_of(note: Note, title: str) -> list[Chunk]:
    """Return a note's chunks. Each starts with the title, which a passage in the middle seldom repeats.

    Where a chunk ends depends only on the lines around it, so an edit leaves the other chunks unchanged.
    """
    # A title such as `2031-03-04` or `Session 12` says nothing about the subject.
    has_subject = re.search(r"[^\W\d]{3}", title) and not re.fullmatch(r"\w+[ _-]\d+", title)
    subject = shorten(re.sub("[-_]", " ", title), _MAX_TITLE) if has_subject else ""
    body = list(islice(_body_chunks(note), _MAX_CHUNKS)) or list(_header_chunks(note))
    summary = Chunk(-1, ". ".join(filter(None, [subject, note.field("description")])))
    titled = [Chunk(line, f"{subject}: {text}" if subject else text) for line, text in body]
    return [summary, *titled] if summary.text else titled


def _header_chunks(note: Note) -> Iterator[Chunk]:
    """Yield the fields of a note that has no body, as many in an Obsidian vault have not."""
    fields = one_line(re.sub(r'(?m)^---|^[\w-]+:\s*$(?!\n\s)|["\[\]]', "", note.text[: note.header.body_start]))
    if fields:
        yield Chunk(-1, fields[:_MAX_LENGTH])


def _body_chunks(note: Note) -> Iterator[Chunk]:
    lines = note.outline.visible(note.header.body_start, len(note.text)).split("\n")
    start, gathered = 0, ""
    for number, line in enumerate([*lines, "#"], note.text.count("\n", 0, note.header.body_start)):
        is_complete = len(gathered) >= _MIN_LENGTH and (not line.lstrip()[:1].islower() or len(gathered) >= _MAX_LENGTH)
        if gathered and (is_complete or line.startswith("#")):
            yield from (Chunk(start, piece) for piece in _split_paragraph(gathered))
            gathered = ""
        if words := one_line(re.sub(r"\]\([^()]*\)|^[#>*+\s-]+|[*`\[\]]", "", line)):
            start, gathered = start if gathered else number, f"{gathered} {words}".lstrip()


def _split_paragraph(text: str) -> Iterator[str]:
    """Split a long paragraph, at the ends of sentences where possible."""
    start = 0
    while len(text) - start > _MAX_LENGTH:
        stops = [found.end() for found in re.finditer(r"[.!?] |[。！？]", text[start : start + _MAX_LENGTH])]
        end = start + (stops[-1] if stops and stops[-1] >= _MIN_LENGTH else _MAX_LENGTH)
        yield text[start:end].strip()
        start = end
    yield text[start:]
