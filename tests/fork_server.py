"""Starting `memfold` quickly: each command is a fork of one interpreter that has done the importing already.

A command is still a process of its own, and enters through `memfold.__main__`. A test of start-up itself, of what is
imported, or of a process's limits or terminal, needs `NEW_INTERPRETER`.
"""

import atexit
import ctypes
import gc
import marshal
import os
import pkgutil
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

NEW_INTERPRETER = (sys.executable, "-m", "memfold")
# An interpreter reads these variables as it starts, so a fork would ignore a change to them.
_READ_AT_START = ("PYTHON", "LANG", "LC_")
# No command uses an adapter, and the models' runtime starts threads, which a fork would lose.
_NEVER_PRELOADED = ("__main__", "adapters.", "search.meaning.")
# The servers' libraries import these only once they run.
_LOADED_LATE = ("anyio._backends._asyncio", "uvicorn.lifespan.on", "uvicorn.protocols.http.auto")
# From malloc.h.
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8


@contextmanager
def fork_server(*not_preloaded):
    """Gives the words that stand for `memfold` in a command line. The less is preloaded, the less a fork costs."""
    if sys.platform != "linux":  # Windows has no fork, and the libraries of macOS do not survive one
        yield NEW_INTERPRETER
        return
    with tempfile.TemporaryDirectory() as private, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{private}/socket")
        listener.listen()
        environment = os.environ | {"HOME": private, "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, "-P", __file__, *not_preloaded]
        with subprocess.Popen(command, stdin=listener, env=environment) as server:
            address = listener.getsockname()
            listener.close()  # so that a server that fails to start fails its callers
            try:
                yield (sys.executable, "-IS", str(Path(__file__).with_name("relay.py")), address)
            finally:
                server.kill()


def keep_freed_memory():
    """Have glibc reuse the megabytes that each index update allocates, rather than ask the system for new pages."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        for option, value in {_TRIM_THRESHOLD: 2**26, _MMAP_THRESHOLD: 2**25, _ARENA_MAX: 1}.items():
            mallopt(option, value)


def _preload(left_out):
    for module in pkgutil.walk_packages(import_module("memfold").__path__, "memfold."):
        if not module.name.removeprefix("memfold.").startswith(left_out):
            import_module(module.name)
    if "uvicorn" in sys.modules:
        for name in _LOADED_LATE:
            import_module(name)
    assert len(os.listdir("/proc/self/task")) == 1, "an import started a thread"
    gc.freeze()


def _serve(listener, parent):
    while os.getppid() == parent:  # a pytest that is killed cannot stop its server
        if select.select([listener], [], [], 1)[0]:
            with listener.accept()[0] as relay:
                if not os.fork():
                    try:
                        listener.close()
                        _attend(relay)
                    finally:
                        os._exit(0)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:  # those that have ended
                pass


def _attend(relay):
    """Run one relay's command, pass it the relay's signals, and answer with its status as a shell would."""
    _, streams, _, _ = socket.recv_fds(relay, 1, 3)
    with relay.makefile("rb") as received:
        request = marshal.load(received)
    if not (child := os.fork()):
        relay.close()
        for target, stream in enumerate(streams):
            os.dup2(stream, target)
            os.close(stream)
        os._exit(_become(*request))

    def pass_signals():
        with suppress(OSError):
            while number := relay.recv(1):
                os.kill(child, number[0])
            os.kill(child, signal.SIGKILL)  # as the relay was

    threading.Thread(target=pass_signals).start()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    relay.send(bytes([status if status >= 0 else 128 - status]))


def _become(words, environment, folder, umask):
    """Do as `python -m memfold` does, short of freeing every object at the end."""
    os.chdir(folder)
    os.umask(umask)
    if _start_settings(environment) != _start_settings(os.environ):
        os.execve(sys.executable, [*NEW_INTERPRETER, *words], environment)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    sys.stdin, sys.stdout = open(0, closefd=False), open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    sys.argv[1:] = words
    status = 0
    try:
        runpy.run_module("memfold", run_name="__main__", alter_sys=True)
    except SystemExit as stop:
        status = stop.code or 0
    except BaseException:
        traceback.print_exc()
        status = 1
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    return status


def _start_settings(environment):
    return {name: value for name, value in environment.items() if name.startswith(_READ_AT_START)}


if __name__ == "__main__":
    parent = os.getppid()
    _preload((*_NEVER_PRELOADED, *sys.argv[1:]))
    keep_freed_memory()
    _serve(socket.socket(fileno=os.dup(0)), parent)
