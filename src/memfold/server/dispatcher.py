"""Decide when and where each command runs: on a thread of the server, or in a child process."""

from queue import LifoQueue
from typing import Any

from anyio import to_thread

from memfold.server.admission import Admission, HasLeft, Queue
from memfold.server.backend import Backend, Job
from memfold.server.child import Child
from memfold.server.served import Served

# An idle child keeps the graph that it has drawn, and about 100 MB.
_IDLE_SECONDS = 600


class Dispatcher:
    def __init__(self, served: Served) -> None:
        self.backend, self.admission = Backend(served), Admission()
        self._public = Child(served)
        self._slow = [Child(served) for _ in range(Queue.SLOW.value[1])]
        self._free: LifoQueue[Child] = LifoQueue()
        for child in self._slow:
            self._free.put(child)

    async def answer(self, job: Job, has_left: HasLeft) -> Any:
        async with self.admission.turn(job, has_left):
            return await to_thread.run_sync(self.run, job)

    def run(self, job: Job) -> Any:
        """Run a job that has been admitted. This blocks."""
        queue = Queue.of(job)
        if target := job.catalog_to_delete:  # Windows deletes no file that is open
            self.backend.sessions.discard(lambda each: each == target)
            if target.user is None:
                self.discard_public_copy()
        if queue is Queue.PUBLIC:
            return self._public.run(job)
        if queue is not Queue.SLOW:
            return self.backend.run(job)
        child = self._free.get()
        try:
            return child.run(job)
        finally:
            self._free.put(child)

    def discard_public_copy(self) -> None:
        self._public.stop()

    def stop_idle_children(self) -> None:
        for child in self._slow:
            child.stop_if_idle_for(_IDLE_SECONDS)

    def close(self) -> None:
        for child in (self._public, *self._slow):
            child.stop()
        self.backend.close()
