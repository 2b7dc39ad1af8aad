"""Lay out one connected graph in the unit disc, with short edges and no node hiding another.

A point is a complex number, which is Python's fastest two-dimensional vector.
"""

import cmath
import math
import random
from collections import defaultdict

from memfold.server.graph.clusters import Graph, distances

_STRESS_ROUNDS, _LAST_STEP_SIZE = 12, 0.1
# A graph this small is clear without being spread evenly.
_SMALL_GRAPH = 20
_SHORTENING_ROUNDS = 5
# How strongly a node is held to its place in the even spread. Each of its edges pulls with a strength of 1.
_ANCHOR_WEIGHT = 0.3
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
# Points are pushed apart to this share of the distance that an even spread would give them.
_MIN_GAP = 0.62
_SEPARATION_ROUNDS = 2


def lay_out_in_disc(graph: Graph, pivots: int) -> list[complex]:
    """Return a point for each node. More `pivots` give a truer shape and take longer."""
    if len(graph) == 1:
        return [0j]
    points = _rotate_to_horizontal(_fit(_minimise_stress(graph, pivots)))
    # A few long tails would leave the crowded middle no room, so it is stretched outward.
    points = [cmath.rect(abs(point) ** 0.7, cmath.phase(point)) for point in points]
    slots = _even_slots(len(points))
    if len(graph) > _SMALL_GRAPH:
        for _ in range(_SHORTENING_ROUNDS):
            points = _shorten_edges(graph, _assign_slots(points, slots))
        points = _make_round(_fit(points))
    # The larger the graph, the further each point moves towards the even spread.
    evenness = min(len(points) / 250, 0.4)
    pairs = zip(_fit(points), _assign_slots(points, slots), strict=True)
    points = [point + evenness * (slot - point) for point, slot in pairs]
    for _ in range(_SEPARATION_ROUNDS):
        _push_apart(points, _MIN_GAP * math.sqrt(math.pi / len(points)))
    return _fit(points)


def _minimise_stress(graph: Graph, pivots: int) -> list[complex]:
    """Place the nodes so that distances in the drawing match distances along the edges.

    The method is stochastic gradient descent (Zheng, Pawley and Goodman, 2018). To keep the time linear, a node is
    compared only with its neighbours and with `pivots` sampled nodes.
    """
    chance, nodes = random.Random(0), range(len(graph))
    pairs = [(node, other, 1) for node in nodes for other in graph[node] if node < other]
    done = set[int]()
    for pivot in chance.sample(nodes, min(pivots, len(nodes))):
        done.add(pivot)
        reached = distances(graph, pivot).items()
        pairs += [(node, pivot, length) for node, length in reached if length > 1 and node not in done]
    chance.shuffle(pairs)
    lengths = {length for _, _, length in pairs}
    longest = max(lengths)
    points = [longest * complex(chance.random(), chance.random()) for _ in nodes]
    for number in range(_STRESS_ROUNDS):
        # At first every pair moves freely. As the step shrinks, the distant pairs are the first to lose their pull.
        step_size = longest**2 * (_LAST_STEP_SIZE / longest**2) ** (number / (_STRESS_ROUNDS - 1))
        shares = {length: min(step_size / length**2, 1) / 2 for length in lengths}
        for node, other, length in pairs:
            if gap := points[other] - points[node]:
                move = gap * (shares[length] * (1 - length / abs(gap)))
                points[node] += move
                points[other] -= move
    return points


def _fit(points: list[complex]) -> list[complex]:
    """Centre the points on the origin, and scale them to the unit disc."""
    centre = sum(points) / len(points)
    radius = max(abs(point - centre) for point in points)
    return [(point - centre) / radius for point in points]


def _rotate_to_horizontal(points: list[complex]) -> list[complex]:
    """Rotate centred points so that their longest axis is horizontal."""
    rotation = cmath.rect(1, -cmath.phase(sum(point * point for point in points)) / 2)
    return [point * rotation for point in points]


def _make_round(points: list[complex]) -> list[complex]:
    """Stretch centred points so that they are spread as far vertically as horizontally."""
    width, height = math.hypot(*(point.real for point in points)), math.hypot(*(point.imag for point in points))
    return [complex(point.real * height, point.imag * width) for point in points]


def _even_slots(count: int) -> list[complex]:
    """Return points that cover the unit disc evenly, in column order."""
    spiral = [cmath.rect(math.sqrt((number + 0.5) / count), number * _GOLDEN_ANGLE) for number in range(count)]
    return [spiral[number] for number in _column_order(spiral)]


def _assign_slots(points: list[complex], slots: list[complex]) -> list[complex]:
    """Return a slot for each point, such that points that are close get slots that are close."""
    assigned = [0j] * len(points)
    for node, slot in zip(_column_order(points), slots, strict=True):
        assigned[node] = slot
    return assigned


def _column_order(points: list[complex]) -> list[int]:
    """Cut the points into columns of equal size, and return their indexes column by column, from the top."""
    xs, ys = [point.real for point in points], [point.imag for point in points]
    from_left, size = sorted(range(len(points)), key=xs.__getitem__), math.isqrt(len(points))
    columns = (from_left[start : start + size] for start in range(0, len(points), size))
    return [node for column in columns for node in sorted(column, key=ys.__getitem__)]


def _shorten_edges(graph: Graph, anchors: list[complex]) -> list[complex]:
    """Move each node, twice over, to the weighted mean of its neighbours and its anchor."""
    points = anchors.copy()
    for _ in range(2):
        for node, neighbours in enumerate(graph):
            total = sum(map(points.__getitem__, neighbours), _ANCHOR_WEIGHT * anchors[node])
            points[node] = total / (len(neighbours) + _ANCHOR_WEIGHT)
    return points


def _push_apart(points: list[complex], min_gap: float) -> None:
    """Separate the pairs that are closer than `min_gap`. A grid finds them without comparing every pair."""
    cells = defaultdict[tuple[int, int], list[int]](list)
    for node, point in enumerate(points):
        # A cell is twice `min_gap` wide, so all points close to this one are in the four cells at its nearest corner.
        x, y = point.real / (2 * min_gap), point.imag / (2 * min_gap)
        column, row = round(x), round(y)
        for cell in ((column, row), (column - 1, row), (column, row - 1), (column - 1, row - 1)):
            for other in cells.get(cell, ()):
                if 0 < (length := abs(gap := points[node] - points[other])) < min_gap:
                    push = gap * (min_gap / length - 1) / 2
                    points[node] += push
                    points[other] -= push
        cells[math.floor(x), math.floor(y)].append(node)
