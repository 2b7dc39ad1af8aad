"""Finds the tokens that are known by their own shape, wherever they stand."""

import re
from collections.abc import Iterator
from functools import cache

from memfold.secrets.values import SAMPLE, Found, is_generated, is_masked

# Every token lies within a run like this, and little of prose does.
_LONG_RUN = r"[A-Za-z0-9_.:/=+~$%-]{16,}"
# A stretch without a separator that is not one plain word. Paths, dates and names seldom have one.
_DENSE = r"(?<![A-Za-z0-9])(?![A-Z]?[a-z]{1,19}+(?![A-Z0-9]))[A-Za-z0-9]{8}"
# The start of a word, also after an escaped newline, a URL's escape, emphasis or a diff's `-`.
_WORD_START = r"(?a)(?:(?<![\w-])|(?<=\\n)|(?<=%[23][\dA-F])|(?<=(?<![\w-])[_-]))(?=[\w~.-]{3}|1//)"
_HEAD = r"(?:(?<![A-Za-z0-9\\])|(?<=\\)(?!n)|(?<=\\n)|(?<=%[23][\dA-F]))(?<!%)[A-Za-z][A-Za-z0-9]{1,9}+[_.~-]"
# A token is taken to the end of its word, since issuers lengthen their formats. Some end in base64.
_REST = r"(?a)(?:\.?[\w-]|~(?=\w)|[+/%](?=[\w+/%]{0,3}[A-Z\d+/=])|[+/](?=[a-z]{0,12}[A-Z\d]))*+=*+"


def find(text: str, lowered: str) -> Iterator[Found]:
    for run in re.finditer(_LONG_RUN, text):
        if re.search(_DENSE, run[0]):
            start = max(run.start() - 1, 0)  # with the backslash of an escaped newline
            word = text[start : run.end()]
            for kind, first, last in sorted([*_prefixed(word), *_shaped(word)], key=_is_generic):
                yield kind, start + first, start + last


def _is_generic(found: Found) -> bool:
    return found[0] == "key or token"


@cache
def _by_head() -> dict[str, list[tuple[str, str, int]]]:
    """Each prefix with its kind and length, under its first word and separator. The longest comes first."""
    from memfold.secrets.issuers import PREFIXED

    table: dict[str, list[tuple[str, str, int]]] = {}
    formats = [(prefix, kind, length) for kind, (length, prefixes) in PREFIXED.items() for prefix in prefixes.split()]
    for each in sorted(formats, reverse=True):
        head = next(each[0][: place + 1] for place, sign in enumerate(each[0]) if not sign.isalnum())
        table.setdefault(head, []).append(each)
    return table


def _prefixed(word: str) -> Iterator[Found]:
    table, end = _by_head(), 0
    for head in re.finditer(_HEAD, word):
        if head[0] not in table or (start := head.start()) < end:
            continue
        # Inside a word, a short prefix is there by chance. So is any prefix inside encoded data.
        is_inside = start > 1 and word[start - 1] in "_-" and word[start - 2].isalnum()
        sample = word[start : _end_of(word, start, start + SAMPLE)].replace("__", "_")
        for prefix, kind, length in table[head[0]]:
            body = sample[len(prefix) :]
            is_chance = len(prefix) < 4 or len(word) > 5 * SAMPLE
            if sample.startswith(prefix) and not (is_inside and is_chance) and _is_body(body, length):
                end = _end_of(word, start, len(word))
                yield kind, start, end
                break


def _is_body(body: str, length: int) -> bool:
    if len(body) < length or is_masked(body):
        return False
    return bool(re.match(r"[A-Za-z\d]{30}", body) or re.search(r"\d{9}-\w{12}", body)) or is_generated(body, length)


def _shaped(word: str) -> Iterator[Found]:
    from memfold.secrets.issuers import SHAPED

    # A cue of one character is common, and marks only long tokens.
    cued = ((kind, shape) for kind, cue, shape in SHAPED if cue in word and (len(cue) > 1 or len(word) >= 28))
    shapes, end = [(kind, re.compile(shape, re.ASCII)) for kind, shape in cued], 0
    for start in map(re.Match.start, re.finditer(_WORD_START, word)) if shapes else ():
        for kind, shape in shapes:
            if start >= end and (match := shape.match(word, start)) and not is_masked(match[0]):
                end = _end_of(word, match.end(), len(word))
                yield kind, start, end


def _end_of(word: str, start: int, limit: int) -> int:
    rest = re.compile(_REST).match(word, start, limit)
    return rest.end() if rest else start
