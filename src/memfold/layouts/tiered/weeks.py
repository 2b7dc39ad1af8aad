"""ISO weeks. Their year is not the calendar's: 1 January 2027 lies in 2026-53."""

import re
from datetime import date, timedelta
from typing import NamedTuple, Self

from memfold.errors import UsageError


class Week(NamedTuple):
    year: int
    number: int

    @classmethod
    def of(cls, day: date) -> Self:
        return cls(*day.isocalendar()[:2])

    @classmethod
    def read(cls, text: str) -> Self | None:
        found = re.fullmatch(r"(\d{4})-W?(\d\d?)", text.strip(), re.IGNORECASE)
        try:
            return cls.of(date.fromisocalendar(int(found[1]), int(found[2]), 7)) if found else None
        except ValueError:
            return None

    @classmethod
    def named(cls, text: str) -> Self:
        if week := cls.read(text):
            return week
        raise UsageError(
            "bad-week", f"`{text}` is not an ISO week. Write YYYY-WW, from 01 to 52 or, in some years, 53."
        )

    def __str__(self) -> str:
        return f"{self.year:04}-{self.number:02}"

    @property
    def days(self) -> list[date]:
        return [date.fromisocalendar(*self, 1) + timedelta(days=offset) for offset in range(7)]
