"""Which files belong to a store."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from memfold.errors import MemfoldError
from memfold.storage.disk import is_held

MAX_NOTE_BYTES = 10 * 1024 * 1024


def absolute(root: Path, path: str) -> str:
    """As results give it. A shared folder's path may start with `..`."""
    return os.path.normpath(f"{root}/{path}")


def names_below(folder: Path, file: Path) -> list[str] | None:
    """The names that lead from a folder to a file, if it is within. `relative_to` is slow for a change of thousands."""
    depth = len(folder.parts)
    is_within = list(map(os.path.normcase, file.parts[:depth])) == list(map(os.path.normcase, folder.parts))
    return list(file.parts[depth:]) if is_within else None


def is_ignored_by_default(name: str) -> bool:
    return name[0] == "." or name == "node_modules"


def _patterns(lines: Sequence[str]) -> Any:
    if not lines:
        return None
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(lines)
    except ValueError as error:
        raise MemfoldError("bad-config", f"{error}. Correct `ignore` or `include` in .memfold.toml.") from None


class Reach(NamedTuple):
    """A layout's own say in which files count. Folders end in `/`, and all start at the root."""

    # If any are given, nothing else counts unless the store's settings include it. They match in any letter case.
    only: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    # A folder that stores share. It may lie outside the root, as `../_shared/`.
    shared: str | None = None
    # Files whose text is searched, though they are not notes.
    attachments_in: str = ""
    attachment_suffixes: tuple[str, ...] = ()


class Scope:
    """A real `root`, the patterns that narrow it, and the outside folders that the user lets links reach."""

    def __init__(
        self,
        root: Path,
        ignore: Sequence[str] = (),
        include: Sequence[str] = (),
        allowed: Sequence[Path] = (),
        reach: Reach = Reach(),  # noqa: B008
    ) -> None:
        self.root, self.reach = root, reach
        self.outside = reach.shared if reach.shared and reach.shared.startswith("../") else None
        self.allowed = (*allowed, *([Path(os.path.normpath(root / self.outside))] if self.outside else []))
        self.patterns = (tuple(ignore), tuple(include))
        self._ignore, self._include = _patterns(ignore), _patterns(include)
        self._included_names = {name for pattern in include for name in pattern.split("/")}
        self._only = tuple(each.lower() for each in reach.only)

    def with_folder(self, folder: Path) -> "Scope":
        return Scope(self.root, *self.patterns, (folder, *self.allowed), self.reach)

    def includes(self, path: str) -> bool:
        """`path` is relative to the root. A folder's ends in `/`."""
        if self._include and self._include.match_file(path):
            return True
        names = path.removeprefix(self.outside or "").rstrip("/").split("/")
        if path.endswith("/") and names[-1] in self._included_names:
            return True  # on the way to something that is included
        if path.startswith(self.reach.never) or (self._only and not self._is_among_only(path.lower())):
            return False
        return not any(map(is_ignored_by_default, filter(None, names))) and not (
            self._ignore and self._ignore.match_file(path)
        )

    def _is_among_only(self, path: str) -> bool:
        inside = any(path.startswith(each) if each.endswith("/") else path == each for each in self._only)
        return inside or (path.endswith("/") and any(each.startswith(path) for each in self._only))

    def is_searched_attachment(self, path: str) -> bool:
        return path.lower().endswith(self.reach.attachment_suffixes) and path.startswith(self.reach.attachments_in)

    def can_access(self, real: Path) -> bool:
        return any(names_below(folder, real) is not None for folder in (self.root, *self.allowed))

    def locate(self, path: str) -> Path:
        """The real file behind `path`. Nothing is read or written through a link that leaves the store."""
        real = Path(os.path.realpath(os.path.join(self.root, path)))
        if not self.can_access(real):
            message = f"{path} leads to {real}, outside the store. To follow it, `allow` that folder in config.toml."
            raise MemfoldError("outside-store", message)
        return real

    def read(self, path: str) -> bytes | None:
        """A note's bytes, or None if there is no such file. An unreadable file is never taken for absent."""
        return read_bounded(self.locate(path), path)


def read_bounded(file: str | Path, name: str) -> bytes | None:
    try:
        # Opening a named pipe would wait for ever.
        with open(file, "rb", 0, opener=lambda p, flags: os.open(p, flags | getattr(os, "O_NONBLOCK", 0))) as stream:
            if os.fstat(stream.fileno()).st_size > MAX_NOTE_BYTES:
                raise MemfoldError("over-limit", f"{name} is over the 10 MB limit for a note. Split it.")
            return stream.readall() or b""
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        message = f"{name} cannot be read ({error.strerror}). Check the file and its permissions."
        raise MemfoldError("unreadable", message) from None


# In a store that has replicas. It is named here so that other stores need not import the code that reads it.
REPLICA_FOLDER = ".memfold-replicas"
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


def was_interrupted(area: Path) -> bool:
    """Whether a writer died here. The second look rules out one that finished in between."""
    journal = area / JOURNAL
    return os.path.lexists(journal) and not is_held(area / LOCK) and os.path.lexists(journal)
