"""The lint rule for secrets. It takes as long as all the others together, so a worker helps in a large store."""

import json
import os
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.layout.lint_rules import Finding, Survey, each
from memfold.markdown.note import Note
from memfold.markdown.text import readable_text
from memfold.secrets import secrets_in
from memfold.storage.change import hash_of
from memfold.storage.scope import read_bounded

_MIN_FILES = 600  # for fewer files, starting a worker costs more than it saves


@each("file", "secret", "error", "Revoke it. Erase the note and its history with `memfold forget --purge`.")
def secret(survey: Survey, note: Note) -> Iterator[Finding]:
    return (Finding(note.path, found.line, f"it contains a secret ({found.kind})") for found in secrets_in(note.text))


def clean_hashes(root: Path, paths: Sequence[str]) -> Generator[str, None, None]:
    """Yield for each file the hash of the bytes in which a worker found no secret, or else "".

    This ends early if there is no worker or it fails. The caller scans each file whose hash it was not given.
    """
    if len(paths) < _MIN_FILES or (os.cpu_count() or 1) < 2:
        return
    from subprocess import DEVNULL, PIPE, Popen

    # -P keeps the working directory, which may be untrusted, off the import path.
    command = [sys.executable, "-P", "-m", __name__]
    with suppress(OSError), Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, encoding="latin-1") as worker:
        assert worker.stdin
        assert worker.stdout
        try:
            with worker.stdin:
                json.dump([str(root), paths], worker.stdin)
            yield from map(str.strip, worker.stdout)
        finally:
            worker.kill()


def _hash_if_clean(root: str, path: str) -> str | None:
    with suppress(MemfoldError):
        if (data := read_bounded(f"{root}/{path}", path)) and not secrets_in(readable_text(data)):
            return hash_of(data)
    return None


if __name__ == "__main__":
    worker_root, worker_paths = json.load(sys.stdin)
    sys.stdout.writelines(f"{_hash_if_clean(worker_root, path) or ''}\n" for path in worker_paths)
