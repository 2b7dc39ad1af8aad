"""An exclusive OS lock on a file that exists only while it is held.

The OS drops the lock with its holder, so a killed process never leaves anything locked. `filelock` would
do, but importing it takes longer than a whole recall.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memfold.errors import MemfoldError

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def _release(descriptor: int, file: Path) -> None:
        # Windows deletes no open file: if this fails, the next holder has it and will delete it.
        os.close(descriptor)
        with suppress(OSError):
            file.unlink()

else:
    import fcntl

    def _try_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _release(descriptor: int, file: Path) -> None:
        with suppress(OSError):
            file.unlink()
        os.close(descriptor)


class LockedError(MemfoldError):
    """Another process held the lock for longer than this one would wait."""


def _acquire(file: Path) -> int | None:
    descriptor = os.open(file, os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o666)
    try:
        _try_lock(descriptor)
        # The last holder may have deleted this file, and a lock on a deleted file excludes no one.
        if os.path.samestat(os.fstat(descriptor), os.stat(file)):
            return descriptor
    except (BlockingIOError, PermissionError, FileNotFoundError):
        pass
    except BaseException:
        os.close(descriptor)
        raise
    os.close(descriptor)
    return None


@contextmanager
def locked(file: Path, patience: float) -> Iterator[None]:
    """Hold the lock, waiting up to `patience` seconds for it. Threads exclude each other too."""
    deadline = time.monotonic() + patience
    while (descriptor := _acquire(file)) is None:
        if time.monotonic() > deadline:
            message = f"another process has held {file} for {patience:.0f} s. Let it finish, or stop it, and retry."
            raise LockedError("locked", message)
        time.sleep(0.002 + os.urandom(1)[0] / 20_000)  # uneven waits keep a crowd from moving in step
    try:
        yield
    finally:
        _release(descriptor, file)


def is_held(file: Path) -> bool:
    """Whether a live process holds the lock. Creates nothing."""
    try:
        descriptor = os.open(file, os.O_RDONLY)
    except OSError:
        return False
    try:
        _try_lock(descriptor)
    except OSError:
        return True
    finally:
        os.close(descriptor)
    return False
