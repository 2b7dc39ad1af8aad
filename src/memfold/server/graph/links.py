"""Read a store's nodes and typed edges from the links and headers of its notes."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.facets import as_mappings
from memfold.catalog.links import Resolver, link_names
from memfold.catalog.source import Source
from memfold.catalog.tables import key_for
from memfold.markdown.header import top_level_blocks
from memfold.markdown.links import Link
from memfold.markdown.note import Note
from memfold.server.note_html import WEB_URL

# A link under one of these header keys or headings is a citation.
_CITATION_ROLES = ("sources", "citations")


class StoreNode(NamedTuple):
    """`kind` is `note`, or something that notes refer to: a `citation` or a `scope`."""

    id: str
    kind: str
    label: str
    type: str | None


class StoreEdge(NamedTuple):
    source: str
    target: str
    kind: str
    field: str | None = None


class References(NamedTuple):
    """What one note refers to. It is valid for as long as the note's file has this stamp."""

    stamp: int
    # Each link to a file, with its role if it has one.
    links: list[tuple[Link, str | None]]
    citations_and_scopes: list[StoreNode]


class StoreGraph:
    """`cached` holds the `references` of an earlier graph, so that only the notes that have changed are parsed."""

    def __init__(self, catalog: Catalog, source: Source, cached: Mapping[str, References]) -> None:
        tables, root = catalog.tables, source.scope.root
        resolver = Resolver(catalog.sweep_of(root).files, source.rules, link_names(tables, source.rules))
        stamps = tables.stamps(key_for(root))
        self.rows = {row.id: row for row in tables.notes()}
        self.nodes = {id: StoreNode(id, "note", row.title, row.type) for id, row in self.rows.items()}
        self.references: dict[str, References] = {}
        ids_by_path, edges = {row.path: id for id, row in self.rows.items()}, set[StoreEdge]()
        for id, row in self.rows.items():
            references, stamp = cached.get(id), stamps.get(row.path, 0)
            if not references or not stamp or references.stamp != stamp:
                note = Note(row.path, (catalog.text_of(row) or "").encode(), source.rules.syntax)
                references = _read_references(note, stamp)
            self.references[id] = references
            for link, role in references.links:
                if target := ids_by_path.get(resolver.resolve(row.path, link).path or ""):
                    edges.add(_edge_for(id, target, role))
            for node in references.citations_and_scopes:
                self.nodes.setdefault(node.id, node)
                edges.add(StoreEdge(id, node.id, "cites" if node.kind == "citation" else "scoped_to"))
        # A plain link adds nothing to a typed edge between the same two nodes.
        typed = {each[:2] for each in edges if each.kind != "link"}
        self.edges = sorted(
            each for each in edges if each.source != each.target and (each.kind != "link" or each[:2] not in typed)
        )


def _edge_for(source: str, target: str, role: str | None) -> StoreEdge:
    if role == "superseded_by":
        return StoreEdge(target, source, "supersedes")
    if role == "supersedes":
        return StoreEdge(source, target, "supersedes")
    if role in _CITATION_ROLES:
        return StoreEdge(source, target, "cites")
    return StoreEdge(source, target, "field" if role else "link", role)


def _read_references(note: Note, stamp: int) -> References:
    links = [(link, note.relation_of(link) or _role_at(note, link.start)) for link in note.links]
    sources = [(str(each.get("resource")), each.get("title")) for each in as_mappings(note.header.tree.get("sources"))]
    sources += [(url, None) for url in note.header.texts("sources")]
    sources += [(link.target, None) for link, role in links if role in _CITATION_ROLES]
    citations = [
        StoreNode(url, "citation", str(title or url.split("//", 1)[-1]), None)
        for url, title in sources
        if WEB_URL.fullmatch(url)
    ]
    return References(stamp, [(link, role) for link, role in links if not link.is_url], [*citations, *_scopes(note)])


def _scopes(note: Note) -> Iterator[StoreNode]:
    tree = note.header.tree
    # An OKF extension nests its `scope_refs` under a key of its own.
    mappings = [tree, *(value for value in tree.values() if isinstance(value, dict))]
    refs = [ref for mapping in mappings for ref in as_mappings(mapping.get("scope_refs"))]
    for ref in refs or [{"kind": "area", "id": area} for area in note.header.texts("areas")]:
        kind, name = ref.get("kind"), ref.get("id")
        if isinstance(kind, str) and isinstance(name, str) and name not in note.header.texts("issue"):
            yield StoreNode(f"{kind}:{name}", "scope", str(ref.get("label") or name), kind)


def _role_at(note: Note, offset: int) -> str | None:
    """Return the role of the link at `offset`: its key in the header, or the heading above it if that lists sources."""
    header = note.header
    if offset >= header.body_start:
        heading = next((each.text for each in reversed(note.outline.headings) if each.start < offset), "")
        return name if (name := heading.strip("*_: ").lower()) in _CITATION_ROLES else None
    offset -= header.start
    key = next((key for key, start, end in top_level_blocks(header.source) if start <= offset < end), "")
    if key.lower() == "metadata":  # Claude Code nests its fields there
        key = [key, *re.findall(r"^[ \t]+([\w-]+):", header.source[:offset], re.MULTILINE)][-1]
    return key.lower() or None
