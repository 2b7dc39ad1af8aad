"""What this machine knows about one remote: the base of each store, and the steps that a sync had begun.

A store's base is the tree that it last had in common with the remote. Before a step that changes a base, the step is
recorded here, with a way to tell later whether it happened.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memfold.layout.base import Layout
from memfold.storage.purge.notices import salted
from memfold.store.discovery import Location, layout_named
from memfold.sync import records
from memfold.sync.trees import Tree, TreeChanges, with_changes

_FILE = "state.json"
_MAX_FORMER_VERSIONS = 5000


@dataclass
class PendingWrite:
    """A write to a store. It happened if the store's history has the id `change`."""

    change: str
    # For a pull, how the base changes.
    base: TreeChanges = field(default_factory=dict)
    # For a purge, the notice of all that it erases, and the notice for other machines if they need one.
    purged: str | None = None
    notice: str | None = None


@dataclass
class StoreState:
    root: str
    layout: str
    # Its folder in the remote.
    prefix: str
    # The name of its history, which finds it after its folder is renamed.
    history: str = ""
    # The identity of its folder, which changes if a backup or another disk takes its place.
    identity: str = ""
    base: Tree = field(default_factory=dict)
    # The hashes of the paths that were once in the base. The remote's history has those files.
    former_paths: list[str] = field(default_factory=list)
    # The hashes of the versions that have most recently left the base, oldest first. A backup may bring one back.
    former_versions: list[str] = field(default_factory=list)
    # When a sync last read the store, in nanoseconds, and the hashes of the versions that the remote then lacked.
    read_at: int = 0
    unsent_versions: list[str] = field(default_factory=list)
    # The hashes of the index and log lines that were held back with a note. They stay here even once it is gone.
    held_lines: list[str] = field(default_factory=list)
    # The purge notices that were applied to the store or made in it, by name.
    notices: dict[str, str] = field(default_factory=dict)
    write: PendingWrite | None = None
    # How the base changes if a push happened, by the counter that the push gave this machine.
    pushes: dict[str, TreeChanges] = field(default_factory=dict)

    @property
    def location(self) -> Location:
        return location_of(Path(self.root), layout_named(self.layout))

    def change_base(self, changes: TreeChanges) -> None:
        removed = (salted(self.prefix, path) for path, blob in changes.items() if not blob)
        self.former_paths = sorted({*self.former_paths, *removed})
        replaced = (version_hash(path, self.base[path]) for path in changes if path in self.base)
        self.former_versions = [*self.former_versions, *replaced][-_MAX_FORMER_VERSIONS:]
        self.base = with_changes(self.base, changes)

    def drop_base(self) -> None:
        """Make the next merge one with no base, which deletes nothing."""
        self.change_base(dict.fromkeys(self.base))
        self.pushes = {}
        if self.write:
            self.write.base = {}

    @property
    def possible_bases(self) -> list[Mapping[str, str | None]]:
        """The base, and the changes to it of each push that may have happened."""
        return [self.base, *self.pushes.values()]

    def was_synced(self, path: str) -> bool:
        return any(path in tree for tree in self.possible_bases) or salted(self.prefix, path) in self.former_paths


@dataclass
class State:
    folder: Path
    machine: str = field(default_factory=lambda: os.urandom(6).hex())
    branch: str = ""
    # The commit that was last fetched or pushed. After a purge, it is a local copy of that without the purged text.
    head: str | None = None
    # From that commit's manifest.
    remote_id: str = ""
    counters: dict[str, int] = field(default_factory=dict)
    # The id of a remote that was rolled back. The next push replaces it, so that every machine drops its bases.
    retired_id: str = ""
    notice_count: int = 0
    # Whether the git data may hold purged text, and how many commits it has gained since it was last pruned.
    must_erase: bool = False
    commit_count: int = 0
    # By `user`, `store` or a project's id.
    stores: dict[str, StoreState] = field(default_factory=dict)

    def save(self) -> None:
        records.save(self.folder / _FILE, {name: value for name, value in vars(self).items() if name != "folder"})


def load_state(folder: Path) -> State:
    def store_state(fields: dict[str, Any]) -> StoreState:
        fields["write"] = fields["write"] and PendingWrite(**fields["write"])
        return StoreState(**fields)

    def parse(fields: dict[str, Any]) -> State:
        fields["stores"] = {name: store_state(each) for name, each in fields["stores"].items()}
        return State(folder, **fields)

    return records.load(folder / _FILE, parse, "Delete it: the next sync then merges both sides.") or State(folder)


def version_hash(path: str, blob: str) -> str:
    """Return a hash of one version of a file. It hides the name, which may hold a secret or be purged later."""
    return salted(blob, path)


def location_of(root: Path, layout: Layout) -> Location:
    return Location(root, layout, "it is synced", "default")
