"""When files were last committed. A clone or a checkout gives files the present time, however old their text is."""

import hashlib
import os
import re
from collections.abc import Generator, Iterator
from functools import cached_property
from pathlib import Path

from memfold.storage.disk import first_bytes
from memfold.storage.git import git, git_list, streamed_fields
from memfold.storage.repository import git_folder_of
from memfold.storage.scope import MAX_NOTE_BYTES

_LOG = ("log", "-z", "--format=%x01%H %at %ct", "--name-status", "-c", "--root", "--find-renames=100%")
# The repository may be someone else's, so turn off the settings that would start programs or change the output.
_SAFE_OPTIONS = ("--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-follow", "--no-relative", "--no-color")


class CommitTimes:
    """Reads the history of one folder in a checkout, in one pass, and only as far back as it is asked about."""

    def __init__(self, checkout: Path, folder: Path) -> None:
        self._checkout = checkout
        self._prefix = "".join(f"{name}/" for name in folder.relative_to(checkout).parts)
        self._pathspec = [f":(literal){self._prefix}"] if self._prefix else []
        self._times: dict[str, int] = {}
        self._oldest: int | None = None
        self._changes = self._read_changes()

    def close(self) -> None:
        self._changes.close()

    def of(self, path: str) -> int | None:
        """Return when a file in the folder got its present text, or None if that text is not committed.

        The time is negative if it is before the history that a shallow clone has.
        """
        if not (path := self._committed_path(self._prefix + path)):
            return None
        if path not in self._times:
            for changed, time in self._changes:
                self._times.setdefault(changed, time)
                if changed == path:
                    break
        # If git ran out of time, the file is at least as old as the last commit that it gave.
        return self._times.get(path, self._oldest)

    @cached_property
    def _blobs(self) -> dict[str, str]:
        lines = (each.partition("\t") for each in git_list(self._checkout, "ls-tree", "-r", "HEAD", *self._pathspec))
        return {path: about.rpartition(" ")[2] for about, _, path in lines}

    @cached_property
    def _removed(self) -> dict[str, str]:
        """The path of each committed file that is no longer there, by its blob."""
        return {blob: path for path, blob in self._blobs.items() if not os.path.lexists(f"{self._checkout}/{path}")}

    def _committed_path(self, path: str) -> str:
        """Return where a file's text is in the last commit, or "". It may have been moved since.

        The hashes are compared here, since `git status` may run the repository's filters.
        """
        if not self._blobs:
            return ""
        data = first_bytes(self._checkout / path, MAX_NOTE_BYTES)
        versions = {data, data.replace(b"\r\n", b"\n")}
        algorithm = "sha1" if len(next(iter(self._blobs.values()))) == 40 else "sha256"
        blobs = {hashlib.new(algorithm, b"blob %d\0%b" % (len(each), each)).hexdigest() for each in versions}
        if path in self._blobs:
            return path if self._blobs[path] in blobs else ""
        return next(filter(None, map(self._removed.get, blobs)), "")

    @cached_property
    def _cut_off(self) -> set[str]:
        """The commits whose parents a shallow clone lacks. Git shows each as adding all its files."""
        folder = git_folder_of(self._checkout)
        listed = re.findall(r"\b[0-9a-f]{40,64}\b", os.fsdecode(first_bytes(folder / "shallow"))) if folder else []
        if len(listed) == 1 and not re.match(r"tree \w+\nparent ", git(self._checkout, "cat-file", "commit", *listed)):
            return set()  # the first commit is listed too, if the clone's depth just reaches it
        return set(listed)

    def _read_changes(self) -> Generator[tuple[str, int]]:
        """Yield (present path, time) for each change to a file's text, newest first. A rename is no change."""
        renamed: dict[str, str] = {}
        with streamed_fields(self._checkout, *_LOG, *_SAFE_OPTIONS, "HEAD", "--", *self._pathspec) as fields:
            for status, paths, time in _records(fields, self._cut_off):
                self._oldest = time
                if paths[1:]:
                    renamed[paths[0]] = renamed.pop(paths[1], paths[1])
                elif status != "D":
                    yield renamed.get(paths[0], paths[0]), time


def _records(fields: Iterator[bytes], cut_off: set[str]) -> Iterator[tuple[str, list[str], int]]:
    """Yield the status, the paths and the time of each file in the log."""
    time = 0
    for field in fields:
        status = field.strip().decode()
        if status.startswith("\x01"):
            commit, *times = status[1:].split()
            # A rebase renews the second of the two.
            time = -1 if commit in cut_off else min(map(int, filter(str.isdecimal, times)), default=time)
        elif status:
            yield status, [os.fsdecode(next(fields, b"")) for _ in range(2 if status == "R100" else 1)], time
