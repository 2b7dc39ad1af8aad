"""The detached process that does a hook's slow work: indexing, syncing, or writing a checkpoint entry."""

import sys
from contextlib import closing, suppress
from pathlib import Path

from memfold.agents.hooks.background import CONVERSATIONS, INDEXING, SYNC, indexing_lock
from memfold.agents.hooks.dialects import DIALECTS
from memfold.agents.hooks.main import report
from memfold.agents.hooks.startup import startup_of
from memfold.commands import table
from memfold.errors import MemfoldError
from memfold.storage.disk import LockedError, locked
from memfold.store.session import Call, Session

_ENTRIES = {
    "compaction": "A conversation in {} was compacted.",
    "failure": "Something failed during a conversation in {}.",
    "session-end": "A conversation in {} ended.",
}
# In seconds. A hook holds the lock for a moment when it checks whether a job is running.
_LOCK_WAIT = 0.1


def _run_in_store(job: str, root: str, layout: str, harness: str) -> None:
    with closing(Session(root, layout)) as session:
        store = session.stores.main

        def prepare_startup() -> None:
            """Index the store, and have its start-up text ready for the next conversation."""
            session.run(lambda: startup_of(store, store.catalog(), DIALECTS[harness]))

        if job not in INDEXING:
            table.load("checkpoint")(Call(session), trigger=job, daily=_ENTRIES[job].format(harness))
            prepare_startup()
            return
        with suppress(LockedError), locked(indexing_lock(Path(root)), _LOCK_WAIT):  # one at a time, and no queue
            if job == "rebuild":
                store.own_catalog().rebuild()
            prepare_startup()


def _index_conversations(root: Path) -> None:
    from memfold.conversations import settings
    from memfold.conversations.archive import with_archive
    from memfold.conversations.summary import index_project
    from memfold.storage.projects import Project

    project = Project(root)
    with suppress(LockedError), locked(indexing_lock(root / CONVERSATIONS), _LOCK_WAIT):
        try:
            index_project(project)
        finally:
            # The user may have turned conversations off meanwhile, which deleted only what was there by then.
            if settings.is_turned_off() or not settings.is_announced():
                settings.delete_index()
            elif project.disabled_at:
                with_archive(lambda archive: archive.delete_project(project))


def _sync(setup: str) -> None:
    from memfold.commands.sync import sync_in_background

    with closing(Session().for_project()) as session, suppress(MemfoldError):  # `doctor` reports it
        session.run(lambda: sync_in_background(session, setup))


def _main(job: str, target: str, layout: str = "", harness: str = "") -> None:
    """`target` is a project's root, the name of a sync's set-up, or a store's root."""
    try:
        if job == CONVERSATIONS:
            _index_conversations(Path(target))
        elif job == SYNC:
            _sync(target)
        else:
            _run_in_store(job, target, layout, harness)
    except Exception as error:
        report("checkpoint" if job in _ENTRIES else job, harness, error)


if __name__ == "__main__":
    _main(*sys.argv[1:])
