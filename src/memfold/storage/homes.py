"""memfold's own folders (cache, state and config), which are private to the user and never inside a store.

This module also has the keys under which a store is filed there, the list of registered stores, and the catalog
folders. Every command needs all of these, so they are one import.
"""

import json
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.storage.disk import locked, replace_text, retry_while_busy

try:
    # The class that hashlib exports, without the time that it takes to load OpenSSL.
    from _blake2 import blake2b as blake2b
except ImportError:
    from hashlib import blake2b as blake2b

Kind = Literal["cache", "state", "config", "data"]
# The folder, in a store, that holds a store for each of an application's users.
USERS_FOLDER = ".memfold-users"
_LINUX_DEFAULTS = {"cache": ".cache", "state": ".local/state", "config": ".config", "data": ".local/share"}


def home(kind: Kind) -> Path:
    if chosen := os.environ.get("MEMFOLD_HOME"):
        return Path(chosen).expanduser().absolute() / kind
    user = os.environ.get("HOME", "")
    is_plain_linux = sys.platform == "linux" and user.startswith("/") and "ANDROID_DATA" not in os.environ
    if is_plain_linux and f"XDG_{kind.upper()}_HOME" not in os.environ:
        return Path(user, _LINUX_DEFAULTS[kind], "memfold")  # importing platformdirs would add a tenth to a search
    import platformdirs

    return Path(getattr(platformdirs, f"user_{kind}_dir")("memfold", appauthor=False))


def belongs_to_a_user(folder: Path) -> bool:
    """Tell whether this is the store of one of an application's users."""
    return folder.parent.name == USERS_FOLDER


def private_folder(kind: Kind, name: str) -> Path:
    """Return a folder to write in, creating it if needed. Raises `OSError` if the home is read-only."""
    folder = home(kind) / name
    if not folder.is_dir():
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise PermissionError(f"{folder} is read-only")
    return folder


# Identifying a store's folder

# From statx(2): two arguments, the size of the result, and the offset of the birth time in it.
_AT_FDCWD, _STATX_BTIME, _STATX_SIZE, _BTIME_OFFSET = -100, 0x800, 256, 80


def path_hash(path: Path | str, size: int) -> bytes:
    """Return the BLAKE2b hash of a path, in `size` bytes."""
    return blake2b(os.fsencode(path), digest_size=size).digest()


def key_of(root: Path) -> str:
    """Return the hash of a store's path that names its catalog, history, tokens and registration. Never change it."""
    return path_hash(root, 10).hex()


def handle_of(root: Path) -> str:
    """Return a `--store` value that hides the path, for the commands that a server suggests.

    It includes the machine's name, since another machine may have a store at the same path.
    """
    import platform

    return "id:" + path_hash(f"{platform.node()}\0{root}", 8).hex()


class FolderIdentity(NamedTuple):
    """What a folder keeps when it is renamed. The device number is left out, since it can change at each mount."""

    inode: int
    # In nanoseconds, or 0 if the file system does not record it.
    created: int

    @property
    def is_unique(self) -> bool:
        """Whether both parts are known. An inode number alone is reused once its folder is deleted."""
        return bool(self.inode and self.created)

    def __str__(self) -> str:
        return f"{self.inode:x}-{self.created:x}"


def identity_of(folder: Path) -> FolderIdentity | None:
    """Return a folder's identity, or None if it does not exist."""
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
    """Call statx directly, since `os.stat` gives no birth time on Linux."""
    import ctypes
    import struct

    statx, result = getattr(ctypes.CDLL(None), "statx", None), ctypes.create_string_buffer(_STATX_SIZE)
    if not statx or statx(_AT_FDCWD, os.fsencode(folder), 0, _STATX_BTIME, result):
        return 0
    (mask,), (seconds, nanoseconds) = struct.unpack_from("I", result), struct.unpack_from("qI", result, _BTIME_OFFSET)
    return int(seconds * 10**9 + nanoseconds) if mask & _STATX_BTIME else 0


def inode_of(folder: Path) -> int | None:
    try:
        return os.stat(folder).st_ino
    except OSError:
        return None


# Registered stores, which `recall --all` searches. Each has one small file, so that registering needs no lock.

_REGISTRATION_FORMAT = 1


def register_store(root: Path) -> None:
    """Add a store to the list. Raises `OSError` if the home is read-only."""
    file = private_folder("config", "stores") / f"{key_of(root)}.json"
    if not file.exists():
        replace_text(file, json.dumps({"version": _REGISTRATION_FORMAT, "path": str(root)}))


def unregister_store(root: Path) -> bool:
    """Remove a store from the list, and return whether it was there."""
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
                with open(f"{folder}/{name}", "rb", 0) as file:
                    roots.append(os.fspath(json.loads(file.readall())["path"]))
        except (OSError, ValueError, KeyError, TypeError):
            warn("bad-settings", f"skipped {folder / name}, which is not a valid store registration. Delete it.")
    return [Path(root) for root in sorted(roots)]


# The set-ups of `sync`

# The name of the set-up for the scopes. That of a single store is the store's key.
SYNCED_SCOPES = "scopes"


def sync_setup_file(name: str) -> Path:
    return home("config") / "sync" / f"{name}.json"


# Catalog folders

# A catalog's folder name starts with its store's key or, if it covers several stores, with this.
ALL_STORES = "all"
# Part of the folder name of a catalog whose text index is in a search engine.
WITH_ENGINE = "+engine"
# Created last and deleted first, so a catalog that has this file is complete.
TABLES = "tables.sqlite"

_INDEXED_FOLDERS = "folders.json"
CATALOG_LOCK_TIMEOUT = 3600  # the holder may be indexing a large store for the first time


def catalogs_folder() -> Path:
    """Return the folder for catalogs. If the home is read-only, as in a sandbox, that is a temporary folder."""
    try:
        return private_folder("cache", "catalogs")
    except OSError:
        folder = temporary_catalogs_folder()
    with suppress(FileExistsError):
        folder.mkdir(mode=0o700)
    # Anyone can create a folder of this name in the shared temporary folder, and a catalog holds the notes' text.
    status = folder.lstat()
    if sys.platform != "win32" and (status.st_uid != os.getuid() or status.st_mode != stat.S_IFDIR | 0o700):
        message = f"cannot keep the catalog in {folder}, which is not private to you."
        raise MemfoldError("no-home", f"{message} Set MEMFOLD_HOME to a writable folder.")
    cause = f"{home('cache')} is not writable, so the catalog is in {folder}"
    warn("temporary-catalog", f"{cause}. Set MEMFOLD_HOME to choose another folder.")
    return folder


def temporary_catalogs_folder() -> Path:
    import tempfile

    user = "" if sys.platform == "win32" else f"-{os.getuid()}"
    return Path(tempfile.gettempdir(), f"memfold{user}")


def catalog_lock(catalog: Path, *, wait: bool = True) -> AbstractContextManager[None]:
    return locked(catalog.with_name(f"{catalog.name}.lock"), CATALOG_LOCK_TIMEOUT if wait else 0)


def remove_catalog(catalog: Path) -> None:
    """Delete a catalog. The caller holds its lock."""
    import shutil

    with suppress(OSError):
        (catalog / TABLES).unlink()
    # One pass may not be enough: a reader, or a thread of tantivy's, can create its lock file meanwhile.
    shutil.rmtree(catalog, ignore_errors=True)
    if catalog.is_dir():
        retry_while_busy(lambda: shutil.rmtree(catalog), catalog)
    else:
        catalog.unlink(missing_ok=True)


def purge_marker(catalog: Path) -> Path:
    """Return the path of a file that exists from a purge until the search engine's index has been erased too."""
    return catalog.with_name(f"{catalog.name.partition('-')[0]}.purged")


def record_indexed_folders(catalog: Path, folders: Iterable[Path]) -> None:
    """Record these folders before their notes are indexed, so that a purge can tell whether the catalog is affected."""
    known = indexed_folders(catalog)
    current = {(str(folder), inode) for folder in folders if (inode := inode_of(folder)) is not None}
    if not current <= known:
        (catalog / _INDEXED_FOLDERS).write_text(json.dumps(sorted(known | current)), encoding="ascii")


def indexed_folders(catalog: Path) -> set[tuple[str, int]]:
    """Return the path and inode number of each folder whose notes the catalog has ever held."""
    try:
        return {(path, inode) for path, inode in json.loads((catalog / _INDEXED_FOLDERS).read_bytes())}
    except (OSError, ValueError, TypeError):
        return set()
