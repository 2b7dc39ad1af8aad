from collections.abc import Iterator

from memfold.health.survey import Finding, Survey, each
from memfold.layout.fact import Fact, gives_why
from memfold.layout.planner import Fields, Planner
from memfold.layouts.claude import HARNESS_FOLDER, is_index
from memfold.markdown.dates import utc_stamp
from memfold.markdown.note import Note
from memfold.notices import warn
from memfold.storage.settings import STORE_FILE
from memfold.store.indexes import Cap, IndexRules
from memfold.store.transaction import Outcome


@each("note", "missing-why", "warning", "Add a `**Why:**` line, so that it can be judged in a new case.")
def missing_why(survey: Survey, note: Note) -> Iterator[Finding]:
    if (note.field("type") or "").lower() == "feedback" and not gives_why(note.body):
        yield Finding(note.path, 1, "this feedback gives no reason")


class ClaudePlanner(Planner):
    one_fact = True
    most_facts = 25
    wikilinks = True
    types = ("user", "feedback", "project", "reference")
    default_type = "project"
    required_fields = ("name", "description", "type")
    index_rules = IndexRules(cap=Cap(counts_utf16=True), required=True)
    rules = (missing_why,)

    def folder_for(self, fact: Fact) -> str:
        return ""

    def header_for(self, fact: Fact, stem: str) -> Fields:
        """There is no title field: the label of the index line is the title."""
        fields = super().header_for(fact, stem)
        del fields["title"]
        return {"name": stem, "description": fact.description} | fields

    def body_for(self, fact: Fact, earlier: str = "") -> str:
        body = super().body_for(fact, earlier)
        if fact.type == "feedback" and not gives_why(body):
            warn("feedback is easier to apply with its reason. Add one with --why, and --how to apply it.")
        return body

    def key_path(self, key: str, note: Note | None) -> str:
        """New notes nest their fields under `metadata`. An older, flat header stays flat."""
        if note and note.header.text(f"metadata.{key}"):
            return f"metadata.{key}"
        is_flat = note and (
            note.header.text(key) or (note.header.text("type") and "metadata" not in note.header.fields)
        )
        return key if is_flat or key in ("name", "description", "metadata") else f"metadata.{key}"

    def forget(self, note: Note, reason: str) -> Outcome:
        """Where only prose is left in the index, a settings file must now say what the folder is."""
        was_marked = is_index(self.change.text("MEMORY.md") or "")
        outcome = super().forget(note, reason)
        is_known = self.change.scope.root.match(HARNESS_FOLDER) or self.change.exists(STORE_FILE)
        if was_marked and not is_known and not is_index(self.change.text("MEMORY.md") or ""):
            self.change.write(STORE_FILE, 'layout = "claude"\n')
        return outcome

    def stamps(self, note: Note, *, revised: bool) -> Fields:
        return {"modified": utc_stamp(self.now)} if revised and note.field("modified") else {}
