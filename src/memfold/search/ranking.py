"""How well one note's words answer a question. Each part of the score has its reason beside its weight."""

import re
from collections.abc import Collection, Mapping
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.tables import Filter, Row, Terms
from memfold.catalog.terms import TIME_WORDS
from memfold.notices import warn
from memfold.search.query import Query, asks_only_for_a_period, date_scores, is_stop_word, spaced
from memfold.search.snippets import best_passage, mentions_of

# BM25F. A field's weight is how many mentions in the body one mention there is worth.
_SATURATION = 1.2
_LENGTH_PENALTY = 0.5
_NAME_MENTIONS = 2.0
_ABOUT_MENTIONS = 1.0
# What a reader cannot see should still be found, below everything that they can.
_COMMENT = 0.1
# An answer is given in one place: within a sentence or two, or at least within a paragraph.
_PASSAGES = ((150, 0.3), (400, 0.4))
# Words that stand together in the question, and again in the note, probably mean the same thing.
_ADJACENT = 0.5
_ADJACENT_GAP = 12
# Stemming keeps `paint` from `painter`, but one is evidence for the other.
_FAMILY = 0.7
# A question that contains a note's whole name is likely to be about that note.
_TITLE = 0.8
# A passage that answers "when?" says when.
_WHEN = 1.2

_ASKS_WHEN = re.compile(r"\s*(?:when|how long|(?:what|which) (?:year|month|date|day))\b", re.IGNORECASE)


class Scorer:
    def __init__(self, query: Query, usual_length: float) -> None:
        self._query, self._usual_length = query, max(usual_length, 1)
        self._terms = [(term, f" {term} ", weight) for term, weight in query.weights.items()]
        self._asks_when = bool(_ASKS_WHEN.match(query.text))
        self._words = {term for term in query.weights if "_" not in term}

    def parts(self, terms: Terms) -> dict[str, float]:
        query, body = self._query, terms.body
        mentions, counts = mentions_of(body, query.weights)
        dilution = 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * len(body) / self._usual_length
        words = comments = family = 0.0
        for term, padded, weight in self._terms:
            times = (
                counts[term] / dilution
                + _NAME_MENTIONS * (padded in terms.names)
                + _ABOUT_MENTIONS * (padded in terms.summary)
            )
            if times:
                words += weight * times * (_SATURATION + 1) / (times + _SATURATION)
            elif padded in terms.hidden:
                comments += _COMMENT * weight
        if not words:
            return {"comments": comments} if comments else {}
        for term, (start, weight) in query.families.items():
            if not counts.get(term) and f" {start}" in body:
                family += _FAMILY * weight
        passages = [(best_passage(mentions, query.weights, width), share) for width, share in _PASSAGES]
        # A description is a passage too: the one that the writer chose.
        summary = sum(weight for _, padded, weight in self._terms if padded in terms.summary or padded in terms.names)
        best = passages[0][0]
        says_when = self._asks_when and not TIME_WORDS.isdisjoint(
            body[max(best.start - 120, 0) : best.end + 120].split()
        )
        parts = {
            "words": words,
            "passage": sum(share * max(passage.weight, summary) for passage, share in passages),
            "adjacent": _ADJACENT * self._adjacency(mentions),
            "family": family,
            "title": _TITLE * sum(query.weights[term] for term in self._name_within(terms)),
            "when": _WHEN * says_when,
            "comments": comments,
        }
        return {name: part for name, part in parts.items() if part}

    def _adjacency(self, mentions: list[tuple[int, str]]) -> float:
        if not self._query.neighbours:
            return 0
        close = {
            (first, then)
            for (at, first), (next_at, then) in pairwise(mentions)
            if next_at - at <= len(first) + _ADJACENT_GAP
        }
        weights = self._query.weights
        return sum(min(weights[first], weights[then]) for first, then in close.intersection(self._query.neighbours))

    def _name_within(self, terms: Terms) -> set[str]:
        """The longest of a note's names that the question holds whole."""
        longest: set[str] = set()
        if self._words.isdisjoint(terms.names.split()):
            return longest
        for name in terms.names.split("\n"):
            words = {term for term in name.split() if term in self._words or not ("_" in term or is_stop_word(term))}
            if len(words) > len(longest) and words <= self._words:
                longest = words
        return longest

    def exactness(self, terms: Terms) -> int:
        """2 if the question is an identifier in this note's name, 1 if in its text or if it is nearly its name."""
        query = self._query
        if query.identifier:
            fields = (terms.names, terms.names + terms.summary + terms.body)
            return sum(all(f" {term} " in field for term in query.identifier) for field in fields)
        return int(query.is_known and bool(self._words) and self._name_within(terms) == self._words)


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


class SemanticScores(NamedTuple):
    """For each note, nearest first: its best passage's similarity to the question, and that passage's line."""

    similarities: Mapping[int, float]
    lines: Mapping[int, int]
    # The least similarity that makes a note a hit with no word in common.
    enough: float


def rank(
    catalog: Catalog, query: Query, which: Filter, limit: int, meaning: SemanticScores | None = None
) -> list[Scored]:
    """The best `limit` notes that pass the filter. The filter applies before any cut."""
    tables, wanted = catalog.tables, max(_CANDIDATES, 2 * limit)
    only = set(tables.keys(which)) if which.narrows else None
    never = set() if which.narrows or which.archived else set(tables.ended_keys(which.day))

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
        found = catalog.text_index.search(query.weights, wanted, only, never) if query.weights else []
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
            warn(
                "phrase-not-found",
                "no one note has all the quoted words as written, so they were looked for one by one.",
            )
            return rank(catalog, query._replace(phrases=()), which, limit, meaning)
        warn(
            "phrase-not-found",
            "no one note has all the quoted words as written. Leave out the quotes to look for them one by one.",
        )
    _adjust(query, scored, scorer, named, meaning)
    return best_first(scored)[:limit]


def best_first(scored: list[Scored]) -> list[Scored]:
    return sorted(scored, key=lambda hit: (-round(hit.score, 9), hit.row.path, hit.row.first_line))


def _from_period(catalog: Catalog, query: Query, dated: list[int], wanted: int) -> set[int]:
    found = catalog.text_index.search(query.weights, wanted // 2, dated, ()) if dated and query.weights else []
    return {*found, *(dated[:wanted] if dated and asks_only_for_a_period(query.text) else ())}


def _adjust(
    query: Query, scored: list[Scored], scorer: Scorer, named: Collection[int], meaning: SemanticScores | None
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
