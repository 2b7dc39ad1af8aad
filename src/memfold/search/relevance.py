"""Choose the notes that are relevant enough for a hook to add to a prompt. For most prompts there are none.

Ranking finds the best note, but BM25 scores have no absolute scale, so they cannot show whether that note is any good.
Each top hit is therefore checked separately, by how many specific words of one sentence of the prompt it contains.
"""

import math
import re
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from memfold.catalog.catalog import Searchable
from memfold.catalog.tables import Filter, Terms
from memfold.catalog.terms import analyse, terms_of
from memfold.search.common_words import specificity
from memfold.search.query import Query, rarity
from memfold.search.ranking import Scored, rank
from memfold.search.snippets import best_passage, mentions_of

_MAX_NOTES = 3
_HITS_CHECKED = 10
_MAX_TERMS = 48
# In a long prompt, the request is at the start or the end, and the middle is usually pasted text.
_KEPT_AT_EACH_END = 1500

# A word's weight in a note's names or summary, in the best passage of its body, and elsewhere in the body.
_IN_SUMMARY, _IN_PASSAGE, _ELSEWHERE = 1.0, 0.75, 0.3
_PASSAGE_WIDTH = 200
# A body this short states one fact, so it counts as a summary.
_SHORT_BODY = 300
# The bonus for two words that are adjacent in both the prompt and the note.
_PHRASE_BONUS = 0.35
# The evidence that a note needs, measured in specific words.
_MIN_EVIDENCE = 0.8
# More text gives more chance matches, so the threshold rises by this much for ten times the notes or sentences.
_PER_STORE_GROWTH, _PER_PROMPT_GROWTH = 0.15, 0.3
_SMALL_STORE = 20
# The second and third notes need this share of the first one's score.
_MIN_SHARE_OF_BEST = 0.6

_SENTENCE_END = r"[.!?]\s+|\n"


class _Sentence(NamedTuple):
    # Each term's specificity, in the order of the sentence.
    terms: dict[str, float]

    def evidence_in(self, note: Terms) -> float:
        """Return how well a note matches this sentence. One specific word in the note's name gives at most 1."""
        mentions, counts = mentions_of(note.body, self.terms)
        passage = best_passage(mentions, self.terms, _PASSAGE_WIDTH)
        in_passage = {term for at, term in mentions if passage.start <= at <= passage.end}
        summary_text = note.names + note.summary + (note.body if len(note.body) <= _SHORT_BODY else "")
        found = {
            term: _IN_SUMMARY if f" {term} " in summary_text else _IN_PASSAGE if term in in_passage else _ELSEWHERE
            for term in self.terms
            if counts[term] or f" {term} " in summary_text
        }
        matched = sum(self.terms[term] * weight for term, weight in found.items())
        pairs = (f" {first} {second} " for first, second in pairwise(self.terms) if first in found and second in found)
        phrases = sum(pair in summary_text or pair in note.body for pair in pairs)
        share = sum(self.terms[term] for term in found) / sum(self.terms.values())
        return (matched + _PHRASE_BONUS * phrases) * math.sqrt(share)


def relevant_notes(
    prompt: str, catalog: Searchable, day: str, limit: int = _MAX_NOTES
) -> tuple[list[Scored], Mapping[str, float]]:
    """Return a few current notes, best first, and the weights of the query terms that found them."""
    sentences = _specific_sentences(prompt)
    query = _query(sentences, catalog)
    if not query.weights:
        return [], {}
    threshold = (
        _MIN_EVIDENCE
        + _PER_STORE_GROWTH * math.log10(max(catalog.text_index.size() / _SMALL_STORE, 1))
        + _PER_PROMPT_GROWTH * math.log10(len(sentences))
    )
    matching = [each for each in sentences if not query.weights.keys().isdisjoint(each.terms)]
    hits = [
        hit
        for hit in rank(catalog, query, Filter(day), _HITS_CHECKED)
        if not (hit.row.is_minor or hit.row.is_attachment)
        and any(sentence.evidence_in(hit.terms) >= threshold for sentence in matching)
    ]
    return [hit for hit in hits[:limit] if hit.score >= _MIN_SHARE_OF_BEST * hits[0].score], query.weights


def match_strength(prompt: str, text: str) -> float:
    """Return how well a short text matches the best sentence of a prompt. One specific word gives at most 1."""
    terms = Terms("", analyse(text), "", "")
    return max((each.evidence_in(terms) for each in _specific_sentences(prompt)), default=0)


def coverage(question: str, note: Terms) -> float:
    """Return the share of a question's specific words that are in a note's names, summary or best passage."""
    terms = specific_terms(question)
    mentions = mentions_of(note.body, terms)[0]
    passage = best_passage(mentions, terms, 2 * _PASSAGE_WIDTH)
    found = {term for at, term in mentions if passage.start <= at <= passage.end}
    found |= {term for term in terms if f" {term} " in note.names + note.summary}
    return sum(terms[term] for term in found) / sum(terms.values()) if terms else 0


def _specific_sentences(prompt: str) -> list[_Sentence]:
    if len(prompt) > 2 * _KEPT_AT_EACH_END:
        prompt = f"{prompt[:_KEPT_AT_EACH_END]}\n{prompt[-_KEPT_AT_EACH_END:]}"
    return [_Sentence(terms) for text in _sentences(prompt) if (terms := specific_terms(text))]


def _sentences(prompt: str) -> list[str]:
    for stop in "。！？":  # in `_SENTENCE_END`, these would make it slow to compile
        prompt = prompt.replace(stop, "\n")
    return list(dict.fromkeys(re.split(_SENTENCE_END, prompt)))


def specific_terms(text: str) -> dict[str, float]:
    return {
        term: weight for chunk in text.split() for term, word in terms_of(chunk) if (weight := specificity(term, word))
    }


def _query(sentences: list[_Sentence], catalog: Searchable) -> Query:
    """Build the query for a prompt. Unlike `query.parse`, this corrects no spelling, and ignores quotes and dates."""
    specificities = {term: weight for sentence in sentences for term, weight in sentence.terms.items()}
    size = catalog.text_index.size()
    known = {
        term: weight * rarity(count, size)
        for term, weight in specificities.items()
        if (count := catalog.text_index.count(term))
    }
    weights = dict(sorted(known.items(), key=lambda item: -item[1])[:_MAX_TERMS])
    pairs = (pair for sentence in sentences for pair in pairwise(sentence.terms))
    return Query("", weights, adjacent_pairs=[pair for pair in pairs if weights.keys() >= set(pair)])
