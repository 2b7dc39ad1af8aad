"""memfold's own folders. They are private to the user and never inside a store."""

import json
import os
import stat
import struct
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.storage.disk import locked, retry_while_busy

Kind = Literal["cache", "state", "config"]


def home(kind: Kind) -> Path:
    if chosen := os.environ.get("MEMFOLD_HOME"):
        return Path(chosen).expanduser().absolute() / kind
    import platformdirs

    return Path(getattr(platformdirs, f"user_{kind}_dir")("memfold", appauthor=False))


def private_folder(kind: Kind, name: str) -> Path:
    """A folder to write in, made if need be. Raises `OSError` where the home is read-only."""
    folder = home(kind) / name
    if not folder.is_dir():
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise PermissionError(f"{folder} is read-only")
    return folder


def catalogs_folder() -> Path:
    """Where catalogs go. In a sandbox with a read-only home, that is a temporary folder."""
    try:
        return private_folder("cache", "catalogs")
    except OSError:
        folder = temporary_catalogs_folder()
    with suppress(FileExistsError):
        folder.mkdir(mode=0o700)
    # Anyone can create a name in the shared temporary folder, and a catalog holds the notes' text.
    status = folder.lstat()
    if sys.platform != "win32" and (status.st_uid != os.getuid() or status.st_mode != stat.S_IFDIR | 0o700):
        raise MemfoldError("no-home", f"{folder} is not private to you. Set MEMFOLD_HOME to a writable folder.")
    warn(
        "temporary-catalog",
        f"{home('cache')} is not writable, so the catalog is in {folder}. Set MEMFOLD_HOME to choose.",
    )
    return folder


def temporary_catalogs_folder() -> Path:
    import tempfile

    user = "" if sys.platform == "win32" else f"-{os.getuid()}"
    return Path(tempfile.gettempdir(), f"memfold{user}")


def key_of(root: Path) -> str:
    """The name that a store's catalog, history and registration go by."""
    from hashlib import blake2b

    return blake2b(os.fsencode(root), digest_size=10).hexdigest()


HANDLE_PREFIX = "id:"


def handle_of(root: Path) -> str:
    """Return a `--store` value for this folder on this machine. Another machine may have a store at the same path."""
    import platform
    from hashlib import blake2b

    return HANDLE_PREFIX + blake2b(os.fsencode(f"{platform.node()}\0{root}"), digest_size=8).hexdigest()


# From statx(2): the structure's size, and where its mask and its birth time lie.
_AT_FDCWD, _STATX_BTIME, _STATX_SIZE, _BTIME_OFFSET = -100, 0x800, 256, 80


class FolderIdentity(NamedTuple):
    """The device number is left out, because it can change at each mount."""

    inode: int
    # Nanoseconds, or 0 where the file system does not record it.
    created: int

    @property
    def is_unique(self) -> bool:
        """An inode number alone is given again to a new folder once the old one is deleted."""
        return bool(self.inode and self.created)

    def __str__(self) -> str:
        return f"{self.inode:x}-{self.created:x}"


def identity_of(folder: Path) -> FolderIdentity | None:
    """Return None if the folder is not there."""
    try:
        status = os.stat(folder)
    except OSError:
        return None
    if sys.platform == "linux":
        return FolderIdentity(status.st_ino, _birth_time(folder))
    # Before Python 3.12, Windows gives the creation time as st_ctime.
    created = getattr(status, "st_birthtime", status.st_ctime if sys.platform == "win32" else 0)
    return FolderIdentity(status.st_ino, int(created * 1000) * 1_000_000)


def _birth_time(folder: Path) -> int:
    """Ask statx directly, since `os.stat` gives no birth time on Linux."""
    import ctypes

    statx, answer = getattr(ctypes.CDLL(None), "statx", None), ctypes.create_string_buffer(_STATX_SIZE)
    if not statx or statx(_AT_FDCWD, os.fsencode(folder), 0, _STATX_BTIME, answer):
        return 0
    (mask,), (seconds, nanoseconds) = struct.unpack_from("I", answer), struct.unpack_from("qI", answer, _BTIME_OFFSET)
    return int(seconds * 10**9 + nanoseconds) if mask & _STATX_BTIME else 0


def is_same_folder(first: Path, second: Path) -> bool:
    try:
        return os.path.samefile(first, second)
    except OSError:
        return False


FORMAT = 1


def register_store(root: Path) -> None:
    """Raises `OSError` where the home is read-only."""
    record = private_folder("config", "stores") / f"{key_of(root)}.json"
    if not record.exists():
        draft = record.with_suffix(f".{os.urandom(4).hex()}")
        draft.write_text(json.dumps({"version": FORMAT, "path": str(root)}), encoding="utf-8")
        draft.replace(record)


def unregister_store(root: Path) -> bool:
    with suppress(FileNotFoundError):
        (home("config") / "stores" / f"{key_of(root)}.json").unlink()
        return True
    return False


def registered_stores() -> list[Path]:
    roots = []
    folder = home("config") / "stores"
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        try:
            if name.endswith(".json"):
                with open(f"{folder}/{name}", "rb", 0) as record:
                    roots.append(os.fspath(json.loads(record.readall())["path"]))
        except (OSError, ValueError, KeyError, TypeError):
            warn("bad-settings", f"{folder / name} names no store and was skipped. Delete it.")
    return [Path(root) for root in sorted(roots)]


# A catalog's name starts with this, or with its store's key.
ALL_STORES = "all"
# Made last and removed first: a catalog that has this file is whole.
TABLES = "tables.sqlite"
# In the name of a catalog whose text index is in a search engine.
WITH_ENGINE = "+engine"

# The path and inode number of each folder whose notes a catalog has ever held.
_FOLDERS_READ = "folders.json"
_PATIENCE = 3600  # the holder may be indexing a large store for the first time


def catalog_lock(folder: Path, *, wait: bool = True) -> AbstractContextManager[None]:
    return locked(folder.with_name(f"{folder.name}.lock"), _PATIENCE * wait)


def remove_catalog(folder: Path) -> None:
    """With its lock held."""
    import shutil

    with suppress(OSError):
        (folder / TABLES).unlink()
    if folder.is_dir():
        retry_while_busy(lambda: shutil.rmtree(folder), folder)
    else:
        folder.unlink(missing_ok=True)


def purge_marker(catalog: Path) -> Path:
    """A file that outlives an erased catalog, until its index in the search engine is erased too."""
    return catalog.with_name(f"{catalog.name.partition('-')[0]}.purged")


def record_indexed_folders(catalog: Path, folders: Iterable[Path]) -> None:
    """Record these folders before their notes are indexed, so that a purge can tell whether the catalog is affected."""
    known = indexed_folders(catalog)
    current = {(str(folder), inode) for folder in folders if (inode := inode_of(folder)) is not None}
    if not current <= known:
        (catalog / _FOLDERS_READ).write_text(json.dumps(sorted(known | current)), encoding="ascii")


def indexed_folders(catalog: Path) -> set[tuple[str, int]]:
    try:
        return {(path, inode) for path, inode in json.loads((catalog / _FOLDERS_READ).read_bytes())}
    except (OSError, ValueError, TypeError):
        return set()


def inode_of(folder: Path) -> int | None:
    try:
        return os.stat(folder).st_ino
    except OSError:
        return None
