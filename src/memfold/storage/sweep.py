"""The sweep: list a store and `stat` every note, to find out what has changed.

Every command starts with one, so the inner loop is tuned for speed, and the CLI runs it in a forked child while the
parent is still importing.
"""

import atexit
import marshal
import os
import stat
import sys
import zlib
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from memfold.markdown.names import is_markdown
from memfold.storage.exclusions import Exclusions
from memfold.storage.scope import Scope

# Listing through a descriptor saves the kernel from resolving the whole path for every file.
_BY_DESCRIPTOR = os.scandir in os.supports_fd
# Windows lists every inode as 0, and opening each file to learn it would make the sweep many times slower.
_STAMPS_INODES = os.name != "nt"


class Sweep(NamedTuple):
    """What a sweep found. Paths are relative to the root, and use `/`."""

    # Each note's `stamp_of`.
    stamps: dict[str, int]
    # The other files, which include the notes that `Exclusions` leaves out.
    attachments: list[str]
    # The reason for each path that was skipped.
    skipped: dict[str, str]
    # The symlinks, and the folder outside the root, through which notes were reached.
    followed: list[str]

    @property
    def files(self) -> list[str]:
        return [*self.stamps, *self.attachments]

    @property
    def unsearched(self) -> list[str]:
        return sorted(filter(is_markdown, self.attachments))


def stamp_of(status: os.stat_result) -> int:
    """Return a fingerprint that changes when the file does. Integers have the same hash in every process."""
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, _STAMPS_INODES and status.st_ino))


def digest_of(stamps: Mapping[str, int]) -> int:
    """Return a checksum of a store's paths and stamps. It is a sum, so that it can be updated for one file."""
    return sum(map(hash, zip(map(zlib.crc32, map(str.encode, stamps)), stamps.values(), strict=True))) % 2**63


def sweep_each(scopes: Sequence[Scope]) -> list[Sweep]:
    """Sweep each scope. A store inside another is left out of the outer one's sweep."""
    roots = _roots_of(scopes)
    return [_Walker(scope).run(roots) for scope in scopes]


def _roots_of(scopes: Sequence[Scope]) -> set[str]:
    return {os.path.normcase(scope.root) for scope in scopes}


def restat(scope: Scope, paths: Iterable[str]) -> dict[str, int] | None:
    """Return the stamps of the notes that exist, or None if a full sweep is needed, as for a symlink or folder."""
    stamps, exclusions = {}, Exclusions(scope)
    for path in paths:
        try:
            status = os.lstat(scope.root / path)
        except FileNotFoundError:
            status = None
        except OSError:
            return None
        if not is_markdown(path) or not _is_utf8(path) or (status and not stat.S_ISREG(status.st_mode)):
            return None
        if exclusions.cause(path):
            return None
        if status:
            stamps[path] = stamp_of(status)
    return stamps


class _Walker:
    """Folders are kept as strings, since making a `Path` for each would add a tenth to a sweep."""

    def __init__(self, scope: Scope) -> None:
        self._scope, self._exclusions = scope, Exclusions(scope)
        self._found = Sweep({}, [], {}, [])
        self._folders = [("", str(scope.root))]
        if scope.outside:
            self._folders.append((scope.outside, str(scope.allowed[-1])))
            self._found.followed.append(scope.outside)
        # Linked folders come last, so that a note is listed once, under its real path.
        self._linked: list[tuple[str, str]] = []

    def run(self, roots: Container[str]) -> Sweep:
        visited: set[str] = set()
        while self._folders or self._linked:
            prefix, folder = (self._folders or self._linked).pop()
            if os.path.normcase(folder) in visited:
                self._found.skipped[prefix[:-1]] = "a link to a folder that was already read"
            elif not prefix or os.path.normcase(folder) not in roots:
                visited.add(os.path.normcase(folder))
                try:
                    self._set_aside_excluded(prefix, self._scan(prefix, folder))
                except FileNotFoundError:
                    pass  # removed since it was listed, or a store that its first write will create
                except OSError as error:
                    self._found.skipped[prefix or "."] = f"unreadable ({error.strerror})"
        self._found.skipped.update(self._exclusions.problems)
        return self._found

    def _scan(self, prefix: str, folder: str) -> list[str]:
        """Record what a folder holds, and return the names in it."""
        stamps = self._found.stamps
        unfiltered = not any(self._scope.patterns) and self._scope.includes(f"{prefix}any.md")
        descriptor = os.open(folder, os.O_RDONLY) if _BY_DESCRIPTOR else None
        try:
            entries = {entry.name: entry for entry in os.scandir(folder if descriptor is None else descriptor)}
            for name, entry in entries.items():
                is_plain_name = unfiltered and name[-3:] == ".md" and name[0] != "." and name.isascii()
                if (is_plain_name and entry.is_file(follow_symlinks=False)) or self._classify(entry, prefix, folder):
                    try:
                        status = entry.stat(follow_symlinks=False)
                        if not status.st_ino and _STAMPS_INODES:
                            status = os.lstat(os.path.join(folder, name))
                        stamps[prefix + name] = stamp_of(status)
                    except FileNotFoundError:
                        continue
        finally:
            if descriptor is not None:
                os.close(descriptor)
        return list(entries)

    def _set_aside_excluded(self, prefix: str, names: list[str]) -> None:
        found, exclusions = self._found, self._exclusions
        if exclusions.may_hide(prefix[:-1], names):
            for path in (prefix + name for name in names):
                if path in found.stamps and exclusions.cause(path):
                    del found.stamps[path]
                    found.attachments.append(path)

    def _classify(self, entry: os.DirEntry[str], prefix: str, folder: str) -> bool:
        """Return whether an entry is a regular note. Queue, record or skip anything else."""
        name, path, found = entry.name, prefix + entry.name, self._found
        if not self._scope.includes(path + "/" * _is_folder(entry)):
            pass
        elif not _is_utf8(name):
            found.skipped[prefix + ascii(name)] = "its name is not UTF-8"
        elif entry.is_symlink():
            self._follow(path, Path(folder, name))
        elif entry.is_dir():
            self._folders.append((f"{path}/", os.path.join(folder, name)))
            if is_markdown(name):
                found.skipped[path] = "a folder, not a note"
        elif not is_markdown(name) and not self._scope.is_searched_attachment(path):
            found.attachments.append(path)
        elif not entry.is_file():
            found.skipped[path] = "not a regular file"
        else:
            return True
        return False

    def _follow(self, path: str, link: Path) -> None:
        found = self._found
        try:
            status = link.stat()
        except OSError:
            found.skipped[path] = "a broken link"
            return
        real = Path(os.path.realpath(link))
        if not stat.S_ISDIR(status.st_mode) and not is_markdown(path):
            found.attachments.append(path)
        elif not self._scope.can_access(real):
            found.skipped[path] = f"a link that leaves the store, for {real}"
        elif stat.S_ISDIR(status.st_mode):
            self._linked.append((f"{path}/", str(real)))
            found.followed.append(path)
        elif stat.S_ISREG(status.st_mode):
            found.stamps[path] = stamp_of(status)
            found.followed.append(path)
        else:
            found.skipped[path] = "not a regular file"


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a symlink loop
        return False


def _is_utf8(name: str) -> bool:
    return name.encode(errors="ignore").decode() == name


_pending: list[int] = []  # the pipe from the child process, until it is read
_received: dict[str, tuple[str, tuple[Any, ...]]] = {}  # the signature of each scope and its sweep, by its root


def start_early(guess_scopes: Callable[[], Sequence[Scope]]) -> None:
    """Start sweeping in a child process. After a wrong guess or any failure, the parent just sweeps for itself."""
    if sys.platform == "win32" or (os.cpu_count() or 1) < 2:
        return
    with suppress(OSError):
        reading, writing = os.pipe()
        if child := os.fork():
            os.close(writing)
            _pending.append(reading)
            atexit.register(_reap, child)
            return
        try:
            for descriptor in (0, 1, 2, reading):  # whoever reads the command's output must not wait for this
                os.close(descriptor)
            scopes = guess_scopes()
            swept = zip(scopes, sweep_each(scopes), strict=True)
            found = {str(scope.root): (_signature(scope), tuple(each)) for scope, each in swept}
            with open(writing, "wb") as pipe:
                pipe.write(marshal.dumps(found))
        finally:
            os._exit(0)


def take_early(scopes: Sequence[Scope]) -> list[Sweep] | None:
    """Return the child's sweeps of these scopes, if it swept all their roots. Each can be taken only once.

    A store for which the child guessed other rules is swept again.
    """
    if _pending:
        with open(_pending.pop(), "rb") as pipe, suppress(EOFError, ValueError):
            _received.update(marshal.loads(pipe.read()))
    found = [each for scope in scopes if (each := _received.pop(str(scope.root), None))]
    if len(found) < len(scopes):
        return None
    roots = _roots_of(scopes)
    return [
        Sweep(*fields) if signature == _signature(scope) else _Walker(scope).run(roots)
        for scope, (signature, fields) in zip(scopes, found, strict=True)
    ]


def discard_early() -> None:
    """Drop the child's sweeps, since this process has moved files that it may have seen."""
    take_early([])
    _received.clear()


def _reap(child: int) -> None:
    """Stop the child and wait for it. In a container with no init process, it would stay as a zombie."""
    with suppress(OSError):
        os.kill(child, 9)  # SIGKILL, without the cost of importing its name
        os.waitpid(child, 0)


def _signature(scope: Scope) -> str:
    return repr((scope.patterns, scope.allowed, scope.reach))
