"""Parsing issue keys, and finding the texts that mention one. Nothing heavy is imported, since `remember` uses this."""

import re
from collections import defaultdict
from collections.abc import Iterable

from memfold.errors import UsageError

# `owner/name`. It goes into the path of a request, so neither half may be `.` or `..`.
REPOSITORY = r"\w[\w.-]{0,99}/(?!\.\.?(?![\w.-]))[\w.-]{1,100}"
_GITHUB = re.compile(rf"({REPOSITORY})?#\d{{1,9}}", re.ASCII)
_WORD = re.compile(r"[^\W_][\w.-]{0,79}(?<!\.)")

_COMMIT = re.compile(r"@[0-9a-f]{7,64}", re.IGNORECASE)

_TOKEN = re.compile(r"[^\W_]+")


def parse_key(typed: str) -> str:
    """Return a key in standard form:

    `ENG-7` in upper case, `owner/repo#7` in lower. Git also accepts a word, `#7`, or `@` and a commit.
    """
    key = typed.strip()
    if _GITHUB.fullmatch(key):
        return key.lower()
    if _COMMIT.fullmatch(key):
        return commit_key(key[1:])
    if _WORD.fullmatch(key):
        return key.upper()
    raise UsageError("bad-key", f"`{key[:80]}` is not an issue key. Write it as ENG-123 or owner/repo#123.")


def commit_key(sha: str) -> str:
    return f"@{sha[:10].lower()}"


def file_stem(key: str) -> str:
    """Return a file stem that is unique to the key. GitHub does not allow `--` in an owner's name."""
    return key.replace("@", "commit-").replace("/", "--").replace("#", "-" if "/" in key else "issue-").lstrip(".")


def mentions(text: str, key: str) -> bool:
    """Whether the text has the whole key, in any letter case.

    `coe-12-retry` mentions COE-12, but `COE-123` does not. `other/repo#7` does not mention `#7`.
    """
    text, key = text.upper(), key.upper()
    at = text.find(key)
    while at >= 0:
        before, after = text[at - 1 : at], text[at + len(key) :][:1]
        if not (
            _continues_word(before, key[0]) or _continues_word(after, key[-1]) or ("/" in key and before in ("-", "."))
        ):
            return True
        at = text.find(key, at + 1)
    return False


def _continues_word(neighbour: str, edge: str) -> bool:
    # Chinese and Japanese put no space around a Latin word.
    return neighbour.isalnum() and not (edge.isascii() and neighbour >= "\u2e80")


def _tokens(text: str) -> set[str]:
    return set(_TOKEN.findall(re.sub("[\u2e80-\U0010ffff]+", r" \g<0> ", text.upper())))


class MentionIndex:
    """An index by word, so that a key is searched for only in the texts that contain its rarest word."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(texts)
        self._positions: defaultdict[str, list[int]] = defaultdict(list)
        for position, text in enumerate(self._texts):
            for token in _tokens(text):
                self._positions[token].append(position)

    def find(self, key: str) -> list[int]:
        """Return the positions of the texts that mention `key`, in order."""
        candidates = min((self._positions.get(token, []) for token in _tokens(key)), key=len, default=[])
        return [position for position in candidates if mentions(self._texts[position], key)]
