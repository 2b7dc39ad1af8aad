"""The conversations on this machine: choosing those of a project, and keeping their indexes up to date."""

import math
import sqlite3
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from memfold.conversations import settings
from memfold.conversations.forgotten import Forgotten
from memfold.conversations.index import ConversationIndex, Said, delete_index_file, index_file
from memfold.conversations.registry import Logged, Registry
from memfold.errors import MemfoldError
from memfold.notices import progress_of_parts, warn
from memfold.storage.disk import LockedError, locked
from memfold.storage.homes import identity_of
from memfold.storage.projects import Project, disabled_roots, moved_projects
from memfold.storage.repository import git_folder_of

Answer = TypeVar("Answer")
# In seconds. The holder of a lock may be indexing for the first time.
_LOCK_TIMEOUT = 3600


def with_archive(work: Callable[["Archive"], Answer], *, waits: bool = True) -> Answer:
    """Do some work with the conversations. If their index is damaged, make it anew and try once more."""
    try:
        with closing(Archive(waits=waits)) as archive:
            return work(archive)
    except sqlite3.DatabaseError as damage:
        settings.delete_index()
        warn("rebuilt", f"the index of conversations was damaged ({damage}), and has been rebuilt from the logs.")
    try:
        with closing(Archive(waits=waits)) as archive:
            return work(archive)
    except sqlite3.DatabaseError as damage:
        message = f"conversations cannot be indexed ({damage}). Check the disk space, or set MEMFOLD_HOME."
        raise MemfoldError("catalog-failed", message) from None


class Selection(NamedTuple):
    """The indexes to search, and which of their turns count."""

    indexes: list[ConversationIndex]
    # Give the root of the project that a turn belongs to now, or None to leave the turn out.
    project_of: Callable[[ConversationIndex, Said], Path | None]


class Archive:
    """Without `waits`, an index that another process is updating is used as it is, unless it has turns to remove."""

    def __init__(self, *, waits: bool = True) -> None:
        self._folder, self._waits = settings.index_folder(), waits
        self._open = ExitStack()
        self._moved, self._created = cache(moved_projects), cache(_creation_time)
        self._disabled = cache(disabled_roots)

    def close(self) -> None:
        self._open.close()

    @cached_property
    def forgotten(self) -> Forgotten:
        return Forgotten()

    @cached_property
    def registry(self) -> Registry:
        """The refreshed list of conversations. The text of those that are gone has left every project's index."""
        registry = self._open.enter_context(closing(Registry(self._folder)))
        registry.refresh()
        for root in registry.roots_with_losses():
            if index_file(self._folder, root).exists():
                index = self._updated(registry, root, reads=False)
                if not index or index.needs_scrubbing():
                    continue
            registry.clear_losses(root)
        return registry

    def of_project(self, project: Project, *, refreshes: bool = True) -> Selection:
        """Select a project's conversations, with those from before it was moved."""
        roots = [str(root) for root in (project.root, *project.earlier_roots)]
        if refreshes:
            indexes = [index for root in roots if (index := self._updated(self.registry, root))]
        else:
            indexes = [self._opened(root) for root in roots if index_file(self._folder, root).exists()]

        @cache
        def is_own(folder: str, stamp: str) -> bool:
            root, started = Path(folder), _nanoseconds(stamp)
            return (root == project.root and started >= project.created) or self._owner(root, started) == project.root

        return Selection(indexes, lambda index, turn: project.root if is_own(index.root, turn.started) else None)

    def of_all_projects(self) -> Selection:
        """Select the conversations of every project in which memory is on."""
        is_on = cache(lambda root: not Project(root).disabled_at)
        roots = [root for root in self.registry.roots() if is_on(self._owner(Path(root), time.time_ns()))]

        def project_of(index: ConversationIndex, turn: Said) -> Path | None:
            root = self._owner(Path(index.root), _nanoseconds(turn.started))
            return root if is_on(root) else None

        parts = progress_of_parts({root: len(self.registry.conversations_at(root)) for root in roots})
        with closing(parts):
            return Selection([index for root in parts if (index := self._updated(self.registry, root))], project_of)

    def delete_project(self, project: Project) -> None:
        """Delete a disabled project's indexes. Outside a repository, the folders below it are disabled too."""
        with closing(Registry(self._folder)) as registry:
            below = [root for root in map(Path, registry.roots()) if project.root in root.parents]
        for root in (project.root, *project.earlier_roots, *(each for each in below if Project(each).disabled_at)):
            file = index_file(self._folder, str(root))
            with locked(file.with_suffix(".lock"), _LOCK_TIMEOUT):
                delete_index_file(file)

    def _owner(self, root: Path, time: int) -> Path:
        """Return the root of the project that was at `root` at this time. Another may be there now."""
        moved_to = self._moved().get(root)
        return moved_to if moved_to and time < self._created(root) else root

    def _logged_at(self, registry: Registry, root: str) -> list[Logged]:
        """List the conversations at a path, except those of a disabled project that once had that path."""
        logged, off = registry.conversations_at(root), self._disabled()
        if not off:
            return logged
        return [each for each in logged if self._owner(Path(root), _nanoseconds(each.conversation.started)) not in off]

    def _opened(self, root: str) -> ConversationIndex:
        return self._open.enter_context(closing(ConversationIndex(index_file(self._folder, root))))

    def _updated(self, registry: Registry, root: str, *, reads: bool = True) -> ConversationIndex | None:
        """Update a project's index. Return None if it has none, or if it is locked and has turns to remove."""
        logged, file = self._logged_at(registry, root), index_file(self._folder, root)
        index = self._opened(root) if file.exists() else None
        if index.is_current(logged, self.forgotten.version) if index else not logged:
            return index
        from memfold.conversations.indexer import Indexer

        try:
            with locked(file.with_suffix(".lock"), _LOCK_TIMEOUT * self._waits):
                if not file.exists():
                    ConversationIndex.create(file, root)
                index = index or self._opened(root)
                # The list is read again, since it may have changed while another process held the lock.
                Indexer(index, self.forgotten).update(self._logged_at(registry, root), reads=reads)
        except LockedError:
            warn("still-indexing", "past conversations are still being indexed, so some may be missing.")
            if index and index.has_turns_to_remove(logged, self.forgotten.version):
                return None
        return index


def erase_forgotten() -> None:
    """Remove the turns that match a forgotten note from every index, now and not at its next use."""
    from memfold.conversations.indexer import Indexer

    forgotten = Forgotten()
    for file in settings.existing_index_files():
        with locked(file.with_suffix(".lock"), _LOCK_TIMEOUT):
            try:
                with closing(ConversationIndex(file)) as index:
                    Indexer(index, forgotten).erase_forgotten()
            except sqlite3.DatabaseError:
                delete_index_file(file)


def _creation_time(root: Path) -> float:
    identity = identity_of(git_folder_of(root) or root)
    return identity.created if identity else math.inf


def _nanoseconds(stamp: str) -> int:
    """Return the end of the second that a log gives as a time."""
    with suppress(ValueError, OverflowError, OSError):
        return int(datetime.fromisoformat(stamp).timestamp() + 1) * 10**9
    return 0
