"""A hit's best passage, in the file's own words."""

import re
from collections.abc import Mapping

from memfold.catalog.passages import best_passage, positions
from memfold.catalog.rows import Row, Terms
from memfold.catalog.terms import fold
from memfold.markdown.lines import BOM, one_line, shorten

LENGTH = 240

_LEAD_IN = 60


def snippet_of(text: str, row: Row, terms: Terms, weights: Mapping[str, float]) -> tuple[str, int]:
    """The snippet, and the line that it starts on. The body is preferred to the header, and both to comments."""
    lines = text.removeprefix(BOM).split("\n")
    body_offset = len(terms.body) - len(terms.body.split("\n", row.body_line)[-1])
    found = _lines_matching(terms.body, body_offset, weights)
    if not found and not any(f" {term} " in terms.names + terms.about for term in weights):
        found = _lines_matching(terms.body, 0, weights) or _lines_matching(terms.faint, 0, weights)
    if found and found.start < len(lines):
        return excerpt(lines, found, weights), found.start + 1
    # It was found by its name or description, so it introduces itself.
    opening = row.description[:20].rstrip("…")
    told = (number for number, line in enumerate(lines[:500]) if opening and opening in line)
    first = (number for number in range(row.body_line, len(lines)) if lines[number].strip())
    return shorten(row.description or row.title, LENGTH), next(told, next(first, 0)) + 1


def _lines_matching(analysed: str, start: int, weights: Mapping[str, float]) -> range:
    places = {term: positions(analysed, f" {term} ", start) for term in weights}
    passage = best_passage(places, weights, LENGTH - _LEAD_IN)
    if not passage.weight:
        return range(0)
    first = analysed.count("\n", 0, passage.start)
    return range(first, first + analysed.count("\n", passage.start, passage.end) + 1)


def excerpt(lines: list[str], found: range, weights: Mapping[str, float]) -> str:
    """These lines, or the part of them with most of the terms."""
    stop = found.stop
    if lines[found.start].startswith("#") and len(found) == 1:  # a heading says little without its text
        stop = next((number + 1 for number in range(stop, min(stop + 3, len(lines))) if lines[number].strip()), stop)
    while stop < min(len(lines), found.stop + 4) and _runs_on(lines[stop - 1], lines[stop]):
        stop += 1
    text = " ".join(line.strip() for line in lines[found.start : stop])
    if "<!--" in text or "%%" in text:
        visible = re.sub(r"<!--.{0,2000}?-->|%%.{0,2000}?%%", "", text)
        text = visible if any(term[:-1] in fold(visible) for term in weights) else text
    if len(text) <= LENGTH:
        return one_line(text)
    folded = fold(text)
    # A stem is the start of its word, give or take its last letter.
    places = {term: positions(folded, term[: max(3, len(term) - 1)]) for term in weights}
    start = best_passage(places, weights, LENGTH - _LEAD_IN).start * len(text) // max(len(folded), 1) - _LEAD_IN // 2
    if start <= _LEAD_IN // 2:
        return shorten(text, LENGTH)
    return "…" + shorten(text[text.find(" ", start, start + _LEAD_IN // 2) + 1 or start :], LENGTH - 1)


def _runs_on(line: str, following: str) -> bool:
    """Whether a sentence is wrapped onto the next line."""
    return len(line) > 50 and line.rstrip()[-1:] not in ".!?|:。" and following.lstrip()[:1].islower()
