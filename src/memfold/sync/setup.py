"""What the user has set up to be synced, and how the last sync went.

A set-up is a file in the configuration folder. Its name is `scopes`, or the key of the one store that it syncs. Its
git data and its `State` are in a folder of that name in the state folder.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from memfold.errors import MemfoldError
from memfold.markdown.dates import utc_stamp
from memfold.storage import disk, homes
from memfold.storage.homes import SYNCED_SCOPES, sync_setup_file
from memfold.sync import records

_LOCK_TIMEOUT = 600


@dataclass
class ProjectEntry:
    """A project whose local scope is synced or, if `excluded`, kept back. `key` names its folder in the remote."""

    path: str
    store: str
    layout: str
    addresses: list[str]
    key: str = ""
    excluded: bool = False

    @property
    def names(self) -> set[str]:
        """What the user may call it: its folder's name, and the last part of each address."""
        return {Path(self.path).name, *(address.rpartition("/")[2] for address in self.addresses)}


class LastSync(NamedTuple):
    """When a sync last succeeded and, if one has failed since, when and why. Times are UTC."""

    time: str | None = None
    failed_at: str | None = None
    failure: str | None = None
    held_count: int = 0
    # The paths of the files that were held back, by `user`, `store` or a project's id.
    held: Mapping[str, Sequence[str]] = {}


@dataclass
class Setup:
    """`store` is the one store that is synced or, with `has_scopes`, that of the user scope."""

    remote: str
    has_scopes: bool
    store: str
    layout: str
    # By each project's id.
    projects: dict[str, ProjectEntry] = field(default_factory=dict)
    # The names that were excluded before this machine knew a project of that name.
    excluded_names: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return SYNCED_SCOPES if self.has_scopes else homes.key_of(Path(self.store))

    @property
    def folder(self) -> Path:
        return homes.home("state") / "sync" / self.name

    @property
    def roots(self) -> set[Path]:
        """The stores that it syncs."""
        return {Path(self.store), *(Path(each.store) for each in self.projects.values() if not each.excluded)}

    def save(self) -> None:
        homes.private_folder("config", sync_setup_file(self.name).parent.name)
        if self != load_setup(self.name):
            records.save(sync_setup_file(self.name), vars(self))

    def last_sync(self) -> LastSync:
        with suppress(MemfoldError):
            return records.load(self.folder / "last.json", lambda fields: LastSync(**fields), "") or LastSync()
        return LastSync()

    def record_sync(self, failure: str | None, held: Mapping[str, Sequence[str]]) -> None:
        now = utc_stamp(datetime.now(UTC))
        last = (
            self.last_sync()._replace(failed_at=now, failure=failure)
            if failure
            else LastSync(now, held_count=sum(map(len, held.values())), held=held)
        )
        self._save_last(last)

    def held_files(self) -> list[Path]:
        """List the files that the last sync held back."""
        return [self._root_of(name) / path for name, paths in self.last_sync().held.items() for path in paths]

    def drop_missing_held_files(self) -> None:
        """Take the names of files that are gone out of the record of the last sync, since a purge leaves no name."""
        last = self.last_sync()
        held = {
            name: [path for path in paths if os.path.lexists(self._root_of(name) / path)]
            for name, paths in last.held.items()
        }
        if held != last.held:
            self._save_last(last._replace(held_count=sum(map(len, held.values())), held=held))

    def _root_of(self, name: str) -> Path:
        return Path(self.projects[name].store if name in self.projects else self.store)

    def _save_last(self, last: LastSync) -> None:
        with suppress(OSError):  # a full disk must not hide the failure that it caused
            records.save(self.folder / "last.json", last._asdict())


def load_setup(name: str) -> Setup | None:
    def parse(fields: dict[str, Any]) -> Setup:
        fields["projects"] = {id: ProjectEntry(**each) for id, each in fields["projects"].items()}
        return Setup(**fields)

    return records.load(sync_setup_file(name), parse, "Delete it, and set up again with `memfold sync --remote URL`.")


def all_setups() -> list[Setup]:
    folder = sync_setup_file("").parent
    names = sorted(file.stem for file in folder.glob("*.json")) if os.path.isdir(folder) else ()
    return list(filter(None, map(load_setup, names)))


@contextmanager
def remote_lock(name: str, *, wait: bool = True) -> Iterator[None]:
    """Keep other processes from using a set-up. It is taken before the lock of any store."""
    with disk.locked(homes.private_folder("state", "sync") / f"{name}.lock", _LOCK_TIMEOUT if wait else 0):
        yield
