"""The steps that a commit is made of. Each is atomic, or leaves nothing that recovery would trust."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from memfold.errors import MemfoldError

Done = TypeVar("Done")

_AT_ONCE = 32
# Seconds between attempts on a busy file: about two in all.
_PAUSES = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.6)
# How Windows reports a busy file: access denied, sharing violation, lock violation, a folder whose deleted files
# are still open, and a file mapped into memory.
BUSY_ON_WINDOWS = (5, 32, 33, 145, 1224)


class BusyError(PermissionError):
    """Windows kept refusing access to a file. It gives the same errors for an open file and a forbidden one."""

    def __init__(self, file: str | Path) -> None:
        super().__init__(errno.EACCES, "another program has it open, or access to it is denied", os.fspath(file))


def retry_while_busy(action: Callable[[], Done], file: str | Path) -> Done:
    """Run an action on `file`, and repeat it for about two seconds while Windows reports a busy file.

    Windows cannot replace or delete a file that is open, and readers, virus scanners and sync clients all open
    files briefly. Raises `BusyError` if the file stays busy. Other errors, and other systems, get one attempt.
    """
    pauses = iter(_PAUSES)
    while True:
        try:
            return action()
        except OSError as error:
            if not _is_busy(error):
                raise
            if (pause := next(pauses, None)) is None:
                raise BusyError(file) from error
        time.sleep(pause)


def _is_busy(error: OSError) -> bool:
    if isinstance(error, BusyError):  # an inner action has waited already
        return False
    # `open` reports a sharing violation without the Windows error number.
    is_refused = sys.platform == "win32" and isinstance(error, PermissionError)
    return is_refused or getattr(error, "winerror", None) in BUSY_ON_WINDOWS


def write_durably(file: Path, content: bytes | Path, mode: int | None = None) -> None:
    # Created with its final mode, so that a private note is never readable on the way.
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


def _sync(descriptor: int) -> None:
    """Write through to the drive. On macOS, `fsync` leaves the data in the drive's own cache."""
    if sys.platform != "win32":
        import fcntl

        if full_sync := getattr(fcntl, "F_FULLFSYNC", None):
            with suppress(OSError):  # some file systems lack it
                fcntl.fcntl(descriptor, full_sync)
                return
    os.fsync(descriptor)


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
    if sys.platform == "win32":
        os.rename(file, file)  # fails if the file is open, in which case a link to it could not be deleted again
    backup.unlink(missing_ok=True)
    try:
        os.link(file, backup)
    except FileNotFoundError:
        raise
    except OSError:  # FAT and some network disks have none
        import shutil

        shutil.copy2(file, backup)


def sync_folder(folder: Path) -> None:
    """Make renames survive a power cut. Windows, and some network disks, cannot be asked to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


if sys.platform == "win32":
    import msvcrt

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
def locked(file: Path, timeout: float) -> Iterator[None]:
    """Hold the lock, waiting up to `timeout` seconds for it. Threads exclude each other too."""
    deadline = time.monotonic() + timeout
    while (descriptor := _acquire(file)) is None:
        if time.monotonic() > deadline:
            message = f"another process has held {file} for {timeout:.0f} s. Let it finish, or stop it, and retry."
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


def require_writable(path: Path) -> None:
    """Renaming over a read-only file would work, and root may write anywhere. Neither is what was meant."""
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise MemfoldError("read-only", f"{path} is read-only. Make it writable, or choose another store.")
