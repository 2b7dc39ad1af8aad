"""One write area's share of a change, staged on disk so that any later writer can finish or undo it.

    .memfold-journal/
        N.new           the content for step N; renaming it into place is the step
        N.old           what step N replaced or deleted
        staged.json     the plan, written last; renaming it to committed.json decides the change

Which of these files exist tells how far a dead writer got.
"""

import json
import os
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from memfold.errors import MemfoldError
from memfold.markdown.names import fold_case
from memfold.storage import disk
from memfold.storage.change import Edit, hash_of
from memfold.storage.locks import JOURNAL, may_change, require_writable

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
