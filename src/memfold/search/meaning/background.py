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
    if not caches or (_waiter and _waiter.is_alive()) or is_held(lock := catalogs_folder() / "embedding.lock"):
        return
    import pickle
    import subprocess
    from threading import Thread

    flags = sum(getattr(subprocess, name, 0) for name in ("DETACHED_PROCESS", "IDLE_PRIORITY_CLASS"))
    with suppress(OSError):  # a search is answered even where no process can be started
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "memfold.search.meaning.embedding"],  # -P: import nothing from this folder
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=flags,
        )
        _waiter = Thread(target=child.wait, daemon=True)
        _waiter.start()
        assert child.stdin
        with child.stdin:
            if sys.platform != "win32":
                os.setpriority(os.PRIO_PROCESS, child.pid, _LOWEST_PRIORITY)
            pickle.dump((lock, list(caches)), child.stdin)
