"""The one shape of every source."""

from datetime import date
from typing import Protocol

from memfold.sources.records import Evidence, Issue

# A key, and when its issue last changed, where the source can tell that cheaply.
Finished = tuple[str, str | None]


class Source(Protocol):
    def add_to(self, evidence: Evidence) -> None:
        """Add what this source knows of the issue, and a warning for whatever it had to leave out."""


class Tracker(Source, Protocol):
    """A source that can also lead: it says what the issue is, before it and the others add to that."""

    # `Evidence.kind`, when this source leads.
    kind: str

    def issue(self, key: str) -> Issue:
        """The record alone, in as few requests as can be. Raises `unknown-issue`."""

    def finished_since(self, day: date) -> list[Finished]:
        """What was finished on or after `day` in UTC, oldest first."""
