"""The lint rules for an agent vault's names, index and log."""

import re
from collections.abc import Iterator

from memfold.health.file_rules import is_conflict_copy
from memfold.health.note_rules import is_about_the_store, line_of
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding, each
from memfold.layouts.agent_vault.names import FACTS, is_well_named, subject_in
from memfold.markdown.index_file import IndexFile, visible_lines
from memfold.markdown.names import folder_of
from memfold.markdown.note import Note
from memfold.markdown.text import Lines

# The convention leaves the punctuation open, so this checks only for a verb, a link and a time.
_LOG_ENTRY = re.compile(r"[-*+] +\*\*(?:create|update|delete):?\*\*[^\[]*\[.*\d\d:\d\d:\d\dZ", re.IGNORECASE)


@each("note", "bad-name", "warning", "Rename it with `memfold move`, which rewrites the links to it.")
def bad_name(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    is_placed = folder_of(note.path) == FACTS
    # A program such as the LangGraph adapter keeps its items in folders under `facts/`, by names of its own.
    is_fine = is_well_named(note.stem) if is_placed else note.path.startswith(f"{FACTS}/")
    if is_fine or is_about_the_store(note.path) or is_conflict_copy(note.path):
        return
    problem = "the name is not the fact's subject in kebab case" if is_placed else f"the fact is not in {FACTS}/"
    subject = subject_in(note.stem) or subject_in(survey.view.title_of(note))
    path = f"{FACTS}/{subject}.md"
    is_free = subject and set(survey.view.namesakes(path)) <= {note.path}
    yield Finding(note.path, 1, problem, command=("move", note.id, f"{FACTS}/{subject}") if is_free else ())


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


RULES = (bad_name, not_a_listing, bad_entry)
