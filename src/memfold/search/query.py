"""A question as weighted terms. It is text, never query syntax, apart from "quoted phrases"."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from memfold.catalog.tables import Row, Tables, Terms
from memfold.catalog.terms import STOP_WORDS, UNINDEXED, analyse, inner_terms, simplified, stem, terms_of, words
from memfold.catalog.text_index import TextIndex
from memfold.errors import MemfoldError, UsageError
from memfold.notices import warn

MAX_LENGTH = 10_000

_MAX_TERMS = 64
_GUESS_WEIGHT = 0.6
_SYNONYM_WEIGHT = 0.8
_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшщъыьэюяіє", "αβγδεζηθικλμνξοπρστυφχψω")
# Rare in notes and common in questions, so rarity alone would make them the most important words.
_CHINESE_QUESTION_WORDS = "为?[什甚]么(?:时候)?|哪[里些个]?|多少|如何|怎么?样|怎么|是?谁|[吗呢]"
_CHINESE_PARTICLES = frozenset("的是了在有")
_QUOTED = r'["“]([^"“”]+)["”]'


class Query(NamedTuple):
    text: str
    # How much each term counts: its rarity in the store, and less for a guess.
    weights: Mapping[str, float]
    # Each is its words with a space between and around them.
    phrases: Sequence[str] = ()
    # The terms that stand side by side in the question.
    neighbours: Sequence[tuple[str, str]] = ()
    # For each word, known to the store or not, the start that its relatives share, and its weight.
    families: Mapping[str, tuple[str, float]] = {}
    # If the whole question is one identifier, such as `COE-12`, the terms that spell it.
    identifier: Sequence[str] = ()
    # Whether the store has every word that was asked for.
    is_known: bool = False

    @property
    def is_sentence(self) -> bool:
        """Whether what stands outside its quotes is a question or prose, and not just more keywords."""
        rest = re.sub(_QUOTED, " ", self.text).strip()
        is_chinese_question = not rest.isascii() and re.search(_CHINESE_QUESTION_WORDS, simplified(rest))
        fillers = sum(map(is_stop_word, words(rest)))
        needed = 1 if len(self.phrases) > 1 else 2  # between two quotations, one "and" or "or" is enough
        return bool(is_chinese_question) or rest.endswith(("?", "？")) or fillers >= needed


def check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise MemfoldError("over-limit", f"the query is over the limit of {MAX_LENGTH:,} characters. Shorten it.")
    if not text.strip():
        raise UsageError("empty-text", "the query is empty. Say what to look for, or run `list`.")


def spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


def is_stop_word(term: str) -> bool:
    return term in STOP_WORDS or term in _CHINESE_PARTICLES


def parse(text: str, index: TextIndex, synonyms: Sequence[str] = ()) -> Query:
    """`synonyms` are other names for what is asked, which the store itself gives."""
    subject = text if text.isascii() else re.sub(_CHINESE_QUESTION_WORDS, " ", simplified(text)).strip(" ?？") or text
    asked = [
        (term, word, chunk) for chunk in subject.split() for term, word in terms_of(chunk) if word not in UNINDEXED
    ]
    asked = [(term, word, chunk) for term, word, chunk in asked if not is_stop_word(word or term)] or asked
    counts = {term: index.count(term) for term in dict.fromkeys(term for term, _, _ in asked)}
    unknown = {word: chunk for term, word, chunk in asked if word and not counts[term]}
    weights = {term: rarity(count, index.size()) for term, count in counts.items() if count}
    others = {term: index.count(term) for term in analyse(" ".join(synonyms)).split() if not is_stop_word(term)}
    also = {term: _SYNONYM_WEIGHT * rarity(count, index.size()) for term, count in others.items() if count}
    weights = (also or _stand_ins(unknown, len(counts), index)) | weights
    weights = dict(sorted(weights.items(), key=lambda item: (-item[1], item[0]))[:_MAX_TERMS])
    stems = [term for term, word, _ in asked if word][:_MAX_TERMS]
    phrases = map(spaced, re.findall(_QUOTED, text))
    return Query(
        text,
        weights,
        phrases=[phrase for phrase in phrases if phrase.strip()],
        neighbours=[
            (first, then) for first, then in pairwise(stems) if first != then and {first, then} <= weights.keys()
        ],
        families={
            term: (term[: 5 if len(term) < 9 else 6], rarity(max(counts[term], 1), index.size()))
            for term in stems
            if len(term) >= 4 and term.isalpha()
        },
        identifier=[term for term in counts if "_" in term] if len(text.split()) == 1 else (),
        is_known=all(counts.values()),
    )


def from_note(row: Row, terms: Terms, index: TextIndex) -> Query:
    """The terms that set one note apart from the rest, as a question."""
    body = row.below_header(terms.body)  # headers are alike in notes that are not
    return from_terms(f"{terms.names * 2}{terms.summary}{body}", index)


def from_terms(analysed: str, index: TextIndex) -> Query:
    common = set(map(stem, STOP_WORDS))
    uses = Counter(term for term in analysed.split() if term not in common)
    weights = {
        term: (1 + math.log(times)) * rarity(index.count(term), index.size()) for term, times in uses.most_common(300)
    }
    return Query("", dict(sorted(weights.items(), key=lambda item: -item[1])[:_MAX_TERMS]))


def rarity(count: int, total: int) -> float:
    return math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))


def _stand_ins(unknown: Mapping[str, str], terms_asked: int, index: TextIndex) -> dict[str, float]:
    """Terms for the words that no note has: an identifier's parts or, failing that, a guess at what was meant."""
    weights: dict[str, float] = {}
    hopeless = []
    for word, chunk in list(unknown.items())[:_MAX_TERMS]:
        parts = {part: index.count(part) for part in inner_terms(chunk) if part not in STOP_WORDS}
        if parts and all(parts.values()):
            weights |= {part: rarity(count, index.size()) for part, count in parts.items()}
        else:
            hopeless.append(word)
    # In a question that mostly matches, an unknown word is just a word that no note uses.
    guessed = {word: _guesses(word, index) for word in hopeless[:8] if len(hopeless) * 2 >= terms_asked}
    # With no known word to lean on, one guess among words that resemble nothing is a coincidence.
    if len(hopeless) < terms_asked or all(guessed.values()):
        for word, guesses in guessed.items():
            if guesses:
                warn(
                    "spelling-changed", f"no note has `{word}`; looked for words like `{'`, `'.join(guesses)}` instead."
                )
                weights |= {term: _GUESS_WEIGHT * rarity(count, index.size()) for term, count in guesses.items()}
    return weights


def _guesses(word: str, index: TextIndex) -> dict[str, int]:
    """Known terms that `word` begins, or is one slip away from. A number is never a slip for another."""
    if len(word) < 3 or not word.isalpha():
        return {}
    completions = [term for term in index.completions(word, 30) if "_" not in term][:5]
    # The index holds stems, which may be shorter than what was typed: `configura` runs past `configur`.
    overshot = [word[:length] for length in range(len(word) - 1, max(4, len(word) - 4), -1)]
    for terms in (completions, _slips(word), overshot):
        counts = {term: count for term in terms if (count := index.count(term))}
        if counts:
            return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:3])
    return {}


def _slips(word: str) -> set[str]:
    """The stems of the words one slip away. The shorter a word, the likelier that such a word is just another."""
    if not 4 <= len(word) <= 24:
        return set()
    letters = next((alphabet for alphabet in _ALPHABETS if word[0] in alphabet), word)
    splits = [(word[:at], word[at:]) for at in range(len(word) < 7, len(word) + 1)]
    slips = {head[:-1] + tail[:1] + head[-1:] + tail[1:] for head, tail in splits}
    slips |= {head + letter + tail for head, tail in splits for letter in letters}
    if len(word) > 4:
        slips |= {head + letter + tail[1:] for head, tail in splits for letter in ("", *letters)}
    return set(map(stem, slips))


# A period counts as much as a word of its rarity that a note dwells on. A note may tell of a day some days later.
_WITHIN = 2.0
_SOON_AFTER = 2.0
_DAYS_AFTER = timedelta(days=10)

_MAY_NAME_A_DAY = re.compile(
    r"\d{4}|\b(?:today|yesterday|(?:this|last) (?:week|month)"
    r"|(?:in|during|of) (?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec))",
    re.IGNORECASE,
)
_ABOUT_TIME = (
    r"\d+(?:st|nd|rd|th)?|today|yesterday|last|week|month|happen(?:ed)?|done|work(?:ed)?|notes?|new|[年月日]"
    r"|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|t|t?ember|ober)?"
)


def date_scores(question: str, today: date, tables: Tables) -> tuple[dict[int, float], set[int]]:
    """What each note gains by its date, and which notes date from within the periods themselves."""
    if not _MAY_NAME_A_DAY.search(question):
        return {}, set()
    from memfold.markdown.dates import periods_named

    within: set[int] = set()
    soon_after: set[int] = set()
    for first, last in periods_named(question, today, tables.years())[:20]:
        within.update(tables.keys_dated(first, last))
        soon_after.update(tables.keys_dated(first, min(last, date.max - _DAYS_AFTER) + _DAYS_AFTER))
    total = tables.totals().notes
    inner, outer = _WITHIN * rarity(len(within), total), _SOON_AFTER * rarity(len(soon_after), total)
    return {key: outer + inner * (key in within) for key in soon_after}, within


def asks_only_for_a_period(question: str) -> bool:
    """ "What happened on 4 March 2031?" shares no word with its answers, and wants whatever is from that day."""
    return all(is_stop_word(word) or re.fullmatch(_ABOUT_TIME, word) for word in words(question))
