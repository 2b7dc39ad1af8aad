"""What Claude Code's memory does differently when a note is forgotten."""

from memfold.layouts.claude import HARNESS_FOLDER, is_index
from memfold.markdown.note import Note
from memfold.notes.verbs import Verbs
from memfold.storage.settings import STORE_FILE
from memfold.store.transaction import Outcome


class ClaudeVerbs(Verbs):
    def forget(self, note: Note, reason: str) -> Outcome:
        """Where only prose is left in the index, a settings file must now say what the folder is."""
        was_marked = is_index(self.tx.change.text("MEMORY.md") or "")
        outcome = super().forget(note, reason)
        is_known = self.tx.root.match(HARNESS_FOLDER) or self.tx.change.exists(STORE_FILE)
        if was_marked and not is_known and not is_index(self.tx.change.text("MEMORY.md") or ""):
            self.tx.change.write(STORE_FILE, 'layout = "claude"\n')
        return outcome
