"""Keep a folder of Claude Code's memory recognisable after its last note is forgotten."""

from memfold.layouts.claude import HARNESS_FOLDER, is_index
from memfold.markdown.note import Note
from memfold.notes.verbs import Verbs
from memfold.storage.settings import STORE_FILE
from memfold.store.transaction import Outcome


class ClaudeVerbs(Verbs):
    def forget(self, note: Note, reason: str) -> Outcome:
        """Forget a note. If that leaves only prose in the index, record the layout in a settings file."""
        tx = self.tx
        was_index = is_index(tx.change.text("MEMORY.md") or "")
        outcome = super().forget(note, reason)
        is_recognisable = tx.root.match(HARNESS_FOLDER) or tx.change.exists(STORE_FILE)
        if was_index and not is_recognisable and not is_index(tx.change.text("MEMORY.md") or ""):
            tx.change.write(STORE_FILE, 'layout = "claude"\n')
        return outcome
