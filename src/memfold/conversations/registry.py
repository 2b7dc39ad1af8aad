"""The list of every conversation on this machine, and the project that each was started in. It holds no text."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memfold.conversations.logs import Conversation, Reader, UnreadableLogError
from memfold.conversations.readers import readers
from memfold.errors import MemfoldError
from memfold.notices import collecting_warnings, with_progress
from memfold.storage.disk import locked
from memfold.storage.repository import main_worktree
from memfold.storage.settings import real_path
from memfold.store.scopes import scopes_at

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, harness TEXT, stamp TEXT, problem TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS conversations (
    root TEXT, harness TEXT, file TEXT, id TEXT, folder TEXT, started TEXT, version TEXT, resume_id TEXT,
    PRIMARY KEY (file, id)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS conversations_by_root ON conversations (root);
-- The projects whose index may still hold a conversation that is gone.
CREATE TABLE IF NOT EXISTS losses (root TEXT PRIMARY KEY) WITHOUT ROWID;
"""


class Logged(NamedTuple):
    """A conversation, and the log that it is in."""

    harness: str
    file: str
    conversation: Conversation


class Registry:
    def __init__(self, folder: Path) -> None:
        self._db = sqlite3.connect(folder / "logs.sqlite", 60)
        try:
            # SQLite does not wait for another process to switch a new database to WAL. It fails, as if from damage.
            with locked(folder / "logs.lock", 60):
                self._db.executescript(_SCHEMA)
        except BaseException:
            self._db.close()
            raise

    def close(self) -> None:
        self._db.close()

    def refresh(self) -> None:
        """Look at the logs that are new or have changed."""
        known = dict(self._db.execute("SELECT path, stamp FROM files"))
        found = {path: (reader, stamp) for reader in readers().values() for path, stamp in reader.files()}
        changed = [(path, *each) for path, each in found.items() if known.get(path) != each[1] and _is_text(path)]
        # Another process may have other settings, and so list logs that this one does not.
        gone = [path for path in known.keys() - found.keys() if not os.path.exists(path)]
        root_of = cache(_project_root)
        # The logs are read first, so that the database is locked only briefly.
        logs = with_progress("Finding conversations", changed, len(changed))
        listed = [_listing(path, reader) for path, reader, _ in logs]
        with self._db:
            for path in gone:
                self._db.execute("DELETE FROM files WHERE path = ?", (path,))
                self._replace(path, "", [], root_of)
            for (path, reader, stamp), listing in zip(changed, listed, strict=True):
                is_read = isinstance(listing, list)
                row = (path, reader.harness, stamp if is_read else "", None if is_read else listing)
                self._db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", row)
                if isinstance(listing, list):
                    versioned = [each._replace(version=each.version or stamp) for each in listing]
                    self._replace(path, reader.harness, versioned, root_of)

    def _replace(
        self, file: str, harness: str, conversations: list[Conversation], root_of: Callable[[str], str]
    ) -> None:
        """A conversation stays with the project that it was first seen in, also once its folder is gone."""
        query = "SELECT id, folder, root FROM conversations WHERE file = ?"
        roots = {(id, folder): root for id, folder, root in self._db.execute(query, (file,))}
        self._db.execute("DELETE FROM conversations WHERE file = ?", (file,))
        for each in (each for each in conversations if _is_text(each.folder + each.id) and os.path.isabs(each.folder)):
            row = (roots.pop((each.id, each.folder), None) or root_of(each.folder), harness, file, *each)
            self._db.execute("INSERT OR REPLACE INTO conversations VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        self._db.executemany("INSERT OR IGNORE INTO losses VALUES (?)", [(root,) for root in roots.values()])

    def roots_with_losses(self) -> list[str]:
        """List the projects that have lost a conversation. Each stays listed until `clear_losses` is called for it."""
        return [root for (root,) in self._db.execute("SELECT root FROM losses")]

    def clear_losses(self, root: str) -> None:
        with self._db:
            self._db.execute("DELETE FROM losses WHERE root = ?", (root,))

    def roots(self) -> list[str]:
        return [root for (root,) in self._db.execute("SELECT DISTINCT root FROM conversations")]

    def conversations_at(self, root: str) -> list[Logged]:
        """List a project's conversations, oldest first."""
        rows = self._db.execute("SELECT * FROM conversations WHERE root = ? ORDER BY started, file", (root,))
        return [Logged(harness, file, Conversation(*rest)) for _, harness, file, *rest in rows]

    def unreadable(self) -> list[tuple[str, str]]:
        """Return the harness and path of each log that could not be read."""
        return self._db.execute("SELECT harness, path FROM files WHERE problem NOT NULL").fetchall()


def _listing(path: str, reader: Reader) -> list[Conversation] | str:
    """Return a log's conversations, or the reason that it cannot be read."""
    try:
        return reader.conversations_in(Path(path))
    except (UnreadableLogError, OSError) as error:
        return str(error) or type(error).__name__


def _project_root(folder: str) -> str:
    with suppress(MemfoldError, OSError, ValueError), collecting_warnings():
        return str(main_worktree(scopes_at(real_path(folder)).checkout))
    return folder


def _is_text(path: str) -> bool:
    """Whether a path is valid Unicode. A file's name can hold other bytes, which SQLite refuses."""
    return path.isascii() or path.encode(errors="ignore").decode() == path
