"""Convert between the name of a Logseq page and the name of its file."""

import re
from contextlib import suppress
from datetime import date, datetime
from typing import TYPE_CHECKING
from urllib.parse import unquote

from memfold.layout import Naming

if TYPE_CHECKING:
    from memfold.layout import Note

_USUAL_TITLE = "MMM do, yyyy"
_MONTHS = (
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DATE_PART = r"yyyy|M{1,4}|do|dd?|E{1,4}"
_DIRECTIVES = {"yyyy": "%Y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d", "EEEE": "%A"}


def file_stem(name: str) -> str:
    """Return the stem of a page's file, with `___` between namespaces and other punctuation percent-encoded."""
    unsafe = r"""[\\*?"<>:|#^\[\]]|%(?=[0-9A-Fa-f]{2}|%)|^\.|_(?=__|/)|(?<=[_/])_(?=_)|(?<=/)_"""
    stem = re.sub(unsafe, lambda found: f"%{ord(found[0]):02X}", name.strip("/ ")).replace("/", "___")
    # An empty namespace is no part of the name. It makes usable a name that Windows or an agent's harness reserves.
    is_reserved = re.fullmatch(r"(?i)con|prn|aux|nul|(?:com|lpt)\d|index|log|memory|claude|agents|gemini|.*\.", stem)
    return f"{stem}___" if is_reserved else stem


def page_name(stem: str) -> str:
    return "/".join(filter(None, unquote(stem.replace("___", "/")).split("/"))) or stem


def _stem_of(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def _formatted(day: date, format: str) -> str:
    month, weekday = _MONTHS[day.month - 1], _WEEKDAYS[day.weekday()]
    suffix = "th" if day.day in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    parts = {"yyyy": day.year, "MMMM": month, "MMM": month[:3], "MM": f"{day.month:02}", "M": day.month}
    parts |= {"do": f"{day.day}{suffix}", "dd": f"{day.day:02}", "d": day.day, "EEEE": weekday}
    return re.sub(_DATE_PART, lambda part: str(parts.get(part[0], weekday[:3])), format)


def _day_from(text: str, formats: tuple[str, ...]) -> date | None:
    for format in formats if re.search(r"\d{4}", text) else ():
        directives = re.sub(_DATE_PART, lambda part: _DIRECTIVES.get(part[0], "%a"), format.replace("do", "d"))
        with suppress(ValueError, re.error):
            day = datetime.strptime(re.sub(r"(?i)(?<=\d)(?:st|nd|rd|th)", "", text), directives).date()  # noqa: DTZ007
            if _formatted(day, format).casefold() == text.casefold():
                return day
    return None


class PageNames(Naming):
    """A journal is named for its day, in the formats that the graph's settings give for its file and its title."""

    def __init__(self, journal_file: str, journal_title: str) -> None:
        self.journal_file, self.journal_title = journal_file, journal_title or _USUAL_TITLE

    def title_in(self, path: str) -> str:
        day = self.day_in(path)
        return _formatted(day, self.journal_title) if day else page_name(_stem_of(path))

    def day_in(self, path: str) -> date | None:
        # Changing the format renames none of the files that exist.
        return _day_from(_stem_of(path), (self.journal_file, "yyyy_MM_dd", "yyyy-MM-dd"))

    def day_called(self, name: str) -> date | None:
        """Return the day of the journal that a page's name means."""
        return _day_from(name.strip(), (self.journal_title, _USUAL_TITLE, "yyyy-MM-dd", self.journal_file))

    def stem_of_journal(self, day: date) -> str:
        return _formatted(day, self.journal_file)

    def other_names(self, note: "Note") -> list[str]:
        """Return the other ways to write a journal's day, or the name of a page whose file has the oldest format."""
        if day := self.day_in(note.path):
            return [_formatted(day, _USUAL_TITLE), day.isoformat()]
        name = self.title_in(note.path)
        return [name.replace(".", "/")] if "." in name and not note.field("title") else []
