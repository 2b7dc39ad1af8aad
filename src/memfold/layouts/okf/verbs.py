"""How `init` and `edit` differ in an OKF bundle."""

from memfold.markdown.header import Header
from memfold.markdown.note import Note
from memfold.notes.verbs import Verbs
from memfold.okf.project_memory import OWN_VISIBILITY, with_visibility


class OkfVerbs(Verbs):
    def initialise(self, language: str | None = None) -> None:
        if not self.tx.indexes.above(""):  # leave an existing bundle as it is
            super().initialise(language)

    def edit(self, note: Note, text: str, reason: str) -> None:
        """Save an edit. If it changes project memory's own visibility field, keep the other visibility in step."""
        chosen = Header(text).text(OWN_VISIBILITY)
        if chosen and chosen != note.header.text(OWN_VISIBILITY):
            text = with_visibility(text, chosen)
        super().edit(note, text, reason)
