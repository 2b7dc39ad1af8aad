"""How many commands run at once. A request waits for its turn in the event loop, where it holds no thread."""

from asyncio import Semaphore
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from enum import Enum, unique
from weakref import WeakValueDictionary

from memfold.errors import MemfoldError
from memfold.server.backend import Job
from memfold.server.session_pool import Target

# Tells whether the client has closed its connection.
HasLeft = Callable[[], Awaitable[bool]]


@unique
class Queue(Enum):
    """Each kind of request waits only for its own kind. The values are its limits for one memory, and for all."""

    READ = 3, 8
    WRITE = 1, 8
    SLOW = 2, 3
    # Each of these checks every note, and may have to export the public ones again.
    PUBLIC = 1, 1

    @classmethod
    def of(cls, job: Job) -> "Queue":
        if not job.client.has_scope("read"):
            return cls.PUBLIC
        if job.command.is_slow:
            return cls.SLOW
        return cls.READ if job.only_reads else cls.WRITE


class Admission:
    def __init__(self) -> None:
        self._of_all = {queue: Semaphore(queue.value[1]) for queue in Queue}
        self._of_one: WeakValueDictionary[tuple[Queue, Target], Semaphore] = WeakValueDictionary()

    @asynccontextmanager
    async def turn(self, job: Job, has_left: HasLeft) -> AsyncIterator[None]:
        """A memory's own limit comes first, so that one busy user cannot fill the queue of all."""
        queue = Queue.of(job)
        async with self._of_one.setdefault((queue, job.target), Semaphore(queue.value[0])), self._of_all[queue]:
            # A client that gives up and retries would otherwise leave a backlog of slow reads for everyone else.
            if queue is not Queue.READ and job.only_reads and await has_left():
                raise MemfoldError("unavailable", "the connection was closed while the request waited. Retry.")
            yield
