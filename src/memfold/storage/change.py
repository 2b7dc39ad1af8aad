"""Read a store's files, and plan edits to them. Planning reads the disk and never writes to it."""

import os
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.markdown.names import fold_case
from memfold.markdown.note import Note, editable_text
from memfold.markdown.syntax import Syntax
from memfold.markdown.text import encode_like
from memfold.storage.scope import MAX_NOTE_BYTES, Scope, read_bounded


def hash_of(content: bytes | Path | None) -> str | None:
    """Return the SHA-256 of bytes or of a file, or None if the file does not exist."""
    import hashlib  # it loads OpenSSL, which a command that only reads can do without

    if content is None:
        return None
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    try:
        with content.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except (FileNotFoundError, NotADirectoryError):
        return None


class Edit(NamedTuple):
    """A planned edit. `expected` is the hash that the file must still have, or None if it must not exist."""

    path: str
    expected: str | None
    # Bytes, a file to copy without loading it, or None to delete.
    content: bytes | Path | None
    # True for an index or a log, in which each of many changes owns only a few lines.
    shared: bool = False
    # For a new file. An existing one keeps its mode, and otherwise the umask decides.
    mode: int | None = None
    moved_from: str | None = None


class Files:
    """A store's files, each read from the disk at most once."""

    def __init__(self, scope: Scope, syntax: Syntax) -> None:
        self.scope, self._syntax = scope, syntax
        self._cache: dict[str, bytes | None] = {}

    def original(self, path: str, *, limited: bool = True) -> bytes | None:
        """Return the file as it is on disk. Pass `limited=False` for an attachment, which may be larger than a note."""
        if path not in self._cache:
            file = self.scope.locate(path)
            self._cache[path] = read_bounded(file, path) if limited or not file.is_file() else file.read_bytes()
        return self._cache[path]

    def read(self, path: str) -> bytes | None:
        return self.original(path)

    def exists(self, path: str) -> bool:
        return os.path.lexists(self.scope.root / path)

    def text(self, path: str) -> str | None:
        """Return a file's text for editing. Refuse a file that could not be written back faithfully."""
        data = self.read(path)
        return None if data is None else editable_text(path, data)

    def note(self, path: str) -> Note:
        data = self.read(path)
        if data is None:
            raise MemfoldError("not-found", f"{path} was just removed. Run `memfold list` to see the notes.")
        return Note(path, data, self._syntax)


class Change(Files):
    """Planned edits to a store's files. Reads see them, so one step of a plan can build on another."""

    def __init__(self, scope: Scope, syntax: Syntax, *, keeps_order: bool) -> None:
        super().__init__(scope, syntax)
        self.new_folders: list[str] = []
        self.vacated_folders: list[str] = []
        self._keeps_order = keeps_order
        self._edits: dict[str, Edit] = {}

    @property
    def edits(self) -> list[Edit]:
        """The edits that change something. Notes come before indexes and logs, unless `keeps_order` is true."""
        edits = (edit for edit in self._edits.values() if not self._changes_nothing(edit))
        return sorted(edits, key=lambda edit: edit.shared and not self._keeps_order)

    def _changes_nothing(self, edit: Edit) -> bool:
        if edit.expected is None:
            return edit.content is None
        return edit.path in self._cache and edit.content == self._cache[edit.path]

    def read(self, path: str) -> bytes | None:
        if path not in self._edits:
            return self.original(path)
        content = self._edits[path].content
        return content.read_bytes() if isinstance(content, Path) else content

    def exists(self, path: str) -> bool:
        return self._edits[path].content is not None if path in self._edits else super().exists(path)

    def write(self, path: str, content: str | bytes | Path, *, shared: bool = False, mode: int | None = None) -> None:
        """Plan a file's new content. Text is saved in the encoding that the file has."""
        if isinstance(content, str):
            content = encode_like((self.exists(path) and self.read(path)) or b"", content.encode())
            if len(content) > MAX_NOTE_BYTES:
                raise MemfoldError("over-limit", f"{path} would exceed the 10 MB limit for a note. Split it.")
        edit = self._edit_of(path)
        self._edits[path] = edit._replace(content=content, shared=shared or edit.shared, mode=mode or edit.mode)

    def delete(self, path: str, *, shared: bool = False) -> None:
        link = self.scope.root / path
        if link.is_symlink():
            message = f"{path} is a symlink to {os.readlink(link)}. Name that note, or remove the symlink yourself."
            raise MemfoldError("is-link", message)
        self._edits[path] = self._edit_of(path)._replace(content=None, shared=shared)

    def move(self, source: str, target: str) -> None:
        """Move a file of any kind, with its mode, or a folder with all that is in it."""
        real = self.scope.locate(source)
        if real.is_dir():
            for name in sorted(os.listdir(real)):
                self.move(f"{source}/{name}", f"{target}/{name}")
            self.new_folders.append(target)
            self.vacated_folders.append(source)
            return
        # If the disk ignores case, `oak` and `Oak` are one file, so the source must be deleted first.
        existing = self.scope.root / target
        only_case_differs = fold_case(source) == fold_case(target) and existing.exists() and existing.samefile(real)
        if self.exists(target) and not only_case_differs:
            raise MemfoldError("exists", f"{target} already exists. Choose another name, or forget it first.")
        is_in_memory = source in self._cache or source in self._edits
        content = self.read(source) if is_in_memory or only_case_differs else real
        planned = self._edits.get(source)
        self.delete(source)
        if planned and planned.expected is None:  # it is not on disk yet, so just create it at the target
            self._edits[target] = planned._replace(path=target)
        else:
            self._edits[target] = Edit(target, None, content, mode=real.stat().st_mode & 0o7777, moved_from=source)

    def _edit_of(self, path: str) -> Edit:
        if path in self._edits:
            return self._edits[path]
        current = self._cache[path] if path in self._cache else self.scope.locate(path)
        return Edit(path, hash_of(current), None)
