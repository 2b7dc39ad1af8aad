"""Issue keys. Nothing heavy is imported here, since a brief may need no source."""

import re
from collections import defaultdict
from collections.abc import Iterable

from memfold.errors import UsageError

# `owner/name`. It goes into the path of a request, so neither half may be `.` or `..`.
REPOSITORY = r"\w[\w.-]{0,99}/(?!\.\.?(?![\w.-]))[\w.-]{1,100}"
_GITHUB = re.compile(rf"({REPOSITORY})?#\d{{1,9}}", re.ASCII)
_WORD = re.compile(r"[^\W_][\w.-]{0,79}(?<!\.)")

_RUN = re.compile(r"[^\W_]+")


def parse_key(typed: str) -> str:
    """`ENG-7` in upper case, or `owner/repo#7` in lower. In git history any word is a key, and so is `#7`."""
    key = typed.strip()
    if _GITHUB.fullmatch(key):
        return key.lower()
    if _WORD.fullmatch(key):
        return key.upper()
    raise UsageError("bad-key", f"`{key[:80]}` is not an issue's key. Write it as ENG-123 or owner/repo#123.")


def file_stem(key: str) -> str:
    """GitHub allows no `--` in an owner's name, so no two keys share a stem."""
    return key.replace("/", "--").replace("#", "-" if "/" in key else "issue-").lstrip(".")


def names(text: str, key: str) -> bool:
    """`coe-12-retry` names COE-12. `COE-123` does not, nor does `other/repo#7` name `#7`."""
    text, key = text.upper(), key.upper()
    at = text.find(key)
    while at >= 0:
        before, after = text[at - 1 : at], text[at + len(key) :][:1]
        if not (_continues(before, key[0]) or _continues(after, key[-1]) or ("/" in key and before in ("-", "."))):
            return True
        at = text.find(key, at + 1)
    return False


def _continues(neighbour: str, edge: str) -> bool:
    # Chinese and Japanese put no space around a Latin word.
    return neighbour.isalnum() and not (edge.isascii() and neighbour >= "\u2e80")


def _runs(text: str) -> set[str]:
    return set(_RUN.findall(re.sub("[\u2e80-\U0010ffff]+", r" \g<0> ", text.upper())))


class Mentions:
    """An index by word, so that a key is looked for only in the texts that hold its rarest part."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(texts)
        self._holding: defaultdict[str, list[int]] = defaultdict(list)
        for position, text in enumerate(self._texts):
            for run in _runs(text):
                self._holding[run].append(position)

    def of(self, key: str) -> list[int]:
        """The positions of the texts that name `key`, in order."""
        candidates = min((self._holding.get(run, []) for run in _runs(key)), key=len)
        return [position for position in candidates if names(self._texts[position], key)]
