"""A short text as what it claims, and how two claims compare."""

import re
from typing import Literal, NamedTuple

from memfold.catalog.english import STOP_WORDS
from memfold.catalog.terms import stem, words

Kind = Literal["same", "repeat", "update"]


class Verdict(NamedTuple):
    kind: Kind
    score: float
    evidence: str


def compare(here: str, there: str) -> Verdict | None:
    ours, theirs = ({stem(word) for word in words(text) if word not in STOP_WORDS} for text in (here, there))
    score = 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)
    if score < 0.5:
        return None
    new, old = (set(re.findall(r"\d+", text)) for text in (here, there))
    if new - old and old - new:
        return Verdict("update", score, f"{min(new - old)} here, {min(old - new)} there")
    return Verdict("repeat", score, "most words are shared")
