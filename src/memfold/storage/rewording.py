"""Recognise a line that someone has reworded in an editor, where history has no record of the edit."""

import re
from collections.abc import Iterable

# Scripts without spaces count each character as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
# How many lines with a word are compared, so that a long file of like lines takes linear time.
_CANDIDATES = 30


class Wordings:
    """The lines that a text has now."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._by_word: dict[str, list[set[str]]] = {}
        for words in map(_words, lines):
            for word in words:
                self._by_word.setdefault(word, []).append(words)

    def include(self, line: str) -> bool:
        """Whether one of them keeps three quarters of this line's words, and is not mostly about something else."""
        old = _words(line)
        rarest = sorted(old & self._by_word.keys(), key=lambda word: len(self._by_word[word]))[:3]
        candidates = (new for word in rarest for new in self._by_word[word][:_CANDIDATES])
        return any(_size(old & new) * 4 > _size(old) * 3 and _size(old & new) * 4 > _size(new) for new in candidates)


def _words(line: str) -> set[str]:
    return set(_WORD.findall(line.casefold()))


def _size(words: set[str]) -> int:
    return sum(map(len, words))
