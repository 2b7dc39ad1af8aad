"""memfold's own folders. They are private to the user and never inside a store."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import Literal

from memfold.errors import MemfoldError
from memfold.notices import warn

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
