"""Track each note through a history. A path does not identify a note, since notes move and names are reused."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from memfold.markdown.kept_versions import original_name
from memfold.markdown.names import is_markdown, name_key, note_id, stem_of
from memfold.markdown.note import Note
from memfold.storage import patch
from memfold.storage.change import hash_of
from memfold.storage.disk import read_if_possible
from memfold.storage.history import FileRecord, FileState, History

_DATE_PREFIX = re.compile(r"\d{4}-\d\d-\d\d(?:-\d{4})?[-_ ]")
_REASON = re.compile(r"\*\*(?:Why|How)\b")


@dataclass(eq=False)
class TrackedNote:
    """One note, from its first change to its latest. `hash` is None once memfold has removed it."""

    path: str
    hash: str | None = None
    states: list[FileState] = field(default_factory=list)
    merged_into: "TrackedNote | None" = None

    @property
    def paths(self) -> set[str]:
        return {state.path for state in self.states}

    @property
    def hashes(self) -> set[str]:
        return {hash for state in self.states for hash in (state.before, state.after) if hash}

    def segments(self) -> "list[TrackedNote]":
        """Cut its changes wherever another program wrote the file in between. Each piece may be a different note."""
        pieces: list[TrackedNote] = []
        for state in self.states:
            if not pieces or state.before not in (None, pieces[-1].hash):
                pieces.append(TrackedNote(state.path))
            pieces[-1].states.append(state)
            pieces[-1].path, pieces[-1].hash = state.path, state.after
        return pieces


class Lineage:
    """All the notes of one history."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.records = {record.number: record for record in history.records()}
        self.notes: list[TrackedNote] = []
        self._by_path: dict[str, TrackedNote] = {}
        self._removed: dict[tuple[int | None, str], TrackedNote] = {}
        self._displaced: dict[TrackedNote, bool] = {}
        for number, states in groupby(history.states(), attrgetter("change")):
            if number in self.records:  # otherwise it was written after the records were read
                self._add_change(number, list(states))

    def _add_change(self, number: int, states: list[FileState]) -> None:
        record, sources = self.records[number], {state.moved_from for state in states}
        paths = (state.path for state in states if state.before)
        earlier = {path: self._by_path.pop(path) if path in self._by_path else self._new(path) for path in paths}
        for state in sorted(states, key=lambda state: bool(state.after)):  # a move's target last
            restored = self._removed.get((record.undoes, state.path))
            note = earlier.get(state.moved_from or state.path) or restored or self._new(state.path)
            note.states.append(state)
            note.path, note.hash = state.path, state.after
            if state.after:
                self._by_path[state.path] = note
            elif state.path not in sources:
                self._removed[number, state.path] = note
        if record.operation == "merge" and not record.undone_by:
            kept = next((note for note in earlier.values() if note_id(note.path) == record.note), None)
            for note in earlier.values():
                note.merged_into = note.merged_into if note.hash else kept

    def _new(self, path: str) -> TrackedNote:
        self.notes.append(TrackedNote(path))
        return self.notes[-1]

    def split_after(self, note: TrackedNote, last: FileState) -> TrackedNote:
        """Make a note's changes up to `last` a separate note, and return that."""
        earlier, length = self._new(last.path), note.states.index(last) + 1
        earlier.hash, earlier.states, note.states = last.after, note.states[:length], note.states[length:]
        return earlier

    def reference_to(self, note: TrackedNote) -> str:
        """Return a note's `ID@CHANGE` name, which distinguishes it from other notes that had its path."""
        return f"{note_id(note.path)}@{self.history.shown_number(note.states[-1].change)}"

    def is_present(self, note: TrackedNote) -> bool:
        return self._by_path.get(note.path) is note and os.path.lexists(self.history.root / note.path)

    def id_of(self, note: TrackedNote) -> str:
        return note_id(note.path) if self.is_present(note) else self.reference_to(note)

    def present_at(self, path: str, content: bytes) -> list[TrackedNote]:
        """Return the note that is at `path` now, with its predecessors. `content` is the file's content."""
        real, root = os.path.realpath(self.history.root / path), self.history.root
        links = (note for other, note in self._by_path.items() if other != path and os.path.islink(root / other))
        same = [note for note in links if os.path.realpath(root / note.path) == real]
        same += filter(None, map(self._by_path.get, {path, os.path.relpath(real, root).replace(os.sep, "/")}))
        return self.with_predecessors(same, content)

    def in_change(self, number: int, path: str) -> TrackedNote | None:
        """Return the note that this change touched at this path."""
        places = ((note, state) for note in self.notes for state in note.states if state.change == number)
        return next((note for note, state in places if state.path == path), None)

    def with_predecessors(self, notes: Iterable[TrackedNote], content: bytes = b"") -> list[TrackedNote]:
        """Return these notes, with those that were merged into them or renamed to them outside memfold."""
        related = list(notes)
        hashes = {hash_of(content), *(hash for note in related for hash in note.hashes)}
        if displaced := [note for note in self.notes if note.hash and note not in related and self._is_displaced(note)]:
            lines = {*lines_of(patch.decoded(content)), *lines_of(self.text_of(related))}
            related += [note for note in displaced if note.hash in hashes or self.is_mostly_among(note, lines)]
        related += self._removed_copies(related, content)
        for kept in related:  # the list grows, so that a merge of merges is followed
            related += [note for note in self.notes if note.merged_into is kept and note not in related]
        return related

    def first_versions_of(self, notes: Iterable[TrackedNote]) -> list[TrackedNote]:
        """Return the notes from which a sync conflict split any of these. Their history has the same text."""
        splits = {(first.change, original_name(stem_of(first.path))) for note in notes for first in note.states[:1]}
        return [note for note in self.notes if any((each.change, stem_of(each.path)) in splits for each in note.states)]

    def _is_displaced(self, note: TrackedNote) -> bool:
        """Return whether another program has moved or deleted the note. Another note may be at its path now."""
        if note not in self._displaced:
            self._displaced[note] = not self.is_present(note) or self._was_overwritten(note)
        return self._displaced[note]

    def _was_overwritten(self, note: TrackedNote) -> bool:
        if note.states[-1].shared or not is_markdown(note.path):
            return False
        if (content := read_if_possible(self.history.root / note.path)) is None:
            return False
        lines = lines_of(patch.decoded(content))
        return hash_of(content) != note.hash and not any(map(SimilarLines(lines).contains, self._statements_of(note)))

    def _removed_copies(self, related: list[TrackedNote], content: bytes) -> list[TrackedNote]:
        """Return the forgotten notes with the same path and body as one of `related`, which count as the same note."""
        paths = {path for note in related for path in note.paths}
        texts = [content, *(self.last_text_of(note) for note in related if not note.hash)]
        bodies = {Note("", text).body.strip() for text in texts} - {""}
        removed = (note for note in self.notes if not note.hash and note not in related and note.path in paths)
        return [note for note in removed if Note("", self.last_text_of(note)).body.strip() in bodies]

    def last_text_of(self, note: TrackedNote) -> bytes:
        """Return the whole text of a note that memfold removed, or else the header that it last had."""
        [file] = self.history.files(note.states[-1].change, note.path)
        return file.header if file.after else patch.revert(None, file.hunks)

    def is_mostly_among(self, note: TrackedNote, lines: set[str]) -> bool:
        """Return whether over two thirds of the note's text is in `lines`, even if reworded."""
        own = self._statements_of(note)
        kept = filter(SimilarLines(lines).contains, own - lines)
        return sum(map(len, [*(own & lines), *kept])) * 3 > sum(map(len, own)) * 2

    def _statements_of(self, note: TrackedNote) -> set[str]:
        """Return the lines that history has of a note, without its header and reasons, which many notes share."""
        files = self.files_of(note)
        lines = lines_of("\n".join(patch.text_in(file.hunks) for file in files))
        headers = lines_of(b"".join(file.header for file in files).decode(errors="surrogateescape"))
        return {line for line in lines - headers if not _REASON.match(line)} or lines

    def text_of(self, notes: Iterable[TrackedNote]) -> str:
        """Return all the lines that history has of these notes."""
        return "\n".join(patch.text_in(file.hunks) for note in notes for file in self.files_of(note))

    def files_of(self, note: TrackedNote) -> list[FileRecord]:
        """Return what each change did to the note's file, oldest first."""
        return [file for state in note.states for file in self.history.files(state.change, state.path)]

    def formerly_called(self, name: str, *, by_title: bool = False) -> list[TrackedNote]:
        """Return the notes that used to have this id or file name, most recent first."""
        asked, found = name_key(note_id(name)), []
        for note in (note for note in self.notes if not note.states[-1].shared):
            is_present = self.is_present(note)
            former = (state for state in note.states if not (is_present and state.path == note.path))
            if changes := [state.change for state in former if asked in names_of(state.path)]:
                found.append((changes[-1], note))
            elif by_title and not is_present and asked in self._titles_of(note):
                found.append((note.states[-1].change, note))
        return [note for _, note in sorted(found, key=lambda pair: -pair[0])]

    def _titles_of(self, note: TrackedNote) -> set[str]:
        last = Note(note.path, self.last_text_of(note))
        return {name_key(title) for title in (last.field("title"), last.field("name"), *last.aliases) if title}


@lru_cache(4096)
def names_of(path: str) -> set[str]:
    """Return the lookup keys of a path: its id, its file name, and its file name without a leading date."""
    return set(map(name_key, (note_id(path), stem_of(path), _DATE_PREFIX.sub("", stem_of(path), 1))))


def lines_of(text: str) -> set[str]:
    """Return a note's lines, stripped, for comparison. Purge notices store hashes of them in this form."""
    return {line.strip() for line in text.splitlines()} - {"", "---"}


# Scripts without spaces count each character as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
# How many lines are compared for each word, so that a long file of similar lines takes linear time.
_MAX_CANDIDATES = 30


class SimilarLines:
    """An index of a text's lines, for recognising one that was reworded in an editor, where history cannot see it."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._by_word: dict[str, list[set[str]]] = {}
        for words in map(_words, lines):
            for word in words:
                self._by_word.setdefault(word, []).append(words)

    def contains(self, line: str) -> bool:
        """Return whether some line keeps three quarters of this line's words, and is not mostly other words."""
        old = _words(line)
        rarest = sorted(old & self._by_word.keys(), key=lambda word: len(self._by_word[word]))[:3]
        candidates = (new for word in rarest for new in self._by_word[word][:_MAX_CANDIDATES])
        return any(_size(old & new) * 4 > _size(old) * 3 and _size(old & new) * 4 > _size(new) for new in candidates)


def _words(line: str) -> set[str]:
    return set(_WORD.findall(line.casefold()))


def _size(words: set[str]) -> int:
    return sum(map(len, words))
