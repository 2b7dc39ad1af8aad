"""Delete a note and its index lines. A purge also removes its name from logs and other notes' headers."""

import re
from collections.abc import Collection
from functools import partial
from typing import TYPE_CHECKING

from memfold.markdown.names import stem_of
from memfold.markdown.note import Note
from memfold.notes.fields import field_values
from memfold.notices import warn
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView

if TYPE_CHECKING:
    from memfold.storage.purge.mentions import Mentions


def forget(tx: Transaction, note: Note, reason: str) -> Outcome:
    tx.log("Delete", note.path, tx.title_of(note), reason)
    tx.change.delete(note.path)
    tx.indexes.remove(note.path)
    for old in _notes_referring_to(tx, note.path, "superseded_by"):
        warn(
            "still-retired",
            f"`{old.id}` stays retired. If it is true again,"
            " run `memfold edit --unset superseded_by --unset valid_until` on it.",
        )
    return Outcome(note.path, "deleted")


def purge(tx: Transaction, path: str) -> None:
    """Delete a note if it still exists, and remove its name from other notes' headers."""
    change, successor = tx.change, None
    if change.exists(path):
        successor = change.note(path).field("superseded_by")
        change.delete(path)
    _unlink_versions(tx, path, successor)


def remove_mentions(tx: Transaction, mentions: "Mentions") -> None:
    """Remove every index line and log entry about a purged note, under any path that it has had."""
    change = tx.change
    taken = {*filter(change.exists, mentions.paths)}
    for path in sorted(mentions.paths - taken):
        tx.indexes.remove(path)
    for path in sorted(taken):  # another note has this path now, so keep that note's lines
        for index in filter(change.exists, tx.indexes.above(path)):
            entries = tx.indexes.entries_for(path)
            if own := [each for each in entries if mentions.is_about_note(index, each.link.string, taken)]:
                tx.indexes.remove_entries(index, own)
    for log in filter(tx.reading.is_log, tx.tables.reserved_paths()):
        text = tx.planner.without_events(change.text(log) or "", partial(mentions.is_about_note, log, taken=taken))
        change.write(log, text, shared=True)


def _unlink_versions(tx: Transaction, path: str, successor: str | None) -> None:
    """Remove a purged note from its chain of versions, as if it had never been written.

    A note's name is often made from its text, so the name may reveal what was purged.
    """
    for newer in _notes_referring_to(tx, path, "supersedes"):
        if others := [each for each in field_values(newer, "supersedes") if each != tx.planner.reference_to(path)]:
            tx.set_fields(newer.path, {"supersedes": others})
        else:
            tx.change.write(newer.path, tx.without_fields(newer, ["supersedes"]))
    for old in _notes_referring_to(tx, path, "superseded_by"):
        if successor:
            tx.set_fields(old.path, {"superseded_by": successor})
        else:
            tx.change.write(old.path, tx.without_fields(old, tx.planner.superseded_fields(path)))
            tx.list_note(old.path, tx.title_of(old), old.description, old.field("type"))
            warn("current-again", f"`{old.id}`, which it had superseded, is current again.")


def _notes_referring_to(view: StoreView, path: str, key: str) -> list[Note]:
    """Return the notes whose `key` field refers to the note at `path`."""
    linking = (row.path for row in view.tables.linking_to(stem_of(path)))
    notes = map(view.files.note, filter(view.files.exists, linking))
    return [note for note in notes if view.planner.reference_to(path) in field_values(note, key)]


def drop_pointers(tx: Transaction, path: str, among: Collection[str] | None = None, *, prefix: str = "") -> None:
    """Remove list items that consist only of a link to this note, optionally preceded by `prefix`.

    `among` limits the change to those files.
    """
    target = re.escape(tx.planner.reference_to(path).removesuffix("]]"))
    pointer = re.compile(rf"^- (?:{re.escape(prefix)})?{target}(?:\|[^\]\n]*)?\]\]\.?\r?\n", re.MULTILINE)
    for row in tx.tables.linking_to(stem_of(path)):
        is_chosen = tx.planner.may_relink(row.path) and (among is None or row.path in among)
        if is_chosen and (text := tx.change.text(row.path)):
            tx.change.write(row.path, pointer.sub("", text))
