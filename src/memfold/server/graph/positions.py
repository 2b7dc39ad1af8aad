"""Position a graph's nodes. Each cluster gets a disc of its own, which keeps the time near linear."""

import cmath
import math
from collections.abc import Iterator, Sequence

from memfold.server.graph.clusters import find_clusters, subgraph
from memfold.server.graph.disc import lay_out_in_disc

Point = tuple[float, float]

# The radius of the space that one node gets.
_NODE_RADIUS = 24
# Screens are wider than they are tall.
_ASPECT_RATIO = 1.45
# The layout compares each node with some pivot nodes. A small graph can afford more of them.
_PAIR_BUDGET, _MIN_PIVOTS = 5000, 3


def position_nodes(count: int, edges: Sequence[tuple[int, int]]) -> list[Point]:
    """Return a point for each node, always the same for the same graph. Unlinked nodes go outermost, in order."""
    graph: list[list[int]] = [[] for _ in range(count)]
    for low, high in sorted({(one, other) if one < other else (other, one) for one, other in edges}):
        graph[low].append(high)
        graph[high].append(low)
    linked_count = sum(map(bool, graph))
    pivots = max(_PAIR_BUDGET // max(linked_count, 1), _MIN_PIVOTS)
    clusters = sorted(find_clusters(graph), key=len, reverse=True)
    radii = [_NODE_RADIUS * len(members) ** 0.65 for members in clusters]
    points = [(0.0, 0.0)] * count
    for members, radius, centre in zip(clusters, radii, _pack_in_rings(radii), strict=True):
        for node, offset in zip(members, lay_out_in_disc(subgraph(graph, members), pivots), strict=True):
            point = centre + offset * (radius - _NODE_RADIUS)
            points[node] = _ASPECT_RATIO * point.real, point.imag
    return points


def _pack_in_rings(radii: Sequence[float]) -> Iterator[complex]:
    """Yield a centre for each disc, given largest first: one in the middle, and the others in rings around it."""
    if not radii:
        return
    yield 0j
    inner_radius, done = radii[0], 1
    while done < len(radii):
        arcs, used = list[float](), 0.0
        for radius in radii[done:]:
            arc = 2 * math.asin(radius / (inner_radius + radius))
            if (used := used + arc) > math.tau:
                break
            arcs.append(arc)
        gap, angle = (math.tau - sum(arcs)) / len(arcs), -arcs[0] / 2
        for arc, radius in zip(arcs, radii[done:], strict=False):
            yield cmath.rect(inner_radius + radius, angle + arc / 2)
            angle += arc + gap
        inner_radius, done = inner_radius + 2 * radii[done], done + len(arcs)
