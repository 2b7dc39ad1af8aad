"""Find the notes that are related to a note: by direct links, shared link targets, shared tags and similar text."""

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

# Someone chose to make a link, so it counts as much as identical text. A shared tag or target is scaled by its rarity.
_LINK_WEIGHT = 1.0
_SHARED_WEIGHT = 0.5
_MIN_SIMILARITY = 0.08


class RelatedNote(NamedTuple):
    row: Row
    score: float
    reasons: list[str]


class _Connection(NamedTuple):
    """One reason why the note with this key is related."""

    key: int
    weight: float
    reason: str


def related_notes(row: Row, catalog: Catalog, which: Filter, limit: int) -> list[RelatedNote]:
    """Return the notes that are most closely related to `row`, best first."""
    root = catalog.sources[row.store].scope.root
    scores, reasons = defaultdict[int, float](float), defaultdict(list)
    for key, weight, reason in (*_by_links_and_tags(catalog, row), *_by_text(catalog, row, which, limit)):
        found = catalog.tables.row(key)
        key = key_for(root, found.path) if found and found.part else key  # an entry counts towards its file
        scores[key] += weight
        reasons[key].append(reason)
    others = (other for other in catalog.tables.notes(which) if other.key in scores and other.key != row.key)
    related = (RelatedNote(other, scores[other.key] * other.weight, reasons[other.key]) for other in others)
    return sorted(related, key=lambda each: -each.score)[:limit]


def _by_links_and_tags(catalog: Catalog, row: Row) -> Iterator[_Connection]:
    graph = LinkGraph(catalog, catalog.sources[row.store])
    tables, note = catalog.tables, graph.note(row.path)
    total = tables.totals().notes

    def shared(keys: Collection[int], reason: str) -> Iterator[_Connection]:
        rarity = math.log((total + 1) / max(len(keys), 1)) / math.log(total + 1)
        return (_Connection(key, _SHARED_WEIGHT * rarity, reason) for key in keys)

    outgoing = [(link, found) for link, found in graph.outgoing(note) if found.state != "external"]
    for target in filter(None, map(tables.row_at, {found.path for _, found in outgoing if found.path})):
        yield _Connection(target.key, _LINK_WEIGHT, "linked from here")
    yield from (_Connection(other.key, _LINK_WEIGHT, "links here") for other, _ in graph.incoming(note))
    for name in sorted({stem_of(link.target) for link, _ in outgoing}):
        yield from shared([other.key for other in tables.linking_to(name)], f"also links to {name}")
    for tag in tables.tags_of(row.key):
        yield from shared(tables.keys_tagged(tag), f"tag {tag}")


def _by_text(catalog: Catalog, row: Row, which: Filter, limit: int) -> Iterator[_Connection]:
    for _, terms in catalog.tables.with_terms([row.key]):
        ranked = rank(catalog, query.from_note(row, terms, catalog.text_index), which, 2 * limit + 1)
        for hit in ranked:
            if (similarity := hit.score / ranked[0].score) >= _MIN_SIMILARITY:
                yield _Connection(hit.row.key, similarity, "similar text")
