"""Finding private names, secrets and local paths in text that is about to be published."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import compress, count, pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from memfold.catalog.terms import STOP_WORDS, stem
from memfold.markdown.links import unescape
from memfold.markdown.text import LineCounter, encoding_of, line_at
from memfold.okf.deny_list import DenyList
from memfold.search.common_words import specificity
from memfold.secrets import secrets_in

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[^\W_{_CJK}]+|[{_CJK}]")
_PRIVATE_SOURCE = r"(?:linear|github):comment:|\.opensymphony[/\\]+memory[/\\]+(?:issues|source|snapshot)"
_LOCAL_PATH = r"(?<![\w.~-])(?:/(?:home|Users|mnt/[a-z]/Users)/[\w.-]+|/root/|[A-Za-z]:[/\\]+Users[/\\])|\bfile:/"
# Each match of those two has one of these, which are far quicker to look for. Add to them when you add to a pattern.
_CUES = (":comment:", ".opensymphony", "/home/", "/root/", "/users", "\\users", "file:/")
# One or two short words can match by coincidence. A longer name, or one with a digit or an inner capital, cannot.
_ORDINARY = re.compile(r"[^\W\d_]{1,10}(?:\s+[^\W\d_]{1,10})?")
_PROSE_BEFORE, _PROSE_AFTER = re.compile(r"[\w#] \Z"), re.compile(r",? \w")
# The markup around the text of a link or an image.
_LABEL_BEFORE = re.compile(r"(?:\[[^\[\]]*|<a\s[^<>]*>[^<>]*)\Z")
_LABEL_AFTER = re.compile(r"[^\[\]]*\]|[^<>]*</a>")
_WHOLE_LABEL = re.compile(r"\[[*_ ]*+([^\W\d_]+)[*_ ]*+\][(\[]|<a\s[^<>]*>\s*+([^\W\d_]+)\s*+</a>")
_MAX_LABEL_LENGTH = 300
_CHUNK, _OVERLAP = 4 * 1024 * 1024, 4096

Words = tuple[str, ...]


class Leak(NamedTuple):
    line: int
    text: str
    # What the text is, for a message: "a secret", "a local path".
    what: str
    # The match may be a coincidence, like "meeting notes" in a sentence. It gives a warning and not an error.
    is_doubtful: bool = False
    may_be_allowed: bool = True


def _split_words(text: str) -> list[str]:
    """Return the words without punctuation, escapes or line breaks, so that a name is found in any spelling."""
    return _WORD.findall(_decode(text))


def read_chunks(file: Path) -> Iterator[tuple[int, str]]:
    """Yield a file of any size in overlapping chunks, each with the number of lines before it."""
    tail, lines = b"", 0
    with file.open("rb") as stream:
        encoding = encoding_of(stream.peek(4))
        while chunk := stream.read(_CHUNK):
            data = tail + chunk
            yield lines, data.decode(encoding, errors="replace")
            tail, lines = data[-_OVERLAP:], lines + data[:-_OVERLAP].count(b"\n")


def _decode(text: str) -> str:
    return unicodedata.normalize("NFKC", html.unescape(unquote(text)))


def _casefold(words: Iterable[str]) -> Words:
    return tuple(map(str.casefold, words))


class LeakScanner:
    """`names` are the private texts, each with a description. Those in `allowed` are ignored.

    Secrets and the texts in `denied` are always reported.
    """

    def __init__(
        self,
        names: Iterable[tuple[str, str]],
        allowed: Iterable[str],
        local_folders: Iterable[Path],
        denied: DenyList | None = None,
    ) -> None:
        self._denied = denied or DenyList(())
        self._allowed = {_casefold(_split_words(text)) for text in allowed}
        # Indexed by their first two words and their length, so that one pass over a text finds any number of names.
        self._phrases = defaultdict[Words, dict[int, dict[Words, tuple[str, str]]]](dict)
        self._ordinary: dict[str, str] = {}
        self._ordinary_in_any_case: dict[str, tuple[str, str]] = {}
        for name, what in names:
            self._add(name, what)
        paths = [str(folder) for folder in local_folders if folder.parts[2:]]
        folders = [re.escape(path) + r"(?![\w-])" for path in paths]
        self._cues = (*_CUES, *map(str.casefold, paths))
        self._patterns = {
            "a reference to private source material": re.compile(_PRIVATE_SOURCE, re.IGNORECASE),
            "a local path": re.compile("|".join([*folders, _LOCAL_PATH])),
        }

    def _add(self, name: str, what: str) -> None:
        words = _split_words(name)
        folded = _casefold(words)
        if folded in self._allowed or all(word.isdigit() or word in STOP_WORDS or len(name) < 2 for word in folded):
            return
        if words[1:] or not _ORDINARY.fullmatch(words[0]) or words[0][1:] != words[0][1:].lower():
            self._phrases[folded[:2]].setdefault(len(folded), {})[folded] = name, what
        else:
            self._ordinary[words[0]] = what
            self._ordinary_in_any_case[folded[0]] = words[0], what

    def find_leaks(self, text: str) -> Iterator[Leak]:
        decoded = _decode(text)
        lines = LineCounter(decoded)
        for start, _, denied in self._denied.find(decoded):
            yield Leak(lines.at(start), denied, "which is in the deny list of memory.yaml", may_be_allowed=False)
        for spelling in dict.fromkeys([text, unescape(decoded)]):
            for secret in secrets_in(spelling):
                yield Leak(secret.line, f"[{secret.kind}]", "a secret", may_be_allowed=False)
        lines = LineCounter(decoded)
        for label in _WHOLE_LABEL.finditer(decoded) if self._ordinary else ():
            if known := self._ordinary_in_any_case.get((label[1] or label[2]).casefold()):
                yield Leak(lines.at(label.start()), *known)
        if any(map(decoded.casefold().__contains__, self._cues)):
            for what, pattern in self._patterns.items():
                for found in pattern.finditer(decoded):
                    if _casefold(_split_words(found[0])) not in self._allowed:
                        yield Leak(line_at(decoded, found.start()), found[0], what)
                        break
        words = _WORD.findall(decoded)
        folded = _casefold(words)
        names = [*self._find_single_words(words), *self._find_phrases(folded)]
        spans = [found.span() for found in _WORD.finditer(decoded)] if names else []
        lines = LineCounter(decoded)
        for at, length, name, what in sorted(names):
            start, end = spans[at][0], spans[at + length - 1][1]
            yield Leak(lines.at(start), name, what, _may_be_coincidence(decoded, start, end))

    def _find_single_words(self, words: list[str]) -> Iterator[tuple[int, int, str, str]]:
        if not self._ordinary.keys().isdisjoint(words):
            yield from ((at, 1, word, self._ordinary[word]) for at, word in enumerate(words) if word in self._ordinary)

    def _find_phrases(self, words: Words) -> Iterator[tuple[int, int, str, str]]:
        """Yield each name's position, number of words, spelling and description."""
        for size, prefixes in ((1, zip(words)), (2, pairwise(words))):
            for at in compress(count(), map(self._phrases.__contains__, prefixes)):
                for length, phrases in self._phrases[words[at : at + size]].items():
                    if known := phrases.get(words[at : at + length]):
                        yield at, length, *known

    def is_clean(self, text: str) -> bool:
        return all(leak.is_doubtful for leak in self.find_leaks(text))


def _may_be_coincidence(text: str, start: int, end: int) -> bool:
    """Whether the match reads as ordinary words here, and not as a name, a link or a path."""
    if not _ORDINARY.fullmatch(text, start, end) or text.endswith(("[[", "/", "`"), 0, start):
        return False
    name = text[start:end]
    if name.isalpha() and name.islower():
        return True
    # `Pierhead` and `layoff plan` always count as names. `Books` may just start a sentence or a heading.
    is_everyday = all(specificity(stem(word), word) < 1 for word in name.lower().split())
    is_in_prose = _PROSE_BEFORE.search(text, max(start - 2, 0), start) or _PROSE_AFTER.match(text, end)
    is_spelled_so = name.istitle() if name.isalpha() else name.islower() and not _is_in_label(text, start, end)
    return is_everyday and is_spelled_so and bool(is_in_prose)


def _is_in_label(text: str, start: int, end: int) -> bool:
    before = _LABEL_BEFORE.search(text, max(start - _MAX_LABEL_LENGTH, 0), start)
    return bool(before and _LABEL_AFTER.match(text, end, end + _MAX_LABEL_LENGTH))
