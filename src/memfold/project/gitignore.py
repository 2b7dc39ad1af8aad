"""Keeping the files that `capture` writes out of git, until someone chooses to commit them."""

import os
import re
from pathlib import Path

from pathspec import GitIgnoreSpec

from memfold.disclosure.visibility import is_public
from memfold.markdown.names import is_markdown
from memfold.markdown.text import newline_of, with_newline
from memfold.notices import some_of, warn
from memfold.storage import patch
from memfold.storage.change import hash_of
from memfold.storage.git import git_list
from memfold.storage.history import FileRecord
from memfold.storage.repository import is_project_memory, repository_of
from memfold.store.transaction import Transaction
from memfold.store.view import StoreView

_FILE = ".gitignore"
_COMMENT = "# Project memory quotes the tracker, so memfold keeps it out of git. To share it, delete these lines."
_ALL_BUT_SETTINGS = ["*", "!/memory.yaml", "!/.memfold.toml"]


def keep_out_of_git(tx: Transaction) -> None:
    """Add `.gitignore` rules for every file in the change. Indexes and nodes count, since they repeat issue titles."""
    change, root = tx.change, tx.root
    repository, old = repository_of(root), change.text(_FILE) or ""
    if not repository or not change.edits or "*" in old.splitlines():
        return
    tracked = set(git_list(root, "ls-files", "--cached"))
    if _is_shared(tx, tracked):
        return
    written = [edit.path for edit in change.edits]
    is_for_capture = is_project_memory(root) or (root != repository and not tx.tables.notes())
    if is_for_capture and not any(map(is_markdown, tracked)):
        patterns = _ALL_BUT_SETTINGS
    else:
        patterns = ["/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path) for path in written if path not in tracked]
    known = set(old.splitlines())
    if new := [line for line in (_COMMENT, *patterns) if line not in known]:
        added = "\n" * (old[-1:] not in ("", "\n")) + "\n".join(new) + "\n"
        change.write(_FILE, old + with_newline(added, newline_of(old)))
    if _COMMENT not in known:
        warn(
            "kept-out-of-git",
            f"{root / _FILE} now keeps the captured files out of git. To share them, delete memfold's lines.",
        )
    if exposed := sorted(tracked.intersection(written)):
        warn(
            "tracked-by-git",
            f"git tracks {some_of(exposed)}, which now mention the captured issues. Review them before you commit.",
        )


def added_rules(file: FileRecord) -> list[str]:
    """Return the `.gitignore` lines that a capture added, or nothing if this is another file or edit."""
    hunks = file.hunks if file.path == _FILE else []
    removed = {line.strip() for hunk in hunks for line in hunk.removed}
    return [line.strip() for hunk in hunks for line in hunk.added if line.strip() not in removed]


def undo_rules(tx: Transaction, file: FileRecord) -> None:
    """Remove a capture's rules, unless they have been edited or still cover a file. Plan the other edits first."""
    current = tx.change.original(_FILE)
    if hash_of(current) != file.after:
        return
    if ignored := sorted(GitIgnoreSpec.from_lines(added_rules(file)).match_files(_remaining_files(tx))):
        warn("kept-out-of-git", f"kept {tx.root / _FILE}, which still keeps {some_of(ignored)} out of git.")
    elif file.before:
        tx.change.write(_FILE, patch.revert(current, file.hunks))
    else:
        tx.change.delete(_FILE)


def _remaining_files(tx: Transaction) -> set[str]:
    """Return the files that the change leaves in the store, even hidden ones, apart from memfold's lock and history."""
    files = (Path(folder, name) for folder, _, names in os.walk(tx.root) for name in names)
    paths = {file.relative_to(tx.root).as_posix() for file in files} - {_FILE}
    return {path for path in paths if not path.startswith(".memfold") and tx.change.exists(path)}


def _is_shared(view: StoreView, tracked: set[str]) -> bool:
    """Whether someone has chosen to commit private capsules or snapshots."""
    tables = view.tables
    rows = (row for key in tables.facet_values("capsule") for row in tables.with_facet("capsule", key))
    return any(path.endswith("-snapshot.md") for path in tracked) or any(
        row.path in tracked and not is_public(view.files.note(row.path)) for row in rows
    )
