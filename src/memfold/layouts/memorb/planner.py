"""The format of a capture, the start-up files, and the counting of reads."""

from collections.abc import Callable

from memfold.layout.lint_rules import rules_in
from memfold.layout.planner import Fact, Fields, Planner
from memfold.layouts.memorb import journal, places, recall_counts, wording
from memfold.layouts.memorb.pages import orbs_in
from memfold.markdown.note import Note
from memfold.notices import counted
from memfold.storage.change import hash_of
from memfold.storage.settings import STORE_FILE


class MemorbPlanner(Planner):
    matches_names = False  # every capture is a new event, so `remember` never updates one
    has_cues = True
    suggested_types = ("event", "decision", "query")
    wikilinks = True
    rules = rules_in("memfold.layouts.memorb.rules")
    # Two events with the same text are two occasions, so only `review` looks for duplicates, among the other pages.
    disabled_rules = ("duplicate", "log-bad-heading", "log-out-of-order", "log-undated-entry")

    def is_event(self, path: str | None, type: str | None) -> bool:
        return path is None or places.is_event(path) or super().is_event(path, type)

    def implied_type(self, path: str) -> str | None:
        return places.kind_of(path)

    def may_change(self, path: str) -> bool:
        return places.is_in(path, places.ROOT) or path == STORE_FILE

    def instructions(self) -> str:
        return wording.INSTRUCTIONS

    def folder_for(self, fact: Fact) -> str:
        return places.ORBTRACK

    def header_for(self, fact: Fact, stem: str) -> Fields:
        fields: Fields = {"title": fact.title, "date": self.today.isoformat()}
        given = super().header_for(fact, stem) | {"tags": list(dict.fromkeys(["orbtrack", *(fact.tags or ())]))}
        given["source"] = None  # the convention has no such field, so `remember` puts it in the text
        if fact.has_derived_description():
            given["description"] = None
        return fields | {"tags": given["tags"], "status": "unprocessed"} | given

    def body_for(self, fact: Fact, earlier: str = "") -> str:
        body = super().body_for(fact, earlier)
        return body if body.startswith("# ") else f"# {fact.title}\n\n{body}"

    def stamps(self, note: Note, *, revised: bool) -> Fields:
        return {"updated": self.today.isoformat()} if note.field("updated") else {}

    def without_events(self, text: str, is_purged: Callable[[str], bool]) -> str:
        return journal.without_events(text, is_purged)

    def startup_files(self) -> list[str]:
        return [places.PERSONA, places.IDENTITY]

    def startup_footer(self) -> str:
        waiting = orbs_in(self.tables, places.ORBTRACK)
        return f"OrbTrack: {counted(len(waiting), 'orb')} awaiting triage (`memfold orb triage`)."

    def after_reading(self, note: Note) -> Fields:
        can_count = recall_counts.is_counted(note.path) and not note.header.problem
        return recall_counts.after_reading(note, self.today) if can_count else {}

    def hash_of(self, note: Note) -> str:
        return str(hash_of(recall_counts.without_counts(note) if recall_counts.is_counted(note.path) else note.data))

    @staticmethod
    def counters_of(note: Note) -> Fields:
        return {key: note.header.fields[key] for key in recall_counts.COUNTERS if key in note.header.fields}
