"""A note as the passages that are embedded.

Where a passage ends depends only on the lines around it, so an edit leaves the other passages as they were.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memfold.markdown.note import Note
from memfold.markdown.text import one_line

# One vector holds one thought. Much less has no context, and much more blurs.
_SHORT = 50
_LONG = 600
_MOST = 500


class Chunk(NamedTuple):
    line: int  # from 0; the title and description have none, and give -1
    text: str


def chunks_of(note: Note, title: str) -> list[Chunk]:
    summary = [title if title != note.stem or re.search(r"[^\W\d]{3}", title) else "", note.field("description")]
    chunks = [Chunk(-1, ". ".join(filter(None, summary))), *_body(note)]
    return [chunk for chunk in chunks if chunk.text][:_MOST]


def _body(note: Note) -> Iterator[Chunk]:
    lines = note.outline.visible(note.header.body_start, len(note.text)).split("\n")
    start, gathered = 0, ""
    for number, line in enumerate([*lines, "#"], note.text.count("\n", 0, note.header.body_start)):
        is_whole = len(gathered) >= _SHORT and (not line.lstrip()[:1].islower() or len(gathered) >= _LONG)
        if gathered and (is_whole or line.startswith("#")):
            yield from (Chunk(start, piece) for piece in _pieces(gathered))
            gathered = ""
        if words := one_line(re.sub(r"\]\([^()]*\)|^[#>*+\s-]+|[*`\[\]]", "", line)):
            start, gathered = start if gathered else number, f"{gathered} {words}".lstrip()


def _pieces(text: str) -> Iterator[str]:
    """A long paragraph, cut after sentences."""
    start = 0
    while len(text) - start > _LONG:
        stops = [found.end() for found in re.finditer(r"[.!?] |[。！？]", text[start : start + _LONG])]
        end = start + (stops[-1] if stops and stops[-1] >= _SHORT else _LONG)
        yield text[start:end].strip()
        start = end
    yield text[start:]
