"""Dates that mean nothing once the day of writing is forgotten."""

import re
from collections.abc import Iterator

from memfold.markdown.outline import Outline

_DAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_COUNT = r"(?:\d{1,3}|an?|one|two|three|four|five|six|a few|a couple of)"
_RELATIVE = re.compile(
    rf"\b(?:yesterday|tomorrow|tonight|today(?!['’]s)"
    rf"|(?<!the )(?<!every )(?:next|last|this) (?:{_DAY}|week(?:end)?|month|quarter|year|sprint)"
    rf"|{_COUNT} (?:day|week|month|year)s? (?:ago|from now)|(?:by|until) {_DAY})\b"
    r"|[昨今明後后]天|[昨今明]晚|[上下本這这](?:個|个)?(?:週|周|星期|禮拜|礼拜)[一二三四五六日天]?|[上下這这][個个]月|[去明]年",
    re.IGNORECASE,
)
_WITH_ITS_DATE = re.compile(r"\W{0,3}(?:\w+\W{1,2}){0,3}?(?:19|20)\d\d")


def relative_dates(text: str) -> Iterator[re.Match[str]]:
    """Not those in code, nor those that the date follows, as in "next Tuesday, 2031-03-11"."""
    outline = Outline(text)
    for found in _RELATIVE.finditer(text):
        if not _WITH_ITS_DATE.match(text, found.end()) and not outline.hides(found.start()):
            yield found
