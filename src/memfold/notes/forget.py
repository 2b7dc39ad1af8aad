"""Delete a note, its index lines and its successor's reference to it. A purge also removes its log entries."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from memfold.catalog.links import Resolver
from memfold.errors import MemfoldError
from memfold.markdown.names import note_id, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import find_encoding_problem
from memfold.notes.fields import field_values
from memfold.notes.successors import locate_reference
from memfold.notices import some_of, warn
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView

if TYPE_CHECKING:
    from memfold.storage.purge.mentions import Mentions


def forget(tx: Transaction, note: Note, reason: str) -> Outcome:
    """Delete a note, and take it out of its chain of versions."""
    successor = note.field("superseded_by")
    newer, _ = locate_reference(tx.resolver(), note.path, successor) if successor else (None, "")
    tx.log("Delete", note.path, tx.title_of(note), reason)
    members = tx.indexes.members_of(note.path)
    tx.change.delete(note.path)
    tx.indexes.remove(note.path)
    warn_of_unlisted(tx, note, members)
    # A neighbour that cannot be rewritten keeps its link. That is no reason to refuse.
    for each, others in _references_to(tx, note.path, "supersedes", [newer] if newer else []):
        if _can_rewrite(tx, each):
            _set_supersedes(tx, each, others)
    for old, _ in _references_to(tx, note.path, "superseded_by"):
        # After a merge, a note from another machine or branch may supersede it too.
        rivals = (tx.planner.reference_to(each.path) for each, _ in _references_to(tx, old.path, "supersedes"))
        replacement = successor or next(rivals, None)
        if replacement and _can_rewrite(tx, old):
            tx.set_fields(old.path, {"superseded_by": replacement})
        elif not replacement:
            advice = "If it is true again, run `memfold edit --unset superseded_by --unset valid_until` on it."
            warn("still-retired", f"`{old.id}` stays retired. {advice}")
    return Outcome(note.path, "deleted")


def warn_of_unlisted(view: StoreView, hub: Note, members: list[str]) -> None:
    """Name those of a hub's former notes that nothing lists any more."""
    if members and (unlisted := list(map(note_id, view.indexes.unlisted(members)))):
        warn("hub-removed", f"only `{hub.id}` listed {some_of(unlisted)}. To list them, run `memfold lint --fix`.")


def purge(tx: Transaction, path: str) -> None:
    """Delete a note if it still exists, and restore the notes that it superseded as if it had never been written."""
    successor = None
    if tx.change.exists(path):
        successor = tx.change.note(path).field("superseded_by")
        tx.change.delete(path)
    for old, _ in _references_to(tx, path, "superseded_by"):
        if successor:
            tx.set_fields(old.path, {"superseded_by": successor})
        else:
            tx.change.write(old.path, tx.without_fields(old, tx.planner.superseded_fields(path)))
            tx.list_note(old.path, tx.title_of(old), old.description, old.field("type"))
            warn("current-again", f"`{old.id}`, which it had superseded, is current again.")


def remove_mentions(tx: Transaction, mentions: "Mentions") -> None:
    """Remove a purged note from all indexes, logs and `supersedes` fields, under every path that it has had.

    A note's name is often made from its text, so the name alone may reveal what was purged.
    """
    change = tx.change
    taken = {*filter(change.exists, mentions.paths)}
    # memfold gives every note that supersedes another a `valid_from`.
    possible_successors = [row.path for row in tx.tables.notes() if row.valid_from]
    for path in sorted(mentions.paths - taken):
        tx.indexes.erase(path)
        for newer, others in _references_to(tx, path, "supersedes", possible_successors):
            _set_supersedes(tx, newer, others)
    for path in sorted(taken):  # another note has this path now, so keep that note's lines
        for index in filter(change.exists, tx.indexes.above(path)):
            entries = tx.indexes.entries_for(path)
            if own := [each for each in entries if mentions.is_about_note(index, each.link.string, taken)]:
                tx.indexes.remove_entries(index, own)
    for log in filter(tx.reading.is_log, tx.tables.reserved_paths()):
        text = tx.planner.without_events(change.text(log) or "", partial(mentions.is_about_note, log, taken=taken))
        change.write(log, text, shared=True)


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


def _references_to(view: StoreView, path: str, key: str, also: Iterable[str] = ()) -> Iterator[tuple[Note, list[str]]]:
    """Yield each note whose `key` field refers to the deleted note at `path`, with that field's other values.

    `also` names more notes to look in, since the catalog does not record a list of bare paths as links.
    """
    sources = dict.fromkeys([*(row.path for row in view.tables.linking_to(stem_of(path))), *also])
    if not (with_field := [note for note in _readable(view, sources) if field_values(note, key)]):
        return
    resolver = Resolver(view.paths() | {path}, view.reading, view.link_names())

    def is_match(source: str, reference: str) -> bool:
        is_usual_form = reference == view.planner.reference_to(path)
        return is_usual_form or locate_reference(resolver, source, reference) == (path, "")

    for note in with_field:
        values = field_values(note, key)
        if (others := [each for each in values if not is_match(note.path, each)]) != values:
            yield note, others


def _readable(view: StoreView, paths: Iterable[str]) -> Iterator[Note]:
    """Yield the notes that can be read. One that cannot must not stop another from being removed."""
    for path in paths:
        with suppress(MemfoldError, OSError):
            yield view.files.note(path)


def _set_supersedes(tx: Transaction, note: Note, references: list[str]) -> None:
    if references:
        tx.set_fields(note.path, {"supersedes": references})
    else:
        tx.change.write(note.path, tx.without_fields(note, ["supersedes"]))


def _can_rewrite(view: StoreView, note: Note) -> bool:
    return view.planner.may_relink(note.path) and note.header.is_editable and not find_encoding_problem(note.data)
