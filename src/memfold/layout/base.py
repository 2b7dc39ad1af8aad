"""The base class of layouts, and helpers for recognising a store.

A package adds a layout by subclassing `Layout` and listing it under the `memfold.layouts` entry point. Every command
imports every layout, so keep that module's imports light. What a write needs belongs in the `Planner`, which is
imported on demand.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from memfold.catalog.source import ReadingRules
from memfold.markdown.text import readable_text
from memfold.storage.scope import Reach, Scope
from memfold.storage.settings import real_path

if TYPE_CHECKING:
    from memfold.layout.planner import Planner


class DefaultStore(NamedTuple):
    """The store to use when none is named or found. If it does not exist, the first write creates it."""

    root: Path
    reason: str


class Layout:
    """A convention for arranging notes in a folder: how to recognise such a folder, and how to read it."""

    # Layouts are tried in ascending order, both to recognise a folder and to find a default store.
    precedence = 50
    reading = ReadingRules()
    # Whether to use this layout for a folder that the user names and no other layout recognises.
    is_fallback = False
    # `recognise` is called only for a folder that contains, or has, one of these names. If empty, for every folder.
    marker_names: tuple[str, ...] = ()
    # How many levels below the working directory to look for a store, when this layout is asked for by name.
    search_depth = 0
    # The folders in which teams commit stores of this layout, as patterns from any folder of a repository.
    project_folders: tuple[str, ...] = ()
    # Whether `--all`, when it names this layout, means only `installed_stores`, and no other folder of the same form.
    all_means_installed = False
    # Whether `--scope project` may write to such a folder, in a repository that has no `claude` store.
    takes_team_facts = False
    # Whether a store that only its marker identifies is also the memory of the repositories inside it.
    encloses_repositories = True
    # The scope of the store that `default_store` gives.
    default_scope = "local"
    # Commands that everyday use of this layout needs, in addition to the common ones.
    extra_commands: tuple[str, ...] = ()
    # The MCP descriptions of `remember` and its `text` argument, for a layout whose notes are not facts.
    remember_wording: tuple[str, str] | None = None
    # Whether to refuse writes when the store is in an employer's cloud folder.
    is_personal = False
    # Whether notes count as private unless they are marked public.
    is_private = False
    # A pattern for the paths of pages that collect items. Two machines' versions of one are merged item by item.
    list_pages: str | None = None
    # The layout's subclasses of `Verbs` and `ImportRules`, as "module:Class". Each class name must end with the name of
    # its base class. They are imported on first use.
    extensions: tuple[str, ...] = ()

    def __init__(self, name: str) -> None:
        self.name = name

    def planner(self) -> type["Planner"]:
        raise NotImplementedError

    def recognise(self, folder: Path) -> Path | None:
        """Return the store's root if `folder` has this layout's marker, and None otherwise."""
        return None

    def resembles(self, folder: Path) -> bool:
        """Whether a folder without a marker has this layout. It may read files, since only a named folder is asked."""
        return False

    def reading_at(self, root: Path) -> ReadingRules:
        """Return the rules for one store, where they depend on its own tool's settings. Every command calls this."""
        return self.reading

    def root_for(self, folder: Path) -> Path:
        """Return the store's root, given that `folder` has this layout. The marker may be missing."""
        return self.recognise(folder) or folder

    def outermost_root(self, root: Path) -> Path:
        """Return the root of the whole store, since a marker above the working directory may be a subfolder's."""
        return root

    def default_store(self, working_directory: Path) -> DefaultStore | None:
        return None

    def installed_stores(self) -> Iterable[Path]:
        """Return the stores of this layout that are in known locations on this machine."""
        return ()

    def is_harness_workspace(self, root: Path) -> bool:
        """Whether one of the user's harnesses keeps its own memory here, which makes the store the user's."""
        return root in map(real_path, self.installed_stores())

    def former_store(self, project: Path, former: Path) -> Path | None:
        """Return the default store that a project had at a former path, or None unless that depends on the path."""
        return None

    def stranded_stores(self, project: Path) -> list[Path]:
        """List the default stores whose project's folder is gone, with those likeliest to be this project's first."""
        return []

    def project_of(self, root: Path) -> Path | None:
        """Return the checkout that the store's notes are about, or None unless it is known for certain."""
        return None

    def projects_using(self, root: Path) -> list[Path]:
        """Return the projects for which a harness is known to use this store as that project's own."""
        return []

    def write_areas(self, root: Path) -> list[Path]:
        """Return the folders that a write locks and may change."""
        return [root]

    def reach(self, root: Path, options: Mapping[str, Any], allowed: Sequence[Path]) -> Reach:
        """Return which files belong to the store. By default, all Markdown files under the root do.

        `allowed` lists the folders outside the store that the user's configuration permits.
        """
        return Reach()

    def warn_of_unsearched(self, query: str, scope: Scope) -> None:
        """Warn if files that are beside the store's own, and are not searched, match a query that found too little."""

    def synonyms(self, query: str, scope: Scope) -> list[str]:
        """Return the store's other names for the things that a query mentions."""
        return []


def header_has(text: str | None, key: str) -> bool:
    """Tell whether the text's header has a value for `key`, without importing the YAML parser."""
    header = re.match(r"\s*---\s*\n(.*?)(?:^---|\Z)", text or "", re.DOTALL | re.MULTILINE)
    return bool(header and re.search(rf"^{key}:[ \t]*\S", header[1], re.MULTILINE | re.IGNORECASE))


def declares_okf_version(folder: Path) -> bool:
    """Tell whether the folder's index declares it to be an OKF bundle.

    An exported store keeps its folders, so it still has the marker of its old layout.
    """
    return header_has(read_start(folder / "index.md"), "okf_version")


def read_start(file: Path | str, size: int = 8192) -> str | None:
    """Return the first `size` bytes of a file as text, or None if it is missing or unreadable."""
    try:
        if not os.path.isfile(file):
            return None
        with open(file, "rb") as stream:
            return readable_text(stream.read(size)).removeprefix("\ufeff")
    except OSError:
        return None
