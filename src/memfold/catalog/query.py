"""A question as weighted terms. It is text, never query syntax, apart from "quoted phrases"."""

import math
import re
from collections import Counter
from typing import NamedTuple

from memfold.catalog.rows import Terms
from memfold.catalog.terms import inner_terms, stem, terms_of, words
from memfold.catalog.text_index import TextIndex
from memfold.errors import MemfoldError, UsageError
from memfold.notices import warn

MAX_LENGTH = 10_000

_MAX_TERMS = 64
_GUESS_WEIGHT = 0.6
_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшщъыьэюяіє", "αβγδεζηθικλμνξοπρστυφχψω")
STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being between both but by
    can could d did didn do does doesn doing don during each for from had has have having he her here hers herself
    him himself his how i if in into is isn it its just ll m many me might more most much my no nor not of on
    or other our ours over re s she should so some such t than that the their theirs them then there these they
    this those through to too until us ve very was we were what when where which while who whom whose why will
    with would you your yours""".split()  # noqa: SIM905
)


class Query(NamedTuple):
    text: str
    # How much each term counts: its rarity in the store, and less for a guess.
    weights: dict[str, float]
    guessed: frozenset[str]
    # Each is its words with a space between and around them.
    phrases: list[str]


def check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise MemfoldError("over-limit", f"the query is over the limit of {MAX_LENGTH:,} characters. Shorten it.")
    if not text.strip():
        raise UsageError("empty-text", "the query is empty. Say what to look for, or run `list`.")


def spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


def parse(text: str, index: TextIndex) -> Query:
    asked = [(term, word, chunk) for chunk in text.split() for term, word in terms_of(chunk)]
    asked = [entry for entry in asked if entry[1] not in STOP_WORDS] or asked
    counts = {term: index.count(term) for term in {term for term, _, _ in asked}}
    unknown = {word: chunk for term, word, chunk in asked if word and not counts[term]}
    guessed: set[str] = set()
    for word, chunk in list(unknown.items()):
        parts = {part: index.count(part) for part in inner_terms(chunk) if part not in STOP_WORDS}
        if parts and all(parts.values()):
            counts |= parts
            del unknown[word]
    # In a question that mostly matches, an unknown word is just a word that no note uses.
    if len(unknown) * 2 >= len(counts):
        for word in list(unknown)[:8]:
            if guesses := _guesses(word, index):
                warn(f"no note has `{word}`; looked for `{'`, `'.join(guesses)}` instead.")
                guessed |= guesses.keys() - counts.keys()
                counts |= guesses
    weights = {
        term: _rarity(count, index) * (_GUESS_WEIGHT if term in guessed else 1)
        for term, count in counts.items()
        if count
    }
    rarest = sorted(weights.items(), key=lambda item: (-item[1], item[0]))[:_MAX_TERMS]
    phrases = [spaced(phrase) for phrase in re.findall(r'["“]([^"“”]+)["”]', text)]
    return Query(text, dict(rarest), frozenset(guessed), [phrase for phrase in phrases if phrase.strip()])


def like(terms: Terms, index: TextIndex) -> Query:
    """The terms that set one note apart from the rest, as a question."""
    common = set(map(stem, STOP_WORDS))
    uses = Counter(term for term in f"{terms.names * 2}{terms.about}{terms.body}".split() if term not in common)
    weights = {term: (1 + math.log(times)) * _rarity(index.count(term), index) for term, times in uses.most_common(300)}
    return Query("", dict(sorted(weights.items(), key=lambda item: -item[1])[:_MAX_TERMS]), frozenset(), [])


def _rarity(count: int, index: TextIndex) -> float:
    return math.log(1 + (index.size() - count + 0.5) / (count + 0.5))


def _guesses(word: str, index: TextIndex) -> dict[str, int]:
    """Known terms that `word` begins, or is one slip away from. A number is never a slip for another."""
    if len(word) < 3 or not word.isalpha():
        return {}
    completions = [term for term in index.completions(word, 30) if "_" not in term][:5]
    # The index holds stems, which may be shorter than what was typed: `configura` runs past `configur`.
    overshot = [word[:length] for length in range(len(word) - 1, max(5, len(word) - 4), -1)]
    for terms in (completions, _slips(word), overshot):
        counts = {term: count for term in terms if (count := index.count(term))}
        if counts:
            return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:3])
    return {}


def _slips(word: str) -> set[str]:
    """The stems of all words one letter off. Among short words, that is mostly another word."""
    if not 5 <= len(word) <= 24:
        return set()
    letters = next((alphabet for alphabet in _ALPHABETS if word[0] in alphabet), word)
    splits = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    slips = {head + tail[1:] for head, tail in splits}
    slips |= {head[:-1] + tail[:1] + head[-1] + tail[1:] for head, tail in splits}
    slips |= {head + letter + tail[skip:] for head, tail in splits for letter in letters for skip in (0, 1)}
    return set(map(stem, slips))
