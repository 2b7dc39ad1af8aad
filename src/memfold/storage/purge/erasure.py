"""Rewrite a history as if one note or entry had never been written. Other notes keep their history."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter

from memfold.markdown.entries import key_for_text
from memfold.markdown.line_diff import merge_lines
from memfold.markdown.names import note_id, stem_of
from memfold.markdown.text import as_utf8
from memfold.storage import patch
from memfold.storage.change import hash_of
from memfold.storage.disk import read_if_possible
from memfold.storage.history import ChangeRecord, FileRecord, header_of
from memfold.storage.lineage import Lineage, SimilarLines, TrackedNote
from memfold.storage.patch import Hunk
from memfold.storage.purge.mentions import Mentions, without_references

# Stored in place of a file's hash when some of a change's lines were erased, and the result is no longer known.
_UNKNOWN_HASH = "purged"
# What layouts put around an entry's text: a bullet, a time, a "Closed" prefix, validity dates and a block id.
_ENTRY_DECORATION = re.compile(
    r"^\s*(?:(?:[-*+]|\d+[.)])\s+)?(?:\d\d:\d\d )?(?:Closed \(.*?\): )?"
    r"|\s\((?:until|since) \d{4}-[^()]*\)|\s\^[A-Za-z0-9-]+\s*$"
)

# Returns a file's content before and after the purge.
Contents = Callable[[str], tuple[bytes | None, bytes | None]]


class Erasure:
    """Edits to one history, which are kept in memory until `save`."""

    def __init__(self, lineage: Lineage, contents: Contents) -> None:
        self._lineage, self._contents = lineage, contents
        self._stored = lineage.history.all_files()
        self._records = dict(lineage.records)
        self.files = {number: list(files) for number, files in self._stored.items() if number in self._records}

    def erase_note(self, mentions: Mentions, notes: Collection[TrackedNote], removed_lines: Collection[str]) -> None:
        """Erase a note and its predecessors. `removed_lines` are those that the purge removed from indexes and logs."""
        stems = set(map(stem_of, mentions.paths))
        for state in (state for note in notes for state in note.states):
            record = self._records[state.change]
            # A change to another note may only have rewritten a link in this one.
            is_merged = self._original_command(record) == "merge" and not (state.before and state.after)
            is_own = record.note == note_id(state.path) or is_merged
            others = [each for each in self.files[state.change] if each.path != state.path]
            self.files[state.change] = [] if is_own else others
            self._records[state.change] = record._replace(
                new_folders=[each for each in record.new_folders if stem_of(each) not in stems],
                vacated_folders=[each for each in record.vacated_folders if stem_of(each) not in stems],
            )
        self._rebase_other_notes(notes, mentions.paths)

        def without_mentions(number: int, taken: Collection[str], file: FileRecord, lines: list[str]) -> list[str]:
            # An entry that links to the note is a fact of its own, and stays.
            if file.shared and "#^" not in self._records[number].note:
                kept = _without_items(lines, lambda line: mentions.is_about_note(file.path, line, taken))
                lines = kept if kept == lines else [line for line in kept if line.strip() not in removed_lines]
            return self._without_references(file, lines, mentions.paths.difference(taken))

        for number, files in self.files.items():
            taken = mentions.paths_of_others_in(number) if any(file.shared for file in files) else ()
            self._filter_lines(number, partial(without_mentions, number, taken))

    def erase_entry(self, entry: "EntryVersions") -> None:
        self._rebase_other_notes((), entry.ids)
        for number in self.files:
            self._filter_lines(number, entry.remove_from)
            record = self._records[number]
            if self.files[number] != self._stored[number] and record.note.partition("#^")[2] in entry.keys:
                self._records[number] = record._replace(note="")

    def erase_items(self, is_purged: Callable[[str], bool]) -> None:
        """Erase each item of an index or a log that has a line for which `is_purged` is true."""
        for number in self.files:
            self._filter_lines(number, lambda file, lines: _without_items(lines, is_purged) if file.shared else lines)

    def save(self) -> bool:
        """Write the edits to the history, and return whether there were any."""
        changed = [number for number, files in self.files.items() if files != self._stored[number]]
        self._lineage.history.rewrite([(self._records[number], self.files[number]) for number in changed])
        return bool(changed)

    def _without_references(self, file: FileRecord, lines: list[str], paths: Collection[str]) -> list[str]:
        """Remove references, except those still in the note: without them, its changes could not be undone."""
        kept = without_references(file.path, lines, paths)
        if kept == lines or file.shared:
            return kept
        left = set(patch.split(self._contents(file.path)[1]))
        return lines if left >= set(lines).difference(kept) else kept

    def _original_command(self, record: ChangeRecord) -> str:
        """Return a change's command or, for an undo, that of the write at the start of the chain."""
        while record.undoes in self._records:
            record = self._records[record.undoes]
        return record.operation

    def _filter_lines(self, number: int, filtered: Callable[[FileRecord, list[str]], list[str]]) -> None:
        """Filter the lines of a change. A file's record is dropped if only headings and blank lines are left."""
        kept = []
        for file in self.files[number]:
            hunks = [
                each._replace(removed=filtered(file, each.removed), added=filtered(file, each.added))
                for each in file.hunks
            ]
            if hunks == file.hunks:
                kept.append(file._replace(header=patch.join(filtered(file, patch.split(file.header)))))
            elif hunks := list(filter(_changes_text, hunks)):
                kept.append(file._replace(hunks=hunks, header=b"", after=file.after and _UNKNOWN_HASH))
        self.files[number] = kept

    def _rebase_other_notes(self, notes: Collection[TrackedNote], purged: Collection[str]) -> None:
        """Keep other notes' changes undoable where the purge, or a change that it erased, edited a link in them."""
        for note in self._lineage.notes:
            if note not in notes and not note.states[-1].shared:
                old, new = self._contents(note.path) if note.hash else (None, None)
                if old != new or any(not self.files[state.change] for state in note.states):
                    self._rebase(note, old, new, purged)

    def _rebase(self, note: TrackedNote, old: bytes | None, new: bytes | None, purged: Collection[str]) -> None:
        """Rewrite a note's changes, newest first. `old` is its real text, and `new` is that without the purged note."""
        for number, states in groupby(reversed(note.states), attrgetter("change")):
            paths = {state.path for state in states}
            own = [file for file in self._stored[number] if file.path in paths]
            written = next((file for file in own if file.after), None)
            replaced = next((file for file in own if file.before), None)
            if hash_of(old) != (written and written.after):
                return  # another program changed it in between
            older = patch.revert(old if replaced is written else None, replaced.hunks) if replaced else None
            if not self.files[number]:
                old = older
                continue
            if older is None or old is None or new is None:
                lines = None if older is None else without_references(note.path, patch.split(older), purged)
            elif (lines := merge_lines(patch.split(old), patch.split(new), patch.split(older))) is None:
                return
            before = None if lines is None else patch.join(lines)
            self.files[number] = [
                _recomputed(file, before, new) if file in own else file for file in self.files[number]
            ]
            old, new = older, before


def _recomputed(file: FileRecord, before: bytes | None, after: bytes | None) -> FileRecord:
    """Return the record as if the change had turned `before` into `after`."""
    before, after = before if file.before else None, after if file.after else None
    hunks = patch.hunks_between(before, after)
    return file._replace(before=hash_of(before), after=hash_of(after), header=header_of(after or b""), hunks=hunks)


def _changes_text(hunk: Hunk) -> bool:
    return hunk.removed != hunk.added and any(map(_is_text, hunk.removed + hunk.added))


def _is_text(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("#")


def _items(lines: Sequence[str]) -> Iterator[list[str]]:
    """Group each line with the indented and blank ones below it."""
    start = 0
    for number, line in enumerate(lines):
        if number and not line[0].isspace():
            yield list(lines[start:number])
            start = number
    if lines:
        yield list(lines[start:])


def _without_items(lines: Sequence[str], is_purged: Callable[[str], bool]) -> list[str]:
    return [line for item in _items(lines) if not any(map(is_purged, item)) for line in item]


class EntryVersions:
    """Every version of one entry. It is identified by its lines, since its id may change with its text."""

    def __init__(self, path: str, key: str) -> None:
        self._path, self._key = path, key
        self.keys, self.ids = {key}, {f"{note_id(path)}#^{key}"}
        self._first_lines: set[str] = set()
        self._other_lines: set[str] = set()
        # Its lines as history has them, for finding the copies that are still in the store.
        self.texts: list[str] = []

    def add(self, path: str, lines: Sequence[str]) -> None:
        for line in filter(_is_text, lines):
            (self._other_lines if line[0].isspace() else self._first_lines).add(bare_text(line))
            marker = re.search(r"\s\^([A-Za-z0-9-]+)\s*$", line)
            self.keys.add(key := marker[1] if marker else key_for_text(re.sub(r"^- ", "", line)))
            self.ids.add(f"{note_id(path)}#^{key}")
        self.texts.append("".join(lines))

    def follow(self, lineage: Lineage, last_change: int | None) -> None:
        """Collect earlier versions, back to the entry's creation. For a past entry, start at `last_change`."""
        id, is_own_id, was_seen = f"{note_id(self._path)}#^{self._key}", True, last_change is None
        content = read_if_possible(lineage.history.root / self._path) or b""
        # The lines that are still in the file, or that a later change removed.
        explained = set(map(bare_text, patch.split(as_utf8(content))))
        for record in lineage.history.records([self._path]):
            files = lineage.history.files(record.number)
            hunks = [hunk for file in files if file.path == self._path for hunk in file.hunks]
            lost = [item for hunk in hunks for item in _items(hunk.added) if bare_text(item[0]) not in explained]
            explained.update(bare_text(line) for hunk in hunks for line in hunk.removed)
            if last_change is not None and record.number > last_change:
                continue
            self._add_reworded_by_hand(lost)
            removes = any(_is_text(line) for hunk in hunks for line in hunk.removed)
            is_edit = len(files) == 1 and record.operation != "forget"
            # An entry that was forgotten before this one was created is a different entry with the same id.
            is_own_id &= not (record.note == id and was_seen and record.is_active_forget and removes)
            is_own = is_own_id and record.note == id
            for hunk in hunks:
                if is_own:
                    self.add(self._path, hunk.added)
                    self.add(self._path, hunk.removed if is_edit or record.operation == "forget" else [])
                elif is_edit and not record.undoes:
                    self._add_reworded(hunk)
            was_seen |= is_own
            is_own_id &= not (is_own and record.operation == "remember" and not (removes and is_edit))

    def _add_reworded_by_hand(self, items: Sequence[list[str]]) -> None:
        """Add those of `items`, which another program removed, that read like an earlier version of this entry."""
        similar = SimilarLines(self._first_lines if items else ())
        for item in items:
            if similar.contains(bare_text(item[0])):
                self.add(self._path, item)

    def _add_reworded(self, hunk: Hunk) -> None:
        """Add the lines that this hunk replaced with lines of the entry."""
        if len(hunk.removed) == len(hunk.added):
            pairs = list(zip(hunk.removed, hunk.added, strict=True))
            self.add(self._path, [old for old, new in pairs if self._has(new) and old != new])
        elif hunk.added and not any(map(_is_text, self.without_its_lines(hunk.added))):
            self.add(self._path, hunk.removed)

    def _has(self, line: str) -> bool:
        return _is_text(line) and bare_text(line) in (self._other_lines if line[0].isspace() else self._first_lines)

    def without_its_lines(self, lines: Sequence[str]) -> list[str]:
        """Remove this entry from `lines`. Another entry keeps any line that it shares with this one."""
        kept = []
        for item in _items(lines):
            if item[0][0].isspace():  # the entry's first line is not in this hunk
                kept += [line for line in item if not self._has(line)]
            elif not self._has(item[0]):
                kept += item
        return kept

    def remove_from(self, file: FileRecord, lines: list[str]) -> list[str]:
        """Remove this entry, and references to it, from some lines of a file."""
        may_hold_it = file.shared or file.path == self._path
        return without_references(file.path, self.without_its_lines(lines) if may_hold_it else lines, self.ids)


def bare_text(line: str) -> str:
    """Return a line of an entry without its bullet, time, id and supersession dates."""
    return " ".join(_ENTRY_DECORATION.sub("", line).split())
