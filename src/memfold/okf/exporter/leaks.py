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

from memfold.catalog.terms import STOP_WORDS, stem
from memfold.markdown.links import unescape
from memfold.markdown.text import LineCounter, encoding_of, line_at
from memfold.okf.deny_list import Denial
from memfold.search.common_words import specificity
from memfold.secrets import secrets_in

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_CJK}]|[^\W_{_CJK}]+")
_PRIVATE_SOURCE = r"(?:linear|github):comment:|\.opensymphony[/\\]+memory[/\\]+(?:issues|source|snapshot)"
_LOCAL_PATH = r"(?<![\w.~-])(?:/(?:home|Users|mnt/[a-z]/Users)/[\w.-]+|/root/|[A-Za-z]:[/\\]+Users[/\\])|\bfile:/"
# One or two short words can meet by chance. Longer names, and those with a digit or an inner capital, do not.
_ORDINARY = re.compile(r"[^\W\d_]{1,10}(?:\s+[^\W\d_]{1,10})?")
_PROSE_BEFORE, _PROSE_AFTER = re.compile(r"[\w#] \Z"), re.compile(r",? \w")
# What stands around the text of a link or an image.
_LABEL_BEFORE = re.compile(r"(?:\[[^\[\]]*|<a\s[^<>]*>[^<>]*)\Z")
_LABEL_AFTER = re.compile(r"[^\[\]]*\]|[^<>]*</a>")
_WHOLE_LABEL = re.compile(r"\[[*_ ]*+([^\W\d_]+)[*_ ]*+\][(\[]|<a\s[^<>]*>\s*+([^\W\d_]+)\s*+</a>")
_LONGEST_LABEL = 300
_CHUNK, _OVERLAP = 4 * 1024 * 1024, 4096

Words = tuple[str, ...]


class Leak(NamedTuple):
    line: int
    text: str
    what: str
    # A private `Meeting notes` does not make a secret of those words in a sentence. They are only reported.
    is_doubtful: bool = False
    may_be_allowed: bool = True


def words_of(text: str) -> list[str]:
    """Punctuation, escapes and line breaks are dropped, so that no spelling of a name hides it."""
    return _WORD.findall(_decoded(text))


def pieces_of(file: Path) -> Iterator[tuple[int, str]]:
    """A file of any size as overlapping texts, each with the number of lines before it."""
    tail, lines = b"", 0
    with file.open("rb") as stream:
        encoding = encoding_of(stream.peek(4))
        while chunk := stream.read(_CHUNK):
            data = tail + chunk
            yield lines, data.decode(encoding, errors="replace")
            tail, lines = data[-_OVERLAP:], lines + data[:-_OVERLAP].count(b"\n")


def _decoded(text: str) -> str:
    return unicodedata.normalize("NFKC", html.unescape(unquote(text)))


def _folded(words: Iterable[str]) -> Words:
    return tuple(map(str.casefold, words))


class Scanner:
    """`names` are the private texts, each with what it is. Those that are `allowed` are not looked for.

    Secrets, and what is `denied`, cannot be allowed.
    """

    def __init__(
        self,
        names: Iterable[tuple[str, str]],
        allowed: Iterable[str],
        local_folders: Iterable[Path],
        denied: Denial | None = None,
    ) -> None:
        self._denied = denied or Denial(())
        self._allowed = {_folded(words_of(text)) for text in allowed}
        # By their first two words, so that one pass over a text serves any number of names.
        self._phrases = defaultdict[Words, dict[Words, tuple[str, str]]](dict)
        self._ordinary: dict[str, str] = {}
        self._ordinary_in_any_case: dict[str, tuple[str, str]] = {}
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
            self._ordinary_in_any_case[folded[0]] = words[0], what

    def leaks_in(self, text: str) -> Iterator[Leak]:
        decoded = _decoded(text)
        lines = LineCounter(decoded)
        for start, _, denied in self._denied.finds_in(decoded):
            yield Leak(lines.at(start), denied, "which memory.yaml denies", may_be_allowed=False)
        for spelling in dict.fromkeys([text, unescape(decoded)]):
            for secret in secrets_in(spelling):
                yield Leak(secret.line, f"[{secret.kind}]", "a secret", may_be_allowed=False)
        lines = LineCounter(decoded)
        for label in _WHOLE_LABEL.finditer(decoded) if self._ordinary else ():
            if known := self._ordinary_in_any_case.get((label[1] or label[2]).casefold()):
                yield Leak(lines.at(label.start()), *known)
        for what, pattern in self._patterns.items():
            for found in pattern.finditer(decoded):
                if _folded(words_of(found[0])) not in self._allowed:
                    yield Leak(line_at(decoded, found.start()), found[0], what)
                    break
        words = _WORD.findall(decoded)
        folded = _folded(words)
        names = [*self._ordinary_words(words), *self._names_among(folded)]
        spans = [found.span() for found in _WORD.finditer(decoded)] if names else []
        lines = LineCounter(decoded)
        for at, length, name, what in sorted(names):
            start, end = spans[at][0], spans[at + length - 1][1]
            yield Leak(lines.at(start), name, what, _may_be_chance(decoded, start, end))

    def _ordinary_words(self, words: list[str]) -> Iterator[tuple[int, int, str, str]]:
        if not self._ordinary.keys().isdisjoint(words):
            yield from ((at, 1, word, self._ordinary[word]) for at, word in enumerate(words) if word in self._ordinary)

    def _names_among(self, words: Words) -> Iterator[tuple[int, int, str, str]]:
        """Where each name starts, how many words it has, and its spelling and meaning."""
        openings = self._phrases.keys() & {*zip(words), *pairwise(words)}
        lengths = {opening: {len(phrase) for phrase in self._phrases[opening]} for opening in openings}
        for at in range(len(words)) if openings else ():
            for opening in {words[at : at + 1], words[at : at + 2]} & openings:
                phrases = {words[at : at + length] for length in lengths[opening]} & self._phrases[opening].keys()
                yield from ((at, len(phrase), *self._phrases[opening][phrase]) for phrase in phrases)

    def is_clean(self, text: str) -> bool:
        return all(leak.is_doubtful for leak in self.leaks_in(text))


def _may_be_chance(text: str, start: int, end: int) -> bool:
    """Whether a name at this place reads as ordinary words, and not as a name, a link or a path."""
    if not _ORDINARY.fullmatch(text, start, end) or text.endswith(("[[", "/", "`"), 0, start):
        return False
    name = text[start:end]
    if name.isalpha() and name.islower():
        return True
    # `Pierhead` and `layoff plan` are names wherever they stand. A sentence or a heading explains `Books`.
    is_everyday = all(specificity(stem(word), word) < 1 for word in name.lower().split())
    is_in_prose = _PROSE_BEFORE.search(text, max(start - 2, 0), start) or _PROSE_AFTER.match(text, end)
    is_spelled_so = name.istitle() if name.isalpha() else name.islower() and not _is_in_label(text, start, end)
    return is_everyday and is_spelled_so and bool(is_in_prose)


def _is_in_label(text: str, start: int, end: int) -> bool:
    before = _LABEL_BEFORE.search(text, max(start - _LONGEST_LABEL, 0), start)
    return bool(before and _LABEL_AFTER.match(text, end, end + _LONGEST_LABEL))
