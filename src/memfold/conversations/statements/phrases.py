"""A small notation for phrases, matched word by word.

Regular expressions of this size take tens of milliseconds to compile, which a hook would pay on every prompt.
"""

from collections.abc import Sequence
from functools import cache, cached_property

# A word in lower case together with the upper-case names of its classes, such as `{"tests", "PLURAL"}`.
Word = frozenset[str]

_LONGEST_GAP = 8


class Phrases:
    """Phrases separated by commas or line breaks, each of them a row of slots separated by spaces.

    `we|i` is either word, `PLURAL` is any word of that class, `the?` is optional, `!the|a` is any word but those and
    `*` is any word. `...` skips a few words or none, and `$` is the end. A phrase starts with a word or a class.
    """

    def __init__(self, phrases: str) -> None:
        self._phrases = phrases

    def open(self, words: Sequence[Word]) -> bool:
        """Return whether `words` start with one of the phrases."""
        return self.length_at(words, 0) > 0

    def occur(self, words: Sequence[Word]) -> bool:
        """Return whether one of the phrases is anywhere in `words`."""
        return any(self.length_at(words, start) for start in range(len(words)))

    def length_at(self, words: Sequence[Word], start: int) -> int:
        """Return the number of words in the longest phrase that begins at `start`, or 0 if none does."""
        longest = 0
        for label in words[start] if start < len(words) else ():
            for rest in self._by_first_word.get(label, ()):
                longest = max(longest, _match(rest, words, start + 1) - start)
        return longest

    @cached_property
    def _by_first_word(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for phrase in self._phrases.replace("\n", ",").split(","):
            first, _, rest = phrase.strip().partition(" ")
            for label in first.split("|"):
                index.setdefault(label, []).append(rest)
        return index


def _match(phrase: str, words: Sequence[Word], start: int) -> int:
    """Return where `phrase` ends when it is matched at `start`, or 0 if it does not match."""
    if not phrase:
        return start
    slot, _, rest = phrase.partition(" ")
    if slot == "$":
        return start if start == len(words) else 0
    if slot == "...":
        last = min(start + _LONGEST_GAP, len(words))
        return max(_match(rest, words, resumed) for resumed in range(start, last + 1))
    end = _match(rest, words, start + 1) if start < len(words) and _fits(slot, words[start]) else 0
    return end or (_match(rest, words, start) if slot.endswith("?") else 0)


def _fits(slot: str, word: Word) -> bool:
    labels = _labels(slot)
    return "*" in labels or labels.isdisjoint(word) == slot.startswith("!")


@cache
def _labels(slot: str) -> frozenset[str]:
    return frozenset(slot.strip("!?").split("|"))
