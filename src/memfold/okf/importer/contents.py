"""Sorting a bundle's files into concepts, listings and attachments, and mending those that do not conform."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from memfold.disclosure.visibility import is_withheld
from memfold.errors import MemfoldError
from memfold.markdown.header import UNREADABLE, render_header
from memfold.markdown.header_edit import set_field
from memfold.markdown.names import is_markdown
from memfold.markdown.note import Note, editable_text
from memfold.markdown.text import BOM, newline_of, with_newline
from memfold.notices import with_progress
from memfold.okf.conformance import INDEX, LOG, errors_in
from memfold.okf.fields import type_of
from memfold.okf.importer.unpack import Files

# A legacy capsule folder's configuration and catalog. They say where that tool writes, and are no knowledge.
_TOOL_FILES = ("memory.yaml", "memory.duckdb")
_ADVICE = {
    "bad-header": 'It came in under a new header, with the old one quoted. Close it, and "quote" values with `: `.',
    "missing-header": "It came in with a derived `type`. In the bundle, start it with a header that has one.",
    "missing-type": "It came in with a derived `type`. In the bundle, give it one.",
    "index-bad-structure": "It came in as a note if it has a `type`, else without its header. Remove the header.",
    "log-bad-heading": "Its entries were kept. In the bundle, write the day as `## YYYY-MM-DD`.",
}


class Flaw(NamedTuple):
    """`path` is in the bundle. What is not `mended` was not imported."""

    code: str
    path: str
    line: int
    problem: str
    advice: str
    mended: bool


@dataclass
class Bundle:
    concepts: list[Note] = field(default_factory=list)
    listings: list[Note] = field(default_factory=list)
    attachments: Files = field(default_factory=dict)
    flaws: list[Flaw] = field(default_factory=list)
    # Each with the reason.
    left_out: dict[str, str] = field(default_factory=dict)
    # What a concept says of its old place, if it has to leave it. See `homing`.
    homes: dict[str, str] = field(default_factory=dict)


def admitted(files: Files) -> Bundle:
    bundle = Bundle()
    for path, content in with_progress("Checking", files.items(), len(files)):
        if path in _TOOL_FILES:
            bundle.left_out[path] = "it belongs to the tool that kept the bundle"
        elif not is_markdown(path):
            bundle.attachments[path] = content
        else:
            try:
                _admit(bundle, _read(path, content))
            except MemfoldError as error:
                problem, _, advice = error.message.removeprefix(path).lstrip(": ").rpartition(". ")
                bundle.flaws.append(Flaw(error.code, path, 1, f"not imported: {problem}", advice, mended=False))
    return bundle


def _read(path: str, content: bytes | Path) -> Note:
    if isinstance(content, Path):
        raise MemfoldError("over-limit", f"{path} is over the 10 MB limit for a note. Split it.")
    editable_text(path, content)
    note = Note(path, content)
    if (problem := note.header.problem) and problem.code == UNREADABLE:  # mending it would put a second header above it
        raise MemfoldError("bad-header", f"{path}: {problem.message}. Put YAML between two `---` lines at the top.")
    return note


def _admit(bundle: Bundle, note: Note) -> None:
    errors = list(errors_in(note))
    name = note.path.rpartition("/")[2]
    is_misnamed_concept = errors and name == INDEX and note.header.text("type")
    if name in (INDEX, LOG) and not is_misnamed_concept:
        bundle.listings.append(note)
    else:
        bundle.concepts.append(_mended(note) if errors else note)
    bundle.flaws += [
        Flaw(code, note.path, found.line, found.problem, _ADVICE.get(code, "Correct it in the bundle."), mended=True)
        for code, found in errors
    ]


def _mended(note: Note) -> Note:
    header = note.header
    stated = header.texts("metadata.type", "type", "opensymphony.kind")
    type = stated[0] if stated else type_of(note)
    fields = {"type": type} | {key: value for key, value in header.tree.items() if key != "type"}
    if header.tree.get("type") and header.tree["type"] != type:
        fields["original_type"] = header.tree["type"]
    if not header.problem:
        with suppress(MemfoldError):  # what cannot be spliced is written anew, like a broken one
            text = note.text
            if "original_type" in fields:
                text = set_field(text, "original_type", fields["original_type"])
            mended = Note(note.path, set_field(text, "type", type).encode())
            if "type" in mended.header.fields:
                return mended
    if is_withheld(note):  # no mark may be lost with the line that held it
        fields["visibility"] = "private"
    body, newline = note.body.removeprefix(BOM), newline_of(note.text)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", header.source))])
    quoted = f"\n\nThe header as it arrived:\n\n{fence}yaml\n{header.source}{fence}\n" if header.present else "\n"
    return Note(note.path, with_newline(render_header(fields) + body.rstrip("\r\n") + quoted, newline).encode())
