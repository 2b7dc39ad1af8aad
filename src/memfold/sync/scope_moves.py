"""Carrying an edit to a note that another machine has moved to another scope.

Each store is merged on its own, so there such a move looks like a deletion, and the edit brings the note back.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.markdown.note import Note, editable_text
from memfold.markdown.text import newline_of, with_newline
from memfold.markdown.text_merge import merge_text
from memfold.notes.fields import flat_header, has_derived_description, updated_title
from memfold.notes.verbs import verbs_of
from memfold.storage.history import SYNC, new_change_id
from memfold.store.store import Store
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import write
from memfold.sync.exchange import Exchange
from memfold.sync.merge.moves import find_moves


class ScopeMove(NamedTuple):
    """A note's path in the old store, what it held before the edit, and its path in the new store."""

    path: str
    base: bytes
    new_path: str


def moves_between(source: Exchange, target: Exchange) -> Iterator[ScopeMove]:
    """Yield the notes that an edit has kept in one store, although the other store has just gained them."""
    for path, new_path in find_moves(source.kept_by_edit, target.new_notes()).items():
        yield ScopeMove(path, source.kept_by_edit[path], new_path)


def carry_edit(move: ScopeMove, source: Store, target: Store) -> None:
    """Merge the edit into the moved note, and only then remove the old one. Raise an error if that would lose text."""
    edited = source.view().files.note(move.path)
    remove, merge = partial(_remove, move, edited), partial(_merge, move, edited)
    write(source, SYNC, remove, dry_run=True, allow_secret=True)  # so that a refusal comes before any write
    change_id = new_change_id("")
    for store, plan in ((target, merge), (source, remove)):
        write(store, SYNC, plan, dry_run=False, allow_secret=True, change_id=change_id)


def _merge(move: ScopeMove, edited: Note, tx: Transaction) -> Outcome:
    moved = tx.change.note(move.new_path)
    versions = (Note(move.path, move.base), moved, edited)
    for note in versions:
        editable_text(note.path, note.data)
    base, ours, theirs = (with_newline(note.body.strip(), "\n") + "\n" for note in versions)
    merged = merge_text(base, ours, theirs)
    if merged.ours != merged.theirs or not ours.strip():
        raise MemfoldError("conflict", "the same line differs in the two")
    if merged.ours != ours:
        body = moved.body.replace(moved.body.strip(), with_newline(merged.ours.strip(), newline_of(moved.text)), 1)
        verbs_of(tx).edit(moved, moved.text[: moved.header.body_start] + body, "edited while it was moved")
    return Outcome("", "synced")


def _remove(move: ScopeMove, edited: Note, tx: Transaction) -> Outcome:
    if tx.change.read(move.path) != edited.data:
        raise MemfoldError("conflict", "it was changed again during the sync")
    # The new store's layout may write a header in another way, so only the body is merged.
    automatic = {"metadata", *(key.rpartition(".")[2] for key in tx.planner.stamps(edited, revised=True))}
    automatic |= {"description"} if has_derived_description(edited) else set()
    base = Note(move.path, move.base)
    old, new = flat_header(base), flat_header(edited)
    title = updated_title(tx.reading, base, base.field("title") or "", edited.body)
    if title and title == edited.field("title"):
        automatic.add("title")
    if edited.header.problem or any(old.get(key) != new.get(key) for key in (old.keys() | new.keys()) - automatic):
        raise MemfoldError("conflict", "the edit changed its header")
    verbs_of(tx).forget(edited, "moved to another scope")
    if any(edit.content is None and edit.path != move.path for edit in tx.change.edits):
        raise MemfoldError("attachment", "it has files that belong to it")
    return Outcome("", "synced")
