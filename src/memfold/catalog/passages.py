"""The stretch of a note where most of a question's words come together."""

from collections.abc import Mapping
from typing import NamedTuple

# In characters of analysed text: a few sentences, however the note's lines are wrapped.
WIDTH = 300
_MAX_POSITIONS = 100


class Passage(NamedTuple):
    weight: float
    start: int
    end: int


def positions(text: str, needle: str, start: int = 0) -> list[int]:
    found: list[int] = []
    at = text.find(needle, start)
    while at >= 0 and len(found) < _MAX_POSITIONS:
        found.append(at)
        at = text.find(needle, at + 1)
    return found


def best_passage(places: Mapping[str, list[int]], weights: Mapping[str, float], width: int = WIDTH) -> Passage:
    """The window whose distinct terms weigh most. Of equals, the first."""
    mentions = sorted((at, term) for term, found in places.items() for at in found)
    inside = dict.fromkeys(places, 0)
    best = Passage(0.0, 0, 0)
    weight, first = 0.0, 0
    for at, term in mentions:
        weight += 0 if inside[term] else weights[term]
        inside[term] += 1
        # Drop what is out of reach, and what the window holds again further on.
        while at - mentions[first][0] > width or inside[mentions[first][1]] > 1:
            left = mentions[first][1]
            inside[left] -= 1
            weight -= 0 if inside[left] else weights[left]
            first += 1
        if weight > best.weight + 1e-9:
            best = Passage(weight, mentions[first][0], at)
    return best
