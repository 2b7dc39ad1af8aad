"""Reading a checkout's commits, files and remote.

Only plumbing commands are run, so that no git setting can change their output or start a program.
"""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.markdown.dates import utc_stamp
from memfold.project.sources.keys import REPOSITORY
from memfold.project.sources.records import ChangedFile
from memfold.storage.git import run_git

_REMOTE = re.compile(rf"(?:\w[\w+]*://)?(?:[^/]*@)?([\w.-]+)(?::\d+/|[:/])((\w[\w.-]*/)*{REPOSITORY})", re.ASCII)
_CHANGE_KINDS = {"A": "added", "D": "removed"}


class LogEntry(NamedTuple):
    sha: str
    parents: list[str]
    author: str
    timestamp: str
    subject: str
    body: str


class Remote(NamedTuple):
    host: str
    repository: str

    @property
    def is_gitlab(self) -> bool:
        return "gitlab" in self.host.split(".")


def find_origin(checkout: Path) -> Remote | None:
    try:
        address = _git(checkout, "config", "--default=", "--get", "remote.origin.url")
    except MemfoldError:
        return None
    found = _REMOTE.fullmatch(address.strip().rstrip("/").removesuffix(".git"))
    if not found:
        return None
    remote = Remote(found[1].lower(), found[2].lower())
    # Only GitLab has groups within groups.
    return remote if remote.is_gitlab or not found[3] else None


def is_shallow(checkout: Path) -> bool:
    return _git(checkout, "rev-parse", "--is-shallow-repository").strip() == "true"


def read_log(checkout: Path) -> list[LogEntry]:
    """Return the commits reachable from HEAD, oldest first. A new repository has none."""
    options = ("--reverse", "--date-order", "--encoding=UTF-8", "--format=%P%x00%aN%x00%ct%x00%s%x00%b%x00%x00")
    output = _git(checkout, "rev-list", *options, "--ignore-missing", "HEAD", "--")
    commits = []
    for sha, parents, author, seconds, subject, body in re.findall(r"commit (\w+)\n" + r"([^\0]*)\0" * 5, output):
        stamp = utc_stamp(datetime.fromtimestamp(min(int(seconds or 0), 2**35), UTC))
        commits.append(LogEntry(sha, parents.split(), author, stamp, subject, body.replace("\r\n", "\n").strip()))
    return commits


def changed_files(checkout: Path, commits: list[LogEntry]) -> dict[str, list[ChangedFile]]:
    """Return each commit's changes against its first parent. This is much slower than a log, so pass few commits."""
    wanted = "".join(" ".join([commit.sha, *commit.parents[:1]]) + "\n" for commit in commits)
    options = ("--stdin", "-r", "-z", "--root", "--no-renames", "--name-status")
    words = iter(_git(checkout, "diff-tree", *options, stdin=wanted).split("\0")[:-1])
    files: dict[str, list[ChangedFile]] = {commit.sha: [] for commit in commits}
    for word in words:
        if word in files:
            current = files[word]
        else:
            current.append(ChangedFile(path=next(words), change_kind=_CHANGE_KINDS.get(word, "modified")))
    return files


def tracked_files(checkout: Path) -> list[str]:
    return _git(checkout, "ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0")[:-1]


def _git(checkout: Path, *words: str, stdin: str = "") -> str:
    try:
        done = run_git(checkout, *words, stdin=stdin, timeout=None)
    except OSError as error:
        raise MemfoldError(
            "git-failed", f"git cannot be run: {error.strerror}. Install it, or use --source-file."
        ) from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise MemfoldError("git-failed", f"git cannot read {checkout} ({cause}). Run `git log` there to see why.")
    return done.stdout.decode(errors="replace")
