"""What a catalog is told about a store: where it is, and its layout's reading rules."""

from typing import Literal, NamedTuple

from memfold.storage.scope import Scope

TitleSource = Literal["label", "opening-heading", "first-heading", "name"]


class ReadingRules(NamedTuple):
    """How a layout's files are read. File and folder names match in any letter case."""

    # The files that list notes and record changes. They are not notes.
    index_name: str | None = None
    log_name: str | None = None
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

    def is_minor(self, path: str) -> bool:
        return bool(self.minor_folders) and not set(path.lower().split("/")[:-1]).isdisjoint(self.minor_folders)

    def _is(self, path: str, reserved: str | None) -> bool:
        name = path.rpartition("/")[2] if self.nested else path
        return reserved is not None and name.lower() == reserved.lower()

    def is_index(self, path: str) -> bool:
        return self._is(path, self.index_name)

    def is_log(self, path: str) -> bool:
        return self._is(path, self.log_name)

    def is_reserved(self, path: str) -> bool:
        return self.is_index(path) or self.is_log(path)


class Source(NamedTuple):
    scope: Scope
    rules: ReadingRules
