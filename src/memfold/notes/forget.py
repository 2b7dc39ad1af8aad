"""Planning `forget`: a note goes with its index lines and, in a purge, with all else that spells its name."""

import re
from collections.abc import Collection
from functools import partial
from typing import TYPE_CHECKING

from memfold.layout.fact import listed_under
from memfold.markdown.names import stem_of
from memfold.markdown.note import Note
from memfold.notices import warn
from memfold.store.transaction import Outcome

if TYPE_CHECKING:
    from memfold.layout.planner import Planner
    from memfold.storage.purge.mentions import Mentions


def forget(planner: "Planner", note: Note, reason: str) -> Outcome:
    planner.log("Delete", note.path, planner.title_of(note), reason)
    planner.change.delete(note.path)
    planner.indexes.remove(note.path)
    for old in _pointing_at(planner, note.path, "superseded_by"):
        warn(f"`{old.id}` stays retired. If it holds again: `edit --unset superseded_by --unset valid_until`.")
    return Outcome(note.path, "deleted")


def purge(planner: "Planner", path: str) -> None:
    """Delete a note, if it is still there, and the fields of other notes that name it."""
    change, heir = planner.change, None
    if change.exists(path):
        heir = change.note(path).field("superseded_by")
        change.delete(path)
    _close_chain(planner, path, heir)


def remove_mentions(planner: "Planner", mentions: "Mentions") -> None:
    """Remove what any index or log says of a purged note, under any of its paths."""
    change = planner.change
    taken = {*filter(change.exists, mentions.paths)}
    for path in sorted(mentions.paths - taken):
        planner.indexes.remove(path)
    for path in sorted(taken):  # after a rename by hand, its old line may point at another note
        for index in filter(change.exists, planner.indexes.above(path)):
            entries = planner.indexes.entries_for(path)
            if own := [each for each in entries if mentions.is_about_it(index, each.link.string, taken)]:
                planner.indexes.remove_entries(index, own)
    for log in filter(planner.reading.is_log, planner.tables.reserved()):
        text = planner.without_events(change.text(log) or "", partial(mentions.is_about_it, log, taken=taken))
        change.write(log, text, shared=True)


def _close_chain(planner: "Planner", path: str, heir: str | None) -> None:
    """A name is often made from the text, so the fields that spell it go too, as if it had never been written."""
    for newer in _pointing_at(planner, path, "supersedes"):
        if others := [each for each in listed_under(newer, "supersedes") if each != planner.reference_to(path)]:
            planner.set_fields(newer.path, {"supersedes": others})
        else:
            planner.change.write(newer.path, planner.without_fields(newer, ["supersedes"]))
    for old in _pointing_at(planner, path, "superseded_by"):
        if heir:
            planner.set_fields(old.path, {"superseded_by": heir})
        else:
            planner.change.write(old.path, planner.without_fields(old, planner.retirement(path)))
            planner.list_note(old.path, planner.title_of(old), old.description, old.field("type"))
            warn(f"`{old.id}`, which it had superseded, is current again.")


def _pointing_at(planner: "Planner", path: str, key: str) -> list[Note]:
    linking = (row.path for row in planner.tables.linking_to(stem_of(path)))
    notes = map(planner.change.note, filter(planner.change.exists, linking))
    return [note for note in notes if planner.reference_to(path) in listed_under(note, key)]


def drop_pointers(planner: "Planner", path: str, among: Collection[str] | None = None, *, lead: str = "") -> None:
    """Remove the list items that say nothing but where this note is, with `lead` before the link or without."""
    target = re.escape(planner.reference_to(path).removesuffix("]]"))
    pointer = re.compile(rf"^- (?:{re.escape(lead)})?{target}(?:\|[^\]\n]*)?\]\]\.?\r?\n", re.MULTILINE)
    for row in planner.tables.linking_to(stem_of(path)):
        is_chosen = planner.may_relink(row.path) and (among is None or row.path in among)
        if is_chosen and (text := planner.change.text(row.path)):
            planner.change.write(row.path, pointer.sub("", text))
