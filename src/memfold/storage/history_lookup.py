"""Find the history that belongs to a store's folder.

A small table in the state folder records the folder that each history belongs to. A renamed folder is recognised by
its identity. One that was moved to another disk, or restored from a backup, is recognised by its files.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.storage.change import hash_of
from memfold.storage.history import History
from memfold.storage.homes import FolderIdentity, home, identity_of, key_of, private_folder, registered_stores
from memfold.storage.scope import FALLBACK_FOLDER
from memfold.storage.settings import UserSettings
from memfold.storage.sqlite_format import format_of

_OWNERS_FORMAT = 1
_OWNERS_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS folders (history TEXT PRIMARY KEY, path TEXT, identity TEXT);
CREATE INDEX IF NOT EXISTS folders_by_path ON folders (path);
CREATE INDEX IF NOT EXISTS folders_by_identity ON folders (identity);
PRAGMA user_version = {_OWNERS_FORMAT};
"""


class Owner(NamedTuple):
    """The folder that a history was last used for. A history of format 1 has no `identity`, and may have no `path`."""

    history: str
    path: str | None
    identity: str | None

    @property
    def is_in_place(self) -> bool:
        """Whether the same folder is still at that path."""
        now = identity_of(Path(self.path)) if self.path else None
        return bool(now) and self.identity in (None, str(now))


def history_of(root: Path, area: Path, settings: UserSettings, *, for_writing: bool = False) -> History:
    """Return the store's history. `area` is the folder that holds its fallback file."""
    identity = identity_of(root)
    owner = identity and _find_owner(root, identity, settings)
    name = owner.history if owner else key_of(root)
    if not owner and _owners("history = ?", name):  # that name belongs to an earlier folder at this path
        name += f"-{identity}"
    current = Owner(name, str(root), str(identity))
    if identity and owner != current and (owner or for_writing):
        _save_owner(current)
    # Named for this folder and user, so that a fallback which arrives in a clone is not read.
    fallback = area / FALLBACK_FOLDER / f"{identity}-{key_of(Path.home())}.sqlite"
    return History(root, _history_file(name), settings, fallback)


def all_histories(settings: UserSettings) -> Iterator[tuple[History, bool]]:
    """Yield every history in the state folder, and whether its store is still where it was."""
    for owner in _all_owners():
        yield History(Path(owner.path or ""), _history_file(owner.history), settings), owner.is_in_place


def _find_owner(root: Path, identity: FolderIdentity, settings: UserSettings) -> Owner | None:
    """Look for the folder's history: by identity, by path, by its name in format 1, and then by its files."""

    def compare(owner: Owner) -> "_FolderMatch":
        return _FolderMatch(History(root, _history_file(owner.history), settings))

    candidates = _owners("identity = ? OR path = ?", str(identity), str(root))
    for owner in candidates:
        if owner.identity == str(identity) and (identity.is_unique or _is_same_folder(Path(str(owner.path)), root)):
            return owner
    for owner in candidates:
        if not owner.is_in_place and compare(owner).is_plausible(owner):
            return owner
    if os.path.exists(_history_file(key_of(root))) and not _owners("history = ?", key_of(root)):
        return Owner(key_of(root), None, None)
    for owner in _all_owners() if _has_files(root) else ():
        has_moved = owner.path and (not owner.is_in_place or _is_same_folder(Path(owner.path), root))
        if has_moved and compare(owner).is_certain():
            return owner
    return None


class _FolderMatch:
    """Compares the files that a history wrote with those in a folder."""

    def __init__(self, history: History) -> None:
        self._root = history.root
        try:
            self._states = history.states()
            self._inits = {record.number for record in history.records() if record.operation == "init"}
        except MemfoldError:
            self._states, self._inits = [], set()

    def is_plausible(self, owner: Owner) -> bool:
        """Apply the weak test, for a folder that has the history's path or inode number."""
        last = {state.path: state.after for state in self._states if not state.shared}
        if any(last.values()):
            return self._has_a_written_file()
        return _has_files(self._root) and not _is_now_a_sibling(owner, self._root)

    def is_certain(self) -> bool:
        """Apply the strict test: the latest change is intact, and some file is one that only this history wrote."""
        latest = (state for state in self._states if state.change == self._states[-1].change)
        return all(self._hash(state.path) == state.after for state in latest) and self._has_a_written_file()

    def _has_a_written_file(self) -> bool:
        """Look for a file that the history wrote. Files from `init` and empty indexes are alike in every store."""
        written: dict[str, set[str | None]] = {}
        for state in reversed(self._states):
            if (
                state.after
                and state.change not in self._inits
                and (not state.shared or self._has_list_item(state.path))
            ):
                written.setdefault(state.path, set()).add(state.after)
        return any(self._hash(path) in hashes for path, hashes in written.items())

    def _has_list_item(self, path: str) -> bool:
        file = self._root / path
        return file.is_file() and any(line[:2] in (b"- ", b"* ") for line in file.read_bytes().splitlines())

    def _hash(self, path: str) -> str | None:
        return hash_of(self._root / path) if os.path.isfile(self._root / path) else None


def _is_now_a_sibling(owner: Owner, root: Path) -> bool:
    """Return whether the history's own folder is still next to `root`, under another name."""
    with suppress(OSError), os.scandir(root.parent) as entries:
        others = (identity_of(Path(entry)) for entry in entries if entry.name != root.name and entry.is_dir())
        return any(other and other.is_unique and str(other) == owner.identity for other in others)
    return False


def _is_same_folder(first: Path, second: Path) -> bool:
    try:
        return os.path.samefile(first, second)
    except OSError:
        return False


def _has_files(folder: Path) -> bool:
    with suppress(OSError), os.scandir(folder) as entries:
        return any(not entry.name.startswith(".") for entry in entries)
    return False


def _history_file(name: str) -> Path:
    return home("state") / "history" / f"{name}.sqlite"


def _owners_file() -> Path:
    return home("state") / "history-folders.sqlite"


def _all_owners() -> list[Owner]:
    """Return the owner of every history. For format 1, its path is looked up among the registered stores."""
    names = {file.stem for file in _history_file("").parent.glob("*.sqlite")}
    owners = [owner for owner in _owners("1") if owner.history in names]
    if unknown := names.difference(owner.history for owner in owners):
        paths = {key_of(root): str(root) for root in registered_stores()}
        owners += [Owner(name, paths.get(name), None) for name in sorted(unknown)]
    return owners


def _owners(condition: str, *values: str) -> list[Owner]:
    if os.path.exists(_owners_file()):
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(_owners_file(), 60)) as db:
            format_of(db, _owners_file(), _OWNERS_FORMAT)
            return list(map(Owner._make, db.execute(f"SELECT * FROM folders WHERE {condition}", values)))
    return []


def _save_owner(owner: Owner) -> None:
    """Record an owner if the state folder is writable. Otherwise the history is looked up again each time."""
    with suppress(OSError, sqlite3.DatabaseError):
        private_folder("state", "history")
        _owners_file().touch(0o600)
        with closing(sqlite3.connect(_owners_file(), 60)) as db, db:
            db.executescript(_OWNERS_SCHEMA)
            db.execute("INSERT OR REPLACE INTO folders VALUES (?, ?, ?)", owner)
