"""Run blocking work on a shared set of threads, one piece at a time for each memory."""

import asyncio
import os
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import cache, partial
from typing import Any, TypeVar

Value = TypeVar("Value")


@cache
def _threads_of(process: int) -> ThreadPoolExecutor:
    """Not the event loop's own threads, which also resolve host names: a write may wait long for another writer.

    A forked process needs its own, since it has none of its parent's threads.
    """
    return ThreadPoolExecutor(32, "memfold-async")


class Turns:
    """A queue of work. It holds one thread at most, and none while it is empty. Any event loop may use it."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[Future[Any], Callable[[], Any]]] = deque()
        self._lock, self._is_running = threading.Lock(), False

    def take(self, work: Callable[[], Value]) -> "asyncio.Future[Value]":
        """Queue the work, with the caller's context variables. Cancelling stops it only if it has not begun."""
        future: Future[Value] = Future()
        awaitable = asyncio.wrap_future(future)
        with self._lock:
            self._waiting.append((future, partial(copy_context().run, work)))
            if not self._is_running:
                _threads_of(os.getpid()).submit(self._run_all)
                self._is_running = True
        return awaitable

    def _run_all(self) -> None:
        while turn := self._next():
            future, work = turn
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except BaseException as error:
                    future.set_exception(error)

    def _next(self) -> tuple[Future[Any], Callable[[], Any]] | None:
        with self._lock:
            self._is_running = bool(self._waiting)
            return self._waiting.popleft() if self._waiting else None
