"""The note format of a plain folder."""

from memfold.layout.planner import Fact, Fields, Planner
from memfold.markdown.note import Note


class PlainPlanner(Planner):
    def header_for(self, fact: Fact, stem: str) -> Fields:
        fields = super().header_for(fact, stem)
        # The catalog derives the same description when it reads the note, and a saved copy would go stale.
        if fact.has_derived_description():
            fields["description"] = None
        return {"title": fact.title} | fields | {"created": self.today.isoformat()}

    def stamps(self, note: Note, *, revised: bool) -> Fields:
        is_dated = note.field("updated") or note.field("created")
        return {"updated": self.today.isoformat()} if revised and is_dated else {}
