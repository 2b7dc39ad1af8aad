"""Start to check the stores' files before the code that needs the result has been imported."""

import os
from contextlib import suppress

from memfold.storage import homes, sweep
from memfold.storage.scope import Scope
from memfold.storage.settings import real_path, store_settings
from memfold.store import discovery

# In bytes. The notes of a smaller catalog are swept in about the time that it takes to start a child process.
_LARGE_CATALOG = 2_000_000
# An application has a catalog for each user. To check more of them would cost more than the child process does.
_MAX_CHECKED = 200


def sweep_early(path: str | None, layout_name: str | None, *, every: bool = False) -> None:
    """Sweep the likely stores in a child process, or with `every` all stores. The caller must have no threads yet."""
    if _may_have_large_catalog():
        sweep.start_early(lambda: _likely_files(path, layout_name, every))


def _may_have_large_catalog() -> bool:
    with suppress(OSError, RuntimeError), os.scandir(homes.home("cache") / "catalogs") as entries:  # none, or no home
        for count, entry in enumerate(entries):
            with suppress(OSError):
                if count == _MAX_CHECKED or os.path.getsize(f"{entry.path}/{homes.TABLES}") > _LARGE_CATALOG:
                    return True
    return False


def _likely_files(path: str | None, layout_name: str | None, every: bool) -> list[Scope]:
    locations = discovery.all_stores(is_guess=True) if every else []
    if named := discovery.named_store(path, layout_name):
        locations.append(named)
    else:
        from memfold.store.scopes import scopes_at

        locations += scopes_at(real_path(".")).locations
    return list(map(_files_of, {each.root: each for each in locations}.values()))


def _files_of(location: discovery.Location) -> Scope:
    root, settings = location.root, store_settings(location.root)
    return Scope(root, settings.ignore, settings.include, (), location.layout.reach(root, settings.options, ()))
