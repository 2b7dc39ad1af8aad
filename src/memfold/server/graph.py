"""The graph of a store's notes, laid out and ready to draw."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated
from weakref import WeakKeyDictionary

from memfold.catalog.catalog import Catalog
from memfold.errors import MemfoldError, UsageError
from memfold.markdown.names import note_id
from memfold.notices import warn
from memfold.server.connections import Connections
from memfold.server.placing import Point, place
from memfold.store.command import Argument, Result, command
from memfold.store.finding import find_note
from memfold.store.session import Call

_DEEPEST = 3
_MOST_NEIGHBOURS = 500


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
    """`kind` is link, supersedes, cites, scoped_to or field. The last has the header's key in `field`."""

    source: str
    target: str
    kind: str
    field: str | None


@dataclass(kw_only=True)
class Drawing(Result):
    """`id` is the note whose neighbourhood this is."""

    id: str | None
    nodes: list[Node]
    edges: list[Edge]


class _Map:
    """What is worked out once for a state of the catalog."""

    def __init__(self, state: object, connections: Connections) -> None:
        self.state, self.connections = state, connections
        self.degrees = Counter(id for edge in connections.edges for id in edge[:2])

    @cached_property
    def whole(self) -> dict[str, Point]:
        things = self.connections.things
        return self.points_of(sorted(things, key=lambda id: (things[id].type or "", id)))

    def points_of(self, ids: list[str]) -> dict[str, Point]:
        numbers = {id: number for number, id in enumerate(ids)}
        pairs = (edge[:2] for edge in self.connections.edges)
        edges = [(numbers[source], numbers[target]) for source, target in pairs if {source, target} <= numbers.keys()]
        return dict(zip(ids, place(len(ids), edges), strict=True))

    def around(self, centre: str, depth: int) -> list[str]:
        """Nearest first."""
        neighbours = defaultdict(list)
        for source, target, *_ in self.connections.edges:
            neighbours[source].append(target)
            neighbours[target].append(source)
        reached = {centre: None}
        for _ in range(depth):
            reached |= {other: None for id in reached for other in neighbours[id]}
        if len(reached) > _MOST_NEIGHBOURS:
            warn(
                "truncated",
                f"only the nearest {_MOST_NEIGHBOURS} of {len(reached):,} are drawn. The whole graph has them all.",
            )
        return list(reached)[:_MOST_NEIGHBOURS]


_maps: WeakKeyDictionary[Catalog, _Map] = WeakKeyDictionary()


@command("read", "", is_public=True)
def graph(
    call: Call,
    *,
    id: Annotated[str | None, Argument("Only this note and its neighbours.", "ID")] = None,
    depth: Annotated[int, Argument("How many links away a neighbour may be, from 1 to 3.", "N")] = 1,
) -> Drawing:
    """Give the notes as nodes, each with its place in a drawing, and their links as edges."""
    if not 1 <= depth <= _DEEPEST:
        raise UsageError("bad-number", f"`depth` must be from 1 to {_DEEPEST}.")
    store = call.store if id is None else call.stores.holding(id)
    catalog = store.catalog()
    row = None if id is None else find_note(store.view(catalog), id, reading=True)
    if row and row.reserved:
        raise MemfoldError("reserved", f"{row.path} is the store's index or log, which is not drawn. Name a note.")
    if not (known := _maps.get(catalog)) or known.state != catalog.state:
        connections = Connections(catalog, store.source, known.connections.readings if known else {})
        known = _maps[catalog] = _Map(catalog.state, connections)
    centre = note_id(row.path) if row else None
    points = known.points_of(known.around(centre, depth)) if centre else known.whole
    ended = set(catalog.tables.ended_keys(store.today.isoformat()))
    things, rows = known.connections.things, known.connections.rows
    nodes = [
        Node(
            **things[id]._asdict(),
            is_current=id not in rows or rows[id].key not in ended,
            degree=known.degrees[id],
            x=round(x),
            y=round(y),
        )
        for id, (x, y) in points.items()
    ]
    edges = [Edge(**edge._asdict()) for edge in known.connections.edges if {*edge[:2]} <= points.keys()]
    return Drawing(id=centre, nodes=nodes, edges=edges)
