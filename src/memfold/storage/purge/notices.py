"""Purge notices, which tell a store's other replicas what to erase from their histories.

Replicas share the store's folder and nothing else. A notice is a JSON file in that folder with a time, two flags and
salted hashes. It has no name or text, although someone who can read it can test a guess at a whole line.
"""

import json
import os
import re
import stat
import time
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager, suppress
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from memfold.errors import MemfoldError
from memfold.storage import disk, homes
from memfold.storage.scope import REPLICA_FOLDER

FORMAT = 1
_MAX_BYTES = 1_000_000
# With this many in each list, a notice still fits in _MAX_BYTES.
_MAX_HASHES = 5000
_MAX_NOTICES = 5000
_MAX_AGE_SECONDS = 366 * 24 * 3600
_HANDLED_FOLDER = "purge-notices"
_NOTICE_NAME = re.compile(r"[0-9a-f]{16}\.json")


def salted(salt: str, text: str) -> str:
    """Return a short salted hash of the text."""
    return blake2b(f"{salt}\0{text}".encode(errors="surrogatepass"), digest_size=8).hexdigest()


def salted_all(salt: str, texts: Iterable[str]) -> frozenset[str]:
    return frozenset(sorted({salted(salt, text) for text in texts})[:_MAX_HASHES])


def notice_name(change_id: str) -> str:
    return f"{salted('change', change_id)}.json"


class PurgeNotice(NamedTuple):
    """A purged note or entry, as far as the purging replica's history knew it. The field names are stored."""

    time: str
    salt: str
    # Another replica or program removed the note. Otherwise, a note that another replica removed is a different one.
    was_forgotten: bool = False
    # The purging history has every change to the note, so a note that another replica created is a different one.
    has_creation: bool = False
    # Where the note and its attachments were last, unless another note is there now.
    last_paths: frozenset[str] = frozenset()
    # Every path that they have had.
    paths: frozenset[str] = frozenset()
    # The SHA-256 of each version of the note's file, and of its last body. For an entry, its last lines.
    versions: frozenset[str] = frozenset()
    # The versions of other notes that have had one of its paths, or the lines of other entries that had its id.
    other_versions: frozenset[str] = frozenset()
    # For an entry, each id that it has had. Empty for a whole note.
    entry_ids: frozenset[str] = frozenset()
    lines: frozenset[str] = frozenset()

    def encode(self) -> bytes:
        return json.dumps({"version": FORMAT, **self._asdict()}, default=sorted).encode() + b"\n"

    @classmethod
    def decode(cls, data: bytes) -> Self:
        """Parse a notice. Raises `ValueError`, with the reason, for anything but a complete notice of this format."""
        reason = "it is damaged"
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            fields = json.loads(data)
            if fields["version"] == FORMAT:
                time, salt, was_forgotten, has_creation, *lists = (fields[name] for name in cls._fields)
                if re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", time) and re.fullmatch(r"\w{1,64}", salt):
                    return cls(time, salt, was_forgotten is True, has_creation is True, *map(frozenset, lists))
            else:
                reason = "it is from a later memfold"
        raise ValueError(reason)


class ReplicaFolder:
    """The folder with a store's id and purge notices.

    It may come from a cloned store, so no symlink in it is followed, and every read has a size limit.
    """

    def __init__(self, area: Path) -> None:
        self.path = area / REPLICA_FOLDER

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.path) and not os.path.islink(self.path)

    def create(self) -> None:
        """Create it, if it is missing and the store is writable. If several replicas try at once, one wins."""
        if os.path.lexists(self.path):
            return
        import shutil

        draft = self.path.with_name(f"{REPLICA_FOLDER}.{os.urandom(4).hex()}")
        with suppress(OSError, MemfoldError):
            disk.require_writable(self.path.parent)
            draft.mkdir()
            disk.write_durably(draft / ".gitignore", b"*\n")
            disk.write_durably(draft / "id", f"{os.urandom(16).hex()}\n".encode())
            draft.rename(self.path)
        shutil.rmtree(draft, ignore_errors=True)

    @property
    def store_id(self) -> str | None:
        """Sixteen hex digits, which copies of the store have too. None if the id cannot be read."""
        try:
            return salted("id", self._read("id").strip().hex()) if self.exists else None
        except OSError:
            return None

    def notice_names(self) -> set[str]:
        if not self.exists:
            return set()
        with os.scandir(self.path) as entries:
            named = (entry for entry in islice(entries, 2 * _MAX_NOTICES) if _NOTICE_NAME.fullmatch(entry.name))
            return {entry.name for entry in named if entry.is_file(follow_symlinks=False)}

    def notice(self, name: str) -> PurgeNotice:
        return PurgeNotice.decode(self._read(name))

    def written_at(self, name: str) -> float:
        """Return a notice's modification time, which can be compared with a note's even if replicas' clocks differ."""
        return (self.path / name).lstat().st_mtime

    def add(self, change_id: str, notice: PurgeNotice) -> str:
        """Save the notice of a change, unless it is already there, and return its name."""
        name, draft = notice_name(change_id), self.path / f"draft-{os.urandom(4).hex()}"
        if not os.path.lexists(self.path / name):
            self._prune()
            try:
                disk.write_durably(draft, notice.encode())
                draft.replace(self.path / name)
            finally:
                draft.unlink(missing_ok=True)
            disk.sync_folder(self.path)
        return name

    def _prune(self) -> None:
        with suppress(FileNotFoundError):  # another replica is pruning
            newest_first = sorted(((self.written_at(name), name) for name in self.notice_names()), reverse=True)
            for rank, (written, name) in enumerate(newest_first, 1):
                if rank >= _MAX_NOTICES or written < time.time() - _MAX_AGE_SECONDS:
                    (self.path / name).unlink()

    def _read(self, name: str) -> bytes:
        if not stat.S_ISREG((self.path / name).lstat().st_mode):
            return b""
        with open(self.path / name, "rb") as file:
            return file.read(_MAX_BYTES)


class HandledNotices:
    """A list of the notices that this replica has applied, stored under `key`. If it is lost, they are read again."""

    def __init__(self, key: str) -> None:
        try:
            folder = homes.private_folder("state", _HANDLED_FOLDER)
        except OSError:
            folder = homes.catalogs_folder()
        self._file: Path = folder / f"{key}.handled"

    def names(self) -> set[str]:
        with suppress(FileNotFoundError):
            return set(self._file.read_text(encoding="ascii", errors="replace").split())
        return set()

    def lock(self) -> AbstractContextManager[None]:
        # The holder may be waiting for a catalog's lock.
        return disk.locked(self._file.with_suffix(".handling"), homes.CATALOG_LOCK_TIMEOUT)

    def save(self, names: Collection[str]) -> None:
        with suppress(OSError):
            disk.replace_text(self._file, "\n".join(sorted(names)))


def delete_handled_lists(root: Path, history_name: str) -> None:
    """Delete a store's `HandledNotices`. Their keys start with the key of its root or the name of its history."""
    for name in (homes.key_of(root), history_name):
        for file in (homes.home("state") / _HANDLED_FOLDER).glob(f"{name}*.handled"):
            file.unlink(missing_ok=True)
