"""How well one note's words answer a question. Each part of the score has its reason beside its weight."""

import re
from itertools import pairwise

from memfold.catalog.english import TIME_WORDS
from memfold.catalog.passages import best_passage, mentions_of
from memfold.catalog.query import Query, is_filler
from memfold.catalog.rows import Terms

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
                + _ABOUT_MENTIONS * (padded in terms.about)
            )
            if times:
                words += weight * times * (_SATURATION + 1) / (times + _SATURATION)
            elif padded in terms.faint:
                comments += _COMMENT * weight
        if not words:
            return {"comments": comments} if comments else {}
        for term, (start, weight) in query.families.items():
            if not counts.get(term) and f" {start}" in body:
                family += _FAMILY * weight
        passages = [(best_passage(mentions, query.weights, width), share) for width, share in _PASSAGES]
        # A description is a passage too: the one that the writer chose.
        summary = sum(weight for _, padded, weight in self._terms if padded in terms.about or padded in terms.names)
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
            words = {term for term in name.split() if term in self._words or not ("_" in term or is_filler(term))}
            if len(words) > len(longest) and words <= self._words:
                longest = words
        return longest

    def exactness(self, terms: Terms) -> int:
        """2 if the question is an identifier in this note's name, 1 if in its text or if it is nearly its name."""
        query = self._query
        if query.identifier:
            fields = (terms.names, terms.names + terms.about + terms.body)
            return sum(all(f" {term} " in field for term in query.identifier) for field in fields)
        return int(query.is_known and bool(self._words) and self._name_within(terms) == self._words)
