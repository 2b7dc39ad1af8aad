"""Choose which of the matches between two notes to report."""

from collections.abc import Iterable, Iterator, Set

from memfold.search.repeats.pages import TEMPLATE_SHARE, Match, Page, Statement, common_share
from memfold.search.repeats.replacement import can_supersede

_MAX_REPEATS_REPORTED = 5


def worth_reporting(matches: Iterable[Match]) -> Iterator[Match]:
    """Reduce the matches between the sentences of two notes to each update, and the main repeats."""
    best: list[Match] = []
    taken: set[Statement] = set()
    for match in sorted(matches, key=lambda match: (match.kind != "same", -match.score, match.newer.line)):
        if match.newer not in taken and match.older not in taken:
            best.append(match)
            taken |= {match.newer, match.older}
    if not best:
        return
    newer, older = best[0].newer.page, best[0].older.page
    matched = {statement.sentence.text for statement in taken}
    covers_newer, covers_older = _covers(older, newer, matched), _covers(newer, older, matched)
    best = [match._replace(covers_newer=covers_newer, covers_older=covers_older) for match in best]
    updates = [match for match in best if match.kind == "update"]
    replaces_older = bool(updates) and covers_older and can_supersede(updates)
    yield from (match._replace(replaces_older=replaces_older) for match in updates)
    if covers_newer or covers_older:
        yield from () if updates else best[:1]
    elif not (newer.is_document and older.is_document) or common_share(newer.texts, older.texts) < TEMPLATE_SHARE:
        yield from [match for match in best if match.kind != "update"][:_MAX_REPEATS_REPORTED]


def _covers(page: Page, other: Page, matched: Set[str]) -> bool:
    """Return whether a page has all the code and sentences of the other, in order, or a match for them."""
    copied = [text for text in other.texts if text in page.texts]
    is_in_order = copied == [text for text in page.texts if text in other.texts]
    return is_in_order and other.code <= page.code and other.texts.keys() - copied <= matched
