"""The detached process that indexes a store for a hook, or writes its checkpoint entry."""

import sys
from contextlib import closing, suppress
from pathlib import Path

from memfold.agents.hooks.background import INDEXING, indexing_lock
from memfold.agents.hooks.dialects import DIALECTS
from memfold.agents.hooks.main import report
from memfold.agents.hooks.opening import opening_for
from memfold.commands import table
from memfold.storage.locks import LockedError, locked
from memfold.store.command import Result, operation
from memfold.store.store import Store

_ENTRIES = {
    "compaction": "A conversation in {} was compacted.",
    "failure": "Something failed during a conversation in {}.",
    "session-end": "A conversation in {} ended.",
}
# A hook that looks whether the lock is held has it for a moment itself.
_GLANCE = 0.1


@operation("read", "")
def _prepare_opening(store: Store, harness: str) -> Result:
    """So that the next conversation finds it ready. As an operation, so that a damaged catalog is rebuilt."""
    opening_for(store, store.catalog(), DIALECTS[harness])
    return Result()


def _carry_out(job: str, root: str, layout: str, harness: str) -> None:
    with closing(Store(root, layout)) as store:
        if job not in INDEXING:
            table.load("checkpoint")(store, trigger=job, daily=_ENTRIES[job].format(harness))
            _prepare_opening(store, harness)
            return
        with suppress(LockedError), locked(indexing_lock(Path(root)), _GLANCE):  # one at a time, and no queue
            if job == "rebuild":
                store.discard_catalog()
            _prepare_opening(store, harness)


if __name__ == "__main__":
    job, root, layout, harness = sys.argv[1:]
    try:
        _carry_out(job, root, layout, harness)
    except Exception as error:
        report(job if job in INDEXING else "checkpoint", harness, error)
