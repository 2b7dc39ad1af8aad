"""The entry point of the `memfold` program. It imports very little, so that the sweep can begin at once."""

import atexit
import errno
import gc
import os
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import NoReturn

from memfold.commands.table import only_reads
from memfold.store.early_sweep import sweep_early


def run() -> NoReturn:
    gc.disable()  # imports make many objects and no garbage
    words = sys.argv[1:]
    if words[:1] == ["hook"] and not {"-h", "--help"}.intersection(words):
        _run_hook(words[1:])
    if words[:1] == ["merge-driver"]:
        from memfold.sync import driver

        sys.exit(driver.main(words[1:]))
    # A write must sweep with the lock held, and the early sweep would be of the store above a user.
    if only_reads(words) and "--user" not in words:
        sweep_early(dict(pairwise(words)).get("--store"), None, every="--all" in words)
    from memfold.cli.main import main

    gc.freeze()
    gc.enable()
    for stream in (sys.stdout, sys.stderr):  # the same bytes on every system, whatever its code page and line ending
        stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")  # type: ignore[union-attr]
    try:
        status = main(words)
        sys.stdout.flush()
    except OSError as error:
        if not _is_closed_pipe(error):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except KeyboardInterrupt:
        status = 130
    if only_reads(words):
        _exit_at_once(status)
    gc.freeze()  # skips the last garbage collection at exit
    sys.exit(status)


def _exit_at_once(status: int) -> NoReturn:
    """Exit without taking the interpreter apart, which would add a twentieth to a search. The stores are closed."""
    atexit._run_exitfuncs()
    sys.stderr.flush()
    os._exit(status)


def _is_closed_pipe(error: OSError) -> bool:
    """Tell whether the output's reader has gone, as after `| head`. Windows reports that as an invalid argument."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return on_windows or isinstance(error, BrokenPipeError)


def _run_hook(words: Sequence[str]) -> NoReturn:
    """Run a hook without the usual parser. That is slow to load, and its exit status 2 would block the prompt."""
    from memfold.agents.hooks import main

    status = main.run(words)
    gc.freeze()
    sys.exit(status)
