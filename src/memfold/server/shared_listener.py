"""Spread connections evenly over the workers that share a port.

A connection stays with the worker that accepted it, and the first worker to wake would accept most of a client's pool.
"""

import socket
import time
from weakref import WeakSet

_SECONDS_PER_CONNECTION, _MAX_SECONDS = 0.0003, 0.002


class SharedListener(socket.socket):
    """A listening socket that accepts later the more connections its process has, so that a less busy one wins."""

    def __init__(self, listener: socket.socket) -> None:
        super().__init__(fileno=socket.dup(listener.fileno()))
        self._listener, self._accepted = listener, WeakSet[socket.socket]()

    def __reduce__(self) -> tuple[object, ...]:
        """`multiprocessing` can send only a plain socket to a worker."""
        return SharedListener, (self._listener,)

    def accept(self) -> tuple[socket.socket, object]:
        open_connections = sum(each.fileno() >= 0 for each in self._accepted)
        time.sleep(min(open_connections * _SECONDS_PER_CONNECTION, _MAX_SECONDS))
        connection, address = super().accept()
        self._accepted.add(connection)
        return connection, address

    def close(self) -> None:
        super().close()
        self._listener.close()
