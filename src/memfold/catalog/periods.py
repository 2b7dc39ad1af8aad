"""The days that a question names, and the notes that date from them."""

import re
from datetime import date, timedelta

from memfold.catalog.query import is_filler, rarity
from memfold.catalog.tables import Tables
from memfold.catalog.terms import words

# A period counts as much as a word of its rarity that a note dwells on. A note may tell of a day some days later.
_WITHIN = 2.0
_SOON_AFTER = 2.0
_DAYS_AFTER = timedelta(days=10)

_MAY_NAME_A_DAY = re.compile(
    r"\d{4}|\b(?:today|yesterday|(?:this|last) (?:week|month)"
    r"|(?:in|during|of) (?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec))",
    re.IGNORECASE,
)
_ABOUT_TIME = (
    r"\d+(?:st|nd|rd|th)?|today|yesterday|last|week|month|happen(?:ed)?|done|work(?:ed)?|notes?|new|[年月日]"
    r"|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|t|t?ember|ober)?"
)


def date_scores(question: str, today: date, tables: Tables) -> tuple[dict[int, float], set[int]]:
    """What each note gains by its date, and which notes date from within the periods themselves."""
    if not _MAY_NAME_A_DAY.search(question):
        return {}, set()
    from memfold.markdown.dates import periods_named

    within: set[int] = set()
    soon_after: set[int] = set()
    for first, last in periods_named(question, today, tables.years())[:20]:
        within.update(tables.dated(first, last))
        soon_after.update(tables.dated(first, min(last, date.max - _DAYS_AFTER) + _DAYS_AFTER))
    total = tables.totals().notes
    inner, outer = _WITHIN * rarity(len(within), total), _SOON_AFTER * rarity(len(soon_after), total)
    return {key: outer + inner * (key in within) for key in soon_after}, within


def asks_only_for_a_period(question: str) -> bool:
    """ "What happened on 4 March 2031?" shares no word with its answers, and wants whatever is from that day."""
    return all(is_filler(word) or re.fullmatch(_ABOUT_TIME, word) for word in words(question))
