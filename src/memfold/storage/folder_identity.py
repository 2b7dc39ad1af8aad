"""Recognise a folder after it has been renamed, or when its path is spelled another way."""

import os
import struct
import sys
from pathlib import Path
from typing import NamedTuple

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
