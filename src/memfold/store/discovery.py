"""The installed layouts. The built-in ones are entry points like any other."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Literal, NamedTuple

from memfold.errors import MemfoldError, UsageError
from memfold.layout.base import Layout
from memfold.notices import warn
from memfold.storage import homes
from memfold.storage.repository import is_project_memory
from memfold.storage.settings import STORE_FILE, real_path, store_settings

_GROUP = "[memfold.layouts]"


def _entry_points() -> Iterator[tuple[str, str, str]]:
    """Read directly: importing `importlib.metadata` would add half again to a cold recall."""
    for folder in sys.path:
        with suppress(OSError):
            for name in os.listdir(folder or "."):
                if name.endswith((".dist-info", ".egg-info")):
                    with suppress(OSError), open(os.path.join(folder, name, "entry_points.txt"), "rb") as file:
                        group = file.read().decode().partition(_GROUP)[2].partition("\n[")[0]
                        yield from re.findall(r"(\S+?) *= *([\w.]+):(\w+)", group)


@cache
def layouts() -> dict[str, Layout]:
    """By name, in the order in which they are tried."""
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


REGISTERED = "it is registered"


class Location(NamedTuple):
    root: Path
    layout: Layout
    reason: str
    way: Literal["named", "nearest", "default"] = "named"

    @property
    def is_default(self) -> bool:
        """Whether it is the user's own, for want of one that is named or near."""
        return self.way == "default"


def locate(path: str | os.PathLike[str] | None, layout_name: str | None) -> Location:
    chosen = layout_named(layout_name) if layout_name else None
    if path is not None:
        return at(path, chosen, "it was named")
    if variable := os.environ.get("MEMFOLD_STORE"):
        return at(variable, chosen, "MEMFOLD_STORE names it")
    here = real_path(".")
    candidates = [chosen] if chosen else list(layouts().values())
    for folder in (here, *here.parents):
        if found := _marked(folder, chosen, candidates):
            root = found.root if os.path.isfile(found.root / STORE_FILE) else found.layout.outermost_root(found.root)
            reason = f"it is the nearest store to the working directory: {found.reason}"
            return Location(root, found.layout, reason, "nearest")
    if default := _default(here, candidates):
        return default
    message = f"no {layout_name or 'memory'} store is at or above {here}. Name one with --store, or run `memfold init`."
    raise MemfoldError("no-store", message)


def _default(here: Path, candidates: Iterable[Layout]) -> Location | None:
    for layout in candidates:
        if default := layout.default_store(here):
            return Location(real_path(default.root), layout, default.reason, "default")
    return None


def own_memory_beside(location: Location) -> Location | None:
    """Return the user's own store for this project, if a checkout's project memory was found in its place."""
    if location.way != "nearest" or not is_project_memory(location.root):
        return None
    with suppress(MemfoldError):  # it was not asked for, so its faults must not stop the command
        if (own := _default(real_path("."), layouts().values())) and own.root != location.root:
            return own
    return None


def at(path: str | os.PathLike[str], chosen: Layout | None, reason: str) -> Location:
    """The store in a folder that was named. If it is missing, no other will do."""
    folder = real_path(path)
    if not os.fspath(path) or not os.path.isdir(folder):
        state = "is not a folder" if os.path.isfile(folder) else "does not exist"
        raise MemfoldError("no-store", f"the store `{path}` {state}. Check the path, or make it with `memfold init`.")
    if chosen:
        return Location(real_path(chosen.root_for(folder)), chosen, f"{reason}, with its layout")
    if found := _marked(folder, None, layouts().values()):
        return found._replace(reason=f"{reason}, and {found.reason}")
    fallback = next(layout for layout in layouts().values() if layout.is_fallback)
    return Location(folder, fallback, f"{reason}, and it has no other layout's marker")


def _marked(folder: Path, chosen: Layout | None, candidates: Iterable[Layout]) -> Location | None:
    configured = store_settings(folder).layout
    if configured and (not chosen or chosen is layout_named(configured)):
        layout = layout_named(configured)
        return _inside(folder, layout.root_for(folder), layout, f"its {STORE_FILE} sets the layout")
    for layout in candidates:
        names = layout.marker_names
        may_fit = not names or folder.name in names or any(os.path.lexists(f"{folder}/{name}") for name in names)
        root = layout.recognise(folder) if may_fit else None
        if root and (found := _inside(folder, root, layout, f"it has the {layout.name} layout's marker")):
            return found
    fallback = next((layout for layout in candidates if layout.is_fallback), None)
    if fallback and os.path.isfile(f"{folder}/{STORE_FILE}"):
        return Location(folder, fallback, f"it has a {STORE_FILE}")
    return None


def _inside(folder: Path, root: Path, layout: Layout, reason: str) -> Location | None:
    """A cloned folder cannot send memfold elsewhere by making its marker a link."""
    root = real_path(root)
    return Location(root, layout, reason) if root.is_relative_to(folder) or root == folder.parent else None


def all_stores() -> list[Location]:
    """Each layout's own stores, then those that the user has opened and that still exist."""
    found: dict[Path, Location] = {}
    for layout in layouts().values():
        for root in map(real_path, layout.installed_stores()):
            found.setdefault(root, Location(root, layout, "installed"))
    for root in homes.registered_stores():
        if root not in found and os.path.isdir(root):
            try:
                location = at(root, None, "")
                found.setdefault(location.root, location._replace(reason=REGISTERED))
            except MemfoldError as error:
                warn("skipped-store", f"skipped the store {root}: {error}")
    return list(found.values())
