"""The format of a purge notice, which tells other copies of a store's history what to erase.

A notice is one JSON object. It holds a time, two flags and salted hashes, and never a name or any text.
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
from memfold.storage.disk import locked, require_writable
from memfold.storage.scope import REPLICA_FOLDER

FORMAT = 1
MAX_BYTES = 1_000_000
# With this many in each list, a notice still fits in MAX_BYTES.
_MAX_HASHES = 5000


def salted(salt: str, text: str) -> str:
    return blake2b(f"{salt}\0{text}".encode(errors="surrogatepass"), digest_size=8).hexdigest()


def salted_all(salt: str, texts: Iterable[str]) -> frozenset[str]:
    return frozenset(sorted({salted(salt, text) for text in texts})[:_MAX_HASHES])


class PurgeNotice(NamedTuple):
    time: str
    salt: str
    # The note had left the store before the purge.
    was_forgotten: bool = False
    # The purging history holds the note's whole life, so a note that another history created is a different one.
    has_creation: bool = False
    # Where the note and its attachments were last, and every path that they have had.
    last_paths: frozenset[str] = frozenset()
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
        """Raises `ValueError`, with the reason, for anything but a whole notice of this format."""
        try:
            fields = json.loads(data)
            if fields["version"] != FORMAT:
                raise NotImplementedError
            time, salt, was_forgotten, has_creation, *lists = (fields[name] for name in cls._fields)
            if not re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", time) or not re.fullmatch(r"\w{1,64}", salt):
                raise ValueError
            return cls(time, salt, was_forgotten is True, has_creation is True, *map(frozenset, lists))
        except NotImplementedError:
            raise ValueError("it is from a later memfold") from None
        except (ValueError, KeyError, TypeError, RecursionError):
            raise ValueError("it is damaged") from None


_NOTICE_NAME = re.compile(r"[0-9a-f]{16}\.json")
_SECONDS_KEPT = 366 * 24 * 3600
_MOST_KEPT = 5000


class ReplicaFolder:
    """It may arrive in a cloned store, so no link in it is followed, and what is read from it is bounded."""

    def __init__(self, area: Path) -> None:
        self.path = area / REPLICA_FOLDER

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.path) and not os.path.islink(self.path)

    def create(self) -> None:
        """Make it, if it is missing and the store can be written. Of several replicas that try at once, one wins."""
        if os.path.lexists(self.path):
            return
        import shutil

        draft = self.path.with_name(f"{REPLICA_FOLDER}.{os.urandom(4).hex()}")
        with suppress(OSError, MemfoldError):
            require_writable(self.path.parent)
            draft.mkdir()
            disk.write_durably(draft / ".gitignore", b"*\n")
            disk.write_durably(draft / "id", f"{os.urandom(16).hex()}\n".encode())
            draft.rename(self.path)
        shutil.rmtree(draft, ignore_errors=True)

    @property
    def store_id(self) -> str | None:
        """Sixteen hex digits that copies of the store have too. None if there is no id to read."""
        try:
            return salted("id", self._read("id").strip().hex()) if self.exists else None
        except OSError:
            return None

    def notice_names(self) -> set[str]:
        if not self.exists:
            return set()
        with os.scandir(self.path) as entries:
            named = (entry for entry in islice(entries, 2 * _MOST_KEPT) if _NOTICE_NAME.fullmatch(entry.name))
            return {entry.name for entry in named if entry.is_file(follow_symlinks=False)}

    def notice(self, name: str) -> PurgeNotice:
        return PurgeNotice.decode(self._read(name))

    def written_at(self, name: str) -> float:
        """Return a time by the store's own disk, which compares with those of the notes whatever the clocks say."""
        return (self.path / name).lstat().st_mtime

    def add(self, change_id: str, notice: PurgeNotice) -> str:
        """Save the notice of a change, once however often that is recovered, and return its name.

        The caller holds the store's lock.
        """
        name, draft = f"{salted('change', change_id)}.json", self.path / "draft"
        if not os.path.lexists(self.path / name):
            self._prune()
            draft.unlink(missing_ok=True)
            disk.write_durably(draft, notice.encode())
            draft.replace(self.path / name)
            disk.sync_folder(self.path)
        return name

    def _prune(self) -> None:
        newest_first = sorted(((self.written_at(name), name) for name in self.notice_names()), reverse=True)
        for place, (written, name) in enumerate(newest_first, 1):
            if place >= _MOST_KEPT or written < time.time() - _SECONDS_KEPT:
                (self.path / name).unlink()

    def _read(self, name: str) -> bytes:
        if not stat.S_ISREG((self.path / name).lstat().st_mode):
            return b""
        with open(self.path / name, "rb") as file:
            return file.read(MAX_BYTES)


_PATIENCE = 3600  # the holder may be waiting for a catalog's lock


class HandledNotices:
    """A list of names, kept under `key`. Losing it costs only the work of applying the notices again."""

    def __init__(self, key: str) -> None:
        try:
            folder = homes.private_folder("state", "purge-notices")
        except OSError:
            folder = homes.catalogs_folder()
        self._file: Path = folder / f"{key}.handled"

    def names(self) -> set[str]:
        with suppress(FileNotFoundError):
            return set(self._file.read_text(encoding="ascii", errors="replace").split())
        return set()

    def lock(self) -> AbstractContextManager[None]:
        return locked(self._file.with_suffix(".handling"), _PATIENCE)

    def save(self, names: Collection[str]) -> None:
        draft = self._file.with_suffix(".draft")
        with suppress(OSError):
            draft.write_text("\n".join(sorted(names)), encoding="ascii")
            draft.replace(self._file)
