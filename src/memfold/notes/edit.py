"""Save an edited note, and update its timestamps, title, description, index line and log to match."""

import re

from memfold.markdown.note import Note
from memfold.notes.fields import has_derived_description, updated_description, updated_title
from memfold.notices import some_of, warn
from memfold.store.transaction import Transaction
from memfold.store.view import StoreView


def edit(tx: Transaction, note: Note, text: str, reason: str) -> None:
    edited = note.with_text(text)
    automatic = {} if edited.header.problem else tx.planner.stamps(note, revised=False)
    if has_derived_description(note) and edited.header.is_editable:
        automatic["description"] = updated_description(note, edited.body)
    title = updated_title(tx.reading, note, tx.title_of(note), edited.body) if edited.body != note.body else None
    if title and note.field("title") and edited.header.is_editable:
        automatic["title"] = title
    # Do not override a field that the edit itself changed.
    untouched = {key: value for key, value in automatic.items() if edited.field(key) == note.field(key)}
    edited = note.with_text(tx.with_fields(edited, untouched))
    tx.change.write(note.path, edited.text)

    def changed(key: str) -> str | None:
        return edited.field(key) if edited.field(key) != note.field(key) else None

    keeps_summary = "description" in untouched and tx.has_own_summary(note)
    label = changed("title") or (None if note.field("title") else title)
    tx.reword(note.path, label, None if keeps_summary else changed("description"))
    tx.log("Update", note.path, tx.title_of(edited), reason)
    warn_if_outdated(tx, edited, note)


def warn_if_outdated(view: StoreView, new: Note, old: Note) -> None:
    """Warn if the title, description or index line still has a number that was removed from the body."""
    if not (dropped := _numbers_in(old.body) - _numbers_in(new.body)):
        return
    summaries = [new.header.text("title") or "", new.field("description") or ""]
    summaries += [f"{entry.label} {entry.summary}" for entry in view.indexes.entries_for(new.path)]
    if stale := sorted(dropped & _numbers_in(" ".join(summaries))):
        is_in_description = dropped & _numbers_in(new.field("description") or "")
        how = "with `memfold edit --set description=…`" if is_in_description else "to match the new text"
        warn("outdated-summary", f"the title, description or index line still says {some_of(stale)}. Update it {how}.")


def _numbers_in(text: str) -> set[str]:
    return set(re.findall(r"\d+", text))
