"""Rewrite each version's links for where the files end up, so that a move never conflicts with an edit."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from memfold.catalog.links import Resolver
from memfold.errors import MemfoldError
from memfold.markdown.links import retarget
from memfold.markdown.names import name_key, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import encode_like
from memfold.notes.move import Relinker, names_of
from memfold.store.view import StoreView
from memfold.sync.merge.changes import File, Versions


class SideLinks:
    """The links of one side, or of the base. `files` has that side's file, if any, for each of `matched`."""

    def __init__(self, view: StoreView, matched: Sequence[Versions], files: Sequence[File | None]) -> None:
        self._view, self._matched, self._files = view, matched, files
        pairs = zip(files, matched, strict=True)
        self._moves = {file.path: each.path for file, each in pairs if file and each.path and file.path != each.path}

    def updated(self, file: File) -> bytes:
        """Return a file of this side as it would be if this side had made all the moves itself."""
        path = self._moves.get(file.path, file.path)
        note = file.as_note() if self._moves and self._view.planner.may_relink(path) else None
        if not note:
            return file.data
        note = Note(note.path, note.data, self._view.reading.syntax)
        text = retarget(note.text, self._relinker.targets(note))
        if path != note.path and (fields := self._view.planner.fields_after_move(note, path)):
            with suppress(MemfoldError):
                text = self._view.with_fields(note.with_text(text), fields)
        name = note.field("name") if self._view.reading.links_by_name else None
        if name and " " not in name and name_key(name) == name_key(note.stem) and stem_of(path) != note.stem:
            with suppress(MemfoldError):
                text = self._view.with_fields(Note(path, text.encode()), {"name": stem_of(path)})
        return file.data if text == note.text else encode_like(file.data, text.encode())

    @cached_property
    def _relinker(self) -> Relinker:
        unchanged = self._view.paths() - {each.ours.path for each in self._matched if each.ours}
        names, later_names = self._names_of_moved_notes() if self._view.reading.naming else ([], [])
        before = Resolver(unchanged | {file.path for file in self._files if file}, self._view.reading, names)
        after = before.with_changes(self._moves.keys(), {*self._moves.values()}, later_names)
        stems = map(stem_of, [*self._moves, *self._moves.values(), *(name for name, _ in names)])
        return Relinker(self._moves, stems, before, after, later_names, full_paths=False)

    def _names_of_moved_notes(self) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
        """Return the names that the notes have on this side, and those that they have after their moves."""
        view, syntax = self._view, self._view.reading.syntax
        files = (file for file in self._files if file and file.path in self._moves and file.as_note())
        notes, moved = [Note(file.path, file.data, syntax) for file in files], []
        for note in notes:
            path, text = self._moves[note.path], note.text
            with suppress(MemfoldError):
                text = view.with_fields(note, view.planner.fields_after_move(note, path))
            moved.append(Note(path, text.encode(), syntax))
        return names_of(notes, view.reading), names_of(moved, view.reading)
