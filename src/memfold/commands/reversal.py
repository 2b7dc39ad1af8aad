"""Plan `undo` in one store."""

import re

from memfold.errors import MemfoldError
from memfold.layout.planner import Fields
from memfold.markdown.names import stem_of
from memfold.markdown.note import Note
from memfold.notices import some_of, warn
from memfold.project import gitignore
from memfold.storage import patch
from memfold.storage.change import hash_of
from memfold.storage.history import ChangeRecord, FileRecord, History, header_of
from memfold.store.transaction import Transaction
from memfold.store.writes import checksum_of_notes


def original_write(records: list[ChangeRecord], record: ChangeRecord) -> ChangeRecord:
    """Return the change itself or, if it is an undo, the write that began the chain."""
    by_number = {each.number: each for each in records}
    while record.undoes in by_number:
        record = by_number[record.undoes]
    return record


class Reversal:
    """Plans the edits that revert one change in one store."""

    def __init__(self, tx: Transaction, past: History, record: ChangeRecord) -> None:
        self._tx, self._change, self._past, self._record = tx, tx.change, past, record
        self._number = past.shown_number(record.number)

    def plan(self) -> None:
        original = original_write(self._past.records(), self._record)
        files = self._past.files(self._record.number)
        # Files that were added later may rely on a capture's .gitignore.
        ignore_files = [file for file in files if original.operation == "capture" and gitignore.added_rules(file)]
        files = [file for file in files if file not in ignore_files]
        current = {file.path: self._change.original(file.path, limited=False) for file in files}
        moves = {file.moved_from: file.path for file in files if file.moved_from}
        counters = self._without_counts(files, current)
        for file in files:
            # A move's old path is checked when the file is moved back, which allows for disks that ignore case.
            if not file.shared and file.path not in moves and hash_of(current[file.path]) != file.after:
                raise self._changed_since(file.path)
        for old, new in moves.items():
            self._change.move(new, old)
            later = {row.path for row in self._tx.tables.linking_to(stem_of(new))} - current.keys()
            if later and stem_of(new) != stem_of(old):
                warn(
                    "links-remain",
                    f"links to `{stem_of(new)}` that were written since the move remain in {some_of(sorted(later))}.",
                )
        for file in sorted(files, key=lambda file: file.path == self._tx.reading.index_name):
            is_unchanged = hash_of(current[file.path]) == file.after
            if file.shared and (not is_unchanged or (not file.before and self._is_needed(file.path))):
                self._revert_lines(file)
            elif file.before:
                restored = patch.revert(current[file.path] if file.after else None, file.hunks)
                self._change.write(file.path, restored, shared=file.shared, mode=file.mode)
            elif not file.moved_from:
                self._change.delete(file.path, shared=file.shared)
        for path, fields in counters.items():
            path = next((old for old, new in moves.items() if new == path), path)
            if self._change.exists(path) and self._tx.planner.after_reading(self._change.note(path)):
                self._tx.set_fields(path, fields)
        self._change.new_folders += self._record.vacated_folders
        self._change.vacated_folders += self._record.new_folders + self._folders_left_for(files)
        for file in ignore_files:
            gitignore.undo_rules(self._tx, file)
        if original.operation == "init" and any(not file.before for file in files) and self._has_notes_since(original):
            message = f"cannot undo change {self._number}: notes added since need the files that set up the store."
            raise MemfoldError("changed-since", f"{message} Remove those notes first.")
        if not self._change.edits:
            raise MemfoldError("nothing-to-undo", f"nothing is left of change {self._number} to undo.")

    def _has_notes_since(self, record: ChangeRecord) -> bool:
        """Tell whether the store, after this undo, would have other notes than it had before `record`."""
        return checksum_of_notes(self._tx, self._tx.paths()) not in (0, record.earlier_notes)

    def _is_needed(self, path: str) -> bool:
        """Tell whether this is the root index and newer notes need it, since it may be all that marks the store."""
        if path != self._tx.reading.index_name:
            return False
        made = (each for each in self._past.records([path]) if not self._past.files(each.number, path)[0].before)
        return self._has_notes_since(next((each for each in made if not each.undoes), self._record))

    def _folders_left_for(self, files: list[FileRecord]) -> list[str]:
        """List the folders that an undone change made, and that stayed because they held these files too."""
        undone = (record for record in self._past.records() if record.is_undone_write)
        made = {folder for record in undone for folder in record.new_folders}.difference(self._record.new_folders)
        return [folder for folder in made if any(file.path.startswith(f"{folder}/") for file in files)]

    def _without_counts(self, files: list[FileRecord], current: dict[str, bytes | None]) -> dict[str, Fields]:
        """Treat a note that has only been read since as unchanged, and return its reading counts to restore."""
        counters = {}
        for file in files:
            if not file.shared and file.after and (data := current[file.path]) and hash_of(data) != file.after:
                now, then = Note(file.path, data), Note(file.path, file.header + data[len(header_of(data)) :])
                if hash_of(then.data) == file.after and self._tx.planner.hash_of(now) == self._tx.planner.hash_of(then):
                    current[file.path], counters[file.path] = then.data, self._tx.planner.counters_of(now)
        return counters

    def _changed_since(self, path: str) -> MemfoldError:
        number = self._record.number
        later = (record for record in self._past.records([path]) if record.is_active_write)
        blocker = next((record for record in later if record.number > number), None)
        advice = (
            f"Undo {self._past.shown_number(blocker.number)} first."
            if blocker
            else "Another program changed it; see `memfold history` for the diff."
        )
        return MemfoldError("changed-since", f"cannot undo change {self._number}: {path} has changed since. {advice}")

    def _revert_lines(self, file: FileRecord) -> None:
        text = self._change.text(file.path)
        if text is None:
            warn("lines-not-restored", f"{file.path} is gone, so its lines were not restored.")
            return
        # A heading, or the file itself, may be left from a change that was undone while others still needed it.
        undone = (record for record in self._past.records([file.path]) if record.is_undone_write)
        own = [file, *(other for record in undone for other in self._past.files(record.number, file.path))]
        added = {line.strip() for each in own for hunk in each.hunks for line in hunk.added}
        headings = {line.strip() for each in own if each.before for hunk in each.hunks for line in hunk.added}
        reverted = patch.revert_lines(text, file.hunks, headings)
        is_bare = all(line.strip() in added and not re.match(r"[-*+] ", line) for line in reverted.splitlines())
        cap = self._tx.planner.index_rules.cap if self._tx.reading.is_index(file.path) else None
        if is_bare and any(each.before is None for each in own) and not self._is_needed(file.path):
            self._change.delete(file.path, shared=True)
        elif cap and len(reverted) > len(text) and not cap.fits(reverted):
            warn(
                "index-full",
                f"{file.path} is at its cap of {cap}, so its lines were not restored. Make room,"
                " and then run `memfold lint --fix`.",
            )
        else:
            self._change.write(file.path, reverted, shared=True)
