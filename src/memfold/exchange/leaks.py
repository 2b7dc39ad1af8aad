"""Finding what is private in text that is about to be public."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from memfold.catalog.english import STOP_WORDS
from memfold.markdown.lines import line_at, shorten

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_CJK}]|[^\W_{_CJK}]+")
_PRIVATE_SOURCE = r"(?:linear|github):comment:|\.opensymphony[/\\]+memory[/\\]+(?:issues|source|snapshot)"
_LOCAL_PATH = r"(?<![\w.~-])(?:/(?:home|Users)/[\w.-]+|/root/|[A-Za-z]:[/\\]+Users[/\\])|\bfile:/"
# Longer words, and those with a digit or an inner capital, are seldom there by chance.
_ORDINARY = re.compile(r"[^\W\d_]{1,10}")

Words = tuple[str, ...]


class Leak(NamedTuple):
    line: int
    text: str
    what: str
    # A private note called `ideas` does not make that word a secret. It is reported, and stops nothing.
    is_doubtful: bool = False


def words_of(text: str) -> list[str]:
    """Punctuation, escapes and line breaks are dropped, so that no spelling of a name hides it."""
    return _WORD.findall(_decoded(text))


def _decoded(text: str) -> str:
    return unicodedata.normalize("NFKC", html.unescape(unquote(text)))


def _folded(words: Iterable[str]) -> Words:
    return tuple(map(str.casefold, words))


class Scanner:
    """`names` are the private texts, each with what it is. Those that are `allowed` are not looked for."""

    def __init__(self, names: Iterable[tuple[str, str]], allowed: Iterable[str], local_folders: Iterable[Path]) -> None:
        self._allowed = {_folded(words_of(text)) for text in allowed}
        # By their first two words, so that one pass over a text serves any number of names.
        self._phrases = defaultdict[Words, dict[Words, tuple[str, str]]](dict)
        self._ordinary: dict[str, str] = {}
        for name, what in names:
            self._add(name, what)
        folders = [re.escape(str(folder)) + r"(?![\w-])" for folder in local_folders if folder.parts[2:]]
        self._patterns = {
            "a reference to private source material": re.compile(_PRIVATE_SOURCE, re.IGNORECASE),
            "a local path": re.compile("|".join([*folders, _LOCAL_PATH])),
        }

    def _add(self, name: str, what: str) -> None:
        words = words_of(name)
        folded = _folded(words)
        if folded in self._allowed or all(word.isdigit() or word in STOP_WORDS or len(name) < 2 for word in folded):
            return
        if words[1:] or not _ORDINARY.fullmatch(words[0]) or words[0][1:] != words[0][1:].lower():
            self._phrases[folded[:2]][folded] = name, what
        else:
            self._ordinary[words[0]] = what

    def leaks_in(self, text: str) -> Iterator[Leak]:
        decoded = _decoded(text)
        for what, pattern in self._patterns.items():
            for found in pattern.finditer(decoded):
                if _folded(words_of(found[0])) not in self._allowed:
                    yield Leak(line_at(decoded, found.start()), found[0], what)
                    break
        written = _WORD.findall(decoded)
        for word in sorted(self._ordinary.keys() & set(written)):
            is_link = re.search(rf"\[\[{word}[\]|#]", decoded)
            yield Leak(
                _line_of(decoded, written.index(word)), word, self._ordinary[word], word.islower() and not is_link
            )
        words = _folded(written)
        openings = self._phrases.keys() & {*zip(words), *pairwise(words)}
        lengths = {opening: {len(phrase) for phrase in self._phrases[opening]} for opening in openings}
        seen = set()
        for at in range(len(words)) if openings else ():
            for opening in (words[at : at + 1], words[at : at + 2]):
                for length in lengths.get(opening, ()):
                    if (known := self._phrases[opening].get(words[at : at + length])) and known not in seen:
                        seen.add(known)
                        yield Leak(_line_of(decoded, at), shorten(known[0], 60), known[1])

    def is_clean(self, text: str) -> bool:
        return all(leak.is_doubtful for leak in self.leaks_in(text))


def _line_of(text: str, word: int) -> int:
    return next(line_at(text, found.start()) for at, found in enumerate(_WORD.finditer(text)) if at == word)
