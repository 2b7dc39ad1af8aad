"""Where a graph's nodes go. Each cluster is laid out alone, which keeps the time near linear, and packed in rings."""

import math
import random
import threading
from collections.abc import Iterator, Sequence

import igraph

Point = tuple[float, float]

# A larger component is split into its communities.
_LARGEST_CLUSTER = 600
# The radius of the room that one node gets.
_ROOM = 24
# Screens are wider than they are tall.
_WIDENING = 1.45
# igraph has one random generator for the whole process.
_seeded = threading.Lock()


def place(count: int, edges: Sequence[tuple[int, int]]) -> list[Point]:
    """The same graph always gets the same points. Nodes without an edge keep their order, in the outer rings."""
    whole = igraph.Graph(count, edges).simplify()
    points = [(0.0, 0.0)] * count
    with _seeded:
        igraph.set_random_number_generator(random.Random(0))
        try:
            clusters = sorted(_clusters(whole), key=len, reverse=True)
            radii = [_ROOM * len(members) ** 0.65 for members in clusters]
            for members, radius, (x, y) in zip(clusters, radii, _in_rings(radii), strict=True):
                for member, (across, down) in zip(members, _in_unit_disc(whole, members), strict=True):
                    points[member] = _WIDENING * (x + across * (radius - _ROOM)), y + down * (radius - _ROOM)
        finally:
            igraph.set_random_number_generator(random)
    return points


def _clusters(whole: igraph.Graph) -> Iterator[list[int]]:
    for members in whole.connected_components():
        if len(members) <= _LARGEST_CLUSTER:
            yield members
        else:
            communities = whole.induced_subgraph(members).community_multilevel()
            yield from ([members[each] for each in community] for community in communities)


def _in_unit_disc(whole: igraph.Graph, members: list[int]) -> list[Point]:
    if len(members) == 1:
        return [(0, 0)]
    cluster = whole.induced_subgraph(members)
    # The first spaces nodes evenly, but is too slow for many.
    found = cluster.layout_kamada_kawai() if len(members) <= 200 else cluster.layout_fruchterman_reingold(niter=100)
    found.center()
    reach = max(math.hypot(x, y) for x, y in found) or 1
    # A few long tails would leave the crowded middle no room, so it is spread outward.
    spreads = ((math.hypot(x, y) / reach or 1) ** -0.3 / reach for x, y in found)
    return [(x * spread, y * spread) for (x, y), spread in zip(found, spreads, strict=True)]


def _in_rings(radii: Sequence[float]) -> Iterator[Point]:
    """Centres for discs that come largest first: one in the middle, and the others around it."""
    if not radii:
        return
    yield 0, 0
    edge, done = radii[0], 1
    while done < len(radii):
        arcs, used = list[float](), 0.0
        for radius in radii[done:]:
            arc = 2 * math.asin(radius / (edge + radius))
            if (used := used + arc) > math.tau:
                break
            arcs.append(arc)
        gap, angle = (math.tau - sum(arcs)) / len(arcs), -arcs[0] / 2
        for arc, radius in zip(arcs, radii[done:], strict=False):
            yield (edge + radius) * math.cos(angle + arc / 2), (edge + radius) * math.sin(angle + arc / 2)
            angle += arc + gap
        edge, done = edge + 2 * radii[done], done + len(arcs)
