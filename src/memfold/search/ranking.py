"""Rank notes for a query.

The text index picks the candidates, and `scoring` scores each by its words. The parts of a score that depend on dates,
meaning or the other hits are added here. The reason for each is beside its weight below.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import date, timedelta
from itertools import islice
from typing import Protocol

from memfold.catalog.catalog import Searchable
from memfold.catalog.tables import Filter, Row, Tables
from memfold.catalog.terms import words
from memfold.notices import warn
from memfold.search.query import Query, is_stop_word, rarity, spaced
from memfold.search.scoring import Scored, Scorer, Similarity

# What a similarity of 1 is worth, as a multiple of the query's full weight. It is worth half as much if some passage
# has all the query's words. The scale is absolute, so that a chance match on one word stays weak.
_MEANING = 4.3
# Notes from the same day are often about the same event. A hit gains this share of its gap to that day's best hit. By
# words alone, that lifts too many chance matches, so it needs the model.
_SAME_DAY = 0.2
# Hits that score at least this share of the best among them answer about equally well, and go in their tiers' order.
_ABOUT_EQUAL = 0.75
# A date in the period that a query names counts like an equally rare word that the note uses often. A note may describe
# an event some days later, so `_SOON_AFTER` applies to the period and those days, and `_WITHIN` to the period alone.
_WITHIN = 4.0
_SOON_AFTER = 4.0
_DAYS_AFTER = timedelta(days=10)

# The first round scores this many candidates, and each further round this many times more.
_FIRST_CANDIDATES, _GROWTH = 28, 4
# A round that has fewer hits than this, as when a quoted phrase rules out most candidates, waits for the next.
_MIN_ROUND = 12
# The text index breaks ties by its own order. So a hit that scores within this factor of the first round's worst may be
# no better than notes that were left out, and waits for the second round.
_TIE = 1.01

_MAY_NAME_A_PERIOD = re.compile(
    r"\d{4}|\b(?:today|yesterday|(?:this|last) (?:week|month)"
    r"|(?:in|during|of) (?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec))",
    re.IGNORECASE,
)
_PERIOD_WORD = (
    r"\d+(?:st|nd|rd|th)?|today|yesterday|last|week|month|happen(?:ed)?|done|work(?:ed)?|notes?|new|[年月日]"
    r"|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|t|t?ember|ober)?"
)


class Meaning(Protocol):
    """A query, as a model compares it with the notes."""

    def nearest(self, limit: int, accepts: Callable[[int], bool]) -> list[int]:
        """Return the keys of the most similar notes, if they are similar enough to be hits without a common word."""

    def similarities(self, keys: Collection[int]) -> Mapping[int, Similarity]:
        """Return the similarity of each of these notes that has been embedded."""


def rank(catalog: Searchable, query: Query, which: Filter, limit: int, meaning: Meaning | None = None) -> list[Scored]:
    """Return the best `limit` notes that pass the filter. The filter is applied before the limit."""
    return list(islice(ranking(catalog, query, which, meaning), limit))


def ranking(catalog: Searchable, query: Query, which: Filter, meaning: Meaning | None = None) -> Iterator[Scored]:
    """Yield the notes that pass the filter, best first.

    They are found in rounds of fixed sizes, so the order does not depend on how many are taken, and pages agree.
    """
    candidates, wanted = _Candidates(catalog, query, which, meaning), _FIRST_CANDIDATES
    given: dict[int, float] = {}
    while True:
        has_more = candidates.gather(wanted)
        if not has_more or len(candidates.hits) >= _MIN_ROUND:
            rest = [hit for hit in best_first(candidates.with_relative_parts()) if hit.row.key not in given]
            _put_in_tier_order(rest, catalog)
            ceiling = min(given.values(), default=None)
            if has_more and wanted == _FIRST_CANDIDATES:
                rest = [hit for hit in rest if hit.score > _TIE * rest[-1].score]
            for hit in rest[: wanted // 2 - len(given)] if has_more else rest:
                if ceiling is not None and hit.score > ceiling:
                    hit.parts["late"] = ceiling - hit.score  # an earlier round missed it
                given[hit.row.key] = hit.score
                yield hit
        if not has_more:
            break
        wanted *= _GROWTH
    if query.phrases and not given:
        problem = "no single note has all the quoted words as written"
        # In a sentence, quotes usually mark a title or a saying, which may be misremembered.
        if query.is_sentence:
            warn("phrase-not-found", f"{problem}, so they were searched for separately.")
            yield from ranking(catalog, query._replace(phrases=()), which, meaning)
        else:
            warn("phrase-not-found", f"{problem}. Leave out the quotes to search for them separately.")


def best_first(scored: list[Scored]) -> list[Scored]:
    return sorted(scored, key=lambda hit: (-round(hit.score, 9), hit.row.path, hit.row.first_line))


class _Candidates:
    """The notes that have been scored so far for one query."""

    def __init__(self, catalog: Searchable, query: Query, which: Filter, meaning: Meaning | None) -> None:
        self._catalog, self._query, self._meaning = catalog, query, meaning
        tables = catalog.tables
        self._only = set(tables.keys(which)) if which.narrows else None
        self._never = set() if which.narrows or which.archived else set(tables.ended_keys(which.day))
        self._named = set(filter(self._passes, tables.keys_named(query.text.strip(' "“”?'))))
        self._dates, dated = _date_scores(query.text, date.fromisoformat(which.day), tables)
        self._dated = sorted(filter(self._passes, dated))
        totals = tables.totals()
        self._scorer = Scorer(query, totals.length / max(totals.notes, 1))
        self._seen: set[int] = set()
        self.hits: list[Scored] = []

    def _passes(self, key: int) -> bool:
        return key not in self._never and (self._only is None or key in self._only)

    def gather(self, wanted: int) -> bool:
        """Score the best `wanted` notes by words, and those that a name, a date or meaning suggests.

        Return whether there may be more.
        """
        catalog, query = self._catalog, self._query
        by_words = catalog.text_index.search(query.weights, wanted, self._only, self._never) if query.weights else []
        by_meaning = self._meaning.nearest(wanted // 2, self._passes) if self._meaning else []
        by_date = self._dated[:wanted] if self._dated and _asks_only_for_a_period(query.text) else []
        if self._dated and query.weights:
            by_date += catalog.text_index.search(query.weights, wanted // 2, self._dated, ())
        new = {*by_words, *by_meaning, *by_date, *self._named} - self._seen
        self._seen |= new
        similarities = self._meaning.similarities(new) if self._meaning else {}
        for row, terms in catalog.tables.with_terms(new):
            # A many-fact file has no weight, since its entries are the hits. It is a hit only if the query names it.
            is_a_hit = row.store in catalog.sources and (row.weight or row.key in self._named)
            if is_a_hit and (not query.phrases or _has_phrases(catalog, row, query)):
                hit = self._scorer.score(row, terms)
                if row.key in self._dates:
                    hit.parts["date"] = self._dates[row.key]
                self.hits.append(hit._replace(similarity=similarities[row.key]) if row.key in similarities else hit)
        return max(len(by_words), len(by_date), 2 * len(by_meaning)) >= wanted

    def with_relative_parts(self) -> list[Scored]:
        """Return the hits with the parts of their scores that depend on each other, and with their penalties."""
        hits = [hit._replace(parts=hit.parts.copy()) for hit in self.hits]
        if any(hit.similarity for hit in hits):
            _add_meaning_parts(hits, self._query)
            _add_same_day_parts(hits)
        for hit in hits:
            if hit.row.weight != 1 and hit.parts:  # a template, an index's prose, or a deprecated note
                hit.parts["minor"] = (hit.row.weight - 1) * hit.score
        # A note that is asked for by name or identifier comes first, even if others mention it more often.
        best = max((hit.score for hit in hits), default=0) or 1.0
        for hit in hits:
            if hit.row.key in self._named:
                hit.parts["exact"] = 3 * best
            elif "words" in hit.parts and not hit.row.is_minor and (exactness := self._scorer.exactness(hit.terms)):
                hit.parts["exact"] = exactness * best
        return hits


def _put_in_tier_order(hits: list[Scored], catalog: Searchable) -> None:
    """Let each store's hits that answer about equally well swap places and scores, to follow its layout's tiers."""
    groups: dict[int, list[list[int]]] = {}
    for place, hit in enumerate(hits):
        if catalog.sources[hit.row.store].rules.tiers:
            own = groups.setdefault(hit.row.store, [[place]])
            if hit.score < _ABOUT_EQUAL * hits[own[-1][0]].score:
                own.append([place])
            elif place != own[-1][0]:
                own[-1].append(place)
    for store, own in groups.items():
        tier_of = catalog.sources[store].tier_of
        for places in own:
            scores = [hits[place].score for place in places]
            by_tier = sorted((hits[place] for place in places), key=lambda hit: tier_of(hit.row.path)[0])
            for place, score, hit in zip(places, scores, by_tier, strict=True):
                hits[place] = hit
                if score != hit.score:
                    hit.parts["tier"] = score - hit.score


def _add_meaning_parts(hits: list[Scored], query: Query) -> None:
    """A note that is not embedded yet gets the best similarity of the notes that it beats by words, to stay ahead."""
    worth = _MEANING * (query.full_weight or 1) * (1 - max(hit.coverage for hit in hits) / 2)
    best_so_far = 0.0
    for hit in sorted(hits, key=lambda hit: (hit.score, not hit.similarity)):
        similarity = hit.similarity.note if hit.similarity else best_so_far
        if hit.parts:
            best_so_far = max(best_so_far, similarity)
        if similarity > 0:
            hit.parts["meaning"] = worth * similarity


def _add_same_day_parts(scored: list[Scored]) -> None:
    """Move each dated hit's score towards that of the best hit from the same day."""
    best_of_day: dict[str, float] = {}
    dated = [(hit, hit.row.date[:10], hit.score) for hit in scored if hit.row.dated and hit.parts.keys() - {"comments"}]
    for _, day, score in dated:
        best_of_day[day] = max(best_of_day.get(day, 0), score)
    for hit, day, score in dated:
        if best_of_day[day] > score:
            hit.parts["same day"] = _SAME_DAY * (best_of_day[day] - score)


def _has_phrases(catalog: Searchable, row: Row, query: Query) -> bool:
    text = spaced(f"{row.title}\n{catalog.text_of(row) or ''}")
    return all(phrase in text for phrase in query.phrases)


def _date_scores(text: str, today: date, tables: Tables) -> tuple[dict[int, float], set[int]]:
    """Return each note's score for the periods that a query names, and the keys of the notes dated within them."""
    if not _MAY_NAME_A_PERIOD.search(text):
        return {}, set()
    from memfold.markdown.dates import periods_named

    within: set[int] = set()
    soon_after: set[int] = set()
    for first, last in periods_named(text, today, tables.years())[:20]:
        within.update(tables.keys_dated(first, last))
        soon_after.update(tables.keys_dated(first, min(last, date.max - _DAYS_AFTER) + _DAYS_AFTER))
    total = tables.totals().notes
    within_score, soon_after_score = _WITHIN * rarity(len(within), total), _SOON_AFTER * rarity(len(soon_after), total)
    return {key: soon_after_score + within_score * (key in within) for key in soon_after}, within


def _asks_only_for_a_period(text: str) -> bool:
    """Return whether the query has no subject but a time, as in "what happened on 4 March 2031?".

    Such a query shares no word with its answers, so every note from the period is a candidate.
    """
    return all(is_stop_word(word) or re.fullmatch(_PERIOD_WORD, word) for word in words(text))
