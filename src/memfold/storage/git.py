"""Asking git about a folder that may be a stranger's. Give it plumbing commands only, which start no helper."""

import os
import subprocess
from pathlib import Path
from typing import IO

from memfold.notices import warn
from memfold.storage.programs import program_path

_PATIENCE = 60
# In a git hook these name the hook's repository, which need not be this one.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
# A partial clone would fetch what it lacks, with a program that its config names. No protocol is allowed.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}


def run_git(
    folder: Path, *words: str, given: str = "", into: IO[bytes] | None = None, patience: int | None = _PATIENCE
) -> subprocess.CompletedProcess[bytes]:
    """For a caller that must tell a failure from an empty answer."""
    return subprocess.run(
        [program_path("git"), "-C", str(folder), "-c", "core.fsmonitor=", *words],
        input=os.fsencode(given),
        stdout=into or subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={name: value for name, value in os.environ.items() if name not in _INHERITED} | _OFFLINE,
        timeout=patience,
    )


def git(folder: Path, *words: str, given: str = "", into: IO[bytes] | None = None) -> str:
    """What git prints, as far as it gets. That is nothing where there is no repository, or no git."""
    try:
        printed = run_git(folder, *words, given=given, into=into).stdout
    except subprocess.TimeoutExpired:
        warn(
            "partly-checked",
            f"`git {words[0]}` took over {_PATIENCE} seconds in {folder} and was stopped, so findings may be missing.",
        )
        return ""
    except OSError:
        return ""
    return os.fsdecode(printed or b"")


def git_list(folder: Path, command: str, *words: str, given: str = "") -> list[str]:
    return git(folder, command, "-z", *words, given=given).split("\0")[:-1]
