"""A child process that runs commands at low priority. In a thread, a slow one would keep the GIL from searches."""

import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from contextlib import closing, nullcontext, suppress
from typing import IO, Any

from memfold.errors import MemfoldError
from memfold.server.backend import Backend, Job, log_to_stderr
from memfold.server.served import Served
from memfold.store.audience import answering_a_model, called_by, client_name, is_for_a_model

log = logging.getLogger("memfold.server")
# Not the lowest, since the child may hold a lock that a request is waiting for.
_NICENESS = 10
_SECONDS_TO_EXIT = 5


class Child:
    """It starts when it is first needed, and again after it has stopped. It runs one command at a time."""

    def __init__(self, served: Served) -> None:
        self._served, self._lock = served, threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._last_used = 0.0

    def run(self, job: Job) -> Any:
        with self._lock:
            if self._process and self._process.poll() is not None:
                self.stop()
            try:
                process = self._process or self._start()
                assert process.stdout
                _send(process.stdin, (job, is_for_a_model(), client_name()))
                answer, error = pickle.load(process.stdout)
            except (OSError, EOFError, pickle.UnpicklingError) as cause:
                log.error("the process that ran `%s` failed: %r", job.command.name, cause)
                self.stop()
                message = "the command was cut off, perhaps for lack of memory. A write is whole or absent. Retry."
                raise MemfoldError("unavailable", message) from None
            self._last_used = time.monotonic()
            if getattr(error, "code", None) == "timed-out":  # the query may still be running
                self.stop(patience=0)
        if error:
            raise error
        return answer

    def _start(self) -> subprocess.Popen[bytes]:
        # -P keeps the working directory, which is the store, off the import path.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import os; hasattr(os, 'nice') and os.nice({_NICENESS}); {_START}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )
        _send(self._process.stdin, self._served)
        return self._process

    def stop_if_idle_for(self, seconds: float) -> None:
        if time.monotonic() - self._last_used > seconds and self._lock.acquire(blocking=False):
            try:
                self.stop()
            finally:
                self._lock.release()

    def stop(self, patience: float = _SECONDS_TO_EXIT) -> None:
        with self._lock:
            process, self._process = self._process, None
            if process:
                with suppress(OSError), process:
                    with suppress(OSError, subprocess.TimeoutExpired):
                        process.communicate(timeout=patience)
                    process.kill()


def _send(pipe: IO[bytes] | None, message: object) -> None:
    assert pipe
    pipe.write(pickle.dumps(message))
    pipe.flush()


# The priority is lowered first, since importing is most of the cost of a short command.
_START = f"from {__name__} import answer_until_closed; answer_until_closed()"


def answer_until_closed() -> None:
    """Run the commands that arrive on standard input. It closes when the server stops, or is killed."""
    for each in (signal.SIGINT, signal.SIGTERM):  # one that is sent to the whole group is the server's to handle
        signal.signal(each, signal.SIG_IGN)
    answers = open(os.dup(1), "wb", closefd=False)  # noqa: SIM115
    os.dup2(2, 1)  # so that nothing that a library prints is taken for an answer
    with suppress(EOFError, BrokenPipeError):
        served = pickle.load(sys.stdin.buffer)
        log_to_stderr()
        with closing(Backend(served, is_child=True)) as backend:
            while True:
                _send(answers, _outcome(backend, *pickle.load(sys.stdin.buffer)))


def _outcome(backend: Backend, job: Job, for_a_model: bool, client: str | None) -> tuple[Any, Exception | None]:
    try:
        with called_by(client), answering_a_model() if for_a_model else nullcontext():
            return backend.run(job), None
    except MemfoldError as error:
        return None, error
    except Exception:
        return None, RuntimeError(f"in a child process:\n{traceback.format_exc()}")
