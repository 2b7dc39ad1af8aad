"""Portable file operations for safe writes: durable files, retries on Windows, and exclusive locks.

A lock is an OS lock on a file that exists only while it is held. The OS releases it when its holder dies, so a killed
process never leaves anything locked. `filelock` does the same, but importing it takes longer than a whole recall.
"""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from memfold.errors import MemfoldError

Result = TypeVar("Result")

_WRITE_THREADS = 32
# Seconds between attempts on a busy file: about two in all.
_RETRY_DELAYS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.6)
# How Windows reports a busy file: access denied, sharing violation, lock violation, a folder whose deleted files
# are still open, and a file mapped into memory.
BUSY_ON_WINDOWS = (5, 32, 33, 145, 1224)


class BusyError(PermissionError):
    """Windows kept refusing access to a file. It gives the same errors for an open file and a forbidden one."""

    def __init__(self, file: str | Path) -> None:
        super().__init__(errno.EACCES, "another program has it open, or access to it is denied", os.fspath(file))


def retry_while_busy(action: Callable[[], Result], file: str | Path) -> Result:
    """Run an action on `file`, and repeat it for about two seconds while Windows reports a busy file.

    Windows cannot replace or delete a file that is open, and readers, virus scanners and sync clients all open
    files briefly. Raises `BusyError` if the file stays busy. Other errors, and other systems, get one attempt.
    """
    delays = iter(_RETRY_DELAYS)
    while True:
        try:
            return action()
        except OSError as error:
            if not _is_busy(error):
                raise
            if (delay := next(delays, None)) is None:
                raise BusyError(file) from error
        time.sleep(delay)


def _is_busy(error: OSError) -> bool:
    if isinstance(error, BusyError):  # a nested call has already waited
        return False
    # `open` reports a sharing violation without the Windows error number.
    is_refused = sys.platform == "win32" and isinstance(error, PermissionError)
    return is_refused or getattr(error, "winerror", None) in BUSY_ON_WINDOWS


def require_writable(path: Path) -> None:
    """Refuse a path that is marked read-only, even though a rename could replace it and root could write to it."""
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise MemfoldError("read-only", f"{path} is read-only. Make it writable, or choose another store.")


def first_bytes(file: Path, size: int = 1_000_000) -> bytes:
    """Return the start of a regular file, or nothing if it is missing or unreadable."""
    with suppress(OSError):
        if os.path.isfile(file):
            with open(file, "rb") as stream:
                return stream.read(size)
    return b""


def nearest_with(name: str, folder: Path, test: Callable[[str], bool]) -> Path | None:
    """Return the nearest folder, at or above this one, whose entry `name` passes the test.

    `--all` asks this for hundreds of stores, and `Path.parents` would take longer than the tests.
    """
    current = str(folder)
    while not test(f"{current}/{name}"):
        if (parent := os.path.dirname(current)) == current:
            return None
        current = parent
    return Path(current)


def read_if_possible(file: str | Path) -> bytes | None:
    """Return a regular file's content, or None if it is missing or unreadable."""
    try:
        return Path(file).read_bytes() if os.path.isfile(file) else None
    except OSError:
        return None


def replace_text(file: Path, text: str) -> None:
    """Replace one of memfold's own files so that a reader never sees part of it. It is not flushed to the drive."""
    draft = file.with_suffix(f".{os.urandom(4).hex()}")
    draft.write_text(text, encoding="utf-8")
    draft.replace(file)


def write_durably(file: Path, content: bytes | Path, mode: int | None = None) -> None:
    """Create a new file from bytes or from another file, and flush it to the drive."""
    # Created with its final mode, so that a private note is never readable by others.
    with open(file, "xb", opener=lambda path, flags: os.open(path, flags, 0o666 if mode is None else mode)) as stream:
        if isinstance(content, bytes):
            stream.write(content)
        else:
            import shutil

            with content.open("rb") as source:
                shutil.copyfileobj(source, stream)
        stream.flush()
        _sync(stream.fileno())
    if mode is not None:
        file.chmod(mode)


def sync_folder(folder: Path) -> None:
    """Make the renames in a folder survive a power cut. Windows and some network disks do not support this."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def _sync(descriptor: int) -> None:
    """Flush a file to the drive. On macOS, `fsync` leaves the data in the drive's own cache."""
    if sys.platform != "win32" and (full_sync := getattr(fcntl, "F_FULLFSYNC", None)):
        with suppress(OSError):  # some file systems lack it
            fcntl.fcntl(descriptor, full_sync)
            return
    os.fsync(descriptor)


def write_in_parallel(write: Callable[[int], Result], count: int) -> list[Result]:
    """Call `write` with each number below `count`, in threads if there are many: one flush can serve many syncs."""
    if count < 4 * _WRITE_THREADS:
        return [write(number) for number in range(count)]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_WRITE_THREADS) as pool:  # a failure cancels those not started, and waits for the rest
        return list(pool.map(write, range(count)))


def copy_owner(status: os.stat_result, file: Path) -> None:
    """Give a file the owner and group in `status`, as far as this user is allowed to."""
    if sys.platform != "win32":
        for owner in (status.st_uid, -1):
            with suppress(OSError):
                os.chown(file, owner, status.st_gid)
                return


def back_up(file: Path, backup: Path) -> None:
    """Make a backup, as a hard link if possible: that takes no space, and gets whatever an editor still writes."""
    if sys.platform == "win32":
        os.rename(file, file)  # fails if the file is open, in which case a link to it could not be deleted again
    backup.unlink(missing_ok=True)
    try:
        os.link(file, backup)
    except FileNotFoundError:
        raise
    except OSError:  # FAT and some network disks have no hard links
        import shutil

        shutil.copy2(file, backup)


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


class LockedError(MemfoldError):
    """Another process held a lock for longer than the timeout."""


@contextmanager
def locked(file: Path, timeout: float, *, makes_folder: bool = False) -> Iterator[None]:
    """Hold the lock, waiting up to `timeout` seconds for it. It excludes other threads too.

    With `makes_folder`, the lock's folder is made again if it is removed during the wait.
    """
    deadline = time.monotonic() + timeout
    while (descriptor := _acquire_or_make_folder(file) if makes_folder else _acquire(file)) is None:
        if time.monotonic() > deadline:
            cause = f"another process has held the lock {file} for {timeout:.0f} s"
            raise LockedError("locked", f"{cause}. Let it finish, or stop it, and retry.")
        time.sleep(0.002 + os.urandom(1)[0] / 20_000)  # jitter, so that waiting processes do not retry together
    try:
        yield
    finally:
        _release(descriptor, file)


def is_held(file: Path) -> bool:
    """Return whether a live process holds the lock, without creating its file."""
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


def _acquire_or_make_folder(file: Path) -> int | None:
    try:
        return _acquire(file)
    except FileNotFoundError:
        with suppress(FileNotFoundError, FileExistsError):  # it was removed again
            file.parent.mkdir(parents=True)
        return None


def _acquire(file: Path) -> int | None:
    descriptor = _open_lock(file)
    try:
        if _try_lock(descriptor) and _is_current(descriptor, file):
            return descriptor
    except BaseException:
        os.close(descriptor)
        raise
    os.close(descriptor)
    return None


if sys.platform == "win32":
    import msvcrt

    _LOCK_VIOLATION = 33

    def _open_lock(file: Path) -> int:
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
        return True  # Windows cannot delete an open file

    def _release(descriptor: int, file: Path) -> None:
        os.close(descriptor)
        with suppress(OSError):  # the next holder has it open, and will delete it
            file.unlink()

else:
    import fcntl

    def _open_lock(file: Path) -> int:
        return os.open(file, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)

    def _try_lock(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
        return True

    def _is_current(descriptor: int, file: Path) -> bool:
        """Return whether the open file is still at its path. Locking one that was deleted excludes nobody."""
        try:
            return os.path.samestat(os.fstat(descriptor), os.stat(file))
        except (FileNotFoundError, PermissionError):
            return False

    def _release(descriptor: int, file: Path) -> None:
        with suppress(OSError):
            file.unlink()
        os.close(descriptor)
