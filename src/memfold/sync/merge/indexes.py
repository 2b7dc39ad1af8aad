"""Merge a store's indexes once its notes are merged, so that they list the notes that are there and current."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from memfold.catalog.index_files import IndexFiles
from memfold.catalog.parser import row_of
from memfold.catalog.tables import NameKind
from memfold.errors import MemfoldError
from memfold.markdown.index_file import IndexEntry, IndexFile
from memfold.markdown.index_merge import IndexMerger, entries_not_in, within_cap, without_entries
from memfold.markdown.links import escape_text
from memfold.markdown.names import fold_case, is_markdown, note_id, note_path, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import encode_like, find_encoding_problem, readable_text
from memfold.notices import some_of, warn
from memfold.store.transaction import Transaction
from memfold.sync.merge.changes import File, Versions
from memfold.sync.merge.contents import merge_contents
from memfold.sync.merge.copies import copy_title

_RETIRED_HEADINGS = ("archive", "archived", "deprecated", "obsolete", "old", "superseded")


class ChangedIndex(NamedTuple):
    """An index that either side changed, with its links already updated for the moves."""

    path: str
    base: bytes | None
    ours: bytes
    theirs: bytes


class _Merger(IndexMerger):
    def __init__(self, path: str, is_lost: Callable[[IndexEntry], bool], in_conflict: Iterable[str]) -> None:
        super().__init__(path)
        self._is_lost, self._in_conflict = is_lost, list(in_conflict)

    def restores(self, text: str) -> bool:
        entry = self.entry_in(text)
        return bool(entry and self._is_lost(entry))

    def settle(self, base: str | None, ours: str, theirs: str) -> str:
        """Never list a note twice under one label. Our line for a note in conflict goes to the copy instead."""
        mine, other = self.entry_in(ours), self.entry_in(theirs)
        if not mine or not other:
            return ours + theirs
        if any(map(other.lists, self._in_conflict)):
            return theirs
        settled = super().settle(base, ours, theirs)
        if settled != ours + theirs or fold_case(mine.label) != fold_case(other.label) or other.is_row:
            return settled
        if mine.summary in other.summary or other.summary in mine.summary:
            return max(theirs, ours, key=len)
        first, _, rest = theirs.partition("\n")
        return f"{first.rstrip()} / {escape_text(mine.summary)}\n{rest}"


class StoreIndexes:
    """Plans the edits to the indexes. `copies` has the path of the copy of each note in conflict."""

    def __init__(self, tx: Transaction, matched: Sequence[Versions], copies: Mapping[str, str]) -> None:
        self._tx, self._copies = tx, copies
        self._notes = [each for each in matched if not any(map(tx.reading.is_reserved, _paths_of(each)))]
        self._by_stem = {fold_case(stem_of(each.path)): each.path for each in self._notes if each.path}

    def merge(self, indexes: Sequence[ChangedIndex]) -> None:
        # A line may have moved to another index, so all are merged before any line counts as lost.
        merged = {index.path: self._merged(index, lambda entry: False) for index in indexes}
        for path, data in merged.items():
            self._tx.change.write(path, data, shared=True)
        for index in indexes:
            if not any(map(find_encoding_problem, index[2:])):
                self._tidy(index, merged[index.path])
        with suppress(MemfoldError):  # an index that is not UTF-8 cannot be edited
            self._follow_notes()
            self._list_copies(indexes)

    def _merged(self, index: ChangedIndex, is_lost: Callable[[IndexEntry], bool], *, restoring: bool = False) -> bytes:
        path, base, ours, theirs = index
        if not restoring and (ours == theirs or base in (ours, theirs)):
            return theirs if ours == base else ours
        return merge_contents(self._tx.layout, path, base, ours, theirs, _Merger(path, is_lost, self._copies))[1]

    def _tidy(self, index: ChangedIndex, merged: bytes) -> None:
        """Restore the lines that were lost, remove those of notes that are gone, and keep within the cap."""
        path, tx = index.path, self._tx
        base, ours, theirs, plain = (readable_text(data or b"") for data in (*index[1:], merged))
        missing = [entry for side in (ours, theirs) for entry in entries_not_in(path, side, plain)]
        data = merged
        if lost := self._unlisted(missing):
            data = self._merged(index, lambda entry: entry.path in lost, restoring=True)
        text = readable_text(data)
        # The other side has checked its own lines, and may list files that are not synced.
        added_here = entries_not_in(path, text, f"{base}\n{theirs}") if index.base is not None else []
        text = without_entries(path, text, self._dead(IndexFile(path, text), added_here))
        if (cap := tx.planner.index_rules.cap) and text not in (ours, theirs):
            # A restored line may be one that the other side left out for the cap, so it must not displace another.
            text, left_out = within_cap(path, text, cap.fits, [theirs, ours], lost)
            if left_out:
                warn(
                    "index-full",
                    f"{path} is at its cap of {cap}, so it has no line for {some_of([*map(note_id, left_out)])};"
                    " `memfold recall` still finds them. Make room, and then run `memfold lint --fix`.",
                )
        tx.change.write(path, encode_like(data, text.encode()), shared=True)

    def _unlisted(self, entries: Sequence[IndexEntry]) -> set[str]:
        """Return the paths, as the entries give them, of the current notes among these that no index lists."""
        found = {entry.path: note for entry in entries if (note := self._note_for(entry)) and self._is_current(note)}
        listed = self._index_files() if found else IndexFiles({})
        return {written for written, note in found.items() if not listed.entries_for(note)}

    def _index_files(self) -> IndexFiles:
        tx = self._tx
        paths = filter(tx.reading.is_index, [*tx.tables.reserved_paths(), *(edit.path for edit in tx.change.edits)])
        return IndexFiles({path: readable_text(tx.change.read(path) or b"") for path in paths})

    def _dead(self, listing: IndexFile, entries: Iterable[IndexEntry]) -> list[IndexEntry]:
        """Return the entries whose notes are gone or retired. A heading such as "Archived" may list retired ones."""
        notes = [(entry, self._note_for(entry)) for entry in entries]
        dead = [(entry, note) for entry, note in notes if not note or self._is_retired(note)]
        archive = (dead and listing.section_for(_RETIRED_HEADINGS)) or ()
        return [entry for entry, note in dead if not note or entry.line not in archive]

    def _follow_notes(self) -> None:
        """Correct the lines that still list a note which either side removed, moved or retired."""
        tx = self._tx
        changed = [each for each in self._notes if each.base or (each.ours and each.ours != each.theirs)]
        old_paths = {file.path: each.path for each in changed if (file := each.base or each.theirs)}
        ended = [path for path in old_paths if is_markdown(path) and not self._is_current(path)]
        new_paths = {fold_case(stem_of(path)): old_paths[path] for path in ended}
        for index, text in tx.indexes.texts().items() if ended else ():
            listing = IndexFile(index, text)
            dead = self._dead(listing, [entry for path in ended for entry in listing.entries_for(path)])
            tx.change.write(index, without_entries(index, text, dead), shared=True)
            for entry in dead:
                moved = new_paths.get(fold_case(stem_of(entry.path)))
                if moved and self._is_current(moved) and not tx.indexes.entries_for(moved):
                    label = entry.label or stem_of(moved)
                    tx.list_note(moved, label, entry.summary, tx.change.note(moved).field("type"))

    def _note_for(self, entry: IndexEntry) -> str | None:
        """Return the path of the existing file that an entry lists."""
        tx, stem = self._tx, stem_of(entry.path)
        if exact := next(filter(tx.change.exists, (note_path(note_id(entry.path)), entry.path)), None):
            return exact
        if entry.path.startswith("../"):  # it is outside the store, and not for a merge to judge
            return entry.path
        named = [row.path for row in tx.tables.named(stem, [NameKind.STEM, NameKind.NAME])]
        others = filter(tx.change.exists, filter(None, [self._by_stem.get(fold_case(stem)), *named]))
        return next((path for path in others if entry.is_wiki or entry.lists(path)), None)

    def _parsed(self, path: str) -> Note | None:
        with suppress(MemfoldError):
            data = self._tx.change.read(path) if is_markdown(path) and self._tx.scope.includes(path) else None
            return None if data is None else Note(path, data)
        return None

    def _is_retired(self, path: str) -> bool:
        note = self._parsed(path)
        row = note and row_of(note, self._tx.root, self._tx.reading, [], 0)
        return bool(note and row and (row.retired or note.field("superseded_by")))

    def _is_current(self, path: str) -> bool:
        return self._parsed(path) is not None and not self._is_retired(path)

    def _list_copies(self, indexes: Sequence[ChangedIndex]) -> None:
        """Give each copy the line that this side had for the note, if the note is listed."""
        tx = self._tx
        ours = IndexFiles({index.path: readable_text(index.ours) for index in indexes})
        for path, copy in self._copies.items():
            note = self._parsed(copy) if self._is_current(copy) else None
            if note and (entries := ours.entries_for(path) or tx.indexes.entries_for(path)):
                label = note.field("title") or copy_title(entries[0].label or stem_of(path), copy)
                tx.list_note(copy, label, entries[0].summary, note.field("type"))


def _paths_of(versions: Versions) -> list[str]:
    files: list[File | None] = [versions.base, versions.ours, versions.theirs]
    return [file.path for file in files if file]
