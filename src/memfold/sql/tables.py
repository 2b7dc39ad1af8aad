"""The tables of notes, tags, links, citations and refs. `TABLES` lists these and the tables of project memory.

To add a table, declare it here and describe it in the manual's SQL reference.
"""

from collections.abc import Iterator
from typing import NamedTuple

from memfold.markdown.names import note_id
from memfold.markdown.text import LineCounter
from memfold.okf.provenance import citations_of, scope_refs_of, source_refs_of
from memfold.sql.project_tables import PROJECT_TABLES
from memfold.sql.schema import NOTE_ID, Column, Document, Table


class _Tag(NamedTuple):
    tag: str


class _Link(NamedTuple):
    target: str
    target_id: str | None
    state: str
    style: str
    line: int


def _links(document: Document) -> Iterator[_Link]:
    lines = LineCounter(document.note.text)
    for link, found in document.documents.graph.outgoing(document.note):
        style = "markdown" if link.style == "bracketed" else link.style
        yield _Link(link.target, found.path and note_id(found.path), found.state, style, lines.at(link.start))


_NOTE_TABLES = (
    Table(
        "notes",
        "One row a note, archived ones included. Index and log files are not notes.",
        lambda document: [document],
        (
            Column("id", "VARCHAR", "the note's id, as other commands take it"),
            Column("path", "VARCHAR", "its file, from the store's root"),
            Column("title", "VARCHAR", "its title, stated or derived"),
            Column("description", "VARCHAR", "its description, else its first sentence"),
            Column("type", "VARCHAR", "its type, as written"),
            Column("date", "DATE", "its date, else the day when its file was last changed"),
            Column("dated", "BOOLEAN", "whether the note itself gives that date"),
            Column("valid_from", "DATE", "the day from which it holds"),
            Column("valid_until", "DATE", "the day on which it expires, or was superseded"),
            Column("current", "BOOLEAN", "false if it is archived, superseded or expired"),
            Column("visibility", "VARCHAR", "`public` if it is so marked and has no private mark, else `private`"),
            Column("frontmatter", "JSON", "its whole header, or `{}`"),
            Column("body", "VARCHAR", "its Markdown after the header, with LF line ends"),
        ),
    ),
    Table(
        "tags",
        "One row for each tag of a note, from its header or written as `#tag` in its text.",
        lambda document: map(_Tag, document.tags),
        (NOTE_ID, Column("tag", "VARCHAR", "the tag, in lower case and without `#`")),
    ),
    Table(
        "links",
        "One row for each link that a note makes, resolved as `memfold links` does.",
        _links,
        (
            NOTE_ID,
            Column("target", "VARCHAR", "a URL, or a decoded path or name without its `#fragment`"),
            Column("target_id", "VARCHAR", "the id of the note, or the path of the file or folder, that it leads to"),
            Column("state", "VARCHAR", "`resolved`, `ambiguous`, `missing` or `external`"),
            Column("style", "VARCHAR", "`markdown`, `wiki`, `url`, or `field` for a path in the header"),
            Column("line", "INTEGER", "its line in the file, from 1"),
        ),
    ),
)


class _Citation(NamedTuple):
    position: int
    label: str
    target: str | None


def _citations(document: Document) -> Iterator[_Citation]:
    for position, (label, target) in enumerate(citations_of(document.note), 1):
        yield _Citation(position, label, target or None)


_LABEL_AND_URL = (Column("label", "VARCHAR", "its name for a reader"), Column("url", "VARCHAR", "its address"))

_PROVENANCE_TABLES = (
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

TABLES = (*_NOTE_TABLES, *_PROVENANCE_TABLES, *PROJECT_TABLES)
