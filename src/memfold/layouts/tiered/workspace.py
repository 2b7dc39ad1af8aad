"""The paths of a workspace's folders and of its daily and weekly notes.

A vault either has numbered folders, such as `memory/60-daily/`, or is flat, with its daily notes in `memory/`.
"""

import os
import re
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple, Self

from memfold.catalog.tables import Tables
from memfold.errors import UsageError
from memfold.layouts.tiered import DAILY, MEMORY, is_openclaw_workspace
from memfold.markdown.names import stem_of
from memfold.storage.scope import Scope
from memfold.store.view import StoreView

FOLDERS = {
    "home": "00-home",
    "map": "10-maps",
    "spec": "15-specs",
    "domain": "20-domains",
    "decision": "30-decisions",
    "research": "40-research",
    "operation": "50-operations",
    "daily": "60-daily",
    "weekly": "70-weekly",
    "archive": "99-archive",
}
INSTRUCTION_FILES = ("AGENTS.md", "SOUL.md", "USER.md")


class Week(NamedTuple):
    """An ISO week. Its year can differ from the calendar year: 1 January 2027 is in week 2026-53."""

    year: int
    number: int

    @classmethod
    def of(cls, day: date) -> Self:
        return cls(*day.isocalendar()[:2])

    @classmethod
    def parse(cls, text: str) -> Self | None:
        found = re.fullmatch(r"(\d{4})-W?(\d\d?)", text.strip(), re.IGNORECASE)
        try:
            return cls.of(date.fromisocalendar(int(found[1]), int(found[2]), 7)) if found else None
        except ValueError:
            return None

    @classmethod
    def checked(cls, text: str) -> Self:
        if week := cls.parse(text):
            return week
        raise UsageError(
            "bad-week", f"`{text}` is not an ISO week. Write YYYY-WW, from 01 to 52 or, in some years, 53."
        )

    def __str__(self) -> str:
        return f"{self.year:04}-{self.number:02}"

    @property
    def days(self) -> list[date]:
        return [date.fromisocalendar(*self, 1) + timedelta(days=offset) for offset in range(7)]


def is_daily(path: str) -> bool:
    return bool(re.match(DAILY, path, re.IGNORECASE))


def is_memory(path: str) -> bool:
    return bool(re.match(MEMORY, path, re.IGNORECASE))


def kind_at(path: str) -> tuple[str | None, str]:
    """Split a path from any workspace into the kind of folder that it is in, and the rest of the path."""
    folder, _, rest = path.removeprefix("memory/").partition("/")
    if not path.startswith("memory/"):
        return None, path
    for kind, usual in FOLDERS.items() if rest else ():
        if folder == kind or folder[:3] == usual[:3]:
            return kind, rest
    return "daily" if is_daily(path) else None, path.removeprefix("memory/")


class Workspace:
    def __init__(self, scope: Scope, tables: Tables) -> None:
        self._root, self._tables = scope.root, tables
        self.shared = scope.reach.shared and scope.reach.shared.rstrip("/")

    @cached_property
    def _names(self) -> list[str]:
        return sorted(os.listdir(self._root / "memory")) if os.path.isdir(self._root / "memory") else []

    @cached_property
    def _numbered(self) -> dict[str, str]:
        """The numbered folders, keyed by number, so that `20-Domains` or `20-topics` is recognised too."""
        return {
            name[:2]: name for name in reversed(self._names) if re.match(r"\d\d-\D", name) and not name.endswith(".md")
        }

    @cached_property
    def is_flat(self) -> bool:
        has_flat_notes = any(name in ("weekly", "archive") or is_daily(f"memory/{name}") for name in self._names)
        return not self._numbered and (has_flat_notes or is_openclaw_workspace(self._root))

    @cached_property
    def memory(self) -> str:
        """The name of `MEMORY.md`, in the letter case that it has on disk."""
        names = os.listdir(self._root) if os.path.isdir(self._root) else []
        return min((name for name in names if is_memory(name)), default="MEMORY.md")

    @property
    def home(self) -> str:
        return f"{self.folder('home')}/index.md"

    def folder(self, kind: str) -> str:
        if self.is_flat:
            return "memory" if kind == "daily" else f"memory/{kind}"
        return f"memory/{self._numbered.get(FOLDERS[kind][:2], FOLDERS[kind])}"

    def daily(self, day: date) -> str:
        return f"{self.folder('daily')}/{day}.md"

    def notes_of(self, day: date) -> list[str]:
        """Return the daily notes whose names start with this date. The one named only for the date comes first."""
        paths = {row.path for row, _ in self._tables.with_terms(self._tables.keys_dated(day, day))}
        return sorted((path for path in paths if is_daily(path) and stem_of(path).startswith(str(day))), key=stem_of)

    @cached_property
    def weekly_notes(self) -> dict[Week, str]:
        """The weekly notes. A flat vault may also have them among its days, where only a `W` tells one from a month."""
        loose = [f"memory/{name}" for name in self._names if self.is_flat and re.fullmatch(r"\d{4}-W\d\d\.md", name)]
        paths = [*loose, *self._tables.paths_in(self.folder("weekly"))]
        return {week: path for path in paths if (week := Week.parse(stem_of(path)))}

    def weekly(self, week: Week) -> str:
        """Return the path of a week's note. A new one has a `W` in its name if most of the others do."""
        uses_w = sum("w" in stem_of(path).lower() for path in self.weekly_notes.values()) * 2 > len(self.weekly_notes)
        return (
            self.weekly_notes.get(week)
            or f"{self.folder('weekly')}/{str(week).replace('-', '-W' if uses_w else '-')}.md"
        )


def workspace_of(view: StoreView) -> Workspace:
    return view.cached(_workspace)


def _workspace(view: StoreView) -> Workspace:
    return Workspace(view.scope, view.tables)
