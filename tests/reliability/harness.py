"""Real processes that start quickly, and faults at the edge between memfold and the operating system."""

import os
import pickle
import re
import signal
import stat
import traceback
from contextlib import contextmanager

import pytest

import memfold
import memfold.api  # loaded once here, and not in every child

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and POSIX signals")

_WRITING_CALLS = ("open", "fsync", "replace", "rename", "link", "unlink", "mkdir", "rmdir", "chmod", "chown", "utime")
_HUNG_AFTER = 300


class Child:
    """Runs a function in a forked process. No store may be open in the parent meanwhile."""

    def __init__(self, function, *arguments):
        reading, writing = os.pipe()
        self.pid = os.fork()
        if self.pid:
            os.close(writing)
            self._pipe = reading
            return
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(_HUNG_AFTER)
            try:
                report = (None, function(*arguments))
            except BaseException:
                report = (traceback.format_exc(), None)
            with open(writing, "wb") as pipe:
                pickle.dump(report, pipe)
        finally:
            os._exit(0)

    def _wait(self):
        with open(self._pipe, "rb") as pipe:
            report = pipe.read()
        status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        failure, value = pickle.loads(report) if report else (None, None)
        assert failure is None, failure
        return status, value

    def result(self):
        status, value = self._wait()
        assert status == 0
        return value

    def was_killed(self):
        status, _ = self._wait()
        assert status in (0, -signal.SIGKILL), f"the child ended with status {status}"
        return status != 0

    def kill(self):
        os.kill(self.pid, signal.SIGKILL)
        return self.was_killed()


@contextmanager
def before_each_step(hook):
    """Call `hook(name, arguments)` before each call that changes the disk, unless its path names a catalog."""

    def watched(name, call):
        def watching(*arguments, **options):
            only_reads = name == "open" and not arguments[1] & (os.O_WRONLY | os.O_RDWR)
            if not only_reads and "catalogs" not in str(arguments[0]).split(os.sep):
                hook(name, arguments)
            return call(*arguments, **options)

        return watching

    with pytest.MonkeyPatch.context() as patch:
        for name in _WRITING_CALLS:
            patch.setattr(os, name, watched(name, getattr(os, name)))
        yield


class Fault:
    """A hook that strikes at one step, counted from 0: with an error number or, for None, with `kill -9`."""

    def __init__(self, step, error=None, *, lasting=False):
        self._step, self._error, self._lasting = step, error, lasting
        self._seen = -1
        self.struck = None

    def __call__(self, name, arguments):
        self._seen += 1
        if self._seen != self._step and not (self._lasting and self.struck):
            return
        self.struck = self.struck or f"{name}{arguments}"
        if name == "fsync" and stat.S_ISREG((status := os.fstat(arguments[0])).st_mode):
            os.ftruncate(arguments[0], status.st_size // 2)  # what was not yet synced may be there only in part
        if self._error is None:
            os.kill(os.getpid(), signal.SIGKILL)
        raise OSError(self._error, os.strerror(self._error))


def tree(folder):
    """Each file's bytes, each link's target, and None for each folder."""
    found = {}
    for entry in list(os.scandir(folder)):
        if entry.is_symlink():
            found[entry.name] = os.readlink(entry)
        elif entry.is_dir():
            found |= {entry.name: None} | {f"{entry.name}/{name}": data for name, data in tree(entry).items()}
        else:
            with open(entry, "rb") as file:
                found[entry.name] = file.read()
    return found


def timeless(entries):
    """A tree without its days and times, which differ between two runs of one change."""
    moment = r"\d{4}-\d\d-\d\d(?:-\d{4})?|\d\d:\d\d(?::\d\d)?"
    return {
        re.sub(moment, "#", name): re.sub(moment.encode(), b"#", data) if isinstance(data, bytes) else data
        for name, data in entries.items()
    }


def restore(folder, wanted):
    """Make `folder` the tree `wanted` again, touching only what differs."""
    present = tree(folder)
    for name in sorted(present.keys() - wanted.keys(), reverse=True):
        (os.rmdir if present[name] is None else os.unlink)(folder / name)
    for name, data in sorted(wanted.items()):
        if data is None:
            (folder / name).mkdir(exist_ok=True)
        elif present.get(name) != data:
            (folder / name).write_bytes(data)


def new_store(folder, layout):
    """Make an empty store, and give its root."""
    return folder / memfold.init(folder, layout=layout).path


def configure(text):
    """Write the user's own `config.toml`."""
    folder = os.path.join(os.environ["MEMFOLD_HOME"], "config")
    os.makedirs(folder, exist_ok=True)
    with open(os.path.join(folder, "config.toml"), "w", encoding="utf-8") as file:
        file.write(text)


def allow(store, outside):
    configure(f"[allow]\n'{store}' = ['{outside}']\n")
