"""The note format of Claude Code's memory, and its lint rules."""

import re
from collections.abc import Iterator

from memfold.health import note_rules
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding, Survey, each
from memfold.layout.naming import Pattern
from memfold.layout.planner import Cap, Fact, Fields, IndexRules, Planner
from memfold.markdown.dates import utc_stamp
from memfold.markdown.hubs import is_mostly_links
from memfold.markdown.note import Note


def has_part(body: str, label: str) -> bool:
    """Tell whether a text has a part such as Why, under a bold label, a plain one or a heading."""
    return bool(re.search(rf"(?:\*\*|^#+ +){label}\b|\b{label}[*_]*[:：]", body, re.IGNORECASE | re.MULTILINE))


@each("note", "missing-why", "info", "Add a `**Why:**` line, so that an agent can tell when it applies.")
def missing_why(survey: Survey, note: Note) -> Iterator[Finding]:
    if (note.field("type") or "").lower() == "feedback" and not has_part(note.body, "Why"):
        yield Finding(note.path, 1, "this feedback gives no reason")


def _invalid_header(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    return (finding for finding in note_rules.bad_header.check(survey, note) if not finding.repair)


def _missing_in_fact(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    """A hub continues MEMORY.md, and like it needs no header."""
    return (each for each in note_rules.missing_field.check(survey, note) if not is_mostly_links(note.path, note.text))


@each("note", "unquoted-value", "info", "Claude Code reads it, but other programs need quotes.", note_rules.add_quotes)
def unquoted_value(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    for finding in note_rules.bad_header.check(survey, note):
        if finding.repair:
            yield finding._replace(problem="a value in the header is not valid YAML without quotes")


class ClaudePlanner(Planner):
    one_fact = True
    max_facts = 25
    wikilinks = True
    types = ("user", "feedback", "project", "reference")
    default_type = "project"
    required_fields = ("name", "description", "type")
    index_rules = IndexRules(cap=Cap(counts_utf16=True), required=True)
    # Claude Code itself writes notes like these, and reads them without complaint.
    rules = (
        *(missing_why, unquoted_value, note_rules.bad_header._replace(check=_invalid_header)),
        note_rules.missing_field._replace(level="info", check=_missing_in_fact),
        note_rules.unknown_type._replace(level="info"),
    )

    def folder_for(self, fact: Fact) -> str:
        return ""

    def checked_id(self, note: Note, new_id: str) -> str:
        """Turn a name that is written as words into a slug, as `remember` does."""
        folder, slash, name = super().checked_id(note, new_id).rpartition("/")
        return folder + slash + (Pattern().stem(name) if " " in name and name != note.stem else name)

    def header_for(self, fact: Fact, stem: str) -> Fields:
        """Leave out the title, which this layout keeps as the label of the index line."""
        fields = super().header_for(fact, stem)
        del fields["title"]
        return {"name": stem, "description": fact.description} | fields

    def key_path(self, key: str, note: Note | None) -> str:
        """Nest fields under `metadata`, except in an older note whose header is flat."""
        if note and note.header.text(f"metadata.{key}"):
            return f"metadata.{key}"
        is_flat = note and (
            note.header.text(key) or (note.header.text("type") and "metadata" not in note.header.fields)
        )
        return key if is_flat or key in ("name", "description", "metadata") else f"metadata.{key}"

    def stamps(self, note: Note, *, revised: bool) -> Fields:
        return {"modified": utc_stamp(self.now)} if revised and note.field("modified") else {}
