"""Turning a set-up into the stores that take part in a sync."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from memfold.storage.projects import Project
from memfold.store.discovery import layout_named
from memfold.sync import projects
from memfold.sync.engine import Member
from memfold.sync.projects import Description
from memfold.sync.setup import ProjectEntry, Setup, all_setups
from memfold.sync.snapshot import PROJECTS, STORE_FOLDER, USER_FOLDER, encoded
from memfold.sync.state import location_of


def members_of(setup: Setup, described: Mapping[str, Description], current: Project | None) -> Iterator[Member]:
    """Yield the stores to sync, and give each project its key. A store that has a remote of its own is left to that."""
    root, layout = Path(setup.store), layout_named(setup.layout)
    if not setup.has_scopes:
        yield Member(STORE_FOLDER, location_of(root, layout), STORE_FOLDER)
        return
    apart = {each.store for each in all_setups() if not each.has_scopes}
    if setup.store not in apart:
        yield Member(USER_FOLDER, location_of(root, layout), USER_FOLDER)
    described = dict(described)
    for id, entry in setup.projects.items():
        if entry.store in apart or projects.status_of(id, entry) != "synced":
            continue
        is_current = current is not None and current.id == id
        if (entry.key not in described or is_current) and not _update_description(entry, described):
            continue
        location = location_of(Path(entry.store), layout_named(entry.layout))
        yield Member(id, location, f"{PROJECTS}/{entry.key}", encoded(described[entry.key]._asdict()))


def _update_description(entry: ProjectEntry, described: dict[str, Description]) -> bool:
    """Find the project among the described ones, or add it. Return False if it cannot be recognised elsewhere."""
    root = Path(entry.path)
    if not (own := projects.describe(root) if os.path.isdir(root) else None):
        return False
    entry.addresses = own.main
    if entry.key not in described:
        entry.key = projects.matching_key(root, own, described) or entry.key or own.key
    known = described.setdefault(entry.key, own)
    if own.main and set(own.main).isdisjoint(known.addresses) and set(own.addresses).isdisjoint(known.main):
        # It has gained a remote, or moved to another, and its new clones will have only that one.
        main, addresses = sorted({*known.main, *own.main}), sorted({*known.addresses, *own.addresses})
        described[entry.key] = known._replace(main=main, addresses=addresses)
    return True
