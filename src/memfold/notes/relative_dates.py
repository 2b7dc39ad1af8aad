"""Find dates such as "next Tuesday", which a later reader cannot work out."""

import re
from collections.abc import Iterator

from memfold.layout.planner import Fact
from memfold.markdown.outline import Outline
from memfold.notices import some_of, warn
from memfold.store.view import StoreView

_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_COUNT = r"(?:\d{1,3}|an?|one|two|three|four|five|six|a few|a couple of)"
_RELATIVE_DATE = re.compile(
    rf"\b(?:yesterday|tomorrow|tonight|today(?!['’]s)"
    rf"|(?<!the )(?<!every )(?:next|last|this) (?:{_WEEKDAY}|week(?:end)?|month|quarter|year|sprint)"
    rf"|{_COUNT} (?:day|week|month|year)s? (?:ago|from now)|(?:by|until) {_WEEKDAY})\b"
    r"|[昨今明後后]天|[昨今明]晚|[上下本這这](?:個|个)?(?:週|周|星期|禮拜|礼拜)[一二三四五六日天]?|[上下這这][個个]月|[去明]年",
    re.IGNORECASE,
)
_FOLLOWED_BY_YEAR = re.compile(r"\W{0,3}(?:\w+\W{1,2}){0,3}?(?:19|20)\d\d")


def warn_of_relative_dates(view: StoreView, fact: Fact) -> None:
    if view.planner.is_event(None, fact.type):
        return
    if dates := [f"“{found[0]}”" for found in relative_dates(fact.body())]:
        cause = f"a later reader will not know which date {some_of(dates)} means"
        warn("relative-date", f"{cause}. Today is {view.today}. Add the date with `memfold edit`.")


def relative_dates(text: str) -> Iterator[re.Match[str]]:
    """Find phrases such as "next Tuesday", except in code and where the full date follows them."""
    outline = Outline(text)
    for found in _RELATIVE_DATE.finditer(text):
        if not _FOLLOWED_BY_YEAR.match(text, found.end()) and not outline.is_code_or_comment(found.start()):
            yield found
