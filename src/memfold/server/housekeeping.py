"""What a server does each second, even while it is idle: apply others' purges and erasures, and free what is unused."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from memfold.errors import MemfoldError
from memfold.notices import collecting_warnings, warn
from memfold.server.dispatcher import Dispatcher
from memfold.server.session_pool import Target
from memfold.store.user_erasure import ErasureNotices

log = logging.getLogger(__name__)
_SECONDS_BETWEEN_CHECKS = 1


@contextmanager
def housekeeping(dispatcher: Dispatcher, *, has_users: bool) -> Iterator[None]:
    """Do it in a thread, until the block ends."""
    stop = threading.Event()
    erasures = ErasureNotices(dispatcher.backend.session.users.folder) if has_users else None
    thread = threading.Thread(target=_repeat, args=(dispatcher, erasures, stop), name="memfold-upkeep", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _repeat(dispatcher: Dispatcher, erasures: ErasureNotices | None, stop: threading.Event) -> None:
    backend, seen, logged = dispatcher.backend, set[str](), set[str]()
    while not stop.is_set():
        with collecting_warnings() as problems:
            try:
                dispatcher.stop_idle_children()
                backend.close_erased_users()
                if erasures:
                    erasures.apply_new()
                if (names := backend.store.replica_folder.notice_names()) != seen or logged:
                    if names != seen:  # they hold the old catalog open
                        backend.sessions.discard(lambda target: target == Target())
                    with backend.sessions.borrow(Target()) as session, session.turn():
                        session.stores.main.begin_command()  # which applies the new purge notices
                    if names != seen:
                        dispatcher.discard_public_copy()
                    seen = names
            except (MemfoldError, OSError) as error:
                warn("purge-not-applied", f"the purges of other replicas cannot be applied: {error}")
        for problem in problems.keys() - logged:
            log.warning("%s", problem)
        logged = set(problems)
        stop.wait(_SECONDS_BETWEEN_CHECKS)
