"""Splits text into words that could be values, without their quotes, emphasis or punctuation."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from memfold.secrets.values import SAMPLE


class Word(NamedTuple):
    """`text` stands at `start:end`, and may be only the start of a very long word. `raw` is as it was written."""

    form: Literal["bare", "quoted", "break", "other"]
    text: str
    raw: str
    start: int
    end: int


_QUOTED = r"""(?:\*\*|[*_(])? (?: (?P<mark> \\?["'`] | \*\* ) | [“‘「«] ) (?!\s) (?P<quoted> [^\r\n]{1,200}? )
    (?(mark) (?P=mark) | [”’」»] ) (?![A-Za-z0-9]) [*_]{0,2}"""
# A bare word ends where the next setting or tag starts, or where the string that holds it ends.
_BARE = r"""(?: [^\s"'`,;&<\\“”—\u3000-\U0010ffff]++ | [,;&] (?! [\w ]{1,30}=[^=\s] | ["'] ) | <(?!/|br) | \\(?![nr"])
    | ["'](?=[A-Za-z0-9]) )++"""
# A line break takes the next line's code fence or bullet with it.
_BREAK = r"\n \s*+ (?: (?:```|~~~) \w*+ \s++ | [-*][ ] )?"
_WORD = (
    rf"(?x) [^\S\n]*+ (?: (?P<break>{_BREAK}) | {_QUOTED} | (?P<bare>{_BARE}) | (?P<other> [^\x00-\u2fff]++ | \S ) )"
)


def words_from(text: str, at: int) -> Iterator[Word]:
    pattern = re.compile(_WORD)
    while match := pattern.match(text, at, at + SAMPLE + 20):
        at, raw = match.end(), match[0].strip(" \t\r")
        if match["bare"]:
            start, end = _without_punctuation(match["bare"], match.start("bare"))
            yield Word("bare", text[start:end], raw, start, end)
        elif match["quoted"]:
            start, end = match.span("quoted")
            inset = len(match["quoted"]) > 2 and text[start] == text[end - 1] == "`"
            yield Word("quoted", text[start + inset : end - inset], raw, start + inset, end - inset)
        elif match["other"]:
            yield Word("other", match["other"], raw, *match.span("other"))
        else:
            yield Word("break", "", raw, at, at)


def end_of(text: str, word: Word) -> int:
    """Where a word really ends, even if only its start was read."""
    if word.form != "bare" or len(word.raw) < SAMPLE - 20:
        return word.end
    whole = re.compile(_BARE, re.VERBOSE).match(text, word.start)
    return _without_punctuation(whole[0], word.start)[1] if whole else word.end


def _without_punctuation(word: str, start: int) -> tuple[int, int]:
    word = word.rstrip(".,;:")
    if len(word) > 2 and word[0] + word[-1] in ("()", "**", "__"):
        return start + 1, start + len(word) - 1
    if word.endswith((")", "}")) and "(" not in word and "{" not in word:
        word = word[:-1].rstrip(".,")
    return start, start + len(word)
