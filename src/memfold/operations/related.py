import math
import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from memfold.catalog import query
from memfold.catalog.catalog import Catalog
from memfold.catalog.ranking import rank
from memfold.catalog.rows import Row, key_for
from memfold.catalog.tables import Filter
from memfold.errors import UsageError
from memfold.markdown.folding import name_key, stem_of
from memfold.notices import some_of, warn
from memfold.operations import project
from memfold.operations.declaration import Argument, Result, listed, operation
from memfold.operations.filters import check_page
from memfold.operations.store import Store

# A link is someone's judgment, and counts as much as identical text. A shared tag or link counts by its rarity.
_LINK_WEIGHT = 1.0
_SHARED_WEIGHT = 0.5
_LEAST_LIKENESS = 0.08


@dataclass(kw_only=True)
class Neighbour:
    id: str
    path: str
    title: str
    type: str | None
    score: float
    reasons: list[str]


@dataclass(kw_only=True)
class Related(Result):
    hits: list[Neighbour]


@operation("read", "memfold related staging-port")
def related(
    store: Store,
    id: Annotated[str | os.PathLike[str] | None, Argument("A note's id, path, title, name or alias.", "ID")] = None,
    *,
    area: Annotated[str | Sequence[str], Argument("Instead, the capsules of this area.")] = (),
    issue: Annotated[str | None, Argument("Instead, the capsules that bear on this issue.", "KEY")] = None,
    path: project.Paths = (),
    source_file: project.SourceFile = None,
    tracker: project.Tracker = None,
    k: Annotated[int, Argument("How many notes.", "N")] = 10,
) -> Related:
    """Rank a note's neighbours, by links, tags and text, or tell what happened before in an area or at a path."""
    check_page(k, 0)
    if (id is None) == (issue is None and not area and not path):
        raise UsageError("bad-usage", "give a note's id, or else any of --area, --issue and --path.")
    catalog = store.catalog()
    if id is not None:
        return _of_note(store, catalog, id, k)
    from memfold.project.neighbours import neighbours_of

    work = project.work_for(store, catalog.tables, issue, listed(path), source_file, tracker)
    known = catalog.tables.facet_values("area")
    for unknown in (name for name in listed(area) if name_key(name) not in known):
        warn(f"no capsule is in the area `{unknown}`. The areas here are: {some_of(known, 12) or 'none'}.")
    reasons = defaultdict(list)
    for each in neighbours_of(catalog, work._replace(areas=listed(area) or work.areas), store.today.isoformat()):
        reasons[each.row].append(each.reason)
    if len(reasons) > k:
        warn(f"{len(reasons) - k:,} more are related. Raise -k for those.")
    best = list(reasons)[:k]
    return Related(hits=[_neighbour(store, row, 1 / place, reasons[row]) for place, row in enumerate(best, 1)])


def _neighbour(store: Store, row: Row, score: float, reasons: list[str]) -> Neighbour:
    path = store.path_of(row.path)
    return Neighbour(id=row.id, path=path, title=row.title, type=row.type, score=round(score, 4), reasons=reasons)


def _of_note(store: Store, catalog: Catalog, id: str | os.PathLike[str], k: int) -> Related:
    from memfold.operations.finding import find_note  # with the parsers, which project memory's queries do without

    row = find_note(store, catalog.tables, id)
    current = Filter(store.today.isoformat())
    scores, reasons = defaultdict[int, float](float), defaultdict(list)
    for key, weight, reason in (
        *_by_links(store, catalog, row),
        *_by_text(catalog, row, current, k),
    ):
        found = catalog.tables.row(key)
        key = key_for(store.root, found.path) if found and found.part else key  # an entry speaks for its note
        scores[key] += weight
        reasons[key].append(reason)
    others = [other for other in catalog.tables.notes(current) if other.key in scores and other.key != row.key]
    best = sorted(others, key=lambda other: -scores[other.key] * other.weight)[:k]
    return Related(hits=[_neighbour(store, each, scores[each.key] * each.weight, reasons[each.key]) for each in best])


def _by_links(store: Store, catalog: Catalog, row: Row) -> Iterator[tuple[int, float, str]]:
    from memfold.catalog.graph import Graph

    graph = Graph(catalog, store.source)
    tables, note = catalog.tables, graph.note(row.path)
    total = tables.totals().notes

    def shared(keys: Collection[int], reason: str) -> Iterator[tuple[int, float, str]]:
        rarity = math.log((total + 1) / max(len(keys), 1)) / math.log(total + 1)
        return ((key, _SHARED_WEIGHT * rarity, reason) for key in keys)

    outgoing = [(link, found) for link, found in graph.outgoing(note) if found.state != "external"]
    for target in filter(None, map(tables.at, {found.path for _, found in outgoing if found.path})):
        yield target.key, _LINK_WEIGHT, "linked from here"
    yield from ((other.key, _LINK_WEIGHT, "links here") for other, _ in graph.incoming(note))
    for name in sorted({stem_of(link.target) for link, _ in outgoing}):
        yield from shared([other.key for other in tables.linking_to(name)], f"also links to {name}")
    for tag in tables.tags_of(row.key):
        yield from shared(tables.tagged(tag), f"tag {tag}")


def _by_text(catalog: Catalog, row: Row, which: Filter, k: int) -> Iterator[tuple[int, float, str]]:
    for _, terms in catalog.tables.with_terms([row.key]):
        ranked = rank(catalog, query.like(row, terms, catalog.text), which, 2 * k + 1)
        for hit in ranked:
            if (likeness := hit.score / ranked[0].score) >= _LEAST_LIKENESS:
                yield hit.row.key, likeness, "similar text"
