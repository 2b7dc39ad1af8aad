"""Work that may have to wait, in a process that the harness neither waits for nor ends.

A job is `refresh`, `rebuild`, or the trigger of a checkpoint.
"""

import sys
from contextlib import suppress
from pathlib import Path

from memfold.hooks.dialects import DIALECTS, Dialect
from memfold.layouts.discovery import Location
from memfold.storage import homes
from memfold.storage.lock import LockedError, is_held, locked

_ENTRIES = {
    "compaction": "A conversation in {} was compacted.",
    "failure": "Something failed during a conversation in {}.",
    "session-end": "A conversation in {} ended.",
}
# A hook that looks whether the lock is held has it for a moment itself.
_GLANCE = 0.1


def start(job: str, location: Location, dialect: Dialect) -> None:
    if job not in _ENTRIES and is_held(_indexing_lock(location.root)):
        return
    import subprocess

    # -P keeps the working directory, which may be anyone's, off the import path.
    command = [sys.executable, "-P", "-m", __name__, job, str(location.root), location.layout.name, dialect.name]
    nowhere = subprocess.DEVNULL
    detached = getattr(subprocess, "DETACHED_PROCESS", 0)  # Windows has no sessions
    subprocess.Popen(
        command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True, creationflags=detached
    )


def _indexing_lock(root: Path) -> Path:
    return homes.catalogs_folder() / f"{homes.key_of(root)}.refresh"


def _carry_out(job: str, root: str, layout: str, harness: str) -> None:
    if job in _ENTRIES:
        _update(job, root, layout, harness)
        return
    with suppress(LockedError), locked(_indexing_lock(Path(root)), _GLANCE):  # one at a time, and no queue
        _update(job, root, layout, harness)


def _update(job: str, root: str, layout: str, harness: str) -> None:
    from memfold import operations
    from memfold.catalog.catalog import DAMAGE
    from memfold.hooks.opening import opening_for
    from memfold.operations.store import Store

    store = Store(root, layout)
    try:
        if job in _ENTRIES:
            operations.load("checkpoint")(store, trigger=job, daily=_ENTRIES[job].format(harness))
        elif job == "rebuild":
            store.discard_catalog()
        try:
            catalog = store.catalog()
        except DAMAGE:
            store.discard_catalog()
            catalog = store.catalog()
        opening_for(store, catalog, DIALECTS[harness])  # so that the next conversation finds it ready
    finally:
        store.close()


if __name__ == "__main__":
    from memfold.hooks.main import report

    try:
        _carry_out(*sys.argv[1:])
    except Exception as error:
        report("checkpoint" if sys.argv[1] in _ENTRIES else sys.argv[1], sys.argv[4], error)
