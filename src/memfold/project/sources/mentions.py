"""Which texts name a key: whole, and in any letter case."""

import re
from collections import defaultdict
from collections.abc import Iterable

_RUN = re.compile(r"[^\W_]+")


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
