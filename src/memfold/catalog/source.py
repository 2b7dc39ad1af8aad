"""What a catalog needs to know about a store: which files it has, and its layout's rules for reading them."""

import re
from typing import TYPE_CHECKING, Literal, NamedTuple

from memfold.markdown.syntax import MARKDOWN, Syntax
from memfold.storage.scope import Scope

if TYPE_CHECKING:
    from datetime import date, datetime

    from memfold.markdown.note import Note

TitleSource = Literal["label", "opening-heading", "first-heading", "name"]


def _matches(pattern: str | None, path: str) -> bool:
    return pattern is not None and bool(re.match(pattern, path, re.IGNORECASE))


class Naming:
    """What notes are called, in a layout whose wikilinks use titles, aliases and other names before file names.

    A catalog is rebuilt when the attributes of its `Naming` change, so they must be plain values.
    """

    def title_in(self, path: str) -> str | None:
        """Return the title that a file's name gives, for a note whose header has none."""
        return None

    def day_in(self, path: str) -> "date | None":
        """Return the day that a file's name gives."""
        return None

    def identifier(self, note: "Note") -> str | None:
        """Return the name that a link matches before any title."""
        return None

    def other_names(self, note: "Note") -> list[str]:
        """Return the names that a note has besides its aliases. A link matches both after any title."""
        return []

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"

    def __eq__(self, other: object) -> bool:
        return repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))


class ReadingRules(NamedTuple):
    """How a layout's files are read. File and folder names match in any letter case."""

    # The names of the index file, which lists notes, and of the log, which records changes.
    index_name: str | None = None
    log_name: str | None = None
    # The folder that holds archived logs.
    log_folder: str | None = None
    # Whether those names are reserved in every folder, or only at the root.
    nested: bool = False
    # Where to look for a title, in order, when the header has none. The file name is the last resort.
    titles: tuple[TitleSource, ...] = ("opening-heading",)
    # Whether days are counted in UTC, or in local time.
    utc_days: bool = False
    # Folders whose notes rank below the rest.
    minor_folders: tuple[str, ...] = ()
    # Whether a wikilink may refer to a note by its `name` field.
    links_by_name: bool = False
    # Whether a Markdown link must give the exact path, letter case included.
    exact_paths: bool = False
    # Whether a note's opening heading is an alias, even if the note has another title.
    headings_name: bool = False
    # Whether `status: deprecated` retires a note. Elsewhere it may describe the note's subject.
    deprecates: bool = False
    syntax: Syntax = MARKDOWN
    naming: Naming | None = None
    # A pattern for the passages that a tool generates in a file of many facts. Their entries count as archived.
    generated_text: str | None = None

    # The patterns below are regular expressions that match the start of a path, in any letter case.
    # The files that hold many facts, as (path pattern, heading pattern, type of the entries). The first match counts.
    entries: tuple[tuple[str, str, str], ...] = ()
    # Files that rank below the rest, and whose links are not checked, such as a tool's stock pages.
    minor_files: str | None = None
    # Where retired notes are kept.
    archive: str | None = None
    # Where a folder is a bundle: a note that is named after the folder, and that note's attachments.
    bundles: str | None = None
    # The order in which search hits are shown, as (tier name, path pattern).
    tiers: tuple[tuple[str, str], ...] = ()

    def has_entries(self, path: str) -> bool:
        """Return whether the file holds many facts, each of which is indexed as a separate entry."""
        return any(_matches(pattern, path) for pattern, _, _ in self.entries)

    def type_of_entry(self, path: str, heading: str) -> str | None:
        matching = (
            type
            for pattern, heading_pattern, type in self.entries
            if _matches(pattern, path) and re.search(heading_pattern, heading, re.IGNORECASE)
        )
        return next(matching, None)

    def is_archived(self, path: str) -> bool:
        return _matches(self.archive, path)

    def owners_of(self, path: str) -> list[str]:
        """Return the path of the note that this file would be an attachment of, if any. That note may not exist."""
        folder = path.rpartition("/")[0]
        owner = f"{folder}/{folder.rpartition('/')[2]}.md"
        return [owner] if owner != path and _matches(self.bundles, path) else []

    def tier_of(self, path: str) -> tuple[int, str | None]:
        """Return the position and name of the file's tier, or `(0, None)` if it is in none."""
        return next(
            ((rank, name) for rank, (name, pattern) in enumerate(self.tiers) if _matches(pattern, path)), (0, None)
        )

    def is_minor(self, path: str) -> bool:
        """Return whether the file ranks below the rest."""
        if _matches(self.minor_files, path):
            return True
        return bool(self.minor_folders) and not set(path.lower().split("/")[:-1]).isdisjoint(self.minor_folders)

    def _has_name(self, path: str, reserved: str | None) -> bool:
        name = path.rpartition("/")[2] if self.nested else path
        return reserved is not None and name.lower() == reserved.lower()

    def day_of(self, moment: "datetime") -> "date":
        """Return the day of a moment, in UTC or in local time as the layout counts days."""
        from datetime import UTC  # this module loads before the early sweep can start

        return (moment.astimezone(UTC) if self.utc_days else moment.astimezone()).date()

    def is_index(self, path: str) -> bool:
        return self._has_name(path, self.index_name)

    def is_log(self, path: str) -> bool:
        return self._has_name(path, self.log_name) or (self.log_folder is not None and path.startswith(self.log_folder))

    @property
    def has_hubs(self) -> bool:
        """Whether a note that lists others extends the index, as it does where a store has only one."""
        return bool(self.index_name) and not self.nested

    def is_reserved(self, path: str) -> bool:
        """Return whether the file is an index or a log, and so is not a note."""
        return self.is_index(path) or self.is_log(path)


class Source(NamedTuple):
    """A store as a catalog sees it."""

    scope: Scope
    rules: ReadingRules

    def tier_of(self, path: str) -> tuple[int, str | None]:
        """Return a file's tier. The shared folder has the same tier whether it is inside the store or outside."""
        shared = self.scope.reach.shared
        return self.rules.tier_of("../" if shared and path.startswith(shared) else path)
