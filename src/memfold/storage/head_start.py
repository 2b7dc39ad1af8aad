"""Sweeping in a forked child, while a command that has just started is still importing its code.

The two take about as long as each other, and threads cannot overlap them. Forking is safe only this early,
before any thread exists, so only the command line does it.
"""

import atexit
import marshal
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

from memfold.storage.scope import Scope
from memfold.storage.walk import Sweep, sweep_each

_pending: list[int] = []  # the pipe from the child, until it is read


def begin(guess_scopes: Callable[[], Sequence[Scope]]) -> None:
    """A wrong guess, or any failure, costs only the head start."""
    if sys.platform == "win32" or (os.cpu_count() or 1) < 2:
        return
    with suppress(OSError):
        reading, writing = os.pipe()
        if child := os.fork():
            os.close(writing)
            _pending.append(reading)
            atexit.register(_reap, child)
            return
        try:
            for descriptor in (0, 1, 2, reading):  # whoever reads the command's output must not wait for this
                os.close(descriptor)
            scopes = guess_scopes()
            found = [tuple(each) for each in sweep_each(scopes)]
            with open(writing, "wb") as pipe:
                pipe.write(marshal.dumps((_signature(scopes), found)))
        finally:
            os._exit(0)


def take(scopes: Sequence[Scope]) -> list[Sweep] | None:
    """The child's sweeps, once, if they are of just these scopes."""
    if not _pending:
        return None
    reading = _pending.pop()
    with open(reading, "rb") as pipe:
        answer = pipe.read()
    with suppress(EOFError, ValueError):
        signature, found = marshal.loads(answer)
        if signature == _signature(scopes):
            return [Sweep(*each) for each in found]
    return None


def _reap(child: int) -> None:
    """In a container with no init process, a child that nobody waits for stays for ever."""
    with suppress(OSError):
        os.kill(child, 9)  # SIGKILL, without the cost of importing its name
        os.waitpid(child, 0)


def _signature(scopes: Sequence[Scope]) -> str:
    return repr([(scope.root, scope.patterns, scope.allowed, scope.reach) for scope in scopes])
