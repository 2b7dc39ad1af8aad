"""Find tokens and private keys, which are recognised by their format wherever they appear."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from memfold.secrets.cues import Found
from memfold.secrets.issuers import PATTERNS, PREFIXED
from memfold.secrets.values import SAMPLE_LENGTH, is_generated, is_masked

# The start of a word, also after an escaped newline, a URL's escape, emphasis or a diff's `-`.
_WORD_START = r"(?a)(?:(?<![\w-])|(?<=\\n)|(?<=%[23][\dA-F])|(?<=(?<![\w-])[_-]))(?=[\w~.-]{3}|1//)"
# The head of a prefix is its first word and separator, such as `sk-` in `sk-ant-`.
_HEAD = r"(?:(?<![A-Za-z0-9\\])|(?<=\\)(?!n)|(?<=\\n)|(?<=%[23][\dA-F]))(?<!%)[A-Za-z][A-Za-z0-9]{1,9}+[_.~-]"
# A token runs to the end of its word, since issuers lengthen their formats. Some end in base64.
_REST_OF_TOKEN = r"(?a)(?:\.?[\w-]|~(?=\w)|[+/%](?=[\w+/%]{0,3}[A-Z\d+/=])|[+/](?=[a-z]{0,12}[A-Z\d]))*+=*+"

_PEM = r"""(?xs)
    -{4,5}[ ]?BEGIN[ ][A-Z\d ]{0,20}PRIVATE[ ]KEY(?:[ ]BLOCK)?[ ]?-{4,5}+
    (?> (?:(?!----).){0,200}? (?P<material>[A-Za-z\d+/]{16,}+) )       # a mere mention has no key material
    (?: (?:(?!----).)*+ -{4,5}[ ]?END[ ][A-Z\d ]{1,40}+-{4,5}
      | (?: (?:[\s>]|\\[rn])++ [A-Za-z\d+/=]{16,}+ )*+                 # no END line: take all the material
        (?: \r?\n [A-Za-z\d+/]++ =*+ (?![^\r\n]) )? =*+ )
"""
_PUTTY = r"Private-Lines: \d+\s+(?P<material>[A-Za-z\d+/=]{16,}+)(?:\s++[A-Za-z\d+/=]++(?![^\r\n]))*+"


def find_private_keys(text: str) -> Iterator[Found]:
    """Find private keys in the text formats of PEM, OpenSSH, OpenPGP and PuTTY."""
    for cue, pattern in (("PRIVATE KEY", _PEM), ("Private-Lines", _PUTTY)):
        for match in re.finditer(pattern, text) if cue in text else ():
            if not is_masked(match["material"][:16]):
                yield "private key", *match.span()


def find_tokens(text: str, runs: Iterable[tuple[int, int]]) -> Iterator[Found]:
    """Find tokens within the spans that `cues.token_runs` gave."""
    for run_start, run_end in runs:
        start = max(run_start - 1, 0)  # include the backslash of an escaped newline
        word = text[start:run_end]
        for kind, first, last in sorted([*_find_by_prefix(word), *_find_by_pattern(word)], key=_is_generic):
            yield kind, start + first, start + last


def _is_generic(found: Found) -> bool:
    return found[0] == "key or token"


@cache
def _prefixes_by_head() -> dict[str, list[tuple[str, str, int]]]:
    """Group the prefixes, each with its kind and minimum length, by head. Longer prefixes come first."""
    table: dict[str, list[tuple[str, str, int]]] = {}
    formats = [(prefix, kind, length) for kind, (length, prefixes) in PREFIXED.items() for prefix in prefixes.split()]
    for each in sorted(formats, reverse=True):
        head = next(each[0][: index + 1] for index, character in enumerate(each[0]) if not character.isalnum())
        table.setdefault(head, []).append(each)
    return table


def _find_by_prefix(word: str) -> Iterator[Found]:
    table, end = _prefixes_by_head(), 0
    for head in re.finditer(_HEAD, word):
        if head[0] not in table or (start := head.start()) < end:
            continue
        # A short prefix in the middle of a word is a coincidence, as is any prefix within long encoded data.
        is_inside = start > 1 and word[start - 1] in "_-" and word[start - 2].isalnum()
        sample = word[start : _end_of(word, start, start + SAMPLE_LENGTH)].replace("__", "_")
        for prefix, kind, length in table[head[0]]:
            body = sample[len(prefix) :]
            may_be_chance = len(prefix) < 4 or len(word) > 5 * SAMPLE_LENGTH
            if sample.startswith(prefix) and not (is_inside and may_be_chance) and _is_body(body, length):
                end = _end_of(word, start, len(word))
                yield kind, start, end
                break


def _is_body(body: str, length: int) -> bool:
    """Whether the text after a prefix is long and random enough for a token."""
    if len(body) < length or is_masked(body):
        return False
    return bool(re.match(r"[A-Za-z\d]{30}", body) or re.search(r"\d{9}-\w{12}", body)) or is_generated(body, length)


def _find_by_pattern(word: str) -> Iterator[Found]:
    # A one-character cue is common, and only long tokens have one.
    cued = ((kind, pattern) for kind, cue, pattern in PATTERNS if cue in word and (len(cue) > 1 or len(word) >= 28))
    patterns, end = [(kind, re.compile(pattern, re.ASCII)) for kind, pattern in cued], 0
    for start in map(re.Match.start, re.finditer(_WORD_START, word)) if patterns else ():
        for kind, pattern in patterns:
            if start >= end and (match := _match_unmasked(pattern, word, start)):
                end = _end_of(word, match.end(), len(word))
                yield kind, start, end


def _match_unmasked(pattern: re.Pattern[str], word: str, start: int) -> re.Match[str] | None:
    # Check a sample first. A masked match is not consumed, so reading each one whole would take quadratic time.
    sample = pattern.match(word, start, start + SAMPLE_LENGTH)
    if sample and len(sample[0]) == SAMPLE_LENGTH and is_masked(sample[0]):
        return None
    match = pattern.match(word, start)
    return match if match and not is_masked(match[0]) else None


def _end_of(word: str, start: int, limit: int) -> int:
    rest = re.compile(_REST_OF_TOKEN).match(word, start, limit)
    return rest.end() if rest else start
