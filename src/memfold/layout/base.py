"""What a layout is. A package adds one by subclassing `Layout` under the `memfold.layouts` entry point.

Every command loads every layout to recognise its store, so a `Layout` imports little. What it takes to
write lives in its `Planner`, which is loaded on demand.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from memfold.catalog.source import ReadingRules
from memfold.markdown.text import readable_text
from memfold.storage.scope import Reach, Scope

if TYPE_CHECKING:
    from memfold.layout.planner import Planner


class DefaultStore(NamedTuple):
    """A store to use when no folder names one. If it is missing, the first write makes it."""

    root: Path
    reason: str


class Layout:
    # Layouts are tried in rising order, for markers and for default stores.
    precedence = 50
    reading = ReadingRules()
    # Whether this layout takes a named folder that no other recognises.
    is_fallback = False
    # `recognise` is asked only about a folder that has, or is called, one of these names. With none, about all.
    marker_names: tuple[str, ...] = ()
    # The commands that daily work needs here, beyond those of every store.
    extra_commands: tuple[str, ...] = ()
    # How MCP describes `remember` and its `text`, where a note is something other than a fact.
    remember_wording: tuple[str, str] | None = None
    # Whether a store must stay out of an employer's hands, and whether it is meant for one person's eyes.
    is_personal = False
    is_private = False

    # Where it does more than answer questions: its subclasses of `Verbs` and `ImportRules`, as "module:Class". Each
    # name ends in that of its base class. It is imported when a command needs it.
    extensions: tuple[str, ...] = ()

    def __init__(self, name: str) -> None:
        self.name = name

    def planner(self) -> type["Planner"]:
        raise NotImplementedError

    def recognise(self, folder: Path) -> Path | None:
        """The store's root, at or under `folder`, if `folder` has this layout's marker."""
        return None

    def root_for(self, folder: Path) -> Path:
        """The store's root when `folder` is said to have this layout, marker or not."""
        return self.recognise(folder) or folder

    def outermost_root(self, root: Path) -> Path:
        """The whole store, where a marker met on the way up from the working directory may be a part's."""
        return root

    def default_store(self, working_directory: Path) -> DefaultStore | None:
        return None

    def installed_stores(self) -> Iterable[Path]:
        """The stores on this machine that can be found without being told."""
        return ()

    def project_of(self, root: Path) -> Path | None:
        """The checkout that the store's notes are about, if that can be known. Never a guess."""
        return None

    def projects_using(self, root: Path) -> list[Path]:
        """The projects that a harness is known to have given this store to, each as if it were its own."""
        return []

    def write_areas(self, root: Path) -> list[Path]:
        return [root]

    def reach(self, root: Path, options: Mapping[str, Any], allowed: Sequence[Path]) -> Reach:
        """Which files count, if not just the Markdown under the root. `allowed` are the user's outside folders."""
        return Reach()

    def synonyms(self, query: str, scope: Scope) -> list[str]:
        """Other names, known to the store, for what a query mentions."""
        return []


def header_has(text: str | None, key: str) -> bool:
    header = re.match(r"\s*---\s*\n(.*?)(?:^---|\Z)", text or "", re.DOTALL | re.MULTILINE)
    return bool(header and re.search(rf"^{key}:[ \t]*\S", header[1], re.MULTILINE | re.IGNORECASE))


def declares_okf_version(folder: Path) -> bool:
    """An exported store keeps its folders, and so its old layout's marker. Its index says what it is now."""
    return header_has(read_start(folder / "index.md"), "okf_version")


def read_start(file: Path, size: int = 8192) -> str | None:
    """The start of a file, for a look at its marker. None if it is not there to be read."""
    try:
        if not file.is_file():
            return None
        with file.open("rb") as stream:
            return readable_text(stream.read(size)).removeprefix("\ufeff")
    except OSError:
        return None
