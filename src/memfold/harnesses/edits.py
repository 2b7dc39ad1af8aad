"""Applying edits to a harness's files. Each file is replaced atomically, and an error rolls back them all."""

import os
import stat
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.storage import disk


class Edit(NamedTuple):
    """One file's content before and after, where None means no file. `path` is resolved, so a symbolic link is kept."""

    path: Path
    before: bytes | None
    after: bytes | None
    # The mode of a new file. An existing file keeps its mode.
    mode: int | None = None


def missing_folders(file: Path) -> list[Path]:
    """Return the file's parent folders that do not exist, outermost first."""
    return [folder for folder in reversed(file.parents) if not folder.exists()]


def apply_edits(edits: Sequence[Edit]) -> None:
    for edit in edits:  # a rename would silently replace a read-only file
        if edit.before is not None and not os.access(edit.path, os.W_OK):
            raise MemfoldError(
                "read-only", f"{edit.path} is read-only, so nothing was changed. Allow writing and retry."
            )
    with ExitStack() as undo:
        for path, before, after, mode in edits:
            for folder in missing_folders(path):
                folder.mkdir()
                undo.callback(disk.remove_if_empty, folder)
            kept = _replace(Edit(path, before, after, mode))
            undo.callback(_replace, Edit(path, after, before, kept))
        undo.pop_all()


def _replace(edit: Edit) -> int | None:
    """Apply one edit, and return the file's mode."""
    path, before, after, mode = edit
    status = path.stat() if path.exists() else None
    mode = stat.S_IMODE(status.st_mode) if status else mode
    staged = path.with_name(f".{path.name}.memfold-{os.urandom(4).hex()}")
    try:
        if after is not None:
            disk.write_durably(staged, after, mode)
            if status:
                disk.copy_owner(status, staged)
        # A running harness rewrites its own settings, so check again just before replacing the file.
        if (path.read_bytes() if path.exists() else None) != before:
            raise MemfoldError("conflict", f"another program has just changed {path}, so nothing was changed. Retry.")
        if after is None:
            path.unlink()
        else:
            staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)
    disk.sync_folder(path.parent)
    return mode
