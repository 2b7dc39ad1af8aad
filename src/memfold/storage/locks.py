"""An exclusive OS lock on a file that exists only while it is held.

The OS drops the lock with its holder, so a killed process never leaves anything locked. `filelock` would
do, but importing it takes longer than a whole recall.
"""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.storage.scope import names_below

if sys.platform == "win32":
    import msvcrt

    from memfold.storage.disk import retry_while_busy

    _LOCK_VIOLATION = 33

    def _open(file: Path) -> int:
        # Opening fails while the last holder is deleting the file.
        return retry_while_busy(lambda: os.open(file, os.O_RDWR | os.O_CREAT), file)

    def _try_lock(descriptor: int) -> bool:
        """Lock the first byte. Unlike `msvcrt.locking`, the system call tells a held lock from any other failure."""
        import ctypes

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
        if ctypes.WinDLL("kernel32", use_last_error=True).LockFile(handle, 0, 0, 1, 0):
            return True
        if (code := ctypes.get_last_error()) != _LOCK_VIOLATION:
            raise ctypes.WinError(code)
        return False

    def _is_current(descriptor: int, file: Path) -> bool:
        return True  # Windows deletes no open file

    def _release(descriptor: int, file: Path) -> None:
        os.close(descriptor)
        with suppress(OSError):  # the next holder has it open, and will delete it
            file.unlink()

else:
    import fcntl

    def _open(file: Path) -> int:
        return os.open(file, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)

    def _try_lock(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
        return True

    def _is_current(descriptor: int, file: Path) -> bool:
        """Whether the file is still in its place. A lock on one that the last holder deleted excludes no one."""
        try:
            return os.path.samestat(os.fstat(descriptor), os.stat(file))
        except (FileNotFoundError, PermissionError):
            return False

    def _release(descriptor: int, file: Path) -> None:
        with suppress(OSError):
            file.unlink()
        os.close(descriptor)


class LockedError(MemfoldError):
    """Another process held the lock for longer than this one would wait."""


def _acquire(file: Path) -> int | None:
    descriptor = _open(file)
    try:
        if _try_lock(descriptor) and _is_current(descriptor, file):
            return descriptor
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
        return not _try_lock(descriptor)
    except OSError:
        return True
    finally:
        os.close(descriptor)


LOCK = ".memfold.lock"
JOURNAL = ".memfold-journal"


def area_of(real: Path, areas: Sequence[Path]) -> Path:
    """The innermost area that holds a file."""
    holders = [area for area in areas if names_below(area, real) is not None]
    if not holders or not may_change(real, area := max(holders, key=lambda area: len(area.parts))):
        message = f"{real} is outside what this store may change ({', '.join(map(str, areas))})."
        raise MemfoldError("outside-store", message)
    return area


def may_change(real: Path, area: Path) -> bool:
    names = names_below(area, real)
    # Many disks ignore letter case.
    return names is not None and {".git", LOCK, JOURNAL}.isdisjoint(map(str.lower, names))


def require_writable(path: Path) -> None:
    """Renaming over a read-only file would work, and root may write anywhere. Neither is what was meant."""
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise MemfoldError("read-only", f"{path} is read-only. Make it writable, or choose another store.")


def was_interrupted(area: Path) -> bool:
    """Whether a writer died here. The second look rules out one that finished in between."""
    journal = area / JOURNAL
    return os.path.lexists(journal) and not is_held(area / LOCK) and os.path.lexists(journal)
