"""The notes nearest to one note: by links, by what both link to or are tagged with, and by text."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.links import LinkGraph
from memfold.catalog.tables import Filter, Row, key_for
from memfold.markdown.names import stem_of
from memfold.search import query
from memfold.search.ranking import rank

# A link is someone's judgment, and counts as much as identical text. A shared tag or link counts by its rarity.
_LINK_WEIGHT = 1.0
_SHARED_WEIGHT = 0.5
_LEAST_LIKENESS = 0.08


class RelatedNote(NamedTuple):
    row: Row
    score: float
    reasons: list[str]


class _Tie(NamedTuple):
    key: int
    weight: float
    reason: str


def related_notes(row: Row, catalog: Catalog, which: Filter, limit: int) -> list[RelatedNote]:
    root = catalog.sources[row.store].scope.root
    scores, reasons = defaultdict[int, float](float), defaultdict(list)
    for key, weight, reason in (*_by_links(catalog, row), *_by_text(catalog, row, which, limit)):
        found = catalog.tables.row(key)
        key = key_for(root, found.path) if found and found.part else key  # an entry speaks for its note
        scores[key] += weight
        reasons[key].append(reason)
    others = (other for other in catalog.tables.notes(which) if other.key in scores and other.key != row.key)
    near = (RelatedNote(other, scores[other.key] * other.weight, reasons[other.key]) for other in others)
    return sorted(near, key=lambda each: -each.score)[:limit]


def _by_links(catalog: Catalog, row: Row) -> Iterator[_Tie]:
    graph = LinkGraph(catalog, catalog.sources[row.store])
    tables, note = catalog.tables, graph.note(row.path)
    total = tables.totals().notes

    def shared(keys: Collection[int], reason: str) -> Iterator[_Tie]:
        rarity = math.log((total + 1) / max(len(keys), 1)) / math.log(total + 1)
        return (_Tie(key, _SHARED_WEIGHT * rarity, reason) for key in keys)

    outgoing = [(link, found) for link, found in graph.outgoing(note) if found.state != "external"]
    for target in filter(None, map(tables.row_at, {found.path for _, found in outgoing if found.path})):
        yield _Tie(target.key, _LINK_WEIGHT, "linked from here")
    yield from (_Tie(other.key, _LINK_WEIGHT, "links here") for other, _ in graph.incoming(note))
    for name in sorted({stem_of(link.target) for link, _ in outgoing}):
        yield from shared([other.key for other in tables.linking_to(name)], f"also links to {name}")
    for tag in tables.tags_of(row.key):
        yield from shared(tables.keys_tagged(tag), f"tag {tag}")


def _by_text(catalog: Catalog, row: Row, which: Filter, limit: int) -> Iterator[_Tie]:
    for _, terms in catalog.tables.with_terms([row.key]):
        ranked = rank(catalog, query.from_note(row, terms, catalog.text_index), which, 2 * limit + 1)
        for hit in ranked:
            if (likeness := hit.score / ranked[0].score) >= _LEAST_LIKENESS:
                yield _Tie(hit.row.key, likeness, "similar text")
