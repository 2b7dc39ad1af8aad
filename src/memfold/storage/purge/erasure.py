"""Rewrite a history as if one note or entry had never been written. The other notes keep their past."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from memfold.markdown.entries import key_for_text
from memfold.markdown.line_diff import merge_lines
from memfold.markdown.names import note_id, stem_of
from memfold.markdown.text import as_utf8
from memfold.storage import patch
from memfold.storage.change import hash_of
from memfold.storage.history import ChangeRecord, FileRecord, header_of
from memfold.storage.lineage import Lineage, TrackedNote, Wordings
from memfold.storage.patch import Hunk
from memfold.storage.purge.mentions import Mentions, without_references

# In place of a hash: the change's lines are known, and the file that they made no longer is.
_UNKNOWN = "purged"
# What surrounds an entry's own words, wherever it is copied to.
_AROUND_AN_ENTRY = re.compile(
    r"^\s*(?:(?:[-*+]|\d+[.)])\s+)?(?:\d\d:\d\d )?(?:Closed \(.*?\): )?"
    r"|\s\((?:until|since) \d{4}-[^()]*\)|\s\^[A-Za-z0-9-]+\s*$"
)

# For a path, the file before the purge and after it.
Contents = Callable[[str], tuple[bytes | None, bytes | None]]


class Erasure:
    """The edits to one history. Nothing is saved before `save`."""

    def __init__(self, lineage: Lineage, contents: Contents) -> None:
        self._lineage, self._contents = lineage, contents
        self._stored = lineage.history.all_files()
        self._records = dict(lineage.records)
        self.files = {number: list(files) for number, files in self._stored.items() if number in self._records}

    def erase_note(self, mentions: Mentions, parts: Collection[TrackedNote], removed_lines: Collection[str]) -> None:
        """`removed_lines` are those that the purge took out of indexes and logs."""
        stems = set(map(stem_of, mentions.paths))
        for state in (state for note in parts for state in note.states):
            record = self._records[state.change]
            # A change to another note may only have rewritten a link in this one.
            is_merged = self._first_operation(record) == "merge" and not (state.before and state.after)
            is_own = record.note == note_id(state.path) or is_merged
            self.files[state.change] = [each for each in self.files[state.change] if each.path != state.path] * (
                not is_own
            )
            self._records[state.change] = record._replace(
                new_folders=[each for each in record.new_folders if stem_of(each) not in stems],
                vacated_folders=[each for each in record.vacated_folders if stem_of(each) not in stems],
            )
        self._rebase_other_notes(parts, mentions.paths)
        for number, files in self.files.items():
            taken = mentions.paths_of_others_in(number) if any(file.shared for file in files) else ()
            # An entry that links to the note is a fact of its own.
            lists_notes = "#^" not in self._records[number].note

            def cleaned(file: FileRecord, lines: list[str]) -> list[str]:
                if file.shared and lists_notes:  # noqa: B023
                    kept = _without_items(lines, lambda line: mentions.is_about_note(file.path, line, taken))  # noqa: B023
                    lines = kept if kept == lines else [line for line in kept if line.strip() not in removed_lines]
                return self._without_references(file, lines, mentions.paths.difference(taken))  # noqa: B023

            self._clean(number, cleaned)

    def erase_entry(self, entry: "EntryVersions") -> None:
        self._rebase_other_notes((), entry.ids)
        for number in self.files:
            self._clean(number, entry.without_it)
            record = self._records[number]
            if self.files[number] != self._stored[number] and record.note.partition("#^")[2] in entry.keys:
                self._records[number] = record._replace(note="")

    def save(self) -> None:
        changed = (number for number, files in self.files.items() if files != self._stored[number])
        self._lineage.history.rewrite([(self._records[number], self.files[number]) for number in changed])

    def _without_references(self, file: FileRecord, lines: list[str], paths: Collection[str]) -> list[str]:
        """A line that the purge left in a note stays in its history too, or its changes could not be undone."""
        kept = without_references(file.path, lines, paths)
        if kept == lines or file.shared:
            return kept
        left = set(patch.split(self._contents(file.path)[1]))
        return lines if left >= set(lines).difference(kept) else kept

    def _first_operation(self, record: ChangeRecord) -> str:
        while record.undoes in self._records:
            record = self._records[record.undoes]
        return record.operation

    def _clean(self, number: int, cleaned: Callable[[FileRecord, list[str]], list[str]]) -> None:
        """Filter the lines of a change. A file's record goes once it has only headings and blank lines left."""
        kept = []
        for file in self.files[number]:
            hunks = [
                each._replace(removed=cleaned(file, each.removed), added=cleaned(file, each.added))
                for each in file.hunks
            ]
            if hunks == file.hunks:
                kept.append(file)
            elif hunks := list(filter(_changes_text, hunks)):
                kept.append(file._replace(hunks=hunks, header=b"", after=file.after and _UNKNOWN))
        self.files[number] = kept

    def _rebase_other_notes(self, parts: Collection[TrackedNote], purged: Collection[str]) -> None:
        """The purge, or a change that it erased, may have edited a link in another note. Keep that note's undo."""
        for note in self._lineage.notes:
            if note not in parts and not note.states[-1].shared:
                old, new = self._contents(note.path) if note.hash else (None, None)
                if old != new or any(not self.files[state.change] for state in note.states):
                    self._rebase(note, old, new, purged)

    def _rebase(self, note: TrackedNote, old: bytes | None, new: bytes | None, purged: Collection[str]) -> None:
        """Walk back through a note's changes with its text as it was (`old`) and as it should have been (`new`)."""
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
            self.files[number] = [_between(file, before, new) if file in own else file for file in self.files[number]]
            old, new = older, before


def _between(file: FileRecord, before: bytes | None, after: bytes | None) -> FileRecord:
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
    """All the wordings that one entry has had. It is known by its lines, since its id may change with its text."""

    def __init__(self, path: str, key: str) -> None:
        self._path, self._key = path, key
        self.keys, self.ids = {key}, {f"{note_id(path)}#^{key}"}
        self._openings: set[str] = set()
        self._other_lines: set[str] = set()
        # Its lines as history has them, for finding the copies that are still in the store.
        self.texts: list[str] = []

    def add(self, path: str, lines: Sequence[str]) -> None:
        for line in filter(_is_text, lines):
            (self._other_lines if line[0].isspace() else self._openings).add(own_words(line))
            marker = re.search(r"\s\^([A-Za-z0-9-]+)\s*$", line)
            self.keys.add(key := marker[1] if marker else key_for_text(re.sub(r"^- ", "", line)))
            self.ids.add(f"{note_id(path)}#^{key}")
        self.texts.append("".join(lines))

    def follow(self, lineage: Lineage, last_change: int | None) -> None:
        """Collect the earlier wordings, back to the change that made the entry. `last_change` names a past one."""
        id, is_own_id, has_begun = f"{note_id(self._path)}#^{self._key}", True, last_change is None
        place = lineage.history.root / self._path
        # The lines that are still in the file, or that a later change took out.
        accounted = set(map(own_words, patch.split(as_utf8(place.read_bytes()) if place.is_file() else None)))
        for record in lineage.history.records([self._path]):
            files = lineage.history.files(record.number)
            hunks = [hunk for file in files if file.path == self._path for hunk in file.hunks]
            lost = [item for hunk in hunks for item in _items(hunk.added) if own_words(item[0]) not in accounted]
            accounted.update(own_words(line) for hunk in hunks for line in hunk.removed)
            if last_change is not None and record.number > last_change:
                continue
            self._add_reworded_by_hand(lost)
            removes = any(_is_text(line) for hunk in hunks for line in hunk.removed)
            is_edit = len(files) == 1 and record.operation != "forget"
            # An entry that was forgotten before this one began only had the same name.
            is_own_id &= not (record.note == id and has_begun and record.is_active_forget and removes)
            is_own = is_own_id and record.note == id
            for hunk in hunks:
                if is_own:
                    self.add(self._path, hunk.added)
                    self.add(self._path, hunk.removed if is_edit or record.operation == "forget" else [])
                elif is_edit and not record.undoes:
                    self._add_reworded(hunk)
            has_begun |= is_own
            is_own_id &= not (is_own and record.operation == "remember" and not (removes and is_edit))

    def _add_reworded_by_hand(self, items: Sequence[list[str]]) -> None:
        """`items` left the file without memfold. One that reads like this entry is an earlier wording of it."""
        wordings = Wordings(self._openings if items else ())
        for item in items:
            if wordings.include(own_words(item[0])):
                self.add(self._path, item)

    def _add_reworded(self, hunk: Hunk) -> None:
        if len(hunk.removed) == len(hunk.added):
            pairs = list(zip(hunk.removed, hunk.added, strict=True))
            self.add(self._path, [old for old, new in pairs if self._has(new) and old != new])
        elif hunk.added and not any(map(_is_text, self.without_its_lines(hunk.added))):
            self.add(self._path, hunk.removed)

    def _has(self, line: str) -> bool:
        return _is_text(line) and own_words(line) in (self._other_lines if line[0].isspace() else self._openings)

    def without_its_lines(self, lines: Sequence[str]) -> list[str]:
        """Another entry keeps a line that it shares with this one."""
        kept = []
        for item in _items(lines):
            if item[0][0].isspace():  # the entry's first line is not in this hunk
                kept += [line for line in item if not self._has(line)]
            elif not self._has(item[0]):
                kept += item
        return kept

    def without_it(self, file: FileRecord, lines: list[str]) -> list[str]:
        may_hold_it = file.shared or file.path == self._path
        return without_references(file.path, self.without_its_lines(lines) if may_hold_it else lines, self.ids)


def own_words(line: str) -> str:
    """Return a line of an entry without its bullet, time, id and the remarks of a supersession."""
    return " ".join(_AROUND_AN_ENTRY.sub("", line).split())
