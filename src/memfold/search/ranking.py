"""Rank notes for a query.

The text index picks the candidates, and each is scored here from its stored terms. A score is a sum of named parts,
which `recall --explain` shows. The reason for each part is beside its weight below.
"""

import re
from collections.abc import Collection, Mapping
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from memfold.catalog.catalog import Searchable
from memfold.catalog.tables import Filter, Row, Tables, Terms
from memfold.catalog.terms import TIME_WORDS, words
from memfold.notices import warn
from memfold.search.query import Query, is_stop_word, rarity, spaced
from memfold.search.snippets import best_passage, mentions_of

# BM25F's parameters. A term in the names or the summary counts as this many mentions in the body.
_SATURATION = 1.2
_LENGTH_PENALTY = 0.5
_NAME_MENTIONS = 2.0
_SUMMARY_MENTIONS = 1.0
# Hidden text, such as a comment, is still found, but ranks below all visible text.
_HIDDEN = 0.1
# (width in characters, weight). An answer is usually within a sentence or two, or at least within a paragraph.
_PASSAGES = ((150, 0.3), (400, 0.4))
# Words that are adjacent in both the query and the note probably mean the same thing in both.
_ADJACENT = 0.5
_ADJACENT_GAP = 12
# `paint` and `painter` have different stems, but their shared prefix is evidence of a match.
_SHARED_PREFIX = 0.7
# A query that contains a note's whole name is probably about that note.
_TITLE = 0.8
# A passage that answers "when?" usually has a word for a time.
_WHEN = 1.2
# What a semantic similarity of 1 is worth, as a multiple of the best score for words.
_MEANING = 2.5
# Notes from the same day are often about the same event. A hit gains this share of its gap to that day's best hit.
_SAME_DAY = 0.15
# A date in the period that a query names counts like an equally rare word that the note uses often. A note may describe
# an event some days later, so `_SOON_AFTER` applies to the period and those days, and `_WITHIN` to the period alone.
_WITHIN = 2.0
_SOON_AFTER = 2.0
_DAYS_AFTER = timedelta(days=10)

# The least number of candidates to score.
_MIN_CANDIDATES = 40

_MAY_NAME_A_PERIOD = re.compile(
    r"\d{4}|\b(?:today|yesterday|(?:this|last) (?:week|month)"
    r"|(?:in|during|of) (?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec))",
    re.IGNORECASE,
)
_PERIOD_WORD = (
    r"\d+(?:st|nd|rd|th)?|today|yesterday|last|week|month|happen(?:ed)?|done|work(?:ed)?|notes?|new|[年月日]"
    r"|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|t|t?ember|ober)?"
)
_ASKS_WHEN = re.compile(r"\s*(?:when|how long|(?:what|which) (?:year|month|date|day))\b", re.IGNORECASE)


class _Scorer:
    """Scores a note's terms against one query."""

    def __init__(self, query: Query, average_length: float) -> None:
        self._query, self._average_length = query, max(average_length, 1)
        self._terms = [(term, f" {term} ", weight) for term, weight in query.weights.items()]
        self._asks_when = bool(_ASKS_WHEN.match(query.text))
        self._words = {term for term in query.weights if "_" not in term}

    def parts(self, terms: Terms) -> dict[str, float]:
        """Return the parts of a note's score that depend only on its terms, by name. Parts that are 0 are left out."""
        query, body = self._query, terms.body
        mentions, counts = mentions_of(body, query.weights)
        length_factor = 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * len(body) / self._average_length
        word_score = hidden_score = prefix_score = 0.0
        for term, padded, weight in self._terms:
            frequency = (
                counts[term] / length_factor
                + _NAME_MENTIONS * (padded in terms.names)
                + _SUMMARY_MENTIONS * (padded in terms.summary)
            )
            if frequency:
                word_score += weight * frequency * (_SATURATION + 1) / (frequency + _SATURATION)
            elif padded in terms.hidden:
                hidden_score += _HIDDEN * weight
        if not word_score:
            return {"comments": hidden_score} if hidden_score else {}
        for term, (prefix, weight) in query.prefixes.items():
            if not counts.get(term) and f" {prefix}" in body:
                prefix_score += _SHARED_PREFIX * weight
        passages = [(best_passage(mentions, query.weights, width), share) for width, share in _PASSAGES]
        # The names and summary count as a passage too.
        summary_weight = sum(
            weight for _, padded, weight in self._terms if padded in terms.summary or padded in terms.names
        )
        best = passages[0][0]
        says_when = self._asks_when and not TIME_WORDS.isdisjoint(
            body[max(best.start - 120, 0) : best.end + 120].split()
        )
        parts = {
            "words": word_score,
            "passage": sum(share * max(passage.weight, summary_weight) for passage, share in passages),
            "adjacent": _ADJACENT * self._adjacency(mentions),
            "family": prefix_score,
            "title": _TITLE * sum(query.weights[term] for term in self._longest_name_in_query(terms)),
            "when": _WHEN * says_when,
            "comments": hidden_score,
        }
        return {name: part for name, part in parts.items() if part}

    def _adjacency(self, mentions: list[tuple[int, str]]) -> float:
        if not self._query.adjacent_pairs:
            return 0
        close = {
            (first, second)
            for (at, first), (next_at, second) in pairwise(mentions)
            if next_at - at <= len(first) + _ADJACENT_GAP
        }
        weights = self._query.weights
        return sum(
            min(weights[first], weights[second]) for first, second in close.intersection(self._query.adjacent_pairs)
        )

    def _longest_name_in_query(self, terms: Terms) -> set[str]:
        """Return the terms of the note's longest name that the query contains in full."""
        longest: set[str] = set()
        if self._words.isdisjoint(terms.names.split()):
            return longest
        for name in terms.names.split("\n"):
            name_terms = {
                term for term in name.split() if term in self._words or not ("_" in term or is_stop_word(term))
            }
            if len(name_terms) > len(longest) and name_terms <= self._words:
                longest = name_terms
        return longest

    def exactness(self, terms: Terms) -> int:
        """Return how exactly the query names this note, from 0 to 2.

        An identifier gives 2 if it is in the note's names, and 1 if it is elsewhere in the note. Any other query gives
        1 if it has the same terms as one of the note's names.
        """
        query = self._query
        if query.identifier:
            fields = (terms.names, terms.names + terms.summary + terms.body)
            return sum(all(f" {term} " in field for term in query.identifier) for field in fields)
        return int(query.all_terms_known and bool(self._words) and self._longest_name_in_query(terms) == self._words)


class Scored(NamedTuple):
    """A search hit, with the parts of its score by name."""

    row: Row
    terms: Terms
    parts: dict[str, float]

    @property
    def score(self) -> float:
        return sum(self.parts.values())


class SemanticScores(NamedTuple):
    """The similarity to the query and the line of each note's best passage, by key, with the most similar first."""

    similarities: Mapping[int, float]
    lines: Mapping[int, int]
    # The similarity at which a note is a hit even if it shares no word with the query.
    threshold: float


def rank(
    catalog: Searchable, query: Query, which: Filter, limit: int, meaning: SemanticScores | None = None
) -> list[Scored]:
    """Return the best `limit` notes that pass the filter. The filter is applied before the limit."""
    tables, wanted = catalog.tables, max(_MIN_CANDIDATES, 2 * limit)
    only = set(tables.keys(which)) if which.narrows else None
    never = set() if which.narrows or which.archived else set(tables.ended_keys(which.day))

    def passing(keys: Collection[int]) -> list[int]:
        return [key for key in keys if key not in never and (only is None or key in only)]

    # The text index matches only words. Names, dates and meaning supply further candidates.
    named = set(passing(tables.keys_named(query.text.strip(' "“”?'))))
    dates, dated = _date_scores(query.text, date.fromisoformat(which.day), tables)
    others = named | _period_candidates(catalog, query, passing(dated), wanted)
    if meaning:
        others |= {
            key for key in passing(meaning.similarities)[:wanted] if meaning.similarities[key] >= meaning.threshold
        }
    totals = tables.totals()
    scorer = _Scorer(query, totals.length / max(totals.notes, 1))
    scored: list[Scored] = []
    seen: set[int] = set()
    while True:
        found = catalog.text_index.search(query.weights, wanted, only, never) if query.weights else []
        for row, terms in tables.with_terms({*found, *others} - seen):
            # A many-fact file has no weight, since its entries are the hits. It is a hit only if the query names it.
            is_a_hit = row.store in catalog.sources and (row.weight or row.key in named)
            if is_a_hit and (not query.phrases or _has_phrases(catalog, row, query)):
                parts = scorer.parts(terms) | ({"date": dates[row.key]} if row.key in dates else {})
                scored.append(Scored(row, terms, parts))
        seen |= {*found, *others}
        if len(scored) >= limit or len(found) < wanted:
            break
        wanted *= 8  # the quoted phrases ruled out too many candidates
    if query.phrases and not scored:
        problem = "no single note has all the quoted words as written"
        # In a sentence, quotes usually mark a title or a saying, which may be misremembered.
        if query.is_sentence:
            warn("phrase-not-found", f"{problem}, so they were searched for separately.")
            return rank(catalog, query._replace(phrases=()), which, limit, meaning)
        warn("phrase-not-found", f"{problem}. Leave out the quotes to search for them separately.")
    _add_relative_parts(query, scored, scorer, named, meaning)
    return best_first(scored)[:limit]


def best_first(scored: list[Scored]) -> list[Scored]:
    return sorted(scored, key=lambda hit: (-round(hit.score, 9), hit.row.path, hit.row.first_line))


def _period_candidates(catalog: Searchable, query: Query, dated: list[int], wanted: int) -> set[int]:
    """Return candidates among `dated`, the notes from the period that the query names."""
    found = catalog.text_index.search(query.weights, wanted // 2, dated, ()) if dated and query.weights else []
    return {*found, *(dated[:wanted] if dated and _asks_only_for_a_period(query.text) else ())}


def _add_relative_parts(
    query: Query, scored: list[Scored], scorer: _Scorer, named: Collection[int], meaning: SemanticScores | None
) -> None:
    """Add the parts of each score that depend on the other hits, and the penalty for minor notes."""
    best = max((hit.score for hit in scored), default=0) or 1.0
    for row, _, parts in scored:
        if meaning and meaning.similarities.get(row.key, 0) > 0:
            parts["meaning"] = _MEANING * best * meaning.similarities[row.key]
    if query.text:
        _add_same_day_parts(scored)
    for row, _, parts in scored:
        if row.weight != 1 and parts:  # a template, an index's prose, or a deprecated note
            parts["minor"] = (row.weight - 1) * sum(parts.values())
    # A note that is asked for by name or identifier comes first, even if others mention it more often.
    best = max((hit.score for hit in scored), default=0) or 1.0
    for row, terms, parts in scored:
        if row.key in named:
            parts["exact"] = 3 * best
        elif "words" in parts and not row.is_minor and (exactness := scorer.exactness(terms)):
            parts["exact"] = exactness * best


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
