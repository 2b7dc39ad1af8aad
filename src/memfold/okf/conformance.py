"""The errors that stop a file from conforming to OKF. The checks need no catalog, so export and import use them too."""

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
_DEFAULT_VERSION: Version = (0, 2)
# A key in the root index. It declares that every concept in the bundle is public.
PUBLIC_MARK = "x-memfold-visibility"
# A key in a converted note. It records where the note was before, as `LAYOUT:ID`.
ORIGIN_KEY = "migrated_from"

_HEADER_BLOCK = re.compile(r"\ufeff?---[ \t]*\r?\n.*?^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)


def version_of(root_index: Note | None) -> Version:
    declared = root_index and root_index.field("okf_version")
    return tuple(map(int, re.findall(r"\d{1,9}", declared or "")[:2])) or _DEFAULT_VERSION


def find_errors(file: Note) -> Iterator[tuple[str, Finding]]:
    """Yield the code and the finding of each error that can be seen in this file alone."""
    name, header = file.path.rpartition("/")[2].lower(), file.header
    if header.problem:
        yield "bad-header", Finding(file.path, header.problem.line, header.problem.message)
    elif name == INDEX:
        if header.present and "/" in file.path:
            yield "index-bad-structure", Finding(file.path, 1, "only the root index may have a header")
    elif name == LOG:
        yield from _find_log_errors(file)
    elif not header.present and _HEADER_BLOCK.match(file.text):
        yield "bad-header", Finding(file.path, 1, "the header is not a set of `key: value` lines")
    elif not header.present:
        yield "missing-header", Finding(file.path, 1, "the concept has no header")
    elif not isinstance(type := header.fields.get("type"), str | int | float) or not str(type).strip():
        yield "missing-type", Finding(file.path, 1, "the header's `type` is missing or is not text")


def _find_log_errors(log: Note) -> Iterator[tuple[str, Finding]]:
    lines = list(enumerate(visible_lines(Lines(log.text)), 1))
    headings = [(number, line) for number, line in lines if line.startswith("## ")]
    for number, line in headings:
        if line.split() != ["##", str(day_of(line))]:
            yield (
                "log-bad-heading",
                Finding(log.path, number, f"`{shorten(line, 60)}` is not a date in the form YYYY-MM-DD"),
            )
    if not headings and (first := next((number for number, line in lines if ENTRY.match(line)), None)):
        yield "log-flat", Finding(log.path, first, "the entries are not grouped by day")
