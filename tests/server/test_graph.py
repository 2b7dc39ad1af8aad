"""`graph`: nodes, typed edges and their positions."""

import math
import random
from contextlib import ExitStack, closing
from functools import partial
from itertools import combinations

import pytest
from support import ids, lay_out, refused, said

from memfold.server.graph.command import graph
from memfold.server.graph.positions import position_nodes
from memfold.store.session import Call, Session

ROW = {"a.md": "[[b]]\n", "b.md": "[[c]]\n", "c.md": "[[d]]\n", "d.md": "End.\n", "alone.md": "Alone.\n"}


@pytest.fixture
def graph_of(folder):
    with ExitStack() as opened:
        yield lambda files: partial(
            graph, Call(opened.enter_context(closing(Session(lay_out(folder, files), "plain"))))
        )


def edges(drawing):
    return {(edge.source, edge.kind, edge.target, edge.field) for edge in drawing.edges}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[[b]], [again](b.md), [[a]], [[missing]] and <https://example.com>", {("a", "link", "b", None)}),
        ("`[[b]]`", set()),
        ('---\nGrower: "[[b]]"\n---\n[[b]]', {("a", "field", "b", "grower")}),
        ("---\nsupersedes: b.md\n---\n", {("a", "supersedes", "b", None)}),
        ('---\r\nmetadata:\r\n  superseded_by: "[[b]]"\r\n---\r\n', {("b", "supersedes", "a", None)}),
        (
            "# Citations\n\n1. [b](b.md)\n2. [Almanac](https://example.com/a)\n\n# More\n\n<https://example.com/b>",
            {("a", "cites", "b", None), ("a", "cites", "https://example.com/a", None)},
        ),
        (
            "---\nsources:\n  - resource: https://example.com/a\n  - resource: b.md\n---\n",
            {("a", "cites", "b", None), ("a", "cites", "https://example.com/a", None)},
        ),
        (
            "---\norchard:\n  scope_refs:\n    - {kind: area, id: water}\n    - nonsense\n---\n",
            {("a", "scoped_to", "area:water", None)},
        ),
    ],
)
def test_edges_are_typed_where_a_note_says_how_it_links(graph_of, text, expected):
    drawing = graph_of({"a.md": text, "b.md": "Bees.\n"})()
    assert edges(drawing) == expected
    assert set(ids(drawing.nodes)) == {"a", "b", *(edge[2] for edge in expected)}


def test_a_node_tells_of_its_note(graph_of):
    files = {"a.md": "---\ntitle: Pear\ntype: tree\nstatus: archived\n---\n[[b]]\n", "b.md": "Bees.\n"}
    nodes = {node.id: (node.label, node.type, node.is_current, node.degree) for node in graph_of(files)().nodes}
    assert nodes == {"a": ("Pear", "tree", False, 1), "b": ("b", None, True, 1)}


@pytest.mark.parametrize(("id", "depth", "expected"), [("c", 1, "bcd"), ("a", 2, "abc"), ("a", 3, "abcd")])
def test_a_neighbourhood_follows_links_both_ways(graph_of, id, depth, expected):
    drawing = graph_of(ROW)(id=id, depth=depth)
    assert (drawing.id, sorted(ids(drawing.nodes)), len(drawing.edges)) == (id, list(expected), len(expected) - 1)


def test_bad_requests_are_refused(graph_of, folder):
    draw = graph_of(ROW)
    with refused(folder, "bad-number"):
        draw(id="a", depth=0)
    with refused(folder, "not-found"):
        draw(id="plum")


def test_it_follows_the_files_and_is_then_as_if_drawn_afresh(graph_of, folder):
    draw = graph_of(ROW | {"d.md": "[[new]]\n"})
    assert len(draw().edges) == 3
    (folder / "b.md").unlink()
    lay_out(folder, {"alone.md": "[[a]]\n", "new.md": "New.\n"})
    assert {(edge[0], edge[2]) for edge in edges(draw())} == {("alone", "a"), ("c", "d"), ("d", "new")}
    assert draw() == graph_of({})()


def test_an_empty_store_has_an_empty_graph(graph_of):
    drawing = graph_of({})()
    assert (drawing.nodes, drawing.edges) == ([], [])


def test_a_large_graph_is_the_same_each_time_and_a_large_neighbourhood_is_cut(graph_of):
    files = {f"n{number}.md": f"[[hub]] [[n{number // 9}]]\n" for number in range(620)} | {"hub.md": "Hub.\n"}
    draw = graph_of(files | {f"alone{number}.md": "Alone.\n" for number in range(50)})
    assert len({(node.x, node.y) for node in draw().nodes}) == 671
    assert draw() == graph_of({})()
    around = draw(id="hub")
    assert len(around.nodes) == 500
    assert "nearest 500 of 621" in said(around)


def grouped(groups, size):
    """Return random edges within each group, and one from each group to the next. Node n is in group n % groups."""
    chance = random.Random(0)
    within = [(node, chance.randrange(node % groups, node, groups)) for node in [*range(groups, groups * size)] * 3]
    return within + [(group - 1, group) for group in range(1, groups)]


@pytest.mark.parametrize(
    "links",
    [
        [(0, 1)],
        list(combinations(range(40), 2)),
        [(0, node) for node in range(1, 700)],
        [(node - 1, node) for node in range(1, 700)],
        [(hub, node) for hub in (0, 1) for node in range(2, 300)],
        grouped(8, 100),
    ],
    ids=["pair", "clique", "star", "chain", "two hubs", "groups"],
)
def test_no_node_hides_another(links):
    points = position_nodes(max(map(max, links)) + 4, links)
    assert min(math.dist(*pair) for pair in combinations(points, 2)) > 12


@pytest.mark.parametrize(("groups", "size"), [(4, 15), (5, 80), (8, 100)])
def test_notes_that_link_to_each_other_are_drawn_together(groups, size):
    points = position_nodes(groups * size, grouped(groups, size))
    nodes = range(len(points))
    nearest = [min((math.dist(points[a], points[b]), b) for b in nodes if b != a)[1] for a in nodes]
    assert sum(node % groups == other % groups for node, other in enumerate(nearest)) > 0.8 * len(points)
