"""A store as nodes and typed edges, read from its notes' links and headers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.facets import mappings
from memfold.catalog.graph import Graph
from memfold.catalog.rows import Row
from memfold.catalog.source import Source
from memfold.markdown.header import top_level_blocks
from memfold.markdown.note import Note
from memfold.web.rendering import WEB_ADDRESS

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


class Connections:
    def __init__(self, catalog: Catalog, source: Source) -> None:
        rows = {row.path: row for row in catalog.tables.notes()}
        self.rows = {row.id: row for row in rows.values()}
        self.things = {row.id: Thing(row.id, "note", row.title, row.type) for row in rows.values()}
        graph, found = Graph(catalog, source), set[Connection]()
        for row in rows.values():
            note = Note(row.path, (catalog.text_of(row) or "").encode())
            found.update(self._linked(graph, note, rows), self._referred_to(note))
        # A typed edge says all that a plain link beside it would.
        typed = {(each.source, each.target) for each in found if each.kind != "link"}
        self.edges = sorted(
            each for each in found if each.source != each.target and (each.kind != "link" or each[:2] not in typed)
        )

    def _linked(self, graph: Graph, note: Note, rows: dict[str, Row]) -> Iterator[Connection]:
        for link, found in graph.outgoing(note):
            field = _field_at(note, link.start)
            cites = field in _CITING if field else _is_cited(note, link.start)
            if not (target := rows.get(found.path or "")):
                if cites and WEB_ADDRESS.fullmatch(link.target):
                    yield self._citation(note, link.target, None)
            elif field == "superseded_by":
                yield Connection(target.id, note.id, "supersedes")
            elif field == "supersedes" or cites:
                yield Connection(note.id, target.id, "cites" if cites else "supersedes")
            else:
                yield Connection(note.id, target.id, "field" if field else "link", field)

    def _referred_to(self, note: Note) -> Iterator[Connection]:
        tree = note.header.tree
        for source in [*mappings(tree.get("sources")), *({"resource": url} for url in note.header.texts("sources"))]:
            if WEB_ADDRESS.fullmatch(url := str(source.get("resource"))):
                yield self._citation(note, url, source.get("title"))
        # An extension keeps its refs under a key of its own.
        holders = [tree, *(value for value in tree.values() if isinstance(value, dict))]
        refs = [ref for holder in holders for ref in mappings(holder.get("scope_refs"))]
        for ref in refs or [{"kind": "area", "id": area} for area in note.header.texts("areas")]:
            kind, name = ref.get("kind"), ref.get("id")
            if isinstance(kind, str) and isinstance(name, str) and name not in note.header.texts("issue"):
                id = f"{kind}:{name}"
                self.things.setdefault(id, Thing(id, "scope", str(ref.get("label") or name), kind))
                yield Connection(note.id, id, "scoped_to")

    def _citation(self, note: Note, url: str, title: object) -> Connection:
        self.things.setdefault(url, Thing(url, "citation", str(title or url.split("//", 1)[-1]), None))
        return Connection(note.id, url, "cites")


def _field_at(note: Note, offset: int) -> str | None:
    header = note.header
    if offset >= header.body_start:
        return None
    offset -= header.start
    key = next((key for key, start, end in top_level_blocks(header.source) if start <= offset < end), "")
    if key.lower() == "metadata":  # Claude Code nests its fields there
        key = [key, *re.findall(r"^[ \t]+([\w-]+):", header.source[:offset], re.MULTILINE)][-1]
    return key.lower() or None


def _is_cited(note: Note, offset: int) -> bool:
    above = [heading.text for heading in note.outline.headings if heading.start < offset]
    return bool(above) and above[-1].strip("*_: ").lower() in _CITING
