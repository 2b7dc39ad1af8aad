"""Start the process that embeds notes. It runs at the lowest priority, one at a time, and ends when it is done."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from memfold.search.meaning.vector_cache import VectorCache
from memfold.storage.disk import is_held
from memfold.storage.homes import catalogs_folder

if TYPE_CHECKING:
    from threading import Thread

_LOWEST_PRIORITY = 19

# Waits for this process's child, so that a server leaves no zombie, and starts no second one before the lock is taken.
_waiter: "Thread | None" = None


def embed_later(caches: Sequence[VectorCache]) -> None:
    """Do nothing if some process is embedding already. A later search asks again."""
    global _waiter
    due = [cache for cache in caches if not cache.is_postponed()]
    if not due or (_waiter and _waiter.is_alive()) or is_held(lock := catalogs_folder() / "embedding.lock"):
        return
    # The child takes a while to reach its lock, and may never reach it. Until then, no search must start another.
    if not (due := [cache for cache in due if cache.postpone()]):
        return
    import pickle
    import subprocess
    from tempfile import TemporaryFile
    from threading import Thread

    flags = sum(getattr(subprocess, name, 0) for name in ("DETACHED_PROCESS", "IDLE_PRIORITY_CLASS"))
    # A search is answered even where no process can be started. With a pipe, it would wait for the child to read.
    with suppress(OSError), TemporaryFile(dir=lock.parent) as job:
        pickle.dump((lock, due), job)
        job.seek(0)
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "memfold.search.meaning.embedding"],  # -P: import nothing from this folder
            stdin=job,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=flags,
        )
        _waiter = Thread(target=child.wait, daemon=True)
        _waiter.start()
        if sys.platform != "win32":
            os.setpriority(os.PRIO_PROCESS, child.pid, _LOWEST_PRIORITY)
