"""The logs in which a purge found its text, kept for `doctor` since nobody sees a background sync's warnings.

The record is a line with a day and a path for each log, and has none of the text.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from memfold.storage import homes
from memfold.storage.disk import read_if_possible

# A log that is a database stays when one conversation is deleted, so the report has to end by itself.
DAYS_REPORTED = 30


def record(logs: Iterable[str]) -> None:
    today = datetime.now(UTC).date().isoformat()
    with suppress(OSError):  # the purge itself is done
        _file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _file().touch(0o600)
        with _file().open("a", encoding="ascii") as file:
            file.writelines(f"{json.dumps([today, log])}\n" for log in logs)


def remaining() -> list[str]:
    """List the logs that were recorded lately and still exist."""
    since, logs = (datetime.now(UTC) - timedelta(days=DAYS_REPORTED)).date().isoformat(), set()
    for line in (read_if_possible(_file()) or b"").splitlines():
        with suppress(ValueError, TypeError):  # a line that was cut short
            day, log = json.loads(line)
            if day >= since and os.path.exists(log):
                logs.add(log)
    return sorted(logs)


def _file() -> Path:
    return homes.home("state") / "logs-with-purged-text.jsonl"
