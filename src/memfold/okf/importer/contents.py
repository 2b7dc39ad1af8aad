"""Sorting a bundle's files into concepts, indexes, logs and attachments, and repairing those that do not conform."""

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
from memfold.okf.conformance import INDEX, LOG, find_errors
from memfold.okf.fields import type_of
from memfold.okf.importer.unpack import Files

# A legacy capsule folder's configuration and catalog. They belong to the tool that wrote it, and are not notes.
_TOOL_FILES = ("memory.yaml", "memory.duckdb")
_ADVICE = {
    "bad-header": (
        "It was imported with a new header, and the old one is quoted in its text."
        " In the bundle, close the header and quote any value that contains `: `."
    ),
    "missing-header": "It was imported with a derived `type`. In the bundle, add a header that has one.",
    "missing-type": "It was imported with a derived `type`. In the bundle, add one.",
    "index-bad-structure": "It was imported as a note if it has a `type`, else without its header. Remove the header.",
    "log-bad-heading": "Its entries were kept. In the bundle, write the day as `## YYYY-MM-DD`.",
}


class BundleError(NamedTuple):
    """An error in one of the bundle's files. If it could not be repaired, the file was not imported."""

    code: str
    path: str
    line: int
    problem: str
    advice: str
    is_repaired: bool


@dataclass
class Bundle:
    concepts: list[Note] = field(default_factory=list)
    # The files named index.md and log.md.
    reserved: list[Note] = field(default_factory=list)
    attachments: Files = field(default_factory=dict)
    errors: list[BundleError] = field(default_factory=list)
    # The reason for leaving out each of these paths.
    left_out: dict[str, str] = field(default_factory=dict)
    # By path: the value of `ORIGIN_KEY` to add if the concept moves. Only `migrate` sets these.
    origin_fields: dict[str, str] = field(default_factory=dict)


def read_bundle(files: Files) -> Bundle:
    bundle = Bundle()
    for path, content in with_progress("Checking", files.items(), len(files)):
        if path in _TOOL_FILES:
            bundle.left_out[path] = "it belongs to the tool that wrote the bundle"
        elif not is_markdown(path):
            bundle.attachments[path] = content
        else:
            try:
                _add_note(bundle, _read(path, content))
            except MemfoldError as error:
                problem, _, advice = error.message.removeprefix(path).lstrip(": ").rpartition(". ")
                bundle.errors.append(
                    BundleError(error.code, path, 1, f"not imported: {problem}", advice, is_repaired=False)
                )
    return bundle


def _read(path: str, content: bytes | Path) -> Note:
    if isinstance(content, Path):
        raise MemfoldError("over-limit", f"{path} is over the 10 MB limit for a note. Split it.")
    editable_text(path, content)
    note = Note(path, content)
    if (problem := note.header.problem) and problem.code == UNREADABLE:  # a repair would add a second header
        raise MemfoldError("bad-header", f"{path}: {problem.message}. Put YAML between two `---` lines at the top.")
    return note


def _add_note(bundle: Bundle, note: Note) -> None:
    errors = list(find_errors(note))
    name = note.path.rpartition("/")[2]
    is_misnamed_concept = errors and name == INDEX and note.header.text("type")
    if name in (INDEX, LOG) and not is_misnamed_concept:
        bundle.reserved.append(note)
    else:
        bundle.concepts.append(_repair(note) if errors else note)
    bundle.errors += [
        BundleError(
            code, note.path, found.line, found.problem, _ADVICE.get(code, "Correct it in the bundle."), is_repaired=True
        )
        for code, found in errors
    ]


def _repair(note: Note) -> Note:
    """Return the note with a valid header that has a type. A broken header is quoted at the end of the body."""
    header = note.header
    stated = header.texts("metadata.type", "type", "opensymphony.kind")
    type = stated[0] if stated else type_of(note)
    fields = {"type": type} | {key: value for key, value in header.tree.items() if key != "type"}
    if header.tree.get("type") and header.tree["type"] != type:
        fields["original_type"] = header.tree["type"]
    if not header.problem:
        with suppress(MemfoldError):  # if the header cannot be edited, rewrite it like a broken one
            text = note.text
            if "original_type" in fields:
                text = set_field(text, "original_type", fields["original_type"])
            repaired = Note(note.path, set_field(text, "type", type).encode())
            if "type" in repaired.header.fields:
                return repaired
    if is_withheld(note):  # the private mark may be on a line that could not be read
        fields["visibility"] = "private"
    body, newline = note.body.removeprefix(BOM), newline_of(note.text)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", header.source))])
    quoted = f"\n\nThe header as it arrived:\n\n{fence}yaml\n{header.source}{fence}\n" if header.present else "\n"
    return Note(note.path, with_newline(render_header(fields) + body.rstrip("\r\n") + quoted, newline).encode())
