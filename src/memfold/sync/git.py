"""The bare repository through which a sync talks to its remote.

Only plumbing commands touch its content, so no attribute, filter, hook or signing setting of the user's can change a
byte. Their credentials, ssh settings and URL rewrites do apply.
"""

import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.storage.git import git_program
from memfold.sync.addresses import safe_to_show, without_password
from memfold.sync.trees import IRREGULAR, Tree, blob_id

_TIMEOUT = 300
_FETCHED, _COMMITTED = "refs/heads/fetched", "refs/heads/committed"
# A git hook or alias sets these for its own repository.
_REPOSITORY_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in (
        *("DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "OBJECT_DIRECTORY", "ALTERNATE_OBJECT_DIRECTORIES"),
        *("NAMESPACE", "SHALLOW_FILE", "GRAFT_FILE", "REPLACE_REF_BASE", "QUARANTINE_PATH", "PREFIX", "CONFIG"),
    )
)
_VARIABLES = {"GIT_DEFAULT_HASH": "sha1", "GIT_DEFAULT_REF_FORMAT": "files", "LC_ALL": "C"}
_NO_PROMPT = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=",
    "core.ignoreCase=false",
    "core.logAllRefUpdates=false",
    "core.precomposeUnicode=false",
    "fastimport.unpackLimit=0",
    "fetch.writeCommitGraph=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "pack.compression=1",
    "protocol.ext.allow=never",
    "push.pushOption=",
)


class GitError(MemfoldError):
    """A git command failed."""


def remove_folder(folder: Path) -> None:
    """Delete a folder if it exists. Git's objects are read-only, which stops Windows from deleting them."""
    if sys.platform == "win32":
        for file in folder.rglob("*"):
            file.chmod(stat.S_IWRITE)
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)


class Repository:
    """The caller holds the remote's lock for as long as it uses this."""

    def __init__(self, folder: Path, remote: str, *, may_prompt: bool = False) -> None:
        self._folder, self._remote, self._may_prompt = folder, remote, may_prompt
        # A replacement is built in the draft, and renamed to `_next` once it is complete.
        self._draft, self._next = folder.with_suffix(".draft"), folder.with_suffix(".next")
        self._unwritten: dict[str, bytes] = {}

    @property
    def exists(self) -> bool:
        return (self._folder / "HEAD").exists()

    def prepare(self) -> bool:
        """Clear up after a killed process, or create the repository. Return whether it is new."""
        remove_folder(self._draft)
        if self._next.exists():
            self._take_next()
        for lock in (*self._folder.glob("*.lock"), *self._folder.glob("refs/heads/*.lock")):
            lock.unlink()
        if is_new := not self.exists:
            self._create_draft()
            self._take_draft()
        return is_new

    def remote_head(self, usual_branch: str) -> tuple[str, str | None]:
        """Return the remote's default branch and its commit, which is None if the remote is empty."""
        listing = self._online("ls-remote", "--symref", "--", self._remote, "HEAD", "refs/heads/*")
        rows = [line.split("\t", 1) for line in os.fsdecode(listing).splitlines() if "\t" in line]
        branches = {name: commit for commit, name in rows if name.startswith("refs/heads/") and " " not in commit}
        if not branches:
            return self._unborn_branch(), None
        named = [target.removeprefix("ref: ") for target, name in rows if name == "HEAD"]
        # The default branch may be one that was never made.
        branch = next(each for each in (*named, usual_branch, min(branches)) if each in branches)
        return branch, branches[branch]

    def _unborn_branch(self) -> str:
        """Learn an empty remote's default branch, which git tells only to a clone."""
        try:
            self._online("clone", "--bare", "--quiet", "--template=", "--", self._remote, str(self._draft))
            return os.fsdecode((self._draft / "HEAD").read_bytes()).removeprefix("ref:").strip()
        finally:
            remove_folder(self._draft)

    def fetch(self, branch: str) -> str:
        """Fetch a branch's latest commit, without its past where the transport allows, and return its id."""
        options = ("--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head")
        source = ("--", self._remote, f"+{branch}:{_FETCHED}")
        try:
            self._online("fetch", "--depth=1", *options, *source)
        except GitError as error:
            if "does not support" not in error.message:
                raise
            self._online("fetch", *options, *source)
        return self._local("rev-parse", "--verify", _FETCHED).decode().strip()

    def push(self, commit: str, branch: str) -> None:
        options = ("--quiet", "--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no")
        self._online("push", *options, "--", self._remote, f"{commit}:{branch}")

    def files(self, commit: str) -> Tree:
        # Each row is a mode, a type, an id of 40 digits, a tab and a path.
        rows = self._reading("ls-tree", "-r", "-z", commit).decode(errors="surrogateescape").split("\0")[:-1]
        regular = {row[53:]: row[12:52] for row in rows if row.startswith("100")}
        if len(regular) == len(rows):
            return regular
        return {row.partition("\t")[2]: IRREGULAR for row in rows} | regular

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        """Return the size of each of these blobs that the repository has."""
        asked = _lines(blobs)
        rows = map(
            str.split, self._reading("cat-file", "--batch-check", stdin=asked).decode().splitlines() if asked else ()
        )
        return {row[0]: int(row[2]) for row in rows if row[1] == "blob"}

    def read(self, blobs: Collection[str]) -> dict[str, bytes]:
        """Return the content of each of these blobs that the repository has."""
        found = {blob: self._unwritten[blob] for blob in blobs if blob in self._unwritten}
        asked = _lines(set(blobs) - found.keys() - {IRREGULAR})
        output, position = self._reading("cat-file", "--batch", stdin=asked) if asked else b"", 0
        while position < len(output):
            start = output.index(b"\n", position) + 1
            blob, _, *size = output[position:start].split()
            position = start
            if size:
                position += int(size[0]) + 1
                found[blob.decode()] = output[start : position - 1]
        return found

    def add(self, content: bytes) -> str:
        """Return the id of a blob, which the next `commit` or `flush` writes."""
        self._unwritten[blob := blob_id(content)] = content
        return blob

    def flush(self) -> None:
        if self._unwritten:
            self._import([])

    def commit(self, parent: str | None, changes: Mapping[str, str | None]) -> str:
        lines = [f"reset {_COMMITTED}", f"commit {_COMMITTED}", "mark :1"]
        lines += [f"committer memfold <memfold@localhost> {int(time.time())} +0000", "data 5", "Sync"]
        lines += [f"from {parent}"] if parent else []
        # Deletions go first, since a folder may take the name of a deleted file.
        lines += [f"D {_quoted(path)}" for path, blob in changes.items() if not blob]
        lines += [f"M 100644 {blob} {_quoted(path)}" for path, blob in changes.items() if blob]
        return self._import([*lines, "", "get-mark :1"]).decode().strip()

    def _import(self, commands: list[str]) -> bytes:
        blobs = b"".join(b"blob\ndata %d\n%s\n" % (len(content), content) for content in self._unwritten.values())
        stream = blobs + _lines([*commands, "done"])
        output = self._local("fast-import", "--quiet", "--force", "--done", "--depth=0", stdin=stream)
        self._unwritten.clear()
        return output

    def keep_only(self, commit: str | None, blobs: Collection[str]) -> None:
        """Replace the repository with one that has only this commit, without its parents, and these blobs."""
        self.flush()
        self._create_draft()
        objects = _lines(self.sizes(blobs))
        if commit:
            objects += self._reading("rev-list", "--objects", "--no-object-names", "--no-walk", commit)
            for name in ("shallow", _FETCHED):
                (self._draft / name).write_bytes(_lines([commit]))
        if objects:
            self._local("pack-objects", "--quiet", "--window=0", str(self._draft / "objects/pack/pack"), stdin=objects)
        self._take_draft()

    def _create_draft(self) -> None:
        self._local("init", "--bare", "--quiet", "--template=", str(self._draft))

    def _take_draft(self) -> None:
        self._draft.rename(self._next)
        self._take_next()

    def _take_next(self) -> None:
        remove_folder(self._folder)
        self._next.rename(self._folder)

    def _reading(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """Run a command that fails only if the repository is damaged. Then delete it, since the remote has it all."""
        try:
            return self._local(*arguments, stdin=stdin)
        except GitError:
            remove_folder(self._folder)
            message = f"the git data in {self._folder} was damaged, and has been deleted. Run `memfold sync` again."
            raise GitError("git-failed", message) from None

    def _local(self, *arguments: str, stdin: bytes = b"") -> bytes:
        done = self._run(arguments, stdin)
        if done.returncode:
            problem = f"`git {arguments[0]}` failed in {self._folder} ({self._cause(done)})"
            raise GitError("git-failed", f"{problem}. Check the disk space, and that git is 2.29 or later.")
        return done.stdout

    def _online(self, *arguments: str) -> bytes:
        done = self._run(arguments, b"")
        if done.returncode:
            action = "push to" if arguments[0] == "push" else "read"
            problem = f"git could not {action} {without_password(self._remote)} ({self._cause(done)})"
            raise GitError(
                "remote-failed", f"{problem}. Nothing is lost. Check the address and your access, and retry."
            )
        return done.stdout

    def _cause(self, done: subprocess.CompletedProcess[bytes]) -> str:
        said = safe_to_show(done.stderr.decode(errors="replace"), self._remote)
        lines = [" ".join(line.split()) for line in said.splitlines() if not line.startswith("hint:")]
        reasons = [line.removeprefix("fatal: ").removeprefix("error: ").rstrip(".") for line in lines if line]
        return "; ".join(reasons[:2])[:400] or f"exit status {done.returncode}"

    def _run(self, arguments: tuple[str, ...], stdin: bytes) -> subprocess.CompletedProcess[bytes]:
        inherited = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        place = [] if arguments[0] in ("init", "clone") else [f"--git-dir={self._folder}"]
        try:
            process = subprocess.Popen(
                [git_program(), *place, *settings, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=self._folder.parent,
                env=inherited | _VARIABLES | ({} if self._may_prompt else _NO_PROMPT),
                start_new_session=not self._may_prompt,  # without a terminal, ssh cannot ask for a password
                creationflags=0 if self._may_prompt else getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except FileNotFoundError:
            raise MemfoldError(
                "git-failed", "syncing needs the git program, which is not on PATH. Install it."
            ) from None
        with process:
            try:
                output, errors = process.communicate(stdin, _TIMEOUT)
            except BaseException as cause:
                self._stop(process)
                if not isinstance(cause, subprocess.TimeoutExpired):
                    raise
                message = (
                    f"`git {arguments[0]}` took over {_TIMEOUT} seconds and was stopped. Check the network, and retry."
                )
                raise MemfoldError("remote-failed", message) from None
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)

    def _stop(self, process: subprocess.Popen[bytes]) -> None:
        """End git and, where it has a session of its own, the programs that it started."""
        if sys.platform != "win32" and not self._may_prompt:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()


def _lines(texts: Iterable[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode(errors="surrogateescape")


def _quoted(path: str) -> str:
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
