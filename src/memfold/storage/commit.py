"""The one path that every write takes: lock, recover, stage, decide, replace, record."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from memfold.errors import MemfoldError
from memfold.markdown.dates import utc_stamp
from memfold.markdown.folding import note_id
from memfold.notices import warn
from memfold.storage.areas import LOCK, area_of, require_writable
from memfold.storage.change import Change
from memfold.storage.history import History
from memfold.storage.journal import ConflictError, Journal
from memfold.storage.lock import locked
from memfold.storage.purging import erase_copies, origins_of_entry

LOCK_PATIENCE = 120
# An operation that must leave no copy of what it removes.
PURGE = "purge"
# One that only counts a reading, and is no part of the history.
COUNT = "count"


@contextmanager
def writing(areas: Sequence[Path], history: History) -> Iterator[None]:
    """Hold every area, with whatever a dead writer left there settled."""
    try:
        with ExitStack() as held:
            for area in sorted(areas):  # one order for all, so that no two writers wait on each other
                require_writable(area)
                held.enter_context(locked(area / LOCK, LOCK_PATIENCE))
            _recover(areas, history)
            yield
    except OSError as error:
        place = f" at {error.filename}" if error.filename else ""
        message = f"the write failed{place}: {error.strerror or error}. Check disk space and permissions, then retry."
        raise MemfoldError("write-failed", message) from None


def commit(
    change: Change, areas: Sequence[Path], history: History, operation: str, note: str, undoes: int | None = None
) -> None:
    """Apply `change` whole, or raise with every file as it was. The caller is `writing` in `areas`."""
    about = {"id": os.urandom(8).hex(), "time": utc_stamp(datetime.now(UTC))}
    journals = _stage(change, areas, about | {"operation": operation, "note": note, "undoes": undoes})
    if not journals:
        if operation == PURGE:
            erase_copies(history, f"{note.partition('#^')[0]}.md", b"")
        return
    try:
        journals[0].set_committed(True)
        _apply(journals)
    except BaseException as cause:
        try:
            _roll_back(journals)
        except OSError:
            message = f"the write was cut short ({cause}). The next write will finish it or take it back."
            raise MemfoldError("interrupted", message) from None
        raise
    _finish(journals, history)


def _stage(change: Change, areas: Sequence[Path], about: dict[str, Any]) -> list[Journal]:
    """One journal for each area that the change touches. The first leads."""
    locate = change.scope.locate
    edits = [(locate(edit.path), edit) for edit in change.edits]
    new = [folder for folder in map(locate, change.new_folders) if not folder.exists()]
    vacated = [folder for folder in map(locate, change.vacated_folders) if folder.exists()]
    homes = {file: area_of(file, areas) for file in (*(file for file, _ in edits), *new, *vacated)}
    touched = list(dict.fromkeys(homes.values()))
    journals = [Journal(area, about | {"leader": os.path.relpath(touched[0], area)}) for area in touched]
    try:
        for journal in journals:
            journal.stage(
                [(file, edit) for file, edit in edits if homes[file] == journal.area],
                [folder for folder in new if homes[folder] == journal.area],
                [folder for folder in vacated if homes[folder] == journal.area],
            )
    except BaseException:
        for journal in journals:
            with suppress(OSError):
                journal.discard()
        raise
    return journals


def _apply(journals: list[Journal]) -> None:
    for journal in journals:
        journal.apply()


def _roll_back(journals: list[Journal]) -> None:
    journals[0].set_committed(False)
    for journal in reversed(journals):
        journal.roll_back()
        journal.discard()


def _finish(journals: list[Journal], history: History) -> None:
    """The files are in place, so nothing from here on may report the write as failed."""
    if journals[0].about["operation"] == PURGE:
        _erase_purged(journals, history)
    elif journals[0].about["operation"] != COUNT:
        history.record(journals)
    try:
        for journal in reversed(journals):  # the leader last, since the others ask it whether to go ahead
            journal.remove_vacated()
            journal.discard()
    except OSError as error:
        warn(f"the write is done, but its journal remains ({error.strerror}). The next write clears it.")


def _erase_purged(journals: list[Journal], history: History) -> None:
    first = journals[0]
    note, _, key = first.about["note"].partition("#^")
    if key:
        holders = [step.path for journal in journals for step in journal.steps]
        for path in (*origins_of_entry(history, f"{note}.md", key), *holders):
            erase_copies(history, path, b"")
    if first.steps and note_id(first.steps[0].path) == note and not first.steps[0].after:
        erase_copies(history, first.steps[0].path, first.old(0).read_bytes())
    else:
        erase_copies(history, f"{note}.md", b"")


def _recover(areas: Sequence[Path], history: History) -> None:
    pending: dict[str, list[Journal]] = {}
    for area in areas:
        if journal := Journal.left_in(area):
            pending.setdefault(journal.about["id"], []).append(journal)
    for journals in pending.values():
        journals.sort(key=lambda journal: journal.about["leader"] != ".")
        what = f"an interrupted `{journals[0].about['operation']}` of {journals[0].about['note'] or 'the store'}"
        if journals[0].is_committed:
            with suppress(ConflictError):
                _apply(journals)
                _finish(journals, history)
                warn(f"finished {what}.")
                continue
        _roll_back(journals)
        warn(f"took back {what}.")
