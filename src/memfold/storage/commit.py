"""The one path that every write takes: lock, recover, stage, decide, replace, record."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from memfold.errors import MemfoldError
from memfold.markdown.dates import utc_stamp
from memfold.markdown.names import fold_case, note_id, note_path
from memfold.notices import warn
from memfold.storage import disk
from memfold.storage.change import Change, Edit, hash_of
from memfold.storage.disk import locked, require_writable
from memfold.storage.history import PURGE, FileRecord, History, header_of
from memfold.storage.patch import hunks_between
from memfold.storage.scope import JOURNAL, LOCK, REPLICA_FOLDER, area_of, may_change

FORMAT = 1


class ConflictError(MemfoldError):
    """A file is no longer what the change was planned on."""

    def __init__(self, file: Path) -> None:
        super().__init__("conflict", f"another program keeps changing {file}. Nothing was written; retry.")


class Step(NamedTuple):
    file: str  # the real file, relative to the area
    before: str | None
    after: str | None
    path: str  # as the store names it
    shared: bool
    moved_from: str | None


class Journal:
    def __init__(self, area: Path, about: dict[str, Any]) -> None:
        """`about` is what all areas of the change share: its `id`, `leader` and what history records."""
        self.area, self.about = area, about
        self.folder = area / JOURNAL
        self.steps: list[Step] = []
        self.new_folders: list[str] = []
        self.vacated_folders: list[str] = []

    @classmethod
    def left_in(cls, area: Path) -> Self | None:
        """What a dead writer left. A journal with no whole plan touched nothing, and is cleared."""
        journal = cls(area, {})
        if not os.path.lexists(journal.folder):
            return None
        if journal.folder.is_symlink() or not journal.folder.is_dir():
            raise journal._untrusted()
        try:
            plan = json.loads(journal._plan_file().read_bytes())
        except (FileNotFoundError, ValueError, RecursionError):
            journal.discard()
            return None
        try:
            journal._adopt(plan)
        except (KeyError, TypeError, ValueError, OverflowError):
            raise journal._untrusted() from None
        return journal

    def _adopt(self, plan: dict[str, Any]) -> None:
        """A journal can arrive in a cloned folder, so it is held to the same boundary as any change."""
        self.about = {key: str(plan["about"][key]) for key in ("id", "leader", "time", "operation", "note")}
        self.about["undoes"] = plan["about"]["undoes"] and int(plan["about"]["undoes"])
        self.steps = [Step(*step) for step in plan["steps"]]
        if not all(isinstance(value, str | int | None) for step in self.steps for value in step):
            raise TypeError(plan)
        self.new_folders, self.vacated_folders = plan["new_folders"], plan["vacated_folders"]
        names = [step.file for step in self.steps] + self.new_folders + self.vacated_folders
        inside = all(may_change(Path(os.path.realpath(self.area / name)), self.area) for name in names)
        if plan["version"] != FORMAT or not inside or any(file.is_symlink() for file in self.folder.iterdir()):
            raise ValueError(plan)

    def _untrusted(self) -> MemfoldError:
        message = f"{self.folder} is not a journal that this memfold can finish. Look at it, then remove it."
        return MemfoldError("bad-journal", message)

    def _plan_file(self) -> Path:
        committed = self.folder / "committed.json"
        return committed if committed.exists() else self.folder / "staged.json"

    def stage(self, edits: Sequence[tuple[Path, Edit]], make: Sequence[Path], vacate: Sequence[Path]) -> None:
        self.folder.mkdir()
        for path in dict.fromkeys(
            [*(file for file, edit in edits if edit.expected), *(file.parent for file, _ in edits)]
        ):
            require_writable(path)
        self.steps = disk.side_by_side(lambda number: self._stage_one(number, *edits[number]), len(edits))
        wanted = {*make, *(file.parent for file, edit in edits if edit.content is not None)}
        missing = {folder for inner in wanted for folder in (inner, *inner.parents) if not folder.exists()}
        self.new_folders = [self._name(folder) for folder in sorted(missing)]
        self.vacated_folders = [self._name(folder) for folder in sorted(vacate, reverse=True)]
        plan = {"version": FORMAT, "about": self.about, "steps": self.steps}
        plan |= {"new_folders": self.new_folders, "vacated_folders": self.vacated_folders}
        disk.write_durably(self.folder / "staged.json", json.dumps(plan).encode())

    def _stage_one(self, number: int, file: Path, edit: Edit) -> Step:
        staged = self._new(number)
        if edit.content is not None:
            status = file.stat() if edit.expected and file.exists() else None
            disk.write_durably(staged, edit.content, status.st_mode & 0o7777 if status else edit.mode)
            if status:
                disk.copy_owner(status, staged)
        after = hash_of(staged if isinstance(edit.content, Path) else edit.content)
        # Where the disk ignores letter case, the real path of a new `Oak.md` is that of the `oak.md` it replaces.
        if not edit.expected and fold_case(name := edit.path.rpartition("/")[2]) == fold_case(file.name):
            file = file.with_name(name)
        return Step(self._name(file), edit.expected, after, edit.path, edit.shared, edit.moved_from)

    def _name(self, file: Path) -> str:
        return "/".join(file.parts[len(self.area.parts) :]) or "."

    def _new(self, number: int) -> Path:
        return self.folder / f"{number}.new"

    def old(self, number: int) -> Path:
        return self.folder / f"{number}.old"

    def set_committed(self, committed: bool) -> None:
        plan, renamed = self._plan_file(), self.folder / ("committed.json" if committed else "staged.json")
        disk.retry_while_busy(partial(os.replace, plan, renamed), plan)
        disk.sync_folder(self.folder)

    @property
    def is_committed(self) -> bool:
        """One rename in the leading area decides for all of a change's areas."""
        try:
            plan = json.loads((self.area / self.about["leader"] / JOURNAL / "committed.json").read_bytes())
            return bool(plan["about"]["id"] == self.about["id"])
        except (FileNotFoundError, NotADirectoryError):
            return False
        except (KeyError, TypeError, ValueError, RecursionError):
            raise self._untrusted() from None

    def _was_taken(self, number: int) -> bool:
        return self.old(number).exists() if self.steps[number].after is None else not self._new(number).exists()

    def apply(self) -> None:
        for name in self.new_folders:
            (self.area / name).mkdir(exist_ok=True)
        for number, step in enumerate(self.steps):
            if not self._was_taken(number):
                self._take(number, step)
        for folder in {(self.area / step.file).parent for step in self.steps}:
            disk.sync_folder(folder)

    def _take(self, number: int, step: Step) -> None:
        file, old = self.area / step.file, self.old(number)
        try:
            # Each attempt checks the file again, since the program that had it open may have saved it.
            disk.retry_while_busy(partial(self._swap, number, step), file)
            replaced = step.before and disk.retry_while_busy(partial(hash_of, old), old)
        except disk.BusyError as error:
            message = f"{error.filename} cannot be changed: {error.strerror}. Nothing was written; close it and retry."
            raise MemfoldError("write-failed", message) from None
        # An editor may have saved since the check. Its text is in `old`, and rolling back restores it.
        if replaced != step.before:
            raise ConflictError(file)

    def _swap(self, number: int, step: Step) -> None:
        file, old = self.area / step.file, self.old(number)
        if hash_of(file) != step.before or (step.before is None and os.path.lexists(file)):
            raise ConflictError(file)
        if step.after is None:
            os.replace(file, old)
        else:
            if step.before is not None:
                disk.keep_aside(file, old)
            os.replace(self._new(number), file)

    def roll_back(self) -> None:
        """Restore each file that is still as this change left it. Safe to repeat."""
        for number, step in reversed(list(enumerate(self.steps))):
            if self._was_taken(number):
                disk.retry_while_busy(partial(self._restore, number, step), self.area / step.file)
        for name in reversed(self.new_folders):
            disk.remove_if_empty(self.area / name)

    def _restore(self, number: int, step: Step) -> None:
        file = self.area / step.file
        if hash_of(file) != step.after:
            return
        if step.before is None:
            file.unlink()
        elif self.old(number).exists():
            os.replace(self.old(number), file)

    def remove_vacated(self) -> None:
        for name in self.vacated_folders:
            disk.remove_if_empty(self.area / name)

    def discard(self) -> None:
        disk.retry_while_busy(self._delete_files, self.folder)

    def _delete_files(self) -> None:
        # The plan goes first: with some of its files missing, it would tell of steps never taken.
        self._plan_file().unlink(missing_ok=True)
        if self.folder.exists():
            shutil.rmtree(self.folder)


def _files_of(journal: Journal) -> Iterator[FileRecord]:
    for number, step in enumerate(journal.steps):
        old, file = journal.old(number), journal.area / step.file
        before = old.read_bytes() if step.before else None
        # If an editor has saved since, its text is recorded with this change, and the old text is still kept.
        after = file.read_bytes() if step.after and file.exists() else None
        mode = old.stat().st_mode & 0o7777 if step.before else None
        header, hunks = b"" if step.shared else header_of(after or b""), hunks_between(before, after)
        yield FileRecord(step.path, step.before, hash_of(after), step.shared, mode, step.moved_from, header, hunks)


LOCK_PATIENCE = 120
# An operation that only counts a reading, and is no part of the history.
COUNT = "count"


class ChangeInfo(NamedTuple):
    """What history records of a change, besides its files."""

    operation: str
    note: str
    # The change that an undo takes back, or that names the forgotten note of a purge.
    undoes: int | None = None
    earlier_notes: int | None = None


@contextmanager
def write_lock(areas: Sequence[Path], history: History) -> Iterator[None]:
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


def commit(change: Change, areas: Sequence[Path], history: History, about: ChangeInfo) -> None:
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
        history.record(
            journals[0].about,
            (file for journal in journals for file in _files_of(journal)),
            [journal.area / name for journal in journals for name in journal.new_folders],
            [journal.area / name for journal in journals for name in journal.vacated_folders],
        )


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
        history.record(about | {"note": "", "undoes": None})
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
