"""Score one note's stored terms against a query.

A score is a sum of named parts, which `recall --explain` shows. The reason for each part is beside its weight below.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from memfold.catalog.tables import Row, Terms
from memfold.catalog.terms import TIME_WORDS
from memfold.search.query import Query, is_stop_word
from memfold.search.snippets import Mention, best_passage, mentions_of

# BM25F's parameters. A term in the names or the summary counts as this many mentions in the body.
_SATURATION = 1.2
_LENGTH_PENALTY = 0.5
# Single characters match by chance far more often than words do, and so more often in a longer note. For a query
# without spaces, this is the penalty on the words' score, and on that of the passages.
_UNSPACED_LENGTH_PENALTIES = (0.75, 0.5)
_NAME_MENTIONS = 2.0
_SUMMARY_MENTIONS = 1.0
# Hidden text, such as a comment, is still found, but ranks below all visible text.
_HIDDEN = 0.1
# (width in characters, weight). An answer is usually within a sentence or two, or at least within a paragraph.
_PASSAGES = ((150, 0.3), (400, 0.4))
# Words that are adjacent in both the query and the note, or its name, probably mean the same thing in both.
_ADJACENT = 0.75
_ADJACENT_GAP = 12
# `paint` and `painter` have different stems, but their shared prefix is evidence of a match.
_SHARED_PREFIX = 0.7
# A query that contains a note's whole name is probably about that note.
_TITLE = 0.8
# A passage that answers "when?" usually has a word for a time.
_WHEN = 1.2


class Similarity(NamedTuple):
    """The cosines between a query and a note: one for the note, its best chunk's, and each chunk's with its line."""

    note: float
    best: float
    lines: Sequence[int]
    chunks: Sequence[float]

    @property
    def nearest_line(self) -> int:
        """The line on which the best chunk starts, counted from 0, or -1 for the title and description."""
        return self.lines[self.chunks.index(self.best)]


class Scored(NamedTuple):
    """A search hit, with the parts of its score by name."""

    row: Row
    terms: Terms
    parts: dict[str, float]
    mentions: Sequence[Mention] = ()
    # The share of the query's weight that one passage of the note has.
    coverage: float = 0
    similarity: Similarity | None = None

    @property
    def score(self) -> float:
        return sum(self.parts.values())


class Scorer:
    """Scores a note's terms against one query."""

    def __init__(self, query: Query, average_length: float) -> None:
        self._query, self._average_length = query, max(average_length, 1)
        self._terms = [(term, f" {term} ", weight) for term, weight in query.weights.items()]
        self._asks_when = query.asks_when
        self._words = {term for term in query.weights if "_" not in term}
        self._length_penalties = _UNSPACED_LENGTH_PENALTIES if query.is_unspaced else (_LENGTH_PENALTY, 0)

    def score(self, row: Row, terms: Terms) -> Scored:
        """Return a note with the parts of its score that depend only on its terms. Parts that are 0 are left out."""
        query, body = self._query, terms.body
        mentions, counts = mentions_of(body, query.weights)
        length = len(body) / self._average_length
        length_factor, passage_factor = (1 - penalty + penalty * length for penalty in self._length_penalties)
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
            return Scored(row, terms, {"comments": hidden_score} if hidden_score else {})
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
            "passage": sum(share * max(passage.weight, summary_weight) for passage, share in passages) / passage_factor,
            "adjacent": _ADJACENT * self._adjacency(mentions, terms.names),
            "family": prefix_score,
            "title": _TITLE * sum(query.weights[term] for term in self._longest_name_in_query(terms)),
            "when": _WHEN * says_when,
            "comments": hidden_score,
        }
        coverage = min(max(passages[-1][0].weight, summary_weight) / query.full_weight, 1)
        return Scored(row, terms, {name: part for name, part in parts.items() if part}, mentions, coverage)

    def _adjacency(self, mentions: list[tuple[int, str]], names: str) -> float:
        if not self._query.adjacent_pairs:
            return 0
        close = {
            (first, second)
            for (at, first), (next_at, second) in pairwise(mentions)
            if next_at - at <= len(first) + _ADJACENT_GAP
        }
        weights = self._query.weights
        return sum(
            min(weights[first], weights[second])
            for first, second in set(self._query.adjacent_pairs)
            if (first, second) in close or f" {first} {second} " in names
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
