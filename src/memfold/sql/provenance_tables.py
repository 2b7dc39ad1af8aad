"""What notes cite, and the work and the sources that their headers name."""

from collections.abc import Iterator
from typing import NamedTuple

from memfold.okf.provenance import citations_of, scope_refs_of, source_refs_of
from memfold.sql.declaration import NOTE_ID, Column, Table
from memfold.sql.document import Document


class _Citation(NamedTuple):
    position: int
    label: str
    target: str | None


def _citations(document: Document) -> Iterator[_Citation]:
    for position, (label, target) in enumerate(citations_of(document.note), 1):
        yield _Citation(position, label, target or None)


_LABEL_AND_URL = (Column("label", "VARCHAR", "its name for a reader"), Column("url", "VARCHAR", "its address"))

TABLES = (
    Table(
        "citations",
        "One row for each source that a note cites, in `sources` (OKF 0.2) or under a Citations heading (0.1).",
        _citations,
        (
            NOTE_ID,
            Column("position", "INTEGER", "its place among the note's citations, from 1"),
            Column("label", "VARCHAR", "its title or its words, else its target"),
            Column("target", "VARCHAR", "its URL or path, as written; null if it is cited in words alone"),
        ),
    ),
    Table(
        "scope_refs",
        "One row for each entry of `opensymphony.scope_refs`, else for a legacy capsule's issue, milestone and areas.",
        lambda document: scope_refs_of(document.note),
        (
            NOTE_ID,
            Column("kind", "VARCHAR", "what the note belongs to, such as `project`, `work_item` or `area`"),
            Column("id", "VARCHAR", "which one, such as `KILN-12`"),
            *_LABEL_AND_URL,
        ),
    ),
    Table(
        "source_refs",
        "One row for each entry of `opensymphony.source_refs`, or of a legacy capsule's `source_refs` mapping.",
        lambda document: source_refs_of(document.note),
        (
            NOTE_ID,
            Column("kind", "VARCHAR", "what the note was made from, such as `linear_issue` or `github_pr`"),
            Column("id", "VARCHAR", "which one, such as `KILN-12` or `31`"),
            *_LABEL_AND_URL,
        ),
    ),
)
