"""Finding and redacting the texts in the deny list of `memory.yaml`, in any spelling."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from memfold.catalog.terms import fold

REDACTED = "[redacted]"
# Without this, `R&D` would be found inside `word`.
_WORD_BOUNDARY = r"(?-i:(?<![A-Za-z0-9])|(?![A-Za-z0-9])|(?<=[a-z])(?=[A-Z]))"
# Punctuation between two words. An undecodable byte does not count as punctuation.
_GAP = r"(?:[^\w\ufffd]|_)*"


class DeniedText(NamedTuple):
    start: int
    end: int
    denied: str


class _FoldTable(dict[int, str]):
    """A table for `str.translate`. ASCII keeps its case, which shows where the words of `AcmeCorp` meet."""

    def __missing__(self, code: int) -> str:
        self[code] = chr(code) if code < 128 else fold(chr(code))
        return self[code]


_FOLD_TABLE = _FoldTable()


class DenyList:
    """The texts are literal, because a regular expression from a cloned repository could run forever."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._patterns = [(text, _literal_pattern(text), _word_pattern(text)) for text in texts]

    def find(self, text: str) -> list[DeniedText]:
        """Return the matches in order of position. They may overlap."""
        return sorted(set(self._find(text.replace(REDACTED, "\ufffd" * len(REDACTED))))) if self._patterns else []

    def _find(self, text: str) -> Iterator[DeniedText]:
        folded, starts = text.translate(_FOLD_TABLE), list[int]()
        for denied, as_written, as_words in self._patterns:
            yield from (DeniedText(*found.span(), denied) for found in as_written.finditer(text))
            for found in as_words.finditer(folded):
                # The offset of each character in the folded text. Folding may lengthen a character or drop it.
                starts = starts or [0, *accumulate(len(_FOLD_TABLE[ord(each)]) for each in text)]
                yield DeniedText(bisect_right(starts, found.start()) - 1, bisect_left(starts, found.end()), denied)

    def redact(self, text: str) -> str:
        kept, at = [], 0
        for start, end, _ in self.find(text):
            if start >= at:
                kept.append(text[at:start])
            at = max(at, end)
        return REDACTED.join([*kept, text[at:]]) if kept else text


def _escape(word: str) -> str:
    """Return a pattern for a word whose punctuation may have Markdown escapes."""
    return re.sub(r"[\W_]", lambda mark: rf"\\?{re.escape(mark[0])}", word)


def _literal_pattern(text: str) -> re.Pattern[str]:
    """Match the text even inside a word. A line break, emphasis or a hyphen may separate its words."""
    return re.compile(r"[\s*_`\\-]+".join(map(_escape, text.split())) or "(?!)", re.IGNORECASE)


def _word_pattern(text: str) -> re.Pattern[str]:
    """Match the text's words in folded text, with any punctuation or none between them.

    Punctuation at either end, as in `C++`, must be present.
    """
    words = re.split(r"(?<=[^\W_])[\W_]+(?=[^\W_])", text.translate(_FOLD_TABLE).strip())
    # A line of Chinese or Japanese may wrap between any two characters.
    wrapped = (re.sub(r"(?<=[\u3040-\u9fff])(?=[\u3040-\u9fff])", r"[\\s>*]*", _escape(word)) for word in words)
    pattern = _GAP.join(wrapped)
    return re.compile(_WORD_BOUNDARY + pattern + _WORD_BOUNDARY if pattern else "(?!)", re.IGNORECASE)
