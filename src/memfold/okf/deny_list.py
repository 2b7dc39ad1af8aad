"""Finding the texts that `memory.yaml` denies, however they are spelled."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from memfold.catalog.terms import fold

MARK = "[redacted]"
# Not inside a word, where `R&D` would be found in `word`.
_EDGE = r"(?-i:(?<![A-Za-z0-9])|(?![A-Za-z0-9])|(?<=[a-z])(?=[A-Z]))"
# A byte that is no text joins nothing.
_GAP = r"(?:[^\w\ufffd]|_)*"


class Find(NamedTuple):
    start: int
    end: int
    denied: str


class _Folding(dict[int, str]):
    """ASCII keeps its case, which shows where the words of `AcmeCorp` meet."""

    def __missing__(self, code: int) -> str:
        self[code] = chr(code) if code < 128 else fold(chr(code))
        return self[code]


_FOLDING = _Folding()


class Denial:
    """The texts are literal. Their file travels with a clone, and a regular expression from it could run for ever."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._patterns = [(text, _as_written(text), _as_words(text)) for text in texts]

    def finds_in(self, text: str) -> list[Find]:
        """In order. They may overlap."""
        return sorted(set(self._finds_in(text.replace(MARK, "\ufffd" * len(MARK))))) if self._patterns else []

    def _finds_in(self, text: str) -> Iterator[Find]:
        folded, starts = text.translate(_FOLDING), list[int]()
        for denied, as_written, as_words in self._patterns:
            yield from (Find(*found.span(), denied) for found in as_written.finditer(text))
            for found in as_words.finditer(folded):
                # Where each character lies once folded, which may make it longer or drop it.
                starts = starts or [0, *accumulate(len(_FOLDING[ord(each)]) for each in text)]
                yield Find(bisect_right(starts, found.start()) - 1, bisect_left(starts, found.end()), denied)

    def redacted(self, text: str) -> str:
        kept, at = [], 0
        for start, end, _ in self.finds_in(text):
            if start >= at:
                kept.append(text[at:start])
            at = max(at, end)
        return MARK.join([*kept, text[at:]]) if kept else text


def _literal(word: str) -> str:
    """Markdown may escape its punctuation."""
    return re.sub(r"[\W_]", lambda mark: rf"\\?{re.escape(mark[0])}", word)


def _as_written(text: str) -> re.Pattern[str]:
    """Even inside a word. A line break, emphasis or a slug's hyphen may stand between its own words."""
    return re.compile(r"[\s*_`\\-]+".join(map(_literal, text.split())) or "(?!)", re.IGNORECASE)


def _as_words(text: str) -> re.Pattern[str]:
    """For folded text: its words, with any punctuation or none between them. That around them, as in `C++`, counts."""
    words = re.split(r"(?<=[^\W_])[\W_]+(?=[^\W_])", text.translate(_FOLDING).strip())
    # Chinese and Japanese are wrapped between any two characters.
    wrapped = (re.sub(r"(?<=[\u3040-\u9fff])(?=[\u3040-\u9fff])", r"[\\s>*]*", _literal(word)) for word in words)
    pattern = _GAP.join(wrapped)
    return re.compile(_EDGE + pattern + _EDGE if pattern else "(?!)", re.IGNORECASE)
