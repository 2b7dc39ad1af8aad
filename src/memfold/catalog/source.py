"""What a catalog is told about a store: where it is, and its layout's reading rules."""

import re
from datetime import UTC, date, datetime
from typing import Literal, NamedTuple

from memfold.storage.scope import Scope

TitleSource = Literal["label", "opening-heading", "first-heading", "name"]


def _starts(pattern: str | None, path: str) -> bool:
    return pattern is not None and bool(re.match(pattern, path, re.IGNORECASE))


class ReadingRules(NamedTuple):
    """How a layout's files are read. File and folder names match in any letter case."""

    # The files that list notes and record changes. They are not notes.
    index_name: str | None = None
    log_name: str | None = None
    # Where earlier logs are kept.
    log_folder: str | None = None
    # Whether those names are reserved in every folder, or only at the root.
    nested: bool = False
    # Where a title comes from when the header has none. The file's name is the last resort.
    titles: tuple[TitleSource, ...] = ("opening-heading",)
    # Whether a time's day is its UTC day, or the reader's.
    utc_days: bool = False
    # Folders whose notes rank below the rest.
    minor_folders: tuple[str, ...] = ()
    # Whether a wikilink may spell a note's `name` field, and whether a path must be exact, letter case included.
    links_by_name: bool = False
    exact_paths: bool = False

    # Whether a note's opening heading names it, even where it has another title.
    headings_name: bool = False

    # Whether `status: deprecated` retires a note. Elsewhere it may describe the note's subject.
    deprecates: bool = False
    # Those below are regular expressions for the start of a path, in any letter case.
    # The files that hold many facts: a path, a heading, and the type of the entries there. The first match counts.
    entries: tuple[tuple[str, str, str], ...] = ()
    # Where retired notes are kept.
    archive: str | None = None
    # Where a folder with a note of its own name is that note's bundle.
    bundles: str | None = None
    # The order in which hits are presented: each tier's name, and its paths.
    tiers: tuple[tuple[str, str], ...] = ()

    def has_entries(self, path: str) -> bool:
        return any(_starts(pattern, path) for pattern, _, _ in self.entries)

    def type_of_entry(self, path: str, heading: str) -> str | None:
        fitting = (
            type
            for pattern, under, type in self.entries
            if _starts(pattern, path) and re.search(under, heading, re.IGNORECASE)
        )
        return next(fitting, None)

    def is_archived(self, path: str) -> bool:
        return _starts(self.archive, path)

    def owners_of(self, path: str) -> list[str]:
        """The note whose attachment this file is, should that note exist."""
        folder = path.rpartition("/")[0]
        owner = f"{folder}/{folder.rpartition('/')[2]}.md"
        return [owner] if owner != path and _starts(self.bundles, path) else []

    def tier_of(self, path: str) -> tuple[int, str | None]:
        return next(
            ((rank, name) for rank, (name, pattern) in enumerate(self.tiers) if _starts(pattern, path)), (0, None)
        )

    def is_minor(self, path: str) -> bool:
        return bool(self.minor_folders) and not set(path.lower().split("/")[:-1]).isdisjoint(self.minor_folders)

    def _is(self, path: str, reserved: str | None) -> bool:
        name = path.rpartition("/")[2] if self.nested else path
        return reserved is not None and name.lower() == reserved.lower()

    def day_of(self, moment: datetime) -> date:
        """Return the day of a moment, in UTC or in local time as the layout counts days."""
        return (moment.astimezone(UTC) if self.utc_days else moment.astimezone()).date()

    def is_index(self, path: str) -> bool:
        return self._is(path, self.index_name)

    def is_log(self, path: str) -> bool:
        return self._is(path, self.log_name) or (self.log_folder is not None and path.startswith(self.log_folder))

    def is_reserved(self, path: str) -> bool:
        return self.is_index(path) or self.is_log(path)


class Source(NamedTuple):
    scope: Scope
    rules: ReadingRules

    def tier_of(self, path: str) -> tuple[int, str | None]:
        """The shared folder ranks alike wherever it is kept."""
        shared = self.scope.reach.shared
        return self.rules.tier_of("../" if shared and path.startswith(shared) else path)
