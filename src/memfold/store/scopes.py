"""Find the stores that apply in a working directory: the user's, their own for this project, and the team's."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.layout.base import Layout
from memfold.notices import collecting_warnings
from memfold.storage.homes import home
from memfold.storage.repository import holds_home, is_project_memory, project_checkout_at
from memfold.storage.settings import STORE_FILE, real_path, store_settings
from memfold.store.discovery import (
    LOCAL,
    PROJECT,
    SCOPES,
    USER,
    Location,
    layout_named,
    layouts,
    marked_at,
    marked_below,
)

# Where a team's first fact goes.
_NEW_PROJECT_STORE = ".agents/memory"
_NEAREST = "nearest"


class Scopes(NamedTuple):
    """The stores that apply in a folder. Those of the user and local scopes may not exist yet."""

    # The root of the work tree or, outside any, of the enclosing store or else the folder itself.
    checkout: Path
    locations: list[Location]
    # The nearest store at or above the folder, counting a checkout's captured issues.
    nearest: Location | None
    # The store that the folder is inside.
    enclosing: Location | None
    # The store that the user's settings or harness give them when there is no other.
    default: Location | None
    # Why a store could not be found, by `nearest`, `user` or `local`.
    failures: dict[str, MemfoldError]

    def main(self) -> Location:
        """Return the store for a command that works on one."""
        return self._unless_search_failed(self.nearest) or self.default_store()

    @property
    def local(self) -> Location | None:
        return next((each for each in self.locations if each.scope == LOCAL), None)

    def default_store(self) -> Location:
        if not self.default:
            raise self.failures.get(USER) or self.failures[LOCAL]
        return self.default

    def enclosing_store(self) -> Location | None:
        return self._unless_search_failed(self.enclosing)

    def _unless_search_failed(self, location: Location | None) -> Location | None:
        if not location and _NEAREST in self.failures:
            raise self.failures[_NEAREST]
        return location

    def for_new_fact(self, scope: str) -> Location:
        """Return the store that takes a scope's new facts."""
        if scope == PROJECT:
            return self._for_team()
        if location := next((each for each in self.locations if each.scope == scope), None):
            return location
        raise self.failures.get(scope) or MemfoldError("no-store", f"no {scope} store applies here.")

    def _for_team(self) -> Location:
        claude = layout_named("claude")
        inside = [each for each in self.locations if each.scope == PROJECT and each.root.is_relative_to(self.checkout)]
        others = (each for each in inside if each.layout.takes_team_facts and each.layout.recognise(each.root))
        if len(own := [each for each in inside if each.layout is claude] or list(others)) == 1:
            return own[0]
        root = self.checkout / _NEW_PROJECT_STORE
        if holds_home(self.checkout):
            raise MemfoldError("no-project", f"{self.checkout} is not a project. Run this in the project's folder.")
        if not real_path(root).is_relative_to(self.checkout):
            raise MemfoldError("outside-store", f"{root} is a link that leads out of the project. Remove the link.")
        found = next((each for each in self.locations if each.root == real_path(root)), None)
        return found or _project_store(root, claude, self.checkout)


def scopes_at(here: Path, chosen: Layout | None = None) -> Scopes:
    """Find the stores of every scope. With a `chosen` layout, find only the one store that has it."""
    failures: dict[str, MemfoldError] = {}
    checkout = project_checkout_at(here)
    defaults = _default_stores(here, chosen, failures)
    default = defaults[0] if defaults and USER not in failures else None
    own_vault = [] if chosen else _own_vault(defaults, failures)
    with collecting_warnings():  # these may quote an untrusted store's settings, and reading a store repeats them
        marked = list(_marked_above(here, chosen, checkout, failures))
        if chosen and not marked and _NEAREST not in failures:
            marked = list(filter(None, [marked_below(here, chosen)]))
        found = marked if chosen else [*_in_project_folders(here, checkout), *marked]
    by_root: dict[Path, Location] = {}
    for location in (*defaults, *own_vault, *found):
        by_root.setdefault(location.root, location)
    nearest = by_root[marked[0].root]._replace(reason=marked[0].reason) if marked else None
    around = [by_root[each.root] for each in found if here.is_relative_to(each.root) or not _is_project_folder(each)]
    enclosing = max(around, key=lambda each: len(each.root.parts), default=None)
    top = checkout or (enclosing.root if enclosing and here.is_relative_to(enclosing.root) else here)
    locations = sorted(by_root.values(), key=lambda each: SCOPES.index(str(each.scope)))
    scopes = Scopes(top, locations, nearest, enclosing, default, failures)
    if not chosen:
        return scopes
    if not (nearest or default or failures):
        message = f"no {chosen.name} store is at or above {here}. Name one with --store, or run `memfold init`."
        raise MemfoldError("no-store", "AGENT_MEMORY_VAULT is not set, and " * (chosen.name == "agent-vault") + message)
    return scopes._replace(locations=[scopes.main()], enclosing=nearest)


def _default_stores(here: Path, chosen: Layout | None, failures: dict[str, MemfoldError]) -> list[Location]:
    found = []
    for layout in [chosen] if chosen else layouts().values():
        try:
            if default := layout.default_store(here):
                found.append(Location(real_path(default.root), layout, default.reason, "default", layout.default_scope))
        except MemfoldError as error:
            failures[layout.default_scope] = error
    return found


def _own_vault(defaults: list[Location], failures: dict[str, MemfoldError]) -> list[Location]:
    """Return the vault that memfold keeps for a user who has named none."""
    if USER in failures or any(each.scope == USER for each in defaults):
        return []
    root = real_path(home("data") / "vault" / "agent")
    return [Location(root, layout_named("agent-vault"), "it is memfold's own vault", "default", USER)]


def _marked_above(
    here: Path, chosen: Layout | None, checkout: Path | None, failures: dict[str, MemfoldError]
) -> Iterator[Location]:
    """Yield the nearest store at or above `here`. A project folder hides no other store, so the search goes on."""
    for folder in (here, *here.parents):
        try:
            for found in marked_at(folder, chosen):
                is_set_up = os.path.isfile(found.root / STORE_FILE)
                is_above_checkout = checkout and not folder.is_relative_to(checkout)
                if is_above_checkout and not (is_set_up or found.layout.encloses_repositories):
                    continue
                root = found.root if is_set_up else found.layout.outermost_root(found.root)
                reason = f"it is the nearest store to the working directory: {found.reason}"
                location = Location(root, found.layout, reason, found.way, PROJECT)
                if not _is_project_folder(location):
                    yield location
                    return
                yield location._replace(checkout=checkout if checkout and root.is_relative_to(checkout) else None)
        except MemfoldError as error:
            failures[_NEAREST] = _without_untrusted_text(error, folder)
            return


def _without_untrusted_text(error: MemfoldError, folder: Path) -> MemfoldError:
    """Replace an error that may quote an untrusted settings file, since `context` would pass it on to an agent."""
    from memfold.store.trust import is_trusted

    if is_trusted(Location(folder, layout_named("plain"), "", "found")):
        return error
    problem = f"{folder / STORE_FILE} came with the repository, and cannot be used"
    return MemfoldError(error.code, f"{problem}. To see why, name that folder with --store.")


def _in_project_folders(here: Path, checkout: Path | None) -> Iterator[Location]:
    """Yield the stores in the usual folders, from `here` up to the root of the project."""
    for folder in (here, *here.parents):
        if holds_home(folder):  # there, `.claude` holds the user's own settings
            return
        for layout in layouts().values():
            for root in (root for pattern in layout.project_folders for root in _matching(folder, pattern)):
                if real_path(root).is_relative_to(checkout or folder):
                    yield _project_store(root, layout, checkout or folder)
        if folder == checkout:
            return


def _matching(folder: Path, pattern: str) -> list[Path]:
    fixed = pattern.partition("/*")[0]
    if not os.path.isdir(f"{folder}/{fixed}"):
        return []
    return [folder / fixed] if fixed == pattern else sorted(filter(os.path.isdir, folder.glob(pattern)))


def _project_store(folder: Path, usual: Layout, checkout: Path) -> Location:
    """Return the store in a project folder. It has the `usual` layout, unless its settings or marker show another."""
    root, layout = real_path(folder), usual
    try:
        marked = next((each for each in marked_at(root) if each.root == root), None)
    except MemfoldError:  # reading the store will report it
        marked = None
    if marked and (not marked.layout.is_fallback or store_settings(root).layout):
        layout = marked.layout
    reason = "teams keep memory in this folder"
    return Location(root, layout, reason, "found" if root == folder else "linked", PROJECT, checkout)


def _is_project_folder(location: Location) -> bool:
    return any(location.root.match(pattern) for layout in layouts().values() for pattern in layout.project_folders)


def is_read_by_team(location: Location) -> bool:
    """Private notes are usual in project memory, and in a vault of the user's own that they are working in."""
    from memfold.store.trust import is_own

    if location.scope != PROJECT or is_project_memory(location.root):
        return False
    return _is_project_folder(location) or not is_own(location)
