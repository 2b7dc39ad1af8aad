"""The sessions that a server keeps open between requests."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from memfold.store.session import Session


class Target(NamedTuple):
    """The memory that a request is for: the served one, a user's, or another store of the user of `view`."""

    user: str | None = None
    store_name: str | None = None


class SessionPool:
    """Lends each session to one thread at a time. It never waits: `Admission` limits how many are in use."""

    def __init__(self, open: Callable[[Target], Session], most_users: int) -> None:
        """Of the users' sessions, it keeps the `most_users` that were last used."""
        self._open, self._most_users = open, most_users
        self._lock = threading.Lock()
        # The least recently used is first.
        self._idle: dict[Session, Target] = {}

    @contextmanager
    def borrow(self, target: Target) -> Iterator[Session]:
        with self._lock:
            session = next((each for each in reversed(self._idle) if self._idle[each] == target), None)
            if session:
                del self._idle[session]
        session = session or self._open(target)
        try:
            yield session
        finally:
            with self._lock:
                self._idle[session] = target
                of_users = [each for each, its in self._idle.items() if its.user is not None]
                surplus = of_users[: max(len(of_users) - self._most_users, 0)]
            self._close(surplus)

    def discard(self, is_unwanted: Callable[[Target], bool]) -> None:
        """Close and drop the idle sessions that fit."""
        with self._lock:
            idle = dict(self._idle)
        self._close([session for session, target in idle.items() if is_unwanted(target)])

    def _close(self, sessions: list[Session]) -> None:
        with self._lock:
            still_idle = [each for each in sessions if self._idle.pop(each, None)]
        for session in still_idle:
            session.close()
