"""Which notes bear on a prompt that asked for none. For most prompts the answer is none.

Ranking says which note is best, and cannot say whether the best is any good: BM25 has no scale. So each of the
first hits is judged apart, by how much of some sentence of the prompt it accounts for, counted in telling words.
"""

import math
import re
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.tables import Filter, Terms
from memfold.catalog.terms import terms_of
from memfold.search.common_words import specificity
from memfold.search.query import Query, rarity
from memfold.search.ranking import Scored, rank
from memfold.search.snippets import best_passage, mentions_of

_MOST = 3
_JUDGED = 10
_MAX_TERMS = 48
# In a long prompt the request stands first or last, and the middle was pasted.
_EACH_END = 1500

# What a word is worth in a note's name or description, in the best passage of its body, and elsewhere in it.
_NAMED, _TOGETHER, _APART = 1.0, 0.75, 0.3
_PASSAGE = 200
# A body this short states one fact, and says what the note is about as well as a description does.
_ONE_FACT = 300
# Two words side by side in both the prompt and the note are a phrase.
_PHRASE = 0.35
# The least evidence, in telling words.
_ENOUGH = 0.8
# The more text there is on either side, the more of it matches by chance. Each is for a tenfold growth.
_PER_STORE_GROWTH, _PER_PROMPT_GROWTH = 0.15, 0.3
_SMALL_STORE = 20
# A second and third note must be nearly as good as the first.
_RUNNER_UP = 0.6

_SENTENCE_END = r"[.!?]\s+|\n"


class _Sentence(NamedTuple):
    # How telling each term is, in order.
    terms: dict[str, float]

    def evidence_in(self, note: Terms) -> float:
        mentions, counts = mentions_of(note.body, self.terms)
        passage = best_passage(mentions, self.terms, _PASSAGE)
        together = {term for at, term in mentions if passage.start <= at <= passage.end}
        label = note.names + note.summary + (note.body if len(note.body) <= _ONE_FACT else "")
        found = {
            term: _NAMED if f" {term} " in label else _TOGETHER if term in together else _APART
            for term in self.terms
            if counts[term] or f" {term} " in label
        }
        matched = sum(self.terms[term] * worth for term, worth in found.items())
        pairs = (f" {first} {then} " for first, then in pairwise(self.terms) if first in found and then in found)
        phrases = sum(pair in label or pair in note.body for pair in pairs)
        share = sum(self.terms[term] for term in found) / sum(self.terms.values())
        return (matched + _PHRASE * phrases) * math.sqrt(share)


def relevant_notes(prompt: str, catalog: Catalog, day: str) -> tuple[list[Scored], Mapping[str, float]]:
    """Up to three current notes, best first, and the weights of the terms that found them."""
    if len(prompt) > 2 * _EACH_END:
        prompt = f"{prompt[:_EACH_END]}\n{prompt[-_EACH_END:]}"
    sentences = [_Sentence(terms) for text in _sentences(prompt) if (terms := _telling_terms(text))]
    query = _query(sentences, catalog)
    if not query.weights:
        return [], {}
    enough = (
        _ENOUGH
        + _PER_STORE_GROWTH * math.log10(max(catalog.text_index.size() / _SMALL_STORE, 1))
        + _PER_PROMPT_GROWTH * math.log10(len(sentences))
    )
    promising = [each for each in sentences if not query.weights.keys().isdisjoint(each.terms)]
    hits = [
        hit
        for hit in rank(catalog, query, Filter(day), _JUDGED)
        if not (hit.row.is_minor or hit.row.is_attachment)
        and any(sentence.evidence_in(hit.terms) >= enough for sentence in promising)
    ]
    return [hit for hit in hits[:_MOST] if hit.score >= _RUNNER_UP * hits[0].score], query.weights


def _sentences(prompt: str) -> list[str]:
    for stop in "。！？":  # in the pattern, these would make it slow to compile
        prompt = prompt.replace(stop, "\n")
    return list(dict.fromkeys(re.split(_SENTENCE_END, prompt)))


def _telling_terms(text: str) -> dict[str, float]:
    return {
        term: worth for chunk in text.split() for term, word in terms_of(chunk) if (worth := specificity(term, word))
    }


def _query(sentences: list[_Sentence], catalog: Catalog) -> Query:
    """Unlike a question, a prompt gets no guesses at its spelling, and its quotes and dates ask for nothing."""
    asked = {term: worth for sentence in sentences for term, worth in sentence.terms.items()}
    size = catalog.text_index.size()
    known = {
        term: worth * rarity(count, size) for term, worth in asked.items() if (count := catalog.text_index.count(term))
    }
    weights = dict(sorted(known.items(), key=lambda item: -item[1])[:_MAX_TERMS])
    pairs = (pair for sentence in sentences for pair in pairwise(sentence.terms))
    return Query("", weights, neighbours=[pair for pair in pairs if weights.keys() >= set(pair)])
