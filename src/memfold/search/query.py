"""Turn a query into weighted terms, and correct its spelling. The only syntax in a query is "quoted phrases"."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from memfold.catalog.tables import Row, Terms
from memfold.catalog.terms import STOP_WORDS, UNINDEXED, analyse, inner_terms, simplified, stem, terms_of, words
from memfold.catalog.text_index import TextReader
from memfold.errors import MemfoldError, UsageError
from memfold.notices import warn

_MAX_LENGTH = 10_000

_MAX_TERMS = 64
_CORRECTION_WEIGHT = 0.6
_SYNONYM_WEIGHT = 0.8
_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшщъыьэюяіє", "αβγδεζηθικλμνξοπρστυφχψω")
# These are rare in notes and common in questions, so they would otherwise get the highest weights.
_CHINESE_QUESTION_WORDS = "为?[什甚]么(?:时候)?|哪[里些个]?|多少|如何|怎么?样|怎么|是?谁|[吗呢]"
_CHINESE_PARTICLES = frozenset("的是了在有")
_ASKS_WHEN = r"(?i)\s*(?:when|how long|(?:what|which) (?:year|month|date|day))\b"
_QUOTED = r'["“]([^"“”]+)["”]'


class Query(NamedTuple):
    text: str
    # Each term's weight: its rarity in the store, reduced for a synonym or a spelling correction.
    weights: Mapping[str, float]
    # The quoted phrases, in the form that `spaced` returns.
    phrases: Sequence[str] = ()
    # The pairs of terms that are adjacent in the query.
    adjacent_pairs: Sequence[tuple[str, str]] = ()
    # For each word, indexed or not: the prefix that related words share with it, and its weight.
    prefixes: Mapping[str, tuple[str, float]] = {}
    # If the whole query is one identifier, such as `COE-12`, the terms for its pairs of words.
    identifier: Sequence[str] = ()
    # Whether every term of the query is in the index.
    all_terms_known: bool = False
    # The weight that the terms in no note would have.
    unknown_weight: float = 0

    @property
    def full_weight(self) -> float:
        """The weight of all the query's terms, which is the scale of its scores."""
        return sum(self.weights.values()) + self.unknown_weight

    @property
    def asks_when(self) -> bool:
        return self.text.lstrip()[:2].lower() in ("wh", "ho") and bool(re.match(_ASKS_WHEN, self.text))

    @property
    def is_unspaced(self) -> bool:
        """Whether most of its terms are Chinese, Japanese or Korean characters or pairs of them."""
        return not self.text.isascii() and sum(term >= "\u3041" for term in self.weights) * 2 > len(self.weights)

    @property
    def is_sentence(self) -> bool:
        """Whether the text outside the quotes is a question or a sentence, and not just more keywords."""
        rest = re.sub(_QUOTED, " ", self.text).strip()
        is_chinese_question = not rest.isascii() and re.search(_CHINESE_QUESTION_WORDS, simplified(rest))
        stop_words = sum(map(is_stop_word, words(rest)))
        needed = 1 if len(self.phrases) > 1 else 2  # between two quotations, one "and" or "or" is enough
        return bool(is_chinese_question) or rest.endswith(("?", "？")) or stop_words >= needed


def check_length(text: str) -> None:
    """Refuse a query that is empty or too long."""
    if len(text) > _MAX_LENGTH:
        raise MemfoldError("over-limit", f"the query is over the limit of {_MAX_LENGTH:,} characters. Shorten it.")
    if not text.strip():
        raise UsageError("empty-text", "the query is empty. Say what to look for, or run `memfold list`.")


def spaced(text: str) -> str:
    """Return the folded words of `text` with a space on each side, so that `in` finds whole phrases."""
    return f" {' '.join(words(text))} "


def is_stop_word(term: str) -> bool:
    return term in STOP_WORDS or term in _CHINESE_PARTICLES


def parse(text: str, index: TextReader, synonyms: Sequence[str] = ()) -> Query:
    """Parse a query. `synonyms` are other names for its subject that the store defines, as in a glossary."""
    subject = text if text.isascii() else re.sub(_CHINESE_QUESTION_WORDS, " ", simplified(text)).strip(" ?？") or text
    tokens = [
        (term, word, chunk) for chunk in subject.split() for term, word in terms_of(chunk) if word not in UNINDEXED
    ]
    tokens = [(term, word, chunk) for term, word, chunk in tokens if not is_stop_word(word or term)] or tokens
    counts = {term: index.count(term) for term in dict.fromkeys(term for term, _, _ in tokens)}
    unknown = {word: chunk for term, word, chunk in tokens if word and not counts[term]}
    weights = {term: rarity(count, index.size()) for term, count in counts.items() if count}
    synonym_counts = {term: index.count(term) for term in analyse(" ".join(synonyms)).split() if not is_stop_word(term)}
    synonym_weights = {
        term: _SYNONYM_WEIGHT * rarity(count, index.size()) for term, count in synonym_counts.items() if count
    }
    weights = (synonym_weights or _replacement_terms(unknown, len(counts), index)) | weights
    weights = dict(sorted(weights.items(), key=lambda item: (-item[1], item[0]))[:_MAX_TERMS])
    stems = [term for term, word, _ in tokens if word][:_MAX_TERMS]
    phrases = map(spaced, re.findall(_QUOTED, text))
    return Query(
        text,
        weights,
        phrases=[phrase for phrase in phrases if phrase.strip()],
        adjacent_pairs=[
            (first, second)
            for first, second in pairwise(stems)
            if first != second and {first, second} <= weights.keys()
        ],
        prefixes={
            term: (term[: 5 if len(term) < 9 else 6], rarity(max(counts[term], 1), index.size()))
            for term in stems
            if len(term) >= 4 and term.isalpha()
        },
        identifier=[term for term in counts if "_" in term] if len(text.split()) == 1 else (),
        all_terms_known=all(counts.values()),
        unknown_weight=min(list(counts.values()).count(0), _MAX_TERMS) * rarity(0, index.size()),
    )


def from_note(row: Row, terms: Terms, index: TextReader) -> Query:
    """Return a query for the notes that are similar to this one."""
    body = row.below_header(terms.body)  # unrelated notes often have similar headers
    return from_terms(f"{terms.names * 2}{terms.summary}{body}", index)


def from_terms(analysed: str, index: TextReader) -> Query:
    """Return a query made of the most distinctive terms of an analysed text, by TF-IDF."""
    common = set(map(stem, STOP_WORDS))
    uses = Counter(term for term in analysed.split() if term not in common)
    weights = {
        term: (1 + math.log(times)) * rarity(index.count(term), index.size()) for term, times in uses.most_common(300)
    }
    return Query("", dict(sorted(weights.items(), key=lambda item: -item[1])[:_MAX_TERMS]))


def rarity(count: int, total: int) -> float:
    """Return BM25's inverse document frequency for a term that `count` of `total` notes contain."""
    return math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))


def _replacement_terms(unknown: Mapping[str, str], term_count: int, index: TextReader) -> dict[str, float]:
    """Return weighted terms to use for the words that no note has: an identifier's parts, or spelling corrections.

    `unknown` maps each such word to the chunk of the query that it came from.
    """
    weights: dict[str, float] = {}
    unmatched = []
    for word, chunk in list(unknown.items())[:_MAX_TERMS]:
        parts = {part: index.count(part) for part in inner_terms(chunk) if part not in STOP_WORDS}
        if parts and all(parts.values()):
            weights |= {part: rarity(count, index.size()) for part, count in parts.items()}
        else:
            unmatched.append(word)
    # If most of the query matches, an unknown word is probably spelled right, and is left alone.
    corrected = {word: _corrections(word, index) for word in unmatched[:8] if len(unmatched) * 2 >= term_count}
    # If no word is known, corrections are used only if every word has one. Otherwise they are probably chance.
    if len(unmatched) < term_count or all(corrected.values()):
        for word, corrections in corrected.items():
            if corrections:
                similar = ", ".join(f"“{term}”" for term in corrections)
                warn("spelling-changed", f"no note has “{word}”, so similar words were searched for: {similar}.")
                weights |= {
                    term: _CORRECTION_WEIGHT * rarity(count, index.size()) for term, count in corrections.items()
                }
    return weights


def _corrections(word: str, index: TextReader) -> dict[str, int]:
    """Return up to three indexed terms that complete `word` or fix a typo in it, with their note counts.

    Only words made of letters are corrected, since a number is never a typo for another.
    """
    if len(word) < 3 or not word.isalpha():
        return {}
    completions = [term for term in index.completions(word, 30) if "_" not in term][:5]
    # The index holds stems, which may be shorter than an unfinished word: `configura` is longer than `configur`.
    shortened = [word[:length] for length in range(len(word) - 1, max(4, len(word) - 4), -1)]
    for terms in (completions, _one_edit_away(word), shortened):
        counts = {term: count for term in terms if (count := index.count(term))}
        if counts:
            return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:3])
    return {}


def _one_edit_away(word: str) -> set[str]:
    """Return the stems of the words that are one edit away from `word`.

    A short word gets fewer kinds of edit, because its neighbours are more likely to be different words.
    """
    if not 4 <= len(word) <= 24:
        return set()
    letters = next((alphabet for alphabet in _ALPHABETS if word[0] in alphabet), word)
    splits = [(word[:at], word[at:]) for at in range(len(word) < 7, len(word) + 1)]
    edited = {head[:-1] + tail[:1] + head[-1:] + tail[1:] for head, tail in splits}
    edited |= {head + letter + tail for head, tail in splits for letter in letters}
    if len(word) > 4:
        edited |= {head + letter + tail[1:] for head, tail in splits for letter in ("", *letters)}
    return set(map(stem, edited))
