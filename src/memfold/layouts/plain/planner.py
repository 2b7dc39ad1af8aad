"""The note format of a plain folder."""

from memfold.layout.planner import Fact, Fields, Planner
from memfold.markdown.note import Note


class PlainPlanner(Planner):
    saves_derived_description = False

    def header_for(self, fact: Fact, stem: str) -> Fields:
        return {"title": fact.title} | super().header_for(fact, stem) | {"created": self.today.isoformat()}

    def stamps(self, note: Note, *, revised: bool) -> Fields:
        is_dated = note.field("updated") or note.field("created")
        return {"updated": self.today.isoformat()} if revised and is_dated else {}
