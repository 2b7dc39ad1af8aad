"""The final ranking, above whatever engine found the candidates."""

from collections.abc import Collection
from typing import NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.passages import best_passage, positions
from memfold.catalog.query import Query, spaced
from memfold.catalog.rows import Row, Terms
from memfold.catalog.tables import Filter
from memfold.errors import MemfoldError

CANDIDATES = 50

# BM25F: a field's weight is how many mentions in the body one mention there is worth.
SATURATION = 1.2
LENGTH_PENALTY = 0.6
NAME_WEIGHT = 2.0
ABOUT_WEIGHT = 1.0
COMMENT_WEIGHT = 0.1
PASSAGE_WEIGHT = 0.7


class Scored(NamedTuple):
    row: Row
    terms: Terms
    parts: dict[str, float]

    @property
    def score(self) -> float:
        return sum(self.parts.values())


def rank(catalog: Catalog, query: Query, which: Filter, limit: int) -> list[Scored]:
    """The best `limit` notes that pass the filter."""
    tables = catalog.tables
    only = set(tables.keys(which)) if which.narrows else None
    never = set() if which.narrows or which.archived else set(tables.ended(which.day))
    named = {key for key in tables.keys_named(query.text.strip(' "“”?')) if key not in never}
    named = named if only is None else named & only
    scorer = _Scorer(catalog, query)
    scored: list[Scored] = []
    seen: set[int] = set()
    wanted = max(CANDIDATES, 2 * limit)
    while True:
        found = catalog.text.search(query.weights, wanted, only, never) if query.weights else []
        for row, terms in tables.with_terms({*found, *named} - seen):
            if not query.phrases or _has_phrases(catalog, row, terms, query.phrases):
                scored.append(Scored(row, terms, scorer.parts(row, terms)))
        seen |= {*found, *named}
        if len(scored) >= limit or len(found) < wanted:
            break
        wanted *= 8  # a phrase ruled out too many
    _put_first(scored, named)
    return sorted(scored, key=lambda hit: (-round(hit.score, 9), hit.row.path))[:limit]


def _put_first(scored: list[Scored], named: Collection[int]) -> None:
    """Whoever asks for a note by its name wants that note."""
    best = max((hit.score for hit in scored), default=0) or 1.0
    for hit in scored:
        if hit.row.key in named:
            hit.parts["name"] = best


def _has_phrases(catalog: Catalog, row: Row, terms: Terms, phrases: list[str]) -> bool:
    try:
        data = catalog.sources[row.store].scope.read(row.path) or b""
    except (KeyError, MemfoldError):
        return False
    text = spaced(f"{row.title}\n{data.decode(errors='replace')}")
    return all(phrase in text for phrase in phrases)


class _Scorer:
    def __init__(self, catalog: Catalog, query: Query) -> None:
        totals = catalog.tables.totals()
        self._usual_length = max(totals.length / max(totals.notes, 1), 1)
        self._weights = query.weights

    def parts(self, row: Row, terms: Terms) -> dict[str, float]:
        dilution = 1 - LENGTH_PENALTY + LENGTH_PENALTY * len(terms.body) / self._usual_length
        words = comments = 0.0
        places = {}
        for term, weight in self._weights.items():
            padded = f" {term} "
            places[term] = positions(terms.body, padded)
            mentions = len(places[term]) / dilution
            mentions += NAME_WEIGHT * (padded in terms.names) + ABOUT_WEIGHT * (padded in terms.about)
            if mentions:
                words += weight * mentions * (SATURATION + 1) / (mentions + SATURATION)
            elif padded in terms.faint:
                comments += weight * COMMENT_WEIGHT
        passage = PASSAGE_WEIGHT * best_passage(places, self._weights).weight
        parts = {"words": words, "passage": passage, "comments": comments}
        return {name: value * row.weight for name, value in parts.items() if value}
