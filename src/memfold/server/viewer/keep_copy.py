"""The `keep_copy` command, which settles a sync conflict in favour of the second version."""

from memfold.markdown.header_edit import set_field
from memfold.markdown.kept_versions import original_name
from memfold.markdown.note import Note, editable_text
from memfold.notes.lookup import locate_note, name_beside
from memfold.notes.verbs import verbs_of
from memfold.server.viewer.rewriting import rewrite
from memfold.store.command import DryRun, NoteName, command
from memfold.store.note_lookup import find_note
from memfold.store.session import Call
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import Written, write
from memfold.sync.merge.copies import copy_title


@command("write", "")
def keep_copy(call: Call, id: NoteName, copy: NoteName, *, dry_run: DryRun = False) -> Written:
    """Give a note the text of its copy, and forget the copy. The note keeps its name, so links to it still work."""
    found = locate_note(call, id, "write")
    names = found.name, name_beside(call, found, copy)

    def plan(tx: Transaction) -> Outcome:
        kept, gone = (tx.change.note(find_note(tx, name).path) for name in names)
        rewrite(tx, kept.id, lambda _: _with_names_of(kept, gone))
        verbs_of(tx).forget(tx.change.note(gone.path), f"its text is now that of {kept.id}")
        return Outcome(kept.path, "updated")

    # The text is in the store already.
    return Written(**write(found.store, "edit", plan, dry_run=dry_run, allow_secret=True).fields_among(call.stores))


def _with_names_of(kept: Note, copy: Note) -> str:
    """`sync` gives a second version a name and a title of its own."""
    text = editable_text(copy.path, copy.data)
    if not original_name(copy.stem):
        return text
    text = text.replace(copy_title("", copy.path), "")
    return set_field(text, "name", kept.field("name") or kept.stem, copy.syntax) if copy.field("name") else text
