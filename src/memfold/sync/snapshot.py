"""The content of a remote at one commit.

memfold-sync.json          the manifest
user/                      the user scope
projects/KEY/              a project's local scope
projects/KEY.json          which repository that project is
store/                     in place of those, one store
purges/FOLDER/NAME.json    the purge notices for one of those folders
"""

import json
import os
import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.sync.git import Repository
from memfold.sync.trees import IRREGULAR, Tree

FORMAT = 1
MANIFEST = "memfold-sync.json"
USER_FOLDER, STORE_FOLDER, PROJECTS, PURGES = "user", "store", "projects", "purges"
_MAX_RECORD_BYTES = 1_000_000
_FOLDER = re.compile(rf"(?:{PURGES}/)?(?:{USER_FOLDER}|{STORE_FOLDER}|{PROJECTS}/[\w-]+)(?=/)|{PROJECTS}(?=/)")


class Manifest(NamedTuple):
    """The field names are stored."""

    # Random. Bases are valid only for as long as it stays the same.
    id: str
    # The layout of the one store that the remote carries, or None if it carries the scopes.
    layout: str | None
    # For each machine, a number that each of its pushes raises.
    counters: dict[str, int]
    # How many notes memfold left in each folder.
    notes: dict[str, int]

    def encode(self) -> bytes:
        return encoded({"version": FORMAT, **self._asdict()})

    def covers(self, counters: Mapping[str, int]) -> bool:
        """Whether the remote still has every push that these counters stand for."""
        return all(self.counters.get(machine, 0) >= counter for machine, counter in counters.items())


def new_manifest(layout: str | None) -> Manifest:
    return Manifest(os.urandom(16).hex(), layout, {}, {})


def encoded(fields: Mapping[str, object]) -> bytes:
    return json.dumps(fields, indent=1, sort_keys=True).encode() + b"\n"


def counts_as_note(path: str) -> bool:
    """Whether the manifest counts a file. An index or a log may be all that is left of an emptied store."""
    return path.endswith(".md") and not path.endswith(("MEMORY.md", "index.md", "log.md"))


def is_nearly_all(lost: int, total: int) -> bool:
    """Whether so many notes are gone that it is taken for an accident."""
    return bool(lost) and lost * 5 >= total * 4


class Snapshot:
    """`commit` is None for a remote that has none."""

    def __init__(self, repository: Repository, commit: str | None) -> None:
        self.repository, self.commit = repository, commit
        # The files of each of the folders above. Any other file is under "".
        self.folders: dict[str, Tree] = {}
        # Paths come in order, so the pattern is tried only where the folder changes. No path starts with a NUL.
        prefix, files = "\0", Tree()
        for path, blob in repository.files(commit).items() if commit else ():
            if not path.startswith(prefix):
                folder = found[0] if (found := _FOLDER.match(path)) else ""
                files = self.folders.setdefault(folder, {})
                if folder in ("", PROJECTS):
                    files[path.removeprefix(f"{PROJECTS}/")] = blob
                    prefix = "\0"
                    continue
                prefix = f"{folder}/"
            files[path[len(prefix) :]] = blob

    def files_in(self, folder: str) -> Tree:
        return self.folders.get(folder, {})

    def read_records(self, files: Tree) -> dict[str, bytes]:
        """Return the content of these files of memfold's own. One that is too large to be such a file is empty."""
        sizes = self.repository.sizes(set(files.values()) - {IRREGULAR})
        contents = self.repository.read([blob for blob, size in sizes.items() if size <= _MAX_RECORD_BYTES])
        return {name: contents.get(blob, b"") for name, blob in files.items()}

    def read_manifest(self, remote: str) -> Manifest | None:
        """Return the manifest, or None if the remote is empty. Refuse a remote that this memfold must not change."""
        if not self.folders:
            return None
        if not (blob := self.files_in("").get(MANIFEST)):
            problem = f"{remote} holds files that are not a memfold sync's, so nothing was changed"
            raise MemfoldError("other-remote", f"{problem}. Give --remote an empty repository, without even a README.")
        try:
            fields = json.loads(self.read_records({MANIFEST: blob})[MANIFEST])
            if fields["version"] > FORMAT:
                raise MemfoldError(
                    "other-remote", f"{remote} was written by a later memfold. Upgrade memfold to use it."
                )
            counters, notes = ({key: int(n) for key, n in fields[name].items()} for name in ("counters", "notes"))
            return Manifest(str(fields["id"]), fields["layout"] and str(fields["layout"]), counters, notes)
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
            problem = f"{MANIFEST} in {remote} is damaged, so nothing was changed"
            raise MemfoldError("other-remote", f"{problem}. Restore that file, or empty the remote.") from None

    @cached_property
    def note_counts(self) -> dict[str, int]:
        stores = (folder for folder in self.folders if folder not in ("", PROJECTS) and not folder.startswith(PURGES))
        return {folder: sum(map(counts_as_note, self.folders[folder])) for folder in stores}

    def was_emptied(self, manifest: Manifest) -> bool:
        """Whether another program has deleted nearly all of some folder."""
        counts = self.note_counts
        return any(is_nearly_all(count - counts.get(folder, 0), count) for folder, count in manifest.notes.items())

    @property
    def notice_count(self) -> int:
        return sum(len(files) for folder, files in self.folders.items() if folder.startswith(PURGES))
