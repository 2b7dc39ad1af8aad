"""The steps that a commit is made of. Each is atomic, or leaves nothing that recovery would trust."""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

Done = TypeVar("Done")

_AT_ONCE = 32


def write_durably(file: Path, content: bytes | Path, mode: int | None = None) -> None:
    # Created with its final mode, so that a private note is never readable on the way.
    with open(file, "xb", opener=lambda path, flags: os.open(path, flags, 0o666 if mode is None else mode)) as stream:
        if isinstance(content, bytes):
            stream.write(content)
        else:
            with content.open("rb") as source:
                shutil.copyfileobj(source, stream)
        stream.flush()
        os.fsync(stream.fileno())
    if mode is not None:
        file.chmod(mode)


def side_by_side(write: Callable[[int], Done], count: int) -> list[Done]:
    """Do each numbered write. A disk serves many waiting syncs with one flush, so a large change shares the wait."""
    if count < 4 * _AT_ONCE:
        return [write(number) for number in range(count)]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_AT_ONCE) as pool:  # a failure cancels those not begun, and waits for the others
        return list(pool.map(write, range(count)))


def copy_owner(status: os.stat_result, file: Path) -> None:
    """Keep a file's owner and group, as far as this user may give them away."""
    if sys.platform != "win32":
        for owner in (status.st_uid, -1):
            with suppress(OSError):
                os.chown(file, owner, status.st_gid)
                return


def keep_aside(file: Path, backup: Path) -> None:
    """A hard link needs no space, and shows whatever an editor still writes to the file."""
    backup.unlink(missing_ok=True)
    try:
        os.link(file, backup)
    except FileNotFoundError:
        raise
    except OSError:  # FAT and some network disks have none
        shutil.copy2(file, backup)


def sync_folder(folder: Path) -> None:
    """Make renames survive a power cut. Windows, and some network disks, cannot be asked to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
