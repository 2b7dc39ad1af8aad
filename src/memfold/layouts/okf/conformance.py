"""What makes a file no part of a conforming bundle. It needs no catalog, so export and import can ask it too."""

import re
from collections.abc import Iterator

from memfold.layouts.checks.engine import Finding
from memfold.markdown.lines import Lines, shorten
from memfold.markdown.listing import markdown_lines
from memfold.markdown.logbook import day_of
from memfold.markdown.note import Note

Version = tuple[int, ...]
UNDECLARED: Version = (0, 2)
# In a root index: every concept of this bundle is meant to be public.
PUBLIC_MARK = "x-memfold-visibility"


def version_of(root_index: Note | None) -> Version:
    declared = root_index and root_index.field("okf_version")
    return tuple(map(int, re.findall(r"\d{1,9}", declared or "")[:2])) or UNDECLARED


def errors_in(file: Note) -> Iterator[tuple[str, Finding]]:
    """Each error that the file shows by itself, with its code."""
    name, header = file.path.rpartition("/")[2], file.header
    if header.problem:
        yield "bad-header", Finding(file.path, header.problem.line, header.problem.message)
    elif name == "index.md":
        if header.present and file.path != name:
            yield "index-bad-structure", Finding(file.path, 1, "only the root index may have a header")
    elif name == "log.md":
        for number, line in enumerate(markdown_lines(Lines(file.text)), 1):
            if line.startswith("## ") and line.split() != ["##", str(day_of(line))]:
                yield "log-bad-heading", Finding(file.path, number, f"`{shorten(line, 60)}` is not an ISO day")
    elif not header.present:
        yield "missing-header", Finding(file.path, 1, "the concept has no header")
    elif not isinstance(type := header.fields.get("type"), str | int | float) or not str(type).strip():
        yield "missing-type", Finding(file.path, 1, "the header has no `type`, as text")
