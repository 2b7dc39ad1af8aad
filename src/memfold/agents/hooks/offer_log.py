"""A record of what the hooks gave the agent, for the viewer. It holds ids and times, and no text of a prompt or note.

It is kept with the catalogs and names no indexed folder, so every purge deletes it (`storage/purge/derived_files.py`).
"""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from memfold.storage import disk, homes

_FOLDER = f"{homes.ALL_STORES}-offers"
# For each project. A file that reaches the limit loses its older half.
_MAX_BYTES = 400_000
_KEPT_SECONDS = 30 * 24 * 3600

# It is in the start-up text; it shares words with the prompt; it is close in meaning; the person said it earlier.
Reason = Literal["start", "words", "meaning", "said"]


class Offer(NamedTuple):
    """A note of the store at `root` or, with an empty `root`, a turn of an earlier conversation."""

    root: str
    id: str
    reason: Reason


class Reply(NamedTuple):
    """One reply of a hook. `conversation` is the harness's id for it, and `time` is in seconds since 1970."""

    time: float
    harness: str
    conversation: str
    hook: str
    offers: list[Offer]


def record(place: Path, harness: str, conversation: str, hook: str, offers: Sequence[Offer]) -> None:
    """Append a reply, without locking or raising. A lost line is better than a hook that waits, or fails."""
    grouped: dict[tuple[str, str], list[str]] = {}
    for root, id, reason in offers:
        grouped.setdefault((root, reason), []).append(id)
    line = json.dumps([time.time(), harness, conversation[:300], hook, [[*key, ids] for key, ids in grouped.items()]])
    with suppress(OSError):
        (file := file_of(place)).parent.mkdir(mode=0o700, exist_ok=True)
        with open(file, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600)) as log:
            if (size := log.tell()) > _MAX_BYTES:
                log.seek(size - _MAX_BYTES // 2)
                kept = log.readlines()[1:]
                log.truncate(0)
                log.writelines(kept)
            log.write(f"{line}\n".encode())
        for other in all_files() if not size else ():
            if other != file and other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                other.unlink()


def file_of(place: Path) -> Path:
    return homes.catalogs_folder() / _FOLDER / f"{homes.key_of(place)}.jsonl"


def all_files() -> list[Path]:
    return sorted((homes.catalogs_folder() / _FOLDER).glob("*.jsonl"))


def replies_in(file: Path) -> Iterator[Reply]:
    """Yield the recent replies, oldest first."""
    for line in (disk.read_if_possible(file) or b"").splitlines():
        with suppress(ValueError, TypeError):  # truncated by a full disk
            when, harness, conversation, hook, groups = json.loads(line)
            offers = [Offer(root, id, reason) for root, reason, ids in groups for id in ids]
            if when > time.time() - _KEPT_SECONDS:
                yield Reply(when, harness, conversation, hook, offers)
