"""Split a graph into connected components, and a large component into communities."""

from collections.abc import Iterator, Sequence

# Nodes are numbered from 0. Each has a list of its neighbours, and an edge is listed at both ends.
Graph = Sequence[Sequence[int]]

# A component with more nodes than this is split into communities.
_MAX_COMPONENT = 600
# Further passes of the Louvain method would move few nodes.
_PASSES = 3


def find_clusters(graph: Graph) -> Iterator[list[int]]:
    """Yield connected groups of nodes. Every node is in exactly one."""
    for members in _components(graph):
        if len(members) <= _MAX_COMPONENT:
            yield members
        else:
            yield from ([members[each] for each in community] for community in _communities(subgraph(graph, members)))


def distances(graph: Graph, start: int) -> dict[int, int]:
    """Return the number of edges from `start` to each node that it reaches, nearest first."""
    found, queue = {start: 0}, [start]
    for node in queue:
        for other in graph[node]:
            if other not in found:
                found[other] = found[node] + 1
                queue.append(other)
    return found


def subgraph(graph: Graph, members: Sequence[int]) -> Graph:
    """Return the graph of these nodes alone, numbered in the order given."""
    numbers = {node: number for number, node in enumerate(members)}
    return [[numbers[other] for other in graph[node] if other in numbers] for node in members]


def _components(graph: Graph) -> Iterator[list[int]]:
    seen = set[int]()
    for node in range(len(graph)):
        if node not in seen:
            members = list(distances(graph, node))
            seen.update(members)
            yield members


def _communities(graph: Graph) -> Iterator[list[int]]:
    """Group the nodes so that most edges lie within a group, by the Louvain method (Blondel et al., 2008)."""
    labels, merged = list(range(len(graph))), graph
    while len(set(joined := _join_neighbours(merged))) < len(merged):
        labels = [joined[label] for label in labels]
        # Each community becomes one node. It keeps every edge, so a repeated edge acts as a weight.
        groups: list[list[int]] = [[] for _ in set(joined)]
        for node, neighbours in enumerate(merged):
            groups[joined[node]] += [joined[other] for other in neighbours]
        merged = groups
    # The method can leave a community in several pieces, and each piece must be laid out alone.
    inner_edges = [[other for other in graph[node] if labels[other] == label] for node, label in enumerate(labels)]
    return _components(inner_edges)


def _join_neighbours(graph: Graph) -> list[int]:
    """Move each node to the neighbouring community that raises modularity most. Return labels numbered from 0."""
    labels = list(range(len(graph)))
    community_degrees = [len(neighbours) for neighbours in graph]
    total = sum(community_degrees)
    for _ in range(_PASSES):
        for node, neighbours in enumerate(graph):
            degree, own = len(neighbours), labels[node]
            community_degrees[own] -= degree
            gains = {own: -community_degrees[own] * degree}
            for other in neighbours:
                if other != node:
                    label = labels[other]
                    gains[label] = gains.get(label, -community_degrees[label] * degree) + total
            labels[node] = max(gains, key=gains.__getitem__)
            community_degrees[labels[node]] += degree
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    return [numbers[label] for label in labels]
