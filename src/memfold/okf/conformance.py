"""What makes a file no part of a conforming bundle. It needs no catalog, so export and import can ask it too."""

import re
from collections.abc import Iterator

from memfold.layout.lint_rules import Finding
from memfold.markdown.index_file import visible_lines
from memfold.markdown.log_file import day_of
from memfold.markdown.note import Note
from memfold.markdown.text import Lines, shorten
from memfold.okf.logs import ENTRY

INDEX, LOG = "index.md", "log.md"
Version = tuple[int, ...]
_UNDECLARED: Version = (0, 2)
# In a root index: every concept of this bundle is meant to be public.
PUBLIC_MARK = "x-memfold-visibility"
# In a converted note: where it was before, as `LAYOUT:ID`.
HOME_KEY = "migrated_from"

_FENCED = re.compile(r"\ufeff?---[ \t]*\r?\n.*?^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)


def version_of(root_index: Note | None) -> Version:
    declared = root_index and root_index.field("okf_version")
    return tuple(map(int, re.findall(r"\d{1,9}", declared or "")[:2])) or _UNDECLARED


def errors_in(file: Note) -> Iterator[tuple[str, Finding]]:
    """Each error that the file shows by itself, with its code."""
    name, header = file.path.rpartition("/")[2].lower(), file.header
    if header.problem:
        yield "bad-header", Finding(file.path, header.problem.line, header.problem.message)
    elif name == INDEX:
        if header.present and "/" in file.path:
            yield "index-bad-structure", Finding(file.path, 1, "only the root index may have a header")
    elif name == LOG:
        yield from _errors_in_log(file)
    elif not header.present and _FENCED.match(file.text):
        yield "bad-header", Finding(file.path, 1, "the header is not a set of `key: value` lines")
    elif not header.present:
        yield "missing-header", Finding(file.path, 1, "the concept has no header")
    elif not isinstance(type := header.fields.get("type"), str | int | float) or not str(type).strip():
        yield "missing-type", Finding(file.path, 1, "the header has no `type`, as text")


def _errors_in_log(log: Note) -> Iterator[tuple[str, Finding]]:
    lines = list(enumerate(visible_lines(Lines(log.text)), 1))
    headings = [(number, line) for number, line in lines if line.startswith("## ")]
    for number, line in headings:
        if line.split() != ["##", str(day_of(line))]:
            yield "log-bad-heading", Finding(log.path, number, f"`{shorten(line, 60)}` is not an ISO day")
    if not headings and (first := next((number for number, line in lines if ENTRY.match(line)), None)):
        yield "log-flat", Finding(log.path, first, "the entries are not grouped by day")
