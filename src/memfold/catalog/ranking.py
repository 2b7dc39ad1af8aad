"""The final ranking, above whatever engine found the candidates."""

from collections.abc import Collection, Mapping
from datetime import date
from typing import NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.periods import asks_only_for_a_period, date_scores
from memfold.catalog.query import Query, spaced
from memfold.catalog.rows import Row, Terms
from memfold.catalog.scoring import Scorer
from memfold.catalog.tables import Filter
from memfold.notices import warn

_CANDIDATES = 40
# Against the best score for words, how much a similarity of 1 is worth.
_MEANING = 2.5
# What was noted on the same day as a good answer is often about the same occasion. It closes this much of its gap.
_SAME_DAY = 0.15


class Scored(NamedTuple):
    row: Row
    terms: Terms
    parts: dict[str, float]

    @property
    def score(self) -> float:
        return sum(self.parts.values())


class Meaning(NamedTuple):
    """For each note, nearest first: its best passage's similarity to the question, and that passage's line."""

    similarities: Mapping[int, float]
    lines: Mapping[int, int]
    # The least similarity that makes a note a hit with no word in common.
    enough: float


def rank(catalog: Catalog, query: Query, which: Filter, limit: int, meaning: Meaning | None = None) -> list[Scored]:
    """The best `limit` notes that pass the filter. The filter applies before any cut."""
    tables, wanted = catalog.tables, max(_CANDIDATES, 2 * limit)
    only = set(tables.keys(which)) if which.narrows else None
    never = set() if which.narrows or which.archived else set(tables.ended(which.day))

    def passing(keys: Collection[int]) -> list[int]:
        return [key for key in keys if key not in never and (only is None or key in only)]

    # The engine knows only words. These may deserve a place for other reasons.
    named = set(passing(tables.keys_named(query.text.strip(' "“”?'))))
    dates, dated = date_scores(query.text, date.fromisoformat(which.day), tables)
    others = named | _from_period(catalog, query, passing(dated), wanted)
    if meaning:
        others |= {key for key in passing(meaning.similarities)[:wanted] if meaning.similarities[key] >= meaning.enough}
    totals = tables.totals()
    scorer = Scorer(query, totals.length / max(totals.notes, 1))
    scored: list[Scored] = []
    seen: set[int] = set()
    while True:
        found = catalog.text.search(query.weights, wanted, only, never) if query.weights else []
        for row, terms in tables.with_terms({*found, *others} - seen):
            is_a_hit = row.store in catalog.sources and (row.weight or row.key in named)  # else its entries are
            if is_a_hit and (not query.phrases or _has_phrases(catalog, row, query)):
                parts = scorer.parts(terms) | ({"date": dates[row.key]} if row.key in dates else {})
                scored.append(Scored(row, terms, parts))
        seen |= {*found, *others}
        if len(scored) >= limit or len(found) < wanted:
            break
        wanted *= 8  # a phrase ruled out too many
    if query.phrases and not scored:
        # In a sentence, quotes mark a title or a saying, and are often from memory.
        if query.is_sentence:
            warn("no one note has all the quoted words as written, so they were looked for one by one.")
            return rank(catalog, query._replace(phrases=()), which, limit, meaning)
        warn("no one note has all the quoted words as written. Leave out the quotes to look for them one by one.")
    _adjust(query, scored, scorer, named, meaning)
    return best_first(scored)[:limit]


def best_first(scored: list[Scored]) -> list[Scored]:
    return sorted(scored, key=lambda hit: (-round(hit.score, 9), hit.row.path, hit.row.first_line))


def _from_period(catalog: Catalog, query: Query, dated: list[int], wanted: int) -> set[int]:
    found = catalog.text.search(query.weights, wanted // 2, dated, ()) if dated and query.weights else []
    return {*found, *(dated[:wanted] if dated and asks_only_for_a_period(query.text) else ())}


def _adjust(
    query: Query, scored: list[Scored], scorer: Scorer, named: Collection[int], meaning: Meaning | None
) -> None:
    """The parts that are measured against the best hit."""
    best = max((hit.score for hit in scored), default=0) or 1.0
    for row, _, parts in scored:
        if meaning and meaning.similarities.get(row.key, 0) > 0:
            parts["meaning"] = _MEANING * best * meaning.similarities[row.key]
    if query.text:
        _share_by_day(scored)
    for row, _, parts in scored:
        if row.weight != 1 and parts:  # a template, an index's prose, or a deprecated note
            parts["minor"] = (row.weight - 1) * sum(parts.values())
    # Whoever asks for a note by its name or identifier wants that note, whatever else says more about it.
    best = max((hit.score for hit in scored), default=0) or 1.0
    for row, terms, parts in scored:
        if row.key in named:
            parts["exact"] = 3 * best
        elif "words" in parts and not row.is_minor and (exactness := scorer.exactness(terms)):
            parts["exact"] = exactness * best


def _share_by_day(scored: list[Scored]) -> None:
    best_of_day: dict[str, float] = {}
    dated = [(hit, hit.row.date[:10], hit.score) for hit in scored if hit.row.dated and hit.parts.keys() - {"comments"}]
    for _, day, score in dated:
        best_of_day[day] = max(best_of_day.get(day, 0), score)
    for hit, day, score in dated:
        if best_of_day[day] > score:
            hit.parts["same day"] = _SAME_DAY * (best_of_day[day] - score)


def _has_phrases(catalog: Catalog, row: Row, query: Query) -> bool:
    text = spaced(f"{row.title}\n{catalog.text_of(row) or ''}")
    return all(phrase in text for phrase in query.phrases)
