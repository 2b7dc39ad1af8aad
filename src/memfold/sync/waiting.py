"""Telling quickly whether the remote has notes for a project that this machine has not synced yet.

Every command of a user who syncs asks this, so it reads only the set-up and a small copy of the remote's descriptions.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memfold.storage.homes import SYNCED_SCOPES
from memfold.storage.projects import Project
from memfold.sync import records
from memfold.sync.setup import load_setup

if TYPE_CHECKING:
    from memfold.sync.projects import Description

_FILE = "projects.json"


def save_descriptions(folder: Path, described: Mapping[str, "Description"]) -> None:
    fields = {key: list(each) for key, each in described.items()}
    if fields != _load(folder):
        records.save(folder / _FILE, {"projects": fields})


def has_waiting_notes(project: Project) -> bool:
    setup = load_setup(SYNCED_SCOPES) if project.is_repository else None
    if not setup or project.id in setup.projects or not (known := _load(setup.folder)) or project.disabled_at:
        return False
    from memfold.sync.projects import Description, describe, is_in_remote

    own = describe(project.root)
    return bool(own and is_in_remote(project.root, own, {key: Description(*each) for key, each in known.items()}))


def _load(folder: Path) -> dict[str, list[Any]]:
    return records.load(folder / _FILE, lambda fields: dict(fields["projects"]), "Delete it.") or {}
