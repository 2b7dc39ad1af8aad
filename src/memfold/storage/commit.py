"""Commit a change atomically. Every write goes through here: lock, recover, stage, commit, apply, record.

Each area that a change touches gets a journal, from which any later writer can finish the change or roll it back:

    .memfold-journal/
        N.new           the new content of step N; renaming it into place applies the step
        N.old           the file that step N replaced or deleted
        staged.json     the plan, written last; renaming it to committed.json is the commit point

Which of these files exist shows how far a killed writer got. If a change has several journals, the first is the
"leader", and only its plan is renamed.
"""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, Self

from memfold.errors import MemfoldError
from memfold.markdown.dates import utc_stamp
from memfold.markdown.names import fold_case, note_id, note_path
from memfold.notices import warn
from memfold.storage import disk
from memfold.storage.change import Change, Edit, hash_of
from memfold.storage.history import PURGE, FileRecord, History, header_of, random_part
from memfold.storage.patch import hunks_between
from memfold.storage.scope import JOURNAL, LOCK, REPLICA_FOLDER, area_of, may_change

FORMAT = 1
_LOCK_TIMEOUT = 120
# The write that only updates a note's read counter. It is not recorded in history.
COUNT = "count"


class ChangeInfo(NamedTuple):
    """What history records about a change, besides its files. The field names are stored."""

    id: str
    operation: str
    note: str
    # The change that an undo reverts. For a purge of a forgotten note, a change that touched that note.
    undoes: int | None = None
    earlier_notes: int | None = None


class ConflictError(MemfoldError):
    """Another program changed a file after the change was planned."""

    def __init__(self, file: Path) -> None:
        super().__init__("conflict", f"another program keeps changing {file}, so nothing was written. Retry.")


@contextmanager
def write_lock(areas: Sequence[Path], history: History, *, makes_areas: bool = False) -> Iterator[None]:
    """Lock every area, apply other replicas' purges, and recover any interrupted write. The main area is first."""
    try:
        with ExitStack() as locks:
            for area in sorted(areas):  # all writers lock in the same order, so they cannot deadlock
                disk.require_writable(area)
                locks.enter_context(disk.locked(area / LOCK, _LOCK_TIMEOUT, makes_folder=makes_areas))
            _apply_remote_purges(areas[0], history)
            _recover(areas, history)
            yield
    except OSError as error:
        place = f" at {error.filename}" if error.filename else ""
        message = f"the write failed{place}: {error.strerror or error}. Check disk space and permissions, then retry."
        raise MemfoldError("write-failed", message) from None


def commit(change: Change, areas: Sequence[Path], history: History, info: ChangeInfo) -> None:
    """Apply all of `change`, or raise and leave every file as it was. The caller holds `write_lock`."""
    stored_info = {"time": utc_stamp(datetime.now(UTC)), **info._asdict()}
    stored_info["undoes_id"] = info.undoes and history.id_of(info.undoes)
    journals = _stage(change, areas, stored_info)
    if not journals:
        return
    try:
        journals[0].set_committed(True)
        _apply(journals, history)
    except BaseException as cause:
        try:
            _roll_back(journals)
        except OSError:
            message = f"the write was interrupted ({cause}). The next write will finish it or roll it back."
            raise MemfoldError("interrupted", message) from None
        raise
    _finish(journals, areas[0], history)


def _stage(change: Change, areas: Sequence[Path], info: dict[str, Any]) -> "list[Journal]":
    """Write a journal in each area that the change touches, and return them with the leader first."""
    locate = change.scope.locate
    edits = [(locate(edit.path), edit) for edit in change.edits]
    new = [folder for folder in map(locate, change.new_folders) if not folder.exists()]
    vacated = [folder for folder in map(locate, change.vacated_folders) if folder.exists()]
    area_by_path = {path: area_of(path, areas) for path in (*(file for file, _ in edits), *new, *vacated)}
    touched = list(dict.fromkeys(area_by_path.values()))
    # The main area leads, since another store may clear the journal of a shared one. A purge needs a journal even
    # if it changes no file, so that it is finished after a crash.
    if len(touched) > 1 or (not touched and info["operation"] == PURGE):
        touched = list(dict.fromkeys([areas[0], *touched]))
    journals = [Journal(area, info | {"leader": os.path.relpath(touched[0], area)}) for area in touched]
    try:
        for journal in journals:
            journal.stage(
                [(file, edit) for file, edit in edits if area_by_path[file] == journal.area],
                [folder for folder in new if area_by_path[folder] == journal.area],
                [folder for folder in vacated if area_by_path[folder] == journal.area],
            )
    except BaseException:
        for journal in journals:
            with suppress(OSError):
                journal.discard()
        raise
    return journals


def _apply(journals: "list[Journal]", history: History) -> None:
    """Change the files and record the change. If history cannot keep the old text, the write fails."""
    for journal in journals:
        journal.apply()
    if journals[0].info["operation"] not in (PURGE, COUNT):
        history.record(
            journals[0].info,
            (file for journal in journals for file in journal.file_records()),
            [journal.area / name for journal in journals for name in journal.new_folders],
            [journal.area / name for journal in journals for name in journal.vacated_folders],
        )


def _roll_back(journals: "list[Journal]") -> None:
    journals[0].set_committed(False)
    for journal in reversed(journals):
        journal.roll_back()
        journal.discard()


def _finish(journals: "list[Journal]", main_area: Path, history: History) -> None:
    """Clean up. The files are in place, so nothing from here on may report the write as failed."""
    if journals[0].info["operation"] == PURGE:
        _finish_purge(journals, main_area, history)
    try:
        for journal in reversed(journals):  # the leader goes last, since it holds the commit point
            journal.remove_vacated_folders()
            journal.discard()
    except OSError as error:
        cause = f"the write is done, but its journal could not be deleted ({error.strerror})"
        warn("journal-remains", f"{cause}. The next write deletes it.")


def _finish_purge(journals: "list[Journal]", main_area: Path, history: History) -> None:
    from memfold.storage.purge.copies import Purge, Target

    info = journals[0].info
    id, _, key = info["note"].partition("#^")
    replaced = {path: content for journal in journals for path, content in journal.replaced_files()}
    path = next((path for path in replaced if note_id(path) == id), note_path(id))
    if not journals[0].is_leader and path not in replaced:
        return  # another store's purge, in which `path` means a note of that store
    if info.get("undoes_id") and not info["undoes"]:
        cause = "an interrupted purge was of a note in another history, and its copies may NOT have been erased"
        warn("not-erased", f"{cause}. Repeat that purge where it was started.")
        return
    purge = Purge(history, Target(path, key or None, info["undoes"]), replaced)
    purge.erase_everywhere(main_area, random_part(info["id"]))
    try:
        history.record_purge(info["id"])
    except (OSError, MemfoldError) as error:
        cause = f"the purge could not be recorded in the history ({error})"
        warn("not-in-history", f"{cause}. Give `memfold undo` a change number, or it may undo an earlier write.")


def _apply_remote_purges(main_area: Path, history: History) -> None:
    if os.path.isdir(main_area / REPLICA_FOLDER):
        from memfold.storage.purge.notices import ReplicaFolder
        from memfold.storage.purge.remote import apply_new_notices

        apply_new_notices(ReplicaFolder(main_area), history)


def _recover(areas: Sequence[Path], history: History) -> None:
    """Finish each interrupted write that was committed and still applies, and roll back the others."""
    by_change: dict[str, list[Journal]] = {}
    for area in areas:
        if journal := Journal.load(area):
            by_change.setdefault(journal.info["id"], []).append(journal)
    for journals in by_change.values():
        journals.sort(key=lambda journal: not journal.is_leader)
        info = journals[0].info
        if info["undoes_id"]:  # the writer may have had another history, with other numbers
            info["undoes"] = history.number_of(info["undoes_id"])
        description = f"an interrupted `{info['operation']}` of {info['note'] or 'the store'}"
        if journals[0].is_committed:
            with suppress(ConflictError):
                _apply(journals, history)
                _finish(journals, areas[0], history)
                warn("write-recovered", f"finished {description}.")
                continue
        _roll_back(journals)
        warn("write-recovered", f"rolled back {description}.")


class Step(NamedTuple):
    """The edit of one file. `before` and `after` are hashes, or None where there is no file."""

    file: str  # the real file, relative to the area
    before: str | None
    after: str | None
    path: str  # relative to the store's root
    shared: bool
    moved_from: str | None


class Journal:
    """The part of a change that is in one area."""

    def __init__(self, area: Path, info: dict[str, Any]) -> None:
        """`info` is the change's `ChangeInfo`, with its `id`, `time`, `undoes_id` and the path to its `leader`."""
        self.area, self.info = area, info
        self.steps: list[Step] = []
        self.new_folders: list[str] = []
        self.vacated_folders: list[str] = []
        self._folder = area / JOURNAL

    @classmethod
    def load(cls, area: Path) -> Self | None:
        """Return the journal that a killed writer left. One that was still being staged changed nothing: delete it."""
        journal = cls(area, {})
        if not os.path.lexists(journal._folder):
            return None
        if journal._folder.is_symlink() or not journal._folder.is_dir():
            raise journal._invalid()
        try:
            plan = json.loads(journal._plan_file().read_bytes())
        except (FileNotFoundError, ValueError, RecursionError):
            if journal._plan_file().exists() and any(journal._folder.glob("*.old")):
                raise journal._invalid() from None  # damaged later, and it may hold the only copy of a note
            journal.discard()
            return None
        try:
            journal._read_plan(plan)
        except (KeyError, TypeError, ValueError, OverflowError):
            raise journal._invalid() from None
        return journal

    def _read_plan(self, plan: dict[str, Any]) -> None:
        """Validate a plan and take it on. It may come from a cloned folder, so it must stay inside the area."""
        info = plan["about"]
        self.info = {key: str(info[key]) for key in ("id", "leader", "time", "operation", "note")}
        for key, kind in (("undoes", int), ("undoes_id", str), ("earlier_notes", int)):
            self.info[key] = None if info.get(key) is None else kind(info[key])
        self.steps = [Step(*step) for step in plan["steps"]]
        if not all(isinstance(value, str | int | None) for step in self.steps for value in step):
            raise TypeError(plan)
        self.new_folders, self.vacated_folders = plan["new_folders"], plan["vacated_folders"]
        names = [step.file for step in self.steps] + self.new_folders + self.vacated_folders
        is_inside = all(may_change(Path(os.path.realpath(self.area / name)), self.area) for name in names)
        if plan["version"] != FORMAT or not is_inside or any(file.is_symlink() for file in self._folder.iterdir()):
            raise ValueError(plan)

    def _invalid(self) -> MemfoldError:
        cause = f"{self._folder} holds an interrupted write that this memfold cannot finish"
        return MemfoldError("bad-journal", f"{cause}. Copy out any text that you need, then remove it.")

    def stage(self, edits: Sequence[tuple[Path, Edit]], new: Sequence[Path], vacated: Sequence[Path]) -> None:
        self._folder.mkdir()
        existing = (file for file, edit in edits if edit.expected)
        for path in dict.fromkeys([*existing, *(file.parent for file, _ in edits)]):
            disk.require_writable(path)
        self.steps = disk.write_in_parallel(lambda number: self._stage_step(number, *edits[number]), len(edits))
        self._keep_times_of_moved_files(edits)
        needed = {*new, *(file.parent for file, edit in edits if edit.content is not None)}
        missing = {folder for inner in needed for folder in (inner, *inner.parents) if not folder.exists()}
        self.new_folders = [self._relative(folder) for folder in sorted(missing)]
        self.vacated_folders = [self._relative(folder) for folder in sorted(vacated, reverse=True)]
        plan = {"version": FORMAT, "about": self.info, "steps": self.steps}
        plan |= {"new_folders": self.new_folders, "vacated_folders": self.vacated_folders}
        disk.write_durably(self._folder / "staged.json", json.dumps(plan).encode())

    def _stage_step(self, number: int, file: Path, edit: Edit) -> Step:
        staged = self._new(number)
        if edit.content is not None:
            status = file.stat() if edit.expected and file.exists() else None
            disk.write_durably(staged, edit.content, status.st_mode & 0o7777 if status else edit.mode)
            if status:
                disk.copy_owner(status, staged)
        after = hash_of(staged if isinstance(edit.content, Path) else edit.content)
        # If the disk ignores letter case, the real path of a new `Oak.md` is that of the `oak.md` it replaces.
        if not edit.expected and fold_case(name := edit.path.rpartition("/")[2]) == fold_case(file.name):
            file = file.with_name(name)
        return Step(self._relative(file), edit.expected, after, edit.path, edit.shared, edit.moved_from)

    def _keep_times_of_moved_files(self, edits: Sequence[tuple[Path, Edit]]) -> None:
        """A file's time dates a note that states no date, and a move alone does not make the note new."""
        removed = {(edit.path, edit.expected): file for file, edit in edits if edit.content is None}
        for number, step in enumerate(self.steps):
            if step.moved_from and (source := removed.get((step.moved_from, step.after))):
                with suppress(OSError):
                    status = source.stat()
                    os.utime(self._new(number), ns=(status.st_atime_ns, status.st_mtime_ns))

    def set_committed(self, committed: bool) -> None:
        plan, renamed = self._plan_file(), self._folder / ("committed.json" if committed else "staged.json")
        disk.retry_while_busy(partial(os.replace, plan, renamed), plan)
        disk.sync_folder(self._folder)

    @property
    def is_leader(self) -> bool:
        return bool(self.info["leader"] == ".")

    @property
    def is_committed(self) -> bool:
        """Whether the leader's plan was renamed, which commits the change in all its areas."""
        try:
            plan = json.loads((self.area / self.info["leader"] / JOURNAL / "committed.json").read_bytes())
            return bool(plan["about"]["id"] == self.info["id"])
        except (FileNotFoundError, NotADirectoryError):
            return False
        except (KeyError, TypeError, ValueError, RecursionError):
            raise self._invalid() from None

    def apply(self) -> None:
        """Apply the steps that are not applied yet."""
        for name in self.new_folders:
            (self.area / name).mkdir(exist_ok=True)
        for number, step in enumerate(self.steps):
            if not self._is_applied(number):
                self._apply_step(number, step)
        for folder in {(self.area / step.file).parent for step in self.steps}:
            disk.sync_folder(folder)

    def _is_applied(self, number: int) -> bool:
        return self._old(number).exists() if self.steps[number].after is None else not self._new(number).exists()

    def _apply_step(self, number: int, step: Step) -> None:
        file, old = self.area / step.file, self._old(number)
        try:
            # Each attempt checks the file again, since the program that had it open may have saved it.
            disk.retry_while_busy(partial(self._replace_file, number, step), file)
            replaced = step.before and disk.retry_while_busy(partial(hash_of, old), old)
        except disk.BusyError as error:
            message = f"{error.filename} cannot be changed: {error.strerror}. Nothing was written; close it and retry."
            raise MemfoldError("write-failed", message) from None
        # An editor may have saved since the check. Its text is in `old`, and rolling back restores it.
        if replaced != step.before:
            raise ConflictError(file)

    def _replace_file(self, number: int, step: Step) -> None:
        file, old = self.area / step.file, self._old(number)
        if hash_of(file) != step.before or (step.before is None and os.path.lexists(file)):
            raise ConflictError(file)
        if step.after is None:
            os.replace(file, old)
        else:
            if step.before is not None:
                disk.back_up(file, old)
            os.replace(self._new(number), file)

    def replaced_files(self) -> Iterator[tuple[str, bytes]]:
        """Yield the path and old content of each file that was replaced or deleted."""
        return ((step.path, self._old(number).read_bytes()) for number, step in enumerate(self.steps) if step.before)

    def file_records(self) -> Iterator[FileRecord]:
        """Yield what history keeps of each applied step."""
        for number, step in enumerate(self.steps):
            old, file = self._old(number), self.area / step.file
            before = old.read_bytes() if step.before else None
            # If an editor has saved since, its text is recorded with this change, and the old text is still kept.
            after = file.read_bytes() if step.after and file.exists() else None
            mode = old.stat().st_mode & 0o7777 if step.before else None
            header, hunks = b"" if step.shared else header_of(after or b""), hunks_between(before, after)
            yield FileRecord(step.path, step.before, hash_of(after), step.shared, mode, step.moved_from, header, hunks)

    def roll_back(self) -> None:
        """Restore each file that is still as this change left it. It is safe to repeat."""
        for number, step in reversed(list(enumerate(self.steps))):
            if self._is_applied(number):
                disk.retry_while_busy(partial(self._restore, number, step), self.area / step.file)
        for name in reversed(self.new_folders):
            disk.remove_if_empty(self.area / name)

    def _restore(self, number: int, step: Step) -> None:
        file, old = self.area / step.file, self._old(number)
        current = hash_of(file)
        if current == step.after:
            if step.before is None:
                file.unlink()
            elif old.exists():
                os.replace(old, file)
        elif step.after is None and not step.shared and current != hash_of(old):
            # Another file has taken the path of a removed note, of which the journal has the only copy.
            names = (file.with_stem(f"{file.stem}-recovered{suffix or ''}") for suffix in count())
            free = next(name for name in names if not os.path.lexists(name))
            os.replace(old, free)
            warn("write-recovered", f"another file is now at {file}, so the earlier one was restored as {free.name}.")

    def remove_vacated_folders(self) -> None:
        for name in self.vacated_folders:
            disk.remove_if_empty(self.area / name)

    def discard(self) -> None:
        disk.retry_while_busy(self._delete_files, self._folder)

    def _delete_files(self) -> None:
        # The plan goes first, since a missing `.new` file would make its step look applied.
        self._plan_file().unlink(missing_ok=True)
        if self._folder.exists():
            shutil.rmtree(self._folder)

    def _plan_file(self) -> Path:
        committed = self._folder / "committed.json"
        return committed if committed.exists() else self._folder / "staged.json"

    def _new(self, number: int) -> Path:
        return self._folder / f"{number}.new"

    def _old(self, number: int) -> Path:
        return self._folder / f"{number}.old"

    def _relative(self, file: Path) -> str:
        return "/".join(file.parts[len(self.area.parts) :]) or "."
