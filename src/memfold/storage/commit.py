"""The one path that every write takes: lock, recover, stage, decide, replace, record."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from memfold.errors import MemfoldError
from memfold.markdown.dates import utc_stamp
from memfold.markdown.names import note_id, note_path
from memfold.notices import warn
from memfold.storage.caches import REPLICA_FOLDER
from memfold.storage.change import Change
from memfold.storage.history import PURGE, History
from memfold.storage.journal import ConflictError, Journal
from memfold.storage.locks import LOCK, area_of, locked, require_writable

LOCK_PATIENCE = 120
# An operation that only counts a reading, and is no part of the history.
COUNT = "count"


class About(NamedTuple):
    """What history records of a change, besides its files."""

    operation: str
    note: str
    # The change that an undo takes back, or that names the forgotten note of a purge.
    undoes: int | None = None
    earlier_notes: int | None = None


@contextmanager
def writing(areas: Sequence[Path], history: History) -> Iterator[None]:
    """Hold every area, with whatever a dead writer left there settled."""
    try:
        with ExitStack() as held:
            for area in sorted(areas):  # one order for all, so that no two writers wait on each other
                require_writable(area)
                held.enter_context(locked(area / LOCK, LOCK_PATIENCE))
            _apply_remote_purges(areas[0], history)
            _recover(areas, history)
            yield
    except OSError as error:
        place = f" at {error.filename}" if error.filename else ""
        message = f"the write failed{place}: {error.strerror or error}. Check disk space and permissions, then retry."
        raise MemfoldError("write-failed", message) from None


def commit(change: Change, areas: Sequence[Path], history: History, about: About) -> None:
    """Apply `change` whole, or raise with every file as it was. The caller is `writing` in `areas`."""
    stamped = {"id": os.urandom(8).hex(), "time": utc_stamp(datetime.now(UTC)), **about._asdict()}
    journals = _stage(change, areas, stamped)
    if not journals:
        if about.operation == PURGE:
            _erase_copies([], areas[0], history, stamped)
        return
    try:
        journals[0].set_committed(True)
        _apply(journals)
        _record(journals, history)
    except BaseException as cause:
        try:
            _roll_back(journals)
        except OSError:
            message = f"the write was cut short ({cause}). The next write will finish it or take it back."
            raise MemfoldError("interrupted", message) from None
        raise
    _finish(journals, areas[0], history)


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


def _record(journals: list[Journal], history: History) -> None:
    """A write that history cannot keep is refused, since what it replaces would be lost."""
    if journals[0].about["operation"] not in (PURGE, COUNT):
        history.record(journals, journals[0].about)


def _finish(journals: list[Journal], main_area: Path, history: History) -> None:
    """The files are in place, so nothing from here on may report the write as failed."""
    if journals[0].about["operation"] == PURGE:
        _erase_copies(journals, main_area, history, journals[0].about)
    try:
        for journal in reversed(journals):  # the leader last, since the others ask it whether to go ahead
            journal.remove_vacated()
            journal.discard()
    except OSError as error:
        warn(
            "journal-remains",
            f"the write is done, but its journal remains ({error.strerror}). The next write clears it.",
        )


def _apply_remote_purges(main_area: Path, history: History) -> None:
    if os.path.isdir(main_area / REPLICA_FOLDER):
        from memfold.storage.purge.notices import ReplicaFolder
        from memfold.storage.purge.remote import apply_new_notices

        apply_new_notices(ReplicaFolder(main_area), history)


def _erase_copies(journals: list[Journal], main_area: Path, history: History, about: dict[str, Any]) -> None:
    from memfold.storage.purge.copies import Purge, Target

    id, _, key = about["note"].partition("#^")
    steps = ((step, journal.old(number)) for journal in journals for number, step in enumerate(journal.steps))
    replaced = {step.path: old.read_bytes() for step, old in steps if step.before}
    path = next((path for path in replaced if note_id(path) == id), note_path(id))
    Purge(history, Target(path, key or None, about["undoes"]), replaced).erase_everywhere(main_area, about["id"])
    try:
        history.record([], about | {"note": "", "undoes": None})
    except (OSError, MemfoldError) as error:
        warn("not-in-history", f"the purge is not in the history ({error}), so give `undo` a number.")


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
                _record(journals, history)
                _finish(journals, areas[0], history)
                warn("write-recovered", f"finished {what}.")
                continue
        _roll_back(journals)
        warn("write-recovered", f"took back {what}.")
