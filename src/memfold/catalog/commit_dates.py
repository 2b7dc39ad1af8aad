"""Date the notes that state no date by their last commit, where the file's own time is only that of a checkout."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from memfold.catalog.parser import File
from memfold.markdown.dates import utc_stamp
from memfold.storage.repository import checkout_at, index_file_of

if TYPE_CHECKING:
    from memfold.storage.commit_times import CommitTimes

# Git saves its index after the files that it checks out. The margin is for a copy of a whole repository.
_MARGIN_SECONDS = 2


def with_commit_dates(root: Path, batches: Iterable[list[File]]) -> Iterator[list[File]]:
    """Yield the batches with their dates corrected. Git is not run for a file that was saved since git last was."""
    checkout, last_checkout = checkout_at(root), None
    with suppress(OSError):
        last_checkout = checkout and _stamp(os.stat(index_file_of(checkout)).st_mtime + _MARGIN_SECONDS)
    if not checkout or not last_checkout:
        yield from batches
        return

    now = datetime.now(UTC).timestamp()

    @cache
    def times() -> "CommitTimes":
        from memfold.storage.commit_times import CommitTimes

        return stack.enter_context(closing(CommitTimes(checkout, root)))

    def corrected(file: File) -> File:
        rows = (note.row for note in file.notes)
        if not any(not row.dated and not row.reserved and row.date <= last_checkout for row in rows):
            return file
        if (time := times().of(file.path)) is None:
            return file
        date = "" if time < 0 else min(_stamp(min(time, now)), file.notes[0].row.date)
        return file._replace(notes=[note._replace(row=note.row._replace(date=date)) for note in file.notes])

    with ExitStack() as stack:
        yield from (list(map(corrected, files)) for files in batches)


def _stamp(seconds: float) -> str:
    return utc_stamp(datetime.fromtimestamp(max(seconds, 0), UTC))
