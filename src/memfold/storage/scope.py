"""Which files belong to a store."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from memfold.errors import MemfoldError

MAX_NOTE_BYTES = 10 * 1024 * 1024


def is_clutter(name: str) -> bool:
    return name[0] == "." or name == "node_modules"


def _patterns(lines: Sequence[str]) -> Any:
    if not lines:
        return None
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(lines)
    except ValueError as error:
        raise MemfoldError("bad-config", f"{error}. Correct `ignore` or `include` in .memfold.toml.") from None


class Scope:
    """A real `root`, the patterns that narrow it, and the outside folders that the user lets links reach."""

    def __init__(
        self, root: Path, ignore: Sequence[str] = (), include: Sequence[str] = (), allowed: Sequence[Path] = ()
    ) -> None:
        self.root, self.allowed = root, tuple(allowed)
        self.patterns = (tuple(ignore), tuple(include))
        self._ignore, self._include = _patterns(ignore), _patterns(include)
        self._included_names = {name for pattern in include for name in pattern.split("/")}

    def admits(self, path: str) -> bool:
        """`path` is relative to the root. A folder's ends in `/`."""
        if self._include and self._include.match_file(path):
            return True
        names = path.rstrip("/").split("/")
        if path.endswith("/") and names[-1] in self._included_names:
            return True  # on the way to something that is included
        return not any(map(is_clutter, names)) and not (self._ignore and self._ignore.match_file(path))

    def reaches(self, real: Path) -> bool:
        return any(real.is_relative_to(folder) for folder in (self.root, *self.allowed))

    def locate(self, path: str) -> Path:
        """The real file behind `path`. Nothing is read or written through a link that leaves the store."""
        real = Path(os.path.realpath(self.root / path))
        if not self.reaches(real):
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
