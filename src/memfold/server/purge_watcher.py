"""Apply other replicas' purges in the background. Every request applies them too, but a server may be idle."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from memfold.errors import MemfoldError
from memfold.notices import collecting_warnings, warn
from memfold.server.backend import Backend

log = logging.getLogger(__name__)
_SECONDS_BETWEEN_CHECKS = 1


@contextmanager
def purge_watcher(backend: Backend) -> Iterator[None]:
    """Watch for purges in a thread, until the block ends."""
    stop = threading.Event()
    thread = threading.Thread(target=_watch, args=(backend, stop), name="memfold-purges", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _watch(backend: Backend, stop: threading.Event) -> None:
    seen, logged = set[str](), set[str]()
    while not stop.is_set():
        with collecting_warnings() as problems:
            try:
                if (names := backend.store.replica_folder.notice_names()) != seen or logged:
                    with backend.session.turn():  # starting a turn applies the new purge notices
                        pass
                    if names != seen:
                        backend.discard_public_copy()
                    seen = names
            except (MemfoldError, OSError) as error:
                warn("purge-not-applied", f"the purges of other replicas cannot be applied: {error}")
        for problem in problems.keys() - logged:
            log.warning("%s", problem)
        logged = set(problems)
        stop.wait(_SECONDS_BETWEEN_CHECKS)
