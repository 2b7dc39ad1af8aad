"""Asking git about a folder that may be a stranger's. Give it plumbing commands only, which start no helper."""

import errno
import os
import subprocess
import sys
from pathlib import Path
from typing import IO

from memfold.notices import warn

_PATIENCE = 60
# In a git hook these name the hook's repository, which need not be this one.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
# A partial clone would fetch what it lacks, with a program that its config names. No protocol is allowed.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}


def run_git(
    folder: Path, *words: str, stdin: str = "", stdout: IO[bytes] | None = None, timeout: int | None = _PATIENCE
) -> subprocess.CompletedProcess[bytes]:
    """For a caller that must tell a failure from an empty answer."""
    return subprocess.run(
        [program_path("git"), "-C", str(folder), "-c", "core.fsmonitor=", *words],
        input=os.fsencode(stdin),
        stdout=stdout or subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={name: value for name, value in os.environ.items() if name not in _INHERITED} | _OFFLINE,
        timeout=timeout,
    )


def git(folder: Path, *words: str, stdin: str = "", stdout: IO[bytes] | None = None) -> str:
    """What git prints, as far as it gets. That is nothing where there is no repository, or no git."""
    try:
        printed = run_git(folder, *words, stdin=stdin, stdout=stdout).stdout
    except subprocess.TimeoutExpired:
        warn(
            "partly-checked",
            f"`git {words[0]}` took over {_PATIENCE} seconds in {folder} and was stopped, so findings may be missing.",
        )
        return ""
    except OSError:
        return ""
    return os.fsdecode(printed or b"")


def git_list(folder: Path, command: str, *words: str, stdin: str = "") -> list[str]:
    return git(folder, command, "-z", *words, stdin=stdin).split("\0")[:-1]


def program_path(name: str) -> str:
    """Give the word that starts a program on PATH. Raises `FileNotFoundError` on Windows if there is none.

    Given a bare name, Windows looks in the working directory first, and that may be a stranger's repository.
    """
    if sys.platform == "win32":
        for folder in os.get_exec_path():
            if os.path.isabs(file := os.path.join(folder.strip('"'), f"{name}.exe")) and os.path.isfile(file):
                return file
        raise FileNotFoundError(errno.ENOENT, "it is not on PATH", name)
    return name
