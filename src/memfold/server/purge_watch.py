"""Apply the purges of other replicas while a server has no requests, which would otherwise do it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from memfold.errors import MemfoldError
from memfold.notices import collecting_warnings, warn
from memfold.server.gate import log
from memfold.server.served import Served

_SECONDS_BETWEEN_CHECKS = 1


@contextmanager
def watching_for_purges(served: Served) -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=_watch, args=(served, stop), name="memfold-purges", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _watch(served: Served, stop: threading.Event) -> None:
    seen, logged = set[str](), set[str]()
    while not stop.is_set():
        with collecting_warnings() as problems:
            try:
                if (names := served.store.replica_folder.notice_names()) != seen or logged:
                    with served.session.turn():  # a turn begins by applying the new notices
                        pass
                    if names != seen:
                        served.discard_public_copy()
                    seen = names
            except (MemfoldError, OSError) as error:
                warn("purge-not-applied", f"the purges of other replicas cannot be applied: {error}")
        for problem in problems.keys() - logged:
            log.warning("%s", problem)
        logged = set(problems)
        stop.wait(_SECONDS_BETWEEN_CHECKS)
