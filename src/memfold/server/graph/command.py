"""The `graph` command, and the cache that keeps a store's graph until a note changes."""

from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated
from weakref import WeakKeyDictionary

from memfold.catalog.catalog import Catalog
from memfold.catalog.source import Source
from memfold.errors import MemfoldError, UsageError
from memfold.markdown.names import note_id
from memfold.notes.lookup import locate_note
from memfold.notices import warn
from memfold.server.graph.links import StoreEdge, StoreGraph
from memfold.server.graph.positions import Point, position_nodes
from memfold.store.command import Argument, Result, command
from memfold.store.note_lookup import find_note
from memfold.store.session import Call

_MAX_DEPTH = 3
_MAX_NEIGHBOURS = 500


@dataclass(kw_only=True)
class Node:
    """`kind` is note, citation or scope. `degree` counts its edges in the whole store."""

    id: str
    kind: str
    label: str
    type: str | None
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
    """A store's graph at one state of its catalog, with its degrees and positions."""

    def __init__(self, state: object, graph: StoreGraph) -> None:
        self.state, self.graph = state, graph
        self.degrees = Counter(id for edge in graph.edges for id in edge[:2])

    @cached_property
    def all_positions(self) -> dict[str, Point]:
        nodes = self.graph.nodes
        return self.positions_of(sorted(nodes, key=lambda id: (nodes[id].type or "", id)))

    def positions_of(self, ids: list[str]) -> dict[str, Point]:
        numbers = {id: number for number, id in enumerate(ids)}
        edges = [(numbers[edge.source], numbers[edge.target]) for edge in self.edges_among(numbers)]
        return dict(zip(ids, position_nodes(len(ids), edges), strict=True))

    def edges_among(self, ids: Container[str]) -> list[StoreEdge]:
        return [edge for edge in self.graph.edges if edge.source in ids and edge.target in ids]

    def neighbourhood(self, centre: str, depth: int) -> list[str]:
        """Return the ids within `depth` edges of `centre`, nearest first."""
        neighbours = defaultdict(list)
        for source, target, *_ in self.graph.edges:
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


def _current_graph(catalog: Catalog, source: Source) -> _CachedGraph:
    if not (cached := _cache.get(catalog)) or cached.state != catalog.state:
        store_graph = StoreGraph(catalog, source, cached.graph.references if cached else {})
        cached = _cache[catalog] = _CachedGraph(catalog.state, store_graph)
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
    store, id = (call.store, None) if id is None else locate_note(call, id, "read")
    catalog = store.catalog()
    row = None if id is None else find_note(store.view(catalog), id, reading=True)
    if row and row.reserved:
        raise MemfoldError("reserved", f"{row.path} is the store's index or log, which is not drawn. Give a note.")
    cached = _current_graph(catalog, store.source)
    centre = note_id(row.path) if row else None
    positions = cached.positions_of(cached.neighbourhood(centre, depth)) if centre else cached.all_positions
    ended, rows = set(catalog.tables.ended_keys(store.today.isoformat())), cached.graph.rows
    nodes = [
        Node(
            **cached.graph.nodes[id]._asdict(),
            is_current=id not in rows or rows[id].key not in ended,
            degree=cached.degrees[id],
            x=round(x),
            y=round(y),
        )
        for id, (x, y) in positions.items()
    ]
    return Drawing(id=centre, nodes=nodes, edges=[Edge(**edge._asdict()) for edge in cached.edges_among(positions)])
