"""A log of recent hook failures. A hook always exits 0, so `memfold doctor` reads its failures from here."""

import json
import os
import time
from contextlib import suppress
from typing import NamedTuple

from memfold.storage import homes

_FOLDER, _FILE = "hooks", "failures.jsonl"
_LINES_KEPT = 50
_MAX_FIELD_LENGTH = 500


class Failure(NamedTuple):
    # In UTC: `2031-03-05T09:30:00Z`.
    time: str
    event: str
    harness: str
    message: str


def record(event: str, harness: str, message: str) -> None:
    """Append a failure, without locking or raising. A lost line is better than a hook that waits, or fails again."""
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    line = json.dumps([now, *(field[:_MAX_FIELD_LENGTH] for field in (event, harness, message))])
    with suppress(OSError):
        file = homes.private_folder("state", _FOLDER) / _FILE
        with open(file, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600)) as log:
            log.seek(0)
            if len(lines := log.readlines()) >= 2 * _LINES_KEPT:
                log.truncate(0)
                log.writelines(lines[-_LINES_KEPT:])
            log.write(f"{line}\n".encode())


def recent() -> list[Failure]:
    """Return the latest failures, oldest first."""
    failures = []
    with suppress(OSError):
        for line in (homes.home("state") / _FOLDER / _FILE).read_bytes().splitlines()[-_LINES_KEPT:]:
            with suppress(ValueError, TypeError):  # truncated by a full disk
                failures.append(Failure._make(json.loads(line)))
    return failures
