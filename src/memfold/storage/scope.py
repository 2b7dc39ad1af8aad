"""The boundary of a store: which files belong to it, and which of them a write may change.

An "area" is a folder that a write may change. It has its own lock and journal. Most stores have one area, their root.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memfold.errors import MemfoldError
from memfold.storage.disk import is_held
from memfold.storage.homes import USERS_FOLDER

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MAX_NOTE_BYTES = 10 * 1024 * 1024

# memfold's own files in an area.
LOCK = ".memfold.lock"
JOURNAL = ".memfold-journal"
FALLBACK_FOLDER = ".memfold-history"
REPLICA_FOLDER = ".memfold-replicas"
_RESERVED_NAMES = frozenset({".git", LOCK, JOURNAL, FALLBACK_FOLDER, REPLICA_FOLDER})


class Reach(NamedTuple):
    """A layout's rules for which files belong to a store. Paths are relative to the root, and folders end in `/`."""

    # If any are given, no other path belongs unless the store's settings include it. Letter case is ignored.
    only: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    # A folder that several stores share. It may be outside the root, as `../_shared/` is.
    shared: str | None = None
    # Attachments whose text is searched, although they are not notes.
    attachments_in: str = ""
    attachment_suffixes: tuple[str, ...] = ()
    # Notes that are not searched, though links may lead to them: those whose whole id matches one of these regular
    # expressions and, with `follows_ignore_files`, those in a `.gitignore` or among Obsidian's excluded files.
    unsearched: tuple[str, ...] = ()
    follows_ignore_files: bool = False


class Scope:
    """A store's real `root`, its ignore and include patterns, and the outside folders that its symlinks may enter.

    No pattern, link or path leads into a folder of users. This is not the scope (user, local or project) that
    `--scope` names, which is `Store.scope`.
    """

    def __init__(
        self,
        root: Path,
        ignore: Sequence[str] = (),
        include: Sequence[str] = (),
        allowed: Sequence[Path] = (),
        reach: Reach = Reach(),  # noqa: B008
    ) -> None:
        self.root, self.reach = root, reach
        self._is_all_users = _names_users(root.name)
        # The shared folder, if it is outside the root. It is then the last of `allowed`.
        self.outside = reach.shared if reach.shared and reach.shared.startswith("../") else None
        self.allowed = (*allowed, *([Path(os.path.normpath(root / self.outside))] if self.outside else []))
        self.patterns = (tuple(ignore), tuple(include))
        self._ignore, self._include = _compile(ignore), _compile(include)
        self._included_names = {name for pattern in include for name in pattern.split("/")}
        self._only = tuple(each.lower() for each in reach.only)

    def with_folder(self, folder: Path) -> "Scope":
        """Return this scope with one more allowed folder."""
        return Scope(self.root, *self.patterns, (folder, *self.allowed), self.reach)

    def includes(self, path: str) -> bool:
        """Return whether a path, relative to the root, belongs to the store. A folder's path ends in `/`."""
        if _names_users(path) or self._is_all_users:
            return False
        if self.is_included_by_settings(path):
            return True
        names = path.removeprefix(self.outside or "").rstrip("/").split("/")
        if path.endswith("/") and names[-1] in self._included_names:
            return True  # it may hold something that is included
        if path.startswith(self.reach.never) or (self._only and not self._matches_only(path.lower())):
            return False
        if any(map(is_ignored_by_default, filter(None, names))):
            return False
        return not (self._ignore and self._ignore.match_file(path))

    def is_included_by_settings(self, path: str) -> bool:
        return bool(self._include and self._include.match_file(path))

    def _matches_only(self, path: str) -> bool:
        is_inside = any(path.startswith(each) if each.endswith("/") else path == each for each in self._only)
        return is_inside or (path.endswith("/") and any(each.startswith(path) for each in self._only))

    def is_searched_attachment(self, path: str) -> bool:
        return path.lower().endswith(self.reach.attachment_suffixes) and path.startswith(self.reach.attachments_in)

    def can_access(self, real: Path) -> bool:
        """Return whether a real path is inside the root or an allowed folder."""
        if (inside := _parts_below(self.root, real)) is not None:
            return not _names_users("/".join(inside))
        is_allowed = any(_parts_below(folder, real) is not None for folder in self.allowed)
        return is_allowed and not _names_users(real.as_posix())

    def locate(self, path: str) -> Path:
        """Return the real file at `path`. Refuse a path or symlink that leads out of the store."""
        if _names_users(path):
            message = f"{USERS_FOLDER} is reserved for the store's users. Choose another path."
            raise MemfoldError("outside-store", message)
        real = Path(os.path.realpath(os.path.join(self.root, path)))
        if not self.can_access(real):
            cause = f"{path} leads to {real}, outside the store"
            raise MemfoldError("outside-store", f"{cause}. To use it, add that folder to `allow` in config.toml.")
        return real

    def read(self, path: str) -> bytes | None:
        return read_bounded(self.locate(path), path)


def _compile(patterns: Sequence[str]) -> "GitIgnoreSpec | None":
    if not patterns:
        return None
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns)
    except ValueError as error:
        raise MemfoldError("bad-config", f"{error}. Correct `ignore` or `include` in .memfold.toml.") from None


def _names_users(path: str) -> bool:
    return f"/{USERS_FOLDER}/" in f"/{path.lower()}/"  # many disks ignore letter case


def is_ignored_by_default(name: str) -> bool:
    return name[0] == "." or name == "node_modules"


def absolute(root: Path, path: str) -> str:
    """Return a store's path as results show it. The path of a shared file may start with `..`."""
    return os.path.normpath(f"{root}/{path}")


def read_bounded(file: str | Path, name: str) -> bytes | None:
    """Return a note's bytes, or None if it does not exist. Refuse one that is unreadable or over the size limit."""
    try:
        # Without O_NONBLOCK, opening a named pipe would wait for ever.
        with open(file, "rb", 0, opener=lambda p, flags: os.open(p, flags | getattr(os, "O_NONBLOCK", 0))) as stream:
            if os.fstat(stream.fileno()).st_size > MAX_NOTE_BYTES:
                raise MemfoldError("over-limit", f"{name} is over the 10 MB limit for a note. Split it.")
            return stream.readall() or b""
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        message = f"{name} cannot be read ({error.strerror}). Check the file and its permissions."
        raise MemfoldError("unreadable", message) from None


def area_of(real: Path, areas: Sequence[Path]) -> Path:
    """Return the innermost area that holds a file. Refuse a file that no write may change."""
    holders = [area for area in areas if _parts_below(area, real) is not None]
    if not holders:
        message = f"{real} is outside the folders that this store may change ({', '.join(map(str, areas))})."
        raise MemfoldError("outside-store", message)
    area = max(holders, key=lambda area: len(area.parts))
    if not may_change(real, area):
        raise MemfoldError("outside-store", f"{real} is reserved for git or for memfold itself. Choose another path.")
    return area


def may_change(real: Path, area: Path) -> bool:
    """Return whether a real path is inside the area, and is not among git's or memfold's own files."""
    parts = _parts_below(area, real)
    return parts is not None and _RESERVED_NAMES.isdisjoint(map(str.lower, parts))  # many disks ignore letter case


def was_interrupted(area: Path) -> bool:
    """Return whether a writer died in this area. The second check rules out one that has just finished."""
    journal = area / JOURNAL
    return os.path.lexists(journal) and not is_held(area / LOCK) and os.path.lexists(journal)


def _parts_below(folder: Path, file: Path) -> list[str] | None:
    """Return the parts of `file` below `folder`, or None. `relative_to` is too slow for thousands of files."""
    depth = len(folder.parts)
    is_inside = list(map(os.path.normcase, file.parts[:depth])) == list(map(os.path.normcase, folder.parts))
    return list(file.parts[depth:]) if is_inside else None
