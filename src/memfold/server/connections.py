"""A store as nodes and typed edges, read from its notes' links and headers."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.links import Resolver
from memfold.catalog.parser import as_mappings
from memfold.catalog.source import Source
from memfold.catalog.tables import key_for
from memfold.markdown.header import top_level_blocks
from memfold.markdown.links import Link
from memfold.markdown.note import Note
from memfold.server.rendering import WEB_ADDRESS

_CITING = ("sources", "citations")


class Thing(NamedTuple):
    """A `note`, or what notes refer to: a `citation` or a `scope`."""

    id: str
    kind: str
    label: str
    type: str | None


class Connection(NamedTuple):
    source: str
    target: str
    kind: str
    field: str | None = None


class Reading(NamedTuple):
    """What one note refers to, for as long as its file has this stamp. Each link has its role, if any."""

    stamp: int
    links: list[tuple[Link, str | None]]
    others: list[Thing]


class Connections:
    """`earlier` are the readings of an earlier state, so that only the notes that have changed are parsed."""

    def __init__(self, catalog: Catalog, source: Source, earlier: Mapping[str, Reading]) -> None:
        tables, root = catalog.tables, source.scope.root
        resolver = Resolver(catalog.sweep_of(root).files, source.rules, tables.name_fields())
        stamps = tables.stamps(key_for(root))
        self.rows = {row.id: row for row in tables.notes()}
        self.things = {id: Thing(id, "note", row.title, row.type) for id, row in self.rows.items()}
        self.readings: dict[str, Reading] = {}
        ids, found = {row.path: id for id, row in self.rows.items()}, set[Connection]()
        for id, row in self.rows.items():
            reading, stamp = earlier.get(id), stamps.get(row.path, 0)
            if not reading or not stamp or reading.stamp != stamp:
                reading = _read(Note(row.path, (catalog.text_of(row) or "").encode()), stamp)
            self.readings[id] = reading
            for link, role in reading.links:
                if target := ids.get(resolver.resolve(row.path, link).path or ""):
                    found.add(_connection(id, target, role))
            for other in reading.others:
                self.things.setdefault(other.id, other)
                found.add(Connection(id, other.id, "cites" if other.kind == "citation" else "scoped_to"))
        # A typed edge says all that a plain link beside it would.
        typed = {each[:2] for each in found if each.kind != "link"}
        self.edges = sorted(
            each for each in found if each.source != each.target and (each.kind != "link" or each[:2] not in typed)
        )


def _connection(source: str, target: str, role: str | None) -> Connection:
    if role == "superseded_by":
        return Connection(target, source, "supersedes")
    if role == "supersedes":
        return Connection(source, target, "supersedes")
    if role in _CITING:
        return Connection(source, target, "cites")
    return Connection(source, target, "field" if role else "link", role)


def _read(note: Note, stamp: int) -> Reading:
    links = [(link, _role_at(note, link.start)) for link in note.links]
    sources = [(str(each.get("resource")), each.get("title")) for each in as_mappings(note.header.tree.get("sources"))]
    sources += [(url, None) for url in note.header.texts("sources")]
    sources += [(link.target, None) for link, role in links if role in _CITING]
    cited = [
        Thing(url, "citation", str(title or url.split("//", 1)[-1]), None)
        for url, title in sources
        if WEB_ADDRESS.fullmatch(url)
    ]
    return Reading(stamp, [pair for pair in links if not pair[0].is_url], [*cited, *_scopes(note)])


def _scopes(note: Note) -> Iterator[Thing]:
    tree = note.header.tree
    # An extension keeps its refs under a key of its own.
    holders = [tree, *(value for value in tree.values() if isinstance(value, dict))]
    refs = [ref for holder in holders for ref in as_mappings(holder.get("scope_refs"))]
    for ref in refs or [{"kind": "area", "id": area} for area in note.header.texts("areas")]:
        kind, name = ref.get("kind"), ref.get("id")
        if isinstance(kind, str) and isinstance(name, str) and name not in note.header.texts("issue"):
            yield Thing(f"{kind}:{name}", "scope", str(ref.get("label") or name), kind)


def _role_at(note: Note, offset: int) -> str | None:
    """In the header, the field's key. In the body, a heading that lists sources."""
    header = note.header
    if offset >= header.body_start:
        above = next((each.text for each in reversed(note.outline.headings) if each.start < offset), "")
        return name if (name := above.strip("*_: ").lower()) in _CITING else None
    offset -= header.start
    key = next((key for key, start, end in top_level_blocks(header.source) if start <= offset < end), "")
    if key.lower() == "metadata":  # Claude Code nests its fields there
        key = [key, *re.findall(r"^[ \t]+([\w-]+):", header.source[:offset], re.MULTILINE)][-1]
    return key.lower() or None
