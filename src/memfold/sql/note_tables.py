"""Notes, their tags and their links."""

from collections.abc import Iterator
from typing import NamedTuple

from memfold.markdown.names import note_id
from memfold.markdown.text import LineCounter
from memfold.sql.declaration import NOTE_ID, Column, Table
from memfold.sql.document import Document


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
    for link, found in document.among.graph.outgoing(document.note):
        style = "markdown" if link.style == "bracketed" else link.style
        yield _Link(link.target, found.path and note_id(found.path), found.state, style, lines.at(link.start))


TABLES = (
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
        "One row for each link that a note makes, resolved as the `links` command does.",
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
