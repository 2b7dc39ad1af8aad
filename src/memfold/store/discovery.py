"""Load the installed layouts, and tell which of them a folder has. The built-in ones are entry points too."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Literal, NamedTuple

from memfold.errors import MemfoldError, UsageError
from memfold.layout.base import Layout
from memfold.notices import some_of, warn
from memfold.storage import homes
from memfold.storage.homes import USERS_FOLDER
from memfold.storage.repository import current_worktree_of
from memfold.storage.scope import is_ignored_by_default
from memfold.storage.settings import STORE_FILE, real_path, store_settings

USER, LOCAL, PROJECT = SCOPES = ("user", "local", "project")
# What --scope means within a tiered store.
TIERS = ("local", "shared", "both")
_GROUP = "[memfold.layouts]"


def _entry_points() -> Iterator[tuple[str, str, str]]:
    """Read the entry points directly, since importing `importlib.metadata` would make a cold recall 50% slower."""
    for folder in sys.path:
        with suppress(OSError):
            for name in os.listdir(folder or "."):
                if name.endswith((".dist-info", ".egg-info")):
                    with suppress(OSError), open(os.path.join(folder, name, "entry_points.txt"), "rb") as file:
                        group = file.read().decode().partition(_GROUP)[2].partition("\n[")[0]
                        yield from re.findall(r"(\S+?) *= *([\w.]+):(\w+)", group)


@cache
def layouts() -> dict[str, Layout]:
    """Return the layouts by name, in the order in which they are tried."""
    found: dict[str, Layout] = {}
    for name, module, attribute in _entry_points():
        try:
            found.setdefault(name, getattr(import_module(module), attribute)(name))
        except Exception as error:  # someone else's package can fail in any way, and must not stop every command
            warn("bad-layout", f"the layout `{name}` cannot be loaded ({error!r}). Repair or uninstall its package.")
    return dict(sorted(found.items(), key=lambda item: (item[1].precedence, item[0])))


def layout_named(name: str) -> Layout:
    try:
        return layouts()[name.lower()]
    except KeyError:
        choices = ", ".join(sorted(layouts()))
        raise UsageError("unknown-layout", f"there is no layout `{name}`. Choose one of: {choices}.") from None


class Location(NamedTuple):
    """Where a store is, and how it was found."""

    root: Path
    layout: Layout
    reason: str
    # `default` is a store that the user's own settings or harness choose. The ways after it may give anyone's store.
    # A `linked` one was found through a symlink, so git cannot say whether its files came with the repository.
    way: Literal["named", "default", "found", "linked", "registered"] = "named"
    # user, local or project. A named store has none, and nor has one of another project.
    scope: str | None = None
    # The checkout that its notes are about, where that follows from how it was found.
    checkout: Path | None = None

    @property
    def is_default(self) -> bool:
        return self.way == "default"

    @property
    def is_chosen_by_user(self) -> bool:
        return self.way in ("named", "default")

    @property
    def belongs_to_a_user(self) -> bool:
        """Whether it is the store of one of an application's users, however it was named or found."""
        return homes.belongs_to_a_user(self.root)

    def project(self) -> Path | None:
        """Return the checkout that the notes are about. Of several worktrees, it is the one that the user is in."""
        if self.belongs_to_a_user:
            return None
        project = self.checkout or self.layout.project_of(self.root)
        return project and current_worktree_of(project)


def named_store(path: str | os.PathLike[str] | None, layout_name: str | None) -> Location | None:
    """Return the store that `path` or MEMFOLD_STORE names, if either does."""
    chosen = layout_named(layout_name) if layout_name else None
    if path is not None:
        return at(path, chosen, "it was named")
    variable = os.environ.get("MEMFOLD_STORE")
    return at(variable, chosen, "MEMFOLD_STORE names it") if variable else None


def at(path: str | os.PathLike[str], chosen: Layout | None, reason: str, *, is_guess: bool = False) -> Location:
    """Return the store in a folder that was named. A missing folder is an error.

    A guess goes by markers alone, and does not read the notes to see which layout they resemble.
    """
    folder = real_path(path)
    if not os.fspath(path) or not os.path.isdir(folder):
        state = "is not a folder" if os.path.isfile(folder) else "does not exist"
        raise MemfoldError("no-store", f"the store `{path}` {state}. Check the path, or make it with `memfold init`.")
    if folder.name.lower() == USERS_FOLDER:
        message = f"{folder} holds every user's memory, and is not a store. Name {folder.parent}, and a user."
        raise UsageError("bad-usage", message)
    if chosen:
        return Location(real_path(chosen.root_for(folder)), chosen, f"{reason}, with its layout")
    if found := next(marked_at(folder, is_named=not is_guess), None):
        return found._replace(reason=f"{reason}, and {found.reason}", way="named")
    fallback = next(layout for layout in layouts().values() if layout.is_fallback)
    return Location(folder, fallback, f"{reason}, and it has no other layout's marker")


def marked_at(folder: Path, chosen: Layout | None = None, *, is_named: bool = False) -> Iterator[Location]:
    """Yield the stores whose settings file or layout's marker is in this folder, the best match first."""
    if homes.belongs_to_a_user(folder):
        from memfold.storage.users import read_record

        if record := read_record(folder):
            yield Location(folder, layout_named(record.layout), "it is one user's", "found")
            return
    configured = store_settings(folder).layout
    if configured and (not chosen or chosen is layout_named(configured)):
        layout = layout_named(configured)
        yield from filter(None, [_inside(folder, layout.root_for(folder), layout, f"its {STORE_FILE} sets the layout")])
        return
    candidates = [chosen] if chosen else layouts().values()
    for layout in candidates:
        names = layout.marker_names
        may_fit = not names or folder.name in names or any(os.path.lexists(f"{folder}/{name}") for name in names)
        root = layout.recognise(folder) if may_fit else None
        if root and (found := _inside(folder, root, layout, f"it has the {layout.name} layout's marker")):
            yield found
        elif is_named and layout.resembles(folder):
            yield Location(folder, layout, f"its notes follow the {layout.name} layout", "found")
    fallback = next((layout for layout in candidates if layout.is_fallback), None)
    if fallback and os.path.isfile(f"{folder}/{STORE_FILE}"):
        yield Location(folder, fallback, f"it has a {STORE_FILE}", "found")


def marked_below(folder: Path, layout: Layout) -> Location | None:
    """Return the store that is within the layout's `search_depth` below a folder. Refuse to choose among several."""
    found: dict[Path, Location] = {}
    level = [folder]
    for _ in range(layout.search_depth):
        level = [each for parent in level if parent not in found for each in _subfolders(parent)]
        for each in level:
            with suppress(MemfoldError):  # an unrelated folder's settings must not stop the search
                found |= {location.root: location for location in marked_at(each, layout)}
    if len(found) > 1:
        problem = f"several {layout.name} stores are below {folder}: {some_of(sorted(map(str, found)))}"
        raise MemfoldError("ambiguous", f"{problem}. Run this in one of them.")
    reason = f"it is the only {layout.name} store below the working directory"
    return next((each._replace(reason=reason, scope=PROJECT) for each in found.values()), None)


def _subfolders(folder: Path) -> list[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        names = [each.name for each in entries if each.is_dir(follow_symlinks=False)]
        return [folder / name for name in names if not is_ignored_by_default(name)]
    return []


def _inside(folder: Path, root: Path, layout: Layout, reason: str) -> Location | None:
    """Ignore a marker that is a link to elsewhere, so that a cloned folder cannot point memfold at other files."""
    real = real_path(root)
    is_inside = real.is_relative_to(folder) or real == folder.parent
    return Location(real, layout, reason, "found" if real == root else "linked") if is_inside else None


def all_stores(*, is_guess: bool = False) -> list[Location]:
    """List the stores that harnesses keep, and then the registered ones that still exist."""
    found: dict[Path, Location] = {}
    for layout in layouts().values():
        for root in map(real_path, layout.installed_stores()):
            found.setdefault(root, Location(root, layout, "a harness keeps it", "default"))
    for root in homes.registered_stores():
        if root not in found and os.path.isdir(root) and USERS_FOLDER not in root.parts:
            try:
                location = at(root, None, "", is_guess=is_guess)
                found.setdefault(location.root, location._replace(reason="it is registered", way="registered"))
            except MemfoldError as error:
                warn("skipped-store", f"skipped the store {root}: {error}")
    return list(found.values())
