"""Tell whether one note can take the place of another without the loss of anything that is still true."""

import re
from collections.abc import Sequence

from memfold.catalog.terms import analyse
from memfold.search.query import is_stop_word
from memfold.search.repeats.claims import WEAK_WEIGHT, Claim, parse_claim
from memfold.search.repeats.comparison import senses_in
from memfold.search.repeats.pages import Match, Page
from memfold.search.repeats.same_text import without_appendix

_CLAUSE_END = re.compile(r"[,;] |[，；]| (?:and|but) ")


def significant_terms(text: str) -> set[str]:
    return {term for term in analyse(text).split() if not is_stop_word(term)}


def has_words_beyond(text: str, other: str) -> bool:
    """Return whether a text has a word that the other lacks, so that forgetting it may lose something."""
    return not significant_terms(text) <= significant_terms(other)


def can_supersede(updates: Sequence[Match]) -> bool:
    """Return whether these contradictions between two notes leave nothing that only the older one says."""
    newer, older = updates[0].newer.page, updates[0].older.page
    if newer.expires and not older.expires:  # the older may hold again afterwards
        return False
    accounted_for = [newer.title, newer.body, older.title, *(match.older.sentence.written for match in updates)]
    # The whole text counts, since a list of names, a link or a comment is not a sentence.
    return (
        not has_words_beyond(without_appendix(older.body), "\n".join(accounted_for))
        and not (_title_adds_subject(newer, older) and _title_adds_subject(older, newer))
        and all(_only_replaces(match) and not _may_be_backwards(match) for match in updates)
        and not any(_has_clause_beyond(match.older.sentence.text, newer) for match in updates)
    )


def _title_adds_subject(page: Page, other: Page) -> bool:
    """Return whether only the title says what a page is about, as "Billing" does above "The timeout is 30 s"."""
    is_file_name = bool(page.row and page.title.islower() and page.row.id.endswith(page.title))
    return not is_file_name and has_words_beyond(page.title, f"{page.body}\n{other.title}\n{other.body}")


def _only_replaces(match: Match) -> bool:
    """Return whether the newer sentence changes words of the older, and neither leaves any out nor adds any.

    Added words may narrow it to one case, as in "Audit logs are kept for 90 days", unless it announces a change.
    """
    ours, theirs = parse_claim(match.newer.sentence.text), parse_claim(match.older.sentence.text)
    added = _own_weight(ours, theirs, match.older.page.title) - _own_weight(theirs, ours, match.newer.page.title)
    return added > -1 and (added < 1 or ours.mentions_change)


def _own_weight(claim: Claim, other: Claim, title: str) -> float:
    """Return the weight of the claim's significant words that are not in the other claim or in its title."""
    own = claim.words.keys() - other.words.keys() - senses_in(title)
    return sum(weight for sense in own if (weight := claim.words[sense].weight) > WEAK_WEIGHT)


def _may_be_backwards(match: Match) -> bool:
    """Return whether two notes are of one day, and the one that is taken for the older announces the change."""
    newer, older = match.newer.page.row, match.older.page.row
    ours, theirs = (parse_claim(one.sentence.text).mentions_change for one in (match.newer, match.older))
    return bool(newer and older and newer.day == older.day and theirs and not ours)


def _has_clause_beyond(sentence: str, page: Page) -> bool:
    """Return whether the page lacks a clause of the sentence, apart from the one that it is closest to."""
    known = significant_terms(f"{page.title}\n{page.body}")
    clauses = sorted(map(significant_terms, _CLAUSE_END.split(sentence)), key=lambda terms: len(terms & known))
    return any(len(terms - known) > max(len(terms) / 2, 1) for terms in clauses[:-1])
