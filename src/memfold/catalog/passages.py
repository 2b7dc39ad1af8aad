"""The stretch of a note where most of a question's words come together."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

# Where a term stands, and which. Positions count characters, so it does not matter how lines are wrapped.
Mention = tuple[int, str]

_MAX_MENTIONS = 200


class Passage(NamedTuple):
    weight: float
    start: int
    end: int
    # Where its weightiest term stands.
    peak: int


def mentions_of(
    text: str, terms: Iterable[str], start: int = 0, pad: str = " "
) -> tuple[list[Mention], dict[str, int]]:
    """The mentions in order, and how many each term has."""
    mentions, counts, find = [], {}, text.find
    for term in terms:
        needle, count = f"{pad}{term}{pad}", 0
        at = find(needle, start)
        while at >= 0 and count < _MAX_MENTIONS:
            mentions.append((at, term))
            count += 1
            at = find(needle, at + 1)
        counts[term] = count
    mentions.sort()
    return mentions, counts


def best_passage(mentions: list[Mention], weights: Mapping[str, float], width: int) -> Passage:
    """The window whose distinct terms weigh most. Of equals, the first."""
    latest: dict[str, int] = {}
    best, best_weight = {}, 0.0
    for at, term in mentions:
        latest[term] = at
        reach, weight = at - width, 0.0
        for other, place in latest.items():
            if place >= reach:
                weight += weights[other]
        if weight > best_weight + 1e-9:
            best, best_weight = {other: place for other, place in latest.items() if place >= reach}, weight
    if not best:
        return Passage(0.0, 0, 0, 0)
    return Passage(best_weight, min(best.values()), max(best.values()), best[max(best, key=weights.__getitem__)])
