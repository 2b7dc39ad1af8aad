"""The `graph` command, and the cache that keeps a store's graph until a note changes."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated
from weakref import WeakKeyDictionary

from memfold.catalog.catalog import Catalog
from memfold.errors import MemfoldError, UsageError
from memfold.markdown.names import note_id
from memfold.notes.lookup import locate_note
from memfold.notices import warn
from memfold.server.graph.links import StoreEdge, StoreGraph, StoreNode
from memfold.server.graph.positions import Point, position_nodes
from memfold.store.command import Argument, Result, command
from memfold.store.note_lookup import find_note
from memfold.store.session import Call
from memfold.store.store import Store

_MAX_DEPTH = 3
_MAX_NEIGHBOURS = 500


@dataclass(kw_only=True)
class Node:
    """`kind` is note, citation or scope. `degree` counts all its edges. A note has its store's `scope`."""

    id: str
    kind: str
    label: str
    type: str | None
    scope: str | None
    is_current: bool
    degree: int
    x: int
    y: int


@dataclass(kw_only=True)
class Edge:
    """`kind` is link, supersedes, cites, scoped_to or field. For the last, `field` is the header key."""

    source: str
    target: str
    kind: str
    field: str | None


@dataclass(kw_only=True)
class Drawing(Result):
    """`id` is the note at the centre, or null for the whole graph."""

    id: str | None
    nodes: list[Node]
    edges: list[Edge]


class _CachedGraph:
    """The graph of some stores at one state of their catalogs, with its degrees and positions."""

    def __init__(self, call: Call, state: object, graphs: Mapping[Store, StoreGraph]) -> None:
        self.state, self.references = state, {store.root: graph.references for store, graph in graphs.items()}
        self.nodes: dict[str, StoreNode] = {}
        self.edges: list[StoreEdge] = []
        # The root of each note's store, and the key of its row.
        self.notes: dict[str, tuple[Path, int]] = {}
        for store, graph in graphs.items():
            ids = {id: id for id in graph.nodes} | call.stores.ids_in(store, graph.rows)
            self.nodes |= {ids[id]: node._replace(id=ids[id]) for id, node in graph.nodes.items()}
            self.edges += [edge._replace(source=ids[edge.source], target=ids[edge.target]) for edge in graph.edges]
            self.notes |= {ids[id]: (store.root, row.key) for id, row in graph.rows.items()}
        self.degrees = Counter(id for edge in self.edges for id in edge[:2])

    @cached_property
    def all_positions(self) -> dict[str, Point]:
        return self.positions_of(sorted(self.nodes, key=lambda id: (self.nodes[id].type or "", id)))

    def positions_of(self, ids: list[str]) -> dict[str, Point]:
        numbers = {id: number for number, id in enumerate(ids)}
        edges = [(numbers[edge.source], numbers[edge.target]) for edge in self.edges_among(numbers)]
        return dict(zip(ids, position_nodes(len(ids), edges), strict=True))

    def edges_among(self, ids: Container[str]) -> list[StoreEdge]:
        return [edge for edge in self.edges if edge.source in ids and edge.target in ids]

    def neighbourhood(self, centre: str, depth: int) -> list[str]:
        """Return the ids within `depth` edges of `centre`, nearest first."""
        neighbours = defaultdict(list)
        for source, target, *_ in self.edges:
            neighbours[source].append(target)
            neighbours[target].append(source)
        reached = {centre: None}
        for _ in range(depth):
            reached |= {other: None for id in reached for other in neighbours[id]}
        if len(reached) > _MAX_NEIGHBOURS:
            message = f"only the nearest {_MAX_NEIGHBOURS} of {len(reached):,} nodes are drawn."
            warn("truncated", f"{message} The whole graph has them all.")
        return list(reached)[:_MAX_NEIGHBOURS]


_cache: WeakKeyDictionary[Catalog, _CachedGraph] = WeakKeyDictionary()


def _current_graph(call: Call, catalogs: Mapping[Store, Catalog]) -> _CachedGraph:
    first, state = next(iter(catalogs.values())), [(store.root, each.state) for store, each in catalogs.items()]
    if not (cached := _cache.get(first)) or cached.state != state:
        known = cached.references if cached else {}
        graphs = {store: StoreGraph(each, store.source, known.get(store.root, {})) for store, each in catalogs.items()}
        cached = _cache[first] = _CachedGraph(call, state, graphs)
    return cached


@command("read", "", is_public=True, is_slow=True)
def graph(
    call: Call,
    *,
    id: Annotated[str | None, Argument("Only this note and its neighbours.", "ID")] = None,
    depth: Annotated[int, Argument("How many links away a neighbour may be, from 1 to 3.", "N")] = 1,
) -> Drawing:
    """Return the notes as nodes, each with a position for drawing it, and their links as edges."""
    if not 1 <= depth <= _MAX_DEPTH:
        raise UsageError("bad-number", f"`depth` must be from 1 to {_MAX_DEPTH}.")
    catalogs = {store: catalog for store in call.stores.existing() if (catalog := call.stores.catalog_of(store))}
    centre = None if id is None else _centre(call, id)
    cached = _current_graph(call, catalogs)
    positions = cached.positions_of(cached.neighbourhood(centre, depth)) if centre else cached.all_positions
    scopes = {store.root: store.scope for store in catalogs}
    ended = {(store.root, key) for store, each in catalogs.items() for key in each.tables.ended_keys(str(store.today))}
    nodes = [
        Node(
            **cached.nodes[id]._asdict(),
            scope=scopes[cached.notes[id][0]] if id in cached.notes else None,
            is_current=cached.notes.get(id) not in ended,
            degree=cached.degrees[id],
            x=round(x),
            y=round(y),
        )
        for id, (x, y) in positions.items()
    ]
    return Drawing(id=centre, nodes=nodes, edges=[Edge(**edge._asdict()) for edge in cached.edges_among(positions)])


def _centre(call: Call, id: str) -> str:
    store, name = locate_note(call, id, "read")
    row = find_note(store.view(call.stores.catalog_of(store)), name, reading=True)
    if row.reserved:
        raise MemfoldError("reserved", f"{row.path} is the store's index or log, which is not drawn. Give a note.")
    return call.stores.id_in(store, note_id(row.path))
