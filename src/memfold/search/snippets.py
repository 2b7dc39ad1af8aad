"""Find the passage of a note that has the most query terms close together, and cut a snippet from it."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from memfold.catalog.tables import Row, Terms
from memfold.catalog.terms import fold
from memfold.markdown.blocks import Blocks
from memfold.markdown.text import BOM, one_line, shorten, shorten_blobs

# (offset, term). Offsets count characters, so distances do not depend on how the lines are wrapped.
Mention = tuple[int, str]

SNIPPET_LENGTH = 240

# How much of a snippet is kept for the text around the matching words.
_CONTEXT = 60
_MAX_MENTIONS = 200


class Window(NamedTuple):
    weight: float
    start: int
    end: int
    # The offset of the term with the most weight.
    peak: int


def mentions_of(text: str, terms: Iterable[str], pad: str = " ") -> tuple[list[Mention], dict[str, int]]:
    """Return the mentions of these terms in order of position, and the number of mentions of each term."""
    mentions, counts, find = [], {}, text.find
    for term in terms:
        needle, count = f"{pad}{term}{pad}", 0
        at = find(needle)
        while at >= 0 and count < _MAX_MENTIONS:
            mentions.append((at, term))
            count += 1
            at = find(needle, at + 1)
        counts[term] = count
    mentions.sort()
    return mentions, counts


def best_passage(mentions: Sequence[Mention], weights: Mapping[str, float], width: int) -> Window:
    """Return the window of `width` characters whose distinct terms have the most weight. The first wins a tie."""
    latest: dict[str, int] = {}
    best, best_weight, previous = {}, 0.0, -width - 1
    for at, term in mentions:
        window_start = at - width
        if previous < window_start:  # the usual case: no other mention is near
            latest, weight = {term: at}, weights[term]
        else:
            latest[term], weight = at, 0.0
            for other, offset in latest.items():
                if offset >= window_start:
                    weight += weights[other]
        previous = at
        if weight > best_weight + 1e-9:
            best, best_weight = {other: offset for other, offset in latest.items() if offset >= window_start}, weight
    if not best:
        return Window(0.0, 0, 0, 0)
    return Window(best_weight, min(best.values()), max(best.values()), best[max(best, key=weights.__getitem__)])


def snippet_of(
    text: str,
    row: Row,
    terms: Terms,
    weights: Mapping[str, float],
    nearest: int = -1,
    length: int = SNIPPET_LENGTH,
    mentions: Sequence[Mention] = (),
) -> tuple[str, int]:
    """Return a snippet and the line that it starts on, counted from 1.

    A match in the body is preferred to one in the header, and both to one in a comment. If no word matches, the snippet
    starts at `nearest`, the line that is closest in meaning, counted from 0. The body's `mentions` may be given.
    """
    lines = text.removeprefix(BOM).split("\n")
    body_offset = len(terms.body) - len(row.below_header(terms.body))
    mentions = mentions or mentions_of(terms.body, weights)[0]
    found = _lines_matching(terms.body, mentions[bisect_left(mentions, (body_offset,)) :], weights, length)
    if not found and (not row.description or not any(f" {term} " in terms.names + terms.summary for term in weights)):
        found = _lines_matching(terms.body, mentions, weights, length)
        found = found or _lines_matching(terms.hidden, mentions_of(terms.hidden, weights)[0], weights, length)
    found = found or range(max(nearest, 0), nearest + 1)
    if found and found.start < len(lines):
        return _excerpt(lines, found, weights, length), found.start + 1
    # The note matched by its name or description, so show the description.
    if not row.description and row.body_line > 2:  # the note has only a header
        return shorten(" ".join(lines[1 : row.body_line - 1]), length), 2
    opening = row.description[:20].rstrip("…")
    description_lines = (number for number, line in enumerate(lines[:500]) if opening and opening in line)
    body_lines = (number for number in range(row.body_line, len(lines)) if lines[number].strip())
    return shorten(row.description or row.title, length), next(description_lines, next(body_lines, 0)) + 1


def with_context(snippet: str, line: int, text: str, row: Row, lead_in: str) -> str:
    """Put before a snippet the heading, lead-in or table header of its line, which is counted from 1."""
    lines = text.split("\n")
    if row.reserved or not row.body_line < line <= len(lines):
        return snippet
    context = [lead_in, *(lines[at] for at in sorted(Blocks(lines, row.body_line).context_of(range(line - 1, line))))]
    worded = [
        each
        for each in (each.strip("# \t") for each in context)
        if each != row.title and re.search(r"\w", each) and not each.startswith("```")
    ]
    return " … ".join([*(shorten(each, SNIPPET_LENGTH // 2) for each in worded[-3:]), snippet])


def _lines_matching(analysed: str, mentions: Sequence[Mention], weights: Mapping[str, float], length: int) -> range:
    """Return the line numbers of the best passage in analysed text."""
    passage = best_passage(mentions, weights, length - _CONTEXT)
    if not passage.weight:
        return range(0)
    # Start above the line with the main term only if that term still fits in the snippet.
    peak_line = analysed.rfind("\n", 0, passage.peak) + 1
    begin = passage.start if passage.peak - analysed.rfind("\n", 0, passage.start) < length // 2 else peak_line
    first = analysed.count("\n", 0, begin)
    return range(first, first + analysed.count("\n", begin, passage.end) + 1)


def _excerpt(lines: list[str], found: range, weights: Mapping[str, float], length: int) -> str:
    """Return the `found` lines as one line of text or, if that is too long, the part with the most query terms."""
    stop = found.stop
    for number in range(stop, min(len(lines), stop + 5)):
        if lines[number].strip():
            if not _continues(lines[stop - 1], lines[number]):
                break
            stop = number + 1
    text = shorten_blobs(" ".join(line.strip() for line in lines[found.start : stop]))
    if "<!--" in text or "%%" in text:
        visible = re.sub(r"<!--.{0,2000}?-->|%%.{0,2000}?%%", "", text)
        text = visible if any(term[:-1] in fold(visible) for term in weights) else text
    if len(text) <= length:
        return one_line(text)
    folded = fold(text)
    # A stem is a prefix of its word, except perhaps for its last letter.
    prefixes = {term[: max(3, len(term) - 1)]: weight for term, weight in weights.items()}
    passage = best_passage(mentions_of(folded, prefixes, pad="")[0], prefixes, length - _CONTEXT)
    start = passage.start * len(text) // max(len(folded), 1) - _CONTEXT // 2
    if start <= _CONTEXT // 2:
        return shorten(text, length)
    start = text.find(" ", start, start + _CONTEXT // 2) + 1 or start
    return "…" + shorten(text[start : start + 4 * length], length - 1)


def _continues(line: str, following: str) -> bool:
    """Return whether a line needs the next one: it is a heading, ends in a colon, or is a wrapped sentence."""
    if following.startswith(("#", "---")):
        return False
    if line.startswith("#") or line.rstrip().endswith(":"):
        return True
    return len(line) > 50 and line.rstrip()[-1:] not in ".!?|。" and following.lstrip()[:1].islower()
