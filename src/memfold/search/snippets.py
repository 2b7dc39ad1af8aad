"""The stretch of a note where most of a question's words come together."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain, repeat
from typing import NamedTuple

from memfold.catalog.tables import Row, Terms
from memfold.catalog.terms import fold
from memfold.markdown.text import BOM, one_line, shorten, shorten_blobs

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


SNIPPET_LENGTH = 240

_LEAD_IN = 60


def snippet_of(
    text: str, row: Row, terms: Terms, weights: Mapping[str, float], nearest: int = -1, length: int = SNIPPET_LENGTH
) -> tuple[str, int]:
    """The snippet, and the line that it starts on. The body is preferred to the header, and both to comments.

    `nearest` is the line, from 0, that is closest in meaning. It stands in where no word matches.
    """
    lines = text.removeprefix(BOM).split("\n")
    if row.reserved:  # its entries are not indexed, and a log's may name a forgotten note
        indexed = terms.body.split("\n")
        lines = [
            line if words.strip() or line.startswith(("#", "<!--", "%%")) else ""
            for line, words in zip(lines, chain(indexed, repeat("")), strict=False)
        ]
    body_offset = len(terms.body) - len(row.below_header(terms.body))
    found = _lines_matching(terms.body, body_offset, weights, length)
    if not found and (not row.description or not any(f" {term} " in terms.names + terms.summary for term in weights)):
        found = _lines_matching(terms.body, 0, weights, length) or _lines_matching(terms.hidden, 0, weights, length)
    found = found or range(max(nearest, 0), nearest + 1)
    if found and found.start < len(lines):
        return _excerpt(lines, found, weights, length), found.start + 1
    # It was found by its name or description, so it introduces itself.
    if not row.description and row.body_line > 2:  # a note of properties alone
        return shorten(" ".join(lines[1 : row.body_line - 1]), length), 2
    opening = row.description[:20].rstrip("…")
    told = (number for number, line in enumerate(lines[:500]) if opening and opening in line)
    first = (number for number in range(row.body_line, len(lines)) if lines[number].strip())
    return shorten(row.description or row.title, length), next(told, next(first, 0)) + 1


def _lines_matching(analysed: str, start: int, weights: Mapping[str, float], length: int) -> range:
    passage = best_passage(mentions_of(analysed, weights, start)[0], weights, length - _LEAD_IN)
    if not passage.weight:
        return range(0)
    # Lines above the weightiest word are kept only where they are short enough to leave it in view.
    peak_line = analysed.rfind("\n", 0, passage.peak) + 1
    begin = passage.start if passage.peak - analysed.rfind("\n", 0, passage.start) < length // 2 else peak_line
    first = analysed.count("\n", 0, begin)
    return range(first, first + analysed.count("\n", begin, passage.end) + 1)


def _excerpt(lines: list[str], found: range, weights: Mapping[str, float], length: int) -> str:
    """These lines, or the part of them with most of the terms."""
    stop = found.stop
    for number in range(stop, min(len(lines), stop + 5)):
        if lines[number].strip():
            if not _runs_on(lines[stop - 1], lines[number]):
                break
            stop = number + 1
    text = shorten_blobs(" ".join(line.strip() for line in lines[found.start : stop]))
    if "<!--" in text or "%%" in text:
        visible = re.sub(r"<!--.{0,2000}?-->|%%.{0,2000}?%%", "", text)
        text = visible if any(term[:-1] in fold(visible) for term in weights) else text
    if len(text) <= length:
        return one_line(text)
    folded = fold(text)
    # A stem is the start of its word, give or take its last letter.
    starts = {term[: max(3, len(term) - 1)]: weight for term, weight in weights.items()}
    passage = best_passage(mentions_of(folded, starts, pad="")[0], starts, length - _LEAD_IN)
    start = passage.start * len(text) // max(len(folded), 1) - _LEAD_IN // 2
    if start <= _LEAD_IN // 2:
        return shorten(text, length)
    start = text.find(" ", start, start + _LEAD_IN // 2) + 1 or start
    return "…" + shorten(text[start : start + 4 * length], length - 1)


def _runs_on(line: str, following: str) -> bool:
    """Whether a line says little without the next: a heading, a lead-in, or a sentence that is wrapped."""
    if following.startswith(("#", "---")):
        return False
    if line.startswith("#") or line.rstrip().endswith(":"):
        return True
    return len(line) > 50 and line.rstrip()[-1:] not in ".!?|。" and following.lstrip()[:1].islower()
