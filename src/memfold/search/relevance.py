"""Choose the notes that are relevant enough for a hook to add to a prompt. For most prompts there are none.

Ranking finds the best note, but BM25 scores have no absolute scale, so they cannot show whether that note is any good.
Each top hit is therefore checked separately, by how many specific words of one sentence of the prompt it contains. If
none has enough, the model may find a note that is close in meaning.
"""

import math
import re
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from memfold.catalog.catalog import Searchable
from memfold.catalog.tables import Filter, Terms
from memfold.catalog.terms import analyse, terms_of
from memfold.search.common_words import specificity
from memfold.search.meaning.policy import SemanticSearch
from memfold.search.query import Query, rarity
from memfold.search.ranking import Meaning, rank
from memfold.search.scoring import Scored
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
# So does a long note, which needs this much more for ten times the length, unless a rare word of the prompt is its
# subject. A word is rare if no more than a tenth of the notes have it, or three.
_PER_NOTE_GROWTH = 0.55
# The second and third notes need this share of the first one's score.
_MIN_SHARE_OF_BEST = 0.6

# The similarity that a note needs, for a prompt of this many specific words in a store of up to this many notes.
_MIN_SIMILARITY, _USUAL_PROMPT, _USUAL_STORE = 0.35, 4, 50
# A short prompt is close to many things by chance, and so is something in a large store. The threshold falls by this
# much for ten times the words, up to a limit, and rises by this much for ten times the notes.
_SIMILARITY_PER_PROMPT_GROWTH, _MAX_WORDS, _SIMILARITY_PER_STORE_GROWTH = 0.2, 6, 0.04
# The model is not loaded for a prompt with fewer specific words.
_LEAST_WORDS = 1.4
# The second and third notes must be this close to the first in similarity.
_SIMILARITY_MARGIN = 0.04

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
    prompt: str, catalog: Searchable, day: str, limit: int = _MAX_NOTES, semantic: SemanticSearch | None = None
) -> tuple[list[Scored], Query]:
    """Return a few current notes, best first, and the query that found them."""
    sentences = _specific_sentences(prompt)
    query = _query(sentences, catalog)
    hits = _by_words(sentences, query, catalog, day)[:limit] if query.weights else []
    words = sum(sum(each.terms.values()) for each in sentences)
    if semantic and (hits or words < _LEAST_WORDS):
        semantic.skip()
    elif semantic and (meaning := semantic.meaning_of(_both_ends(prompt))):
        hits = _by_meaning(meaning, words, query, catalog, day)[:limit]
    return hits, query


def _by_words(sentences: list[_Sentence], query: Query, catalog: Searchable, day: str) -> list[Scored]:
    size = catalog.text_index.size()
    threshold = (
        _MIN_EVIDENCE
        + _PER_STORE_GROWTH * math.log10(max(size / _SMALL_STORE, 1))
        + _PER_PROMPT_GROWTH * math.log10(len(sentences))
    )
    matching = [each for each in sentences if not query.weights.keys().isdisjoint(each.terms)]
    rare = [term for term, weight in query.weights.items() if weight >= rarity(max(size // 10, 3), size)]
    hits = [
        hit
        for hit in rank(catalog, query, Filter(day), _HITS_CHECKED)
        if _may_be_offered(hit)
        and max(each.evidence_in(hit.terms) for each in matching) >= threshold + _length_penalty(hit.terms, rare)
    ]
    return [hit for hit in hits if hit.score >= _MIN_SHARE_OF_BEST * hits[0].score]


def _length_penalty(note: Terms, rare: Collection[str]) -> float:
    """A word is a note's subject if it is in its names or summary, or if the body repeats it."""
    if any(f" {term} " in note.names + note.summary or note.body.count(f" {term} ") > 1 for term in rare):
        return 0
    return _PER_NOTE_GROWTH * math.log10(max(len(note.body) / _SHORT_BODY, 1))


def _by_meaning(meaning: Meaning, words: float, query: Query, catalog: Searchable, day: str) -> list[Scored]:
    threshold = (
        _MIN_SIMILARITY
        - _SIMILARITY_PER_PROMPT_GROWTH * math.log10(min(words, _MAX_WORDS) / _USUAL_PROMPT)
        + _SIMILARITY_PER_STORE_GROWTH * math.log10(max(catalog.text_index.size() / _USUAL_STORE, 1))
    )
    ranked = rank(catalog, query, Filter(day), _HITS_CHECKED, meaning)
    close = [(hit.similarity.note, hit) for hit in ranked if hit.similarity and _may_be_offered(hit)]
    close.sort(key=lambda each: -each[0])
    return [hit for similarity, hit in close if similarity >= max(threshold, close[0][0] - _SIMILARITY_MARGIN)]


def _may_be_offered(hit: Scored) -> bool:
    return not (hit.row.is_minor or hit.row.is_attachment)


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


def _both_ends(prompt: str) -> str:
    is_long = len(prompt) > 2 * _KEPT_AT_EACH_END
    return f"{prompt[:_KEPT_AT_EACH_END]}\n{prompt[-_KEPT_AT_EACH_END:]}" if is_long else prompt


def _specific_sentences(prompt: str) -> list[_Sentence]:
    return [_Sentence(terms) for text in _sentences(_both_ends(prompt)) if (terms := specific_terms(text))]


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
    unknown = sum(weight for term, weight in specificities.items() if term not in known) * rarity(0, size)
    adjacent = [pair for pair in pairs if weights.keys() >= set(pair)]
    return Query("", weights, adjacent_pairs=adjacent, unknown_weight=unknown)
