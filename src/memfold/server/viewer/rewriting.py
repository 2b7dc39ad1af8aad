"""Replace the text of a note, an entry, an index or a log, as `edit` would."""

from collections.abc import Callable

from memfold.commands.edit import require_valid_header
from memfold.errors import MemfoldError
from memfold.markdown.note import editable_text
from memfold.notes.verbs import verbs_of
from memfold.store.note_lookup import find_note
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import require_changeable


def rewrite(tx: Transaction, name: str, reword: Callable[[str], str]) -> Outcome:
    try:
        row = find_note(tx, name)
    except MemfoldError as error:
        if error.code != "reserved":
            raise
        row = find_note(tx, name, reading=True)
    note = tx.change.note(row.path)
    require_changeable(tx, note.path)
    current = editable_text(note.path, note.data)
    if row.part:
        return verbs_of(tx).edit_entry(note, row.part, reword, {}, None)
    if (edited := reword(current)) == current:
        return Outcome(note.path, "unchanged")
    require_valid_header(note, edited, "Correct the lines between the two `---` at the top.")
    if row.reserved:
        tx.change.write(note.path, edited)
    else:
        verbs_of(tx).edit(note, edited, "changed text")
    return Outcome(note.path, "updated")
