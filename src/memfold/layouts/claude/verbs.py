"""What Claude Code's memory adds to `remember` and `forget`."""

from memfold.layout.planner import Fact
from memfold.layouts.claude import HARNESS_FOLDER, is_index
from memfold.layouts.claude.planner import has_part
from memfold.markdown.note import Note
from memfold.notes.verbs import Verbs
from memfold.notices import warn
from memfold.storage.settings import STORE_FILE
from memfold.store.transaction import Outcome

_PARTS = {"Why": "the reason with --why", "How to apply": "when it applies with --how"}


class ClaudeVerbs(Verbs):
    def warn_of_gaps(self, fact: Fact, path: str) -> None:
        """Ask for the Why and How lines. `project` is also the default type, so it counts only if it was chosen."""
        note = self.tx.change.note(path)
        type = (note.field("type") or "").lower()
        missing = [label for label in _PARTS if not has_part(note.body, label)]
        if missing and (type == "feedback" or (type == "project" and fact.type)):
            advice = f"Save it again, and give {' and '.join(_PARTS[label] for label in missing)}."
            warn("missing-why", f"this {type} fact has no {' or '.join(missing)} line. {advice}")

    def forget(self, note: Note, reason: str) -> Outcome:
        """Forget a note. If that leaves only prose in the index, record the layout in a settings file."""
        tx = self.tx
        was_index = is_index(tx.change.text("MEMORY.md") or "")
        outcome = super().forget(note, reason)
        is_recognisable = tx.root.match(HARNESS_FOLDER) or tx.change.exists(STORE_FILE)
        if was_index and not is_recognisable and not is_index(tx.change.text("MEMORY.md") or ""):
            tx.change.write(STORE_FILE, 'layout = "claude"\n')
        return outcome
