"""The agent vault's note format, and the lint rules for its index and log."""

import re
from collections.abc import Iterator

from memfold.health.note_rules import line_of
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding, each
from memfold.layout.planner import Cap, Fact, Fields, IndexRules, LogRules, Planner
from memfold.markdown import log_file
from memfold.markdown.dates import utc_stamp
from memfold.markdown.index_file import IndexFile, visible_lines
from memfold.markdown.names import stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import Lines

# The convention leaves the punctuation open, so this checks only for a verb, a link and a time.
_LOG_ENTRY = re.compile(r"[-*+] +\*\*(?:create|update|delete):?\*\*[^\[]*\[.*\d\d:\d\d:\d\dZ", re.IGNORECASE)


@each("index", "index-not-a-listing", "warning", "Move it into a note. The index should have only headings and links.")
def not_a_listing(survey: StoreSurvey, index: Note) -> Iterator[Finding]:
    if extra := [key for key in index.header.fields if key != "okf_version"]:
        yield Finding(index.path, line_of(index, extra[0]), f"the header has `{'`, `'.join(extra)}`")
    listing = IndexFile(index.path, index.text)
    for number, line in enumerate(listing.visible):
        if line[:1] not in ("", "#", " ", "\t") and not any(listing.entries([number])):
            yield Finding(index.path, number + 1, "this line does not link to a fact")


@each("log", "log-bad-entry", "warning", "Write `- **Create** [Title](facts/x.md) — reason (HH:MM:SSZ)`.")
def bad_entry(survey: StoreSurvey, log: Note) -> Iterator[Finding]:
    for number, line in enumerate(visible_lines(Lines(log.text)), 1):
        if line.startswith(("- ", "* ")) and not _LOG_ENTRY.match(line):
            yield Finding(log.path, number, "this entry lacks its verb, link or UTC time")


class AgentVaultPlanner(Planner):
    one_fact = True
    wikilinks = requires_wikilinks = True
    types = ("user", "feedback", "project", "reference")
    default_type = "project"
    required_fields = ("type", "title", "description", "created", "updated", "source")
    index_rules = IndexRules(
        cap=Cap(counts_everything=True), blank='---\nokf_version: "0.1"\n---\n\n# Agent memory\n', required=True
    )
    log_rules = LogRules(log_file.LogStyle("-", "", " — "), blank="# Log\n", required=True)
    rules = (not_a_listing, bad_entry)
    initial_folders = ("facts",)

    def folder_for(self, fact: Fact) -> str:
        return "facts"

    def header_for(self, fact: Fact, stem: str) -> Fields:
        now = utc_stamp(self.now)
        fields = super().header_for(fact, stem) | {"created": now, "updated": now, "source": fact.source or "memfold"}
        return {key: fields[key] for key in self.required_fields} | fields

    def stamps(self, note: Note, *, revised: bool) -> Fields:
        return {"updated": utc_stamp(self.now)} if revised or note.field("updated") else {}

    def reference_to(self, path: str) -> str:
        return f"[[{stem_of(path)}]]"

    def log_remark(self, reason: str) -> str:
        return f"{reason} ({self.now:%H:%M:%S}Z)"
