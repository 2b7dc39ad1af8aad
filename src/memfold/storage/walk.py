"""The sweep: stat every note in a store. Each command starts here, so the inner loop is kept bare."""

import os
import stat
import zlib
from collections.abc import Container, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from memfold.storage.scope import Scope, is_clutter

_SUFFIXES = (".md", ".MD", ".Md", ".mD")
# Listing through a descriptor spares the kernel a walk of the whole path for every file.
_BY_DESCRIPTOR = os.scandir in os.supports_fd


class Sweep(NamedTuple):
    """Paths are relative to the root, with `/`."""

    stamps: dict[str, int]
    attachments: list[str]
    skipped: dict[str, str]
    # The symlinks through which notes were reached.
    followed: list[str]

    @property
    def files(self) -> list[str]:
        return [*self.stamps, *self.attachments]


def stamp_of(status: os.stat_result) -> int:
    """A fingerprint that changes when the file does. Integers hash alike in every process."""
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def digest_of(stamps: Mapping[str, int]) -> int:
    """One number for all of a store's paths and stamps. It is a sum, so that a change can adjust it."""
    return sum(map(hash, zip(map(zlib.crc32, map(str.encode, stamps)), stamps.values(), strict=True))) % 2**63


def sweep(scope: Scope, excluded: Container[Path] = ()) -> Sweep:
    """Every file in `scope`, apart from the `excluded` folders."""
    found = Sweep({}, [], {}, [])
    folders, linked = [("", scope.root)], list[tuple[str, Path]]()
    visited: set[Path] = set()
    # Linked folders come last, so that a note is listed once, under its real path.
    while folders or linked:
        prefix, folder = (folders or linked).pop()
        if folder in visited:
            found.skipped[prefix[:-1]] = "a link to a folder that is already read"
        elif folder not in excluded:
            visited.add(folder)
            try:
                _scan(scope, prefix, folder, found, folders, linked)
            except FileNotFoundError:
                pass  # removed since it was listed, or a store that its first write will make
            except OSError as error:
                found.skipped[prefix or "."] = f"unreadable ({error.strerror})"
    return found


def restat(scope: Scope, paths: Iterable[str]) -> dict[str, int] | None:
    """The stamps of those of these notes that exist. None if any path is not a plain note, there or gone."""
    stamps = {}
    for path in paths:
        try:
            status = os.lstat(scope.root / path)
        except FileNotFoundError:
            status = None
        except OSError:
            return None
        if not path.endswith(_SUFFIXES) or not _is_text(path) or (status and not stat.S_ISREG(status.st_mode)):
            return None
        if status:
            stamps[path] = stamp_of(status)
    return stamps


def _scan(
    scope: Scope,
    prefix: str,
    folder: Path,
    found: Sweep,
    folders: list[tuple[str, Path]],
    linked: list[tuple[str, Path]],
) -> None:
    stamps, plain = found.stamps, not scope.has_patterns
    descriptor = os.open(folder, os.O_RDONLY) if _BY_DESCRIPTOR else None
    try:
        for entry in list(os.scandir(folder if descriptor is None else descriptor)):
            name = entry.name
            path = prefix + name
            if is_clutter(name) if plain else not scope.admits(path + "/" * os.path.isdir(folder / name)):
                continue
            if not name.isascii() and not _is_text(name):
                found.skipped[prefix + ascii(name)] = "named in bytes that are not UTF-8"
            elif name.endswith(_SUFFIXES) and entry.is_file(follow_symlinks=False):
                try:
                    stamps[path] = stamp_of(entry.stat(follow_symlinks=False))
                except FileNotFoundError:
                    continue
            elif entry.is_symlink():
                _follow(scope, path, folder / name, found, linked)
            elif entry.is_dir():
                folders.append((f"{path}/", folder / name))
                if name.endswith(_SUFFIXES):
                    found.skipped[path] = "a folder, not a note"
            elif name.endswith(_SUFFIXES):
                found.skipped[path] = "not a regular file"
            else:
                found.attachments.append(path)
    finally:
        if descriptor is not None:
            os.close(descriptor)


def _follow(scope: Scope, path: str, link: Path, found: Sweep, linked: list[tuple[str, Path]]) -> None:
    try:
        status = link.stat()
    except OSError:
        found.skipped[path] = "a link that leads nowhere"
        return
    real = Path(os.path.realpath(link))
    if not stat.S_ISDIR(status.st_mode) and not path.endswith(_SUFFIXES):
        found.attachments.append(path)
    elif not scope.reaches(real):
        found.skipped[path] = f"a link that leaves the store, for {real}"
    elif stat.S_ISDIR(status.st_mode):
        linked.append((f"{path}/", real))
        found.followed.append(path)
    elif stat.S_ISREG(status.st_mode):
        found.stamps[path] = stamp_of(status)
        found.followed.append(path)
    else:
        found.skipped[path] = "not a regular file"


def _is_text(name: str) -> bool:
    return name.encode(errors="ignore").decode() == name
