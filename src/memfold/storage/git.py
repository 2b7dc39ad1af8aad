"""Run git offline in a folder that may be untrusted. Use only plumbing commands, which start no helper programs."""

import errno
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from memfold.notices import warn

_TIMEOUT = 60
# In a git hook these name the hook's repository, which may be a different one.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
# A partial clone would fetch missing objects with a program that its config names, so no protocol is allowed.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}


def run_git(
    folder: Path, *arguments: str, stdin: str = "", stdout: IO[bytes] | None = None, timeout: int | None = _TIMEOUT
) -> subprocess.CompletedProcess[bytes]:
    """Run git and return the process, for a caller that must tell a failure from empty output."""
    return subprocess.run(
        _command(folder, arguments),
        input=os.fsencode(stdin),
        stdout=stdout or subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=_environment(),
        timeout=timeout,
    )


def _command(folder: Path, arguments: tuple[str, ...]) -> list[str]:
    return [git_program(), "-C", str(folder), "-c", "core.fsmonitor=", *arguments]


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES} | _OFFLINE


@contextmanager
def streamed_fields(folder: Path, *arguments: str) -> Iterator[Iterator[bytes]]:
    """Give the NUL-terminated fields of git's output as they come. Git is stopped at the end, or after the timeout."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(_command(folder, arguments), env=_environment(), **pipes) as process:  # type: ignore[call-overload]

        def fields() -> Iterator[bytes]:
            rest = b""
            while chunk := process.stdout.read1():
                *whole, rest = (rest + chunk).split(b"\0")
                yield from whole

        timer = threading.Timer(_TIMEOUT, process.kill)
        timer.start()
        try:
            yield fields()
        finally:
            timer.cancel()
            process.kill()


def git(folder: Path, *arguments: str, stdin: str = "", stdout: IO[bytes] | None = None) -> str:
    """Return git's output, even if it fails. That is empty if there is no repository, or no git."""
    try:
        output = run_git(folder, *arguments, stdin=stdin, stdout=stdout).stdout
    except subprocess.TimeoutExpired:
        cause = f"`git {arguments[0]}` took over {_TIMEOUT} seconds in {folder} and was stopped"
        warn("partly-checked", f"{cause}, so findings may be missing.")
        return ""
    except OSError:
        return ""
    return os.fsdecode(output or b"")


def git_list(folder: Path, command: str, *arguments: str, stdin: str = "") -> list[str]:
    """Run a git command with `-z`, and return the fields of its output."""
    return git(folder, command, "-z", *arguments, stdin=stdin).split("\0")[:-1]


def git_program() -> str:
    """Return the name or path that starts git. On Windows, raises `FileNotFoundError` if it is not on PATH.

    Given a bare name, Windows looks in the working directory first, which may be an untrusted repository.
    """
    if sys.platform == "win32":
        for folder in os.get_exec_path():
            if os.path.isabs(file := os.path.join(folder.strip('"'), "git.exe")) and os.path.isfile(file):
                return file
        raise FileNotFoundError(errno.ENOENT, "it is not on PATH", "git")
    return "git"
