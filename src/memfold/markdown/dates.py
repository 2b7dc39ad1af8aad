"""Parse dates as people write them in a header, a file name or a query."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<m>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<y>(?:19|20)\d\d)"
_DAY_FORMATS = (
    r"(?P<y>\d{4})\s?[-/.年]\s?(?P<m>\d\d?)\s?[-/.月]\s?(?P<d>\d\d?)",
    rf"{_DAY}[ -](?:of )?{_MONTH}[-, ]+{_YEAR}",
    rf"\b{_MONTH} {_DAY}[, ]+{_YEAR}",
    rf"{_YEAR}(?P<m>[01]\d)(?P<d>[0-3]\d)",
)
_MONTH_AND_YEAR_FORMATS = (
    rf"\b{_MONTH}[, ]+(?:of )?{_YEAR}",
    rf"(?<![A-Za-z]-){_YEAR}(?:-|年)(?P<m>\d\d?)",
    rf"(?<![\w-]){_YEAR}(?![A-Za-z_-])",
)


class AmbiguousDateError(ValueError):
    """A date such as 03/04/2031 could be day-first or month-first."""


class Period(NamedTuple):
    """A range of days, with both ends included."""

    first: date
    last: date


def _find_all(pattern: str, text: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?<!\d){pattern}(?!\d)", text, re.IGNORECASE))


def _period(parts: dict[str, str]) -> Period | None:
    """Return the day, month or year that the groups `y`, `m` and `d` give, or None if there is no such date."""
    year, written_month = int(parts["y"]), parts.get("m", "").lower()
    try:
        if not written_month:
            return Period(date(year, 1, 1), date(year, 12, 31))
        month = int(written_month) if written_month.isdigit() else _MONTHS.index(written_month[:3]) + 1
        first = date(year, month, int(parts.get("d", 1)))
        return Period(first, first if "d" in parts else date(year + month // 12, month % 12 + 1, 1) - timedelta(days=1))
    except ValueError:
        return None


def read_day(text: str) -> date | None:
    """Return a date that is written anywhere in `text`. Raise `AmbiguousDateError` rather than guess."""
    for pattern in _DAY_FORMATS:
        for found in _find_all(pattern, text):
            if period := _period(found.groupdict()):
                return period.first
    for found in _find_all(rf"(\d\d?)[-/.](\d\d?)[-/.]{_YEAR}", text):
        month, day = sorted((int(found[1]), int(found[2])))
        if month < day <= 12:
            raise AmbiguousDateError(f"`{found[0]}` could be day-first or month-first; write it as YYYY-MM-DD")
        return read_day(f"{found['y']}-{month}-{day}")
    return None


def read_moment(text: str, *, utc_days: bool = False) -> str | None:
    """Normalise a date or time to `YYYY-MM-DD` or, if it has a time zone, to a UTC timestamp.

    With `utc_days`, a time with a zone becomes its day in UTC.
    """
    try:
        moment = datetime.fromisoformat(text)
        if moment.tzinfo:
            moment = moment.astimezone(UTC)
    except (ValueError, OverflowError):
        day = read_day(text[:100])
        return day.isoformat() if day else None
    return utc_stamp(moment) if moment.tzinfo and not utc_days else moment.date().isoformat()


def utc_stamp(moment: datetime) -> str:
    """Format a time as `2031-03-04T09:30:00Z`."""
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def periods_named(text: str, today: date, years: range) -> list[Period]:
    """Return the days, weeks, months and years that a query mentions.

    A month without a year means that month in each of `years`. "Between A and B" is one period.
    """
    periods = [
        period for words, period in _relative_periods(today).items() if re.search(rf"\b{words}\b", text, re.IGNORECASE)
    ]
    rest = text
    for pattern in _DAY_FORMATS + _MONTH_AND_YEAR_FORMATS:
        for found in _find_all(pattern, rest):
            if period := _period(found.groupdict()):
                periods.append(period)
                rest = rest.replace(found[0], " ", 1)
    if len(periods) == 2 and re.search(r"\b(?:between|from)\b|到|至", text, re.IGNORECASE):
        return [Period(min(period.first for period in periods), max(period.last for period in periods))]
    months = (found["m"] for found in _find_all(rf"\b(?:in|during|of) {_MONTH}\b", rest))
    return periods + [period for month in months for year in years if (period := _period({"y": str(year), "m": month}))]


def _relative_periods(today: date) -> dict[str, Period]:
    day = timedelta(days=1)
    if today.year < 2:
        return {}
    monday, first = today - today.weekday() * day, today.replace(day=1)
    return {
        "today": Period(today, today),
        "yesterday": Period(today - day, today - day),
        "this week": Period(monday, today),
        "last week": Period(monday - 7 * day, monday - day),
        "this month": Period(first, today),
        "last month": Period((first - day).replace(day=1), first - day),
    }
