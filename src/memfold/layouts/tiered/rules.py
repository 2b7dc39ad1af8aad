"""The lint rules of tiered memory: each fact is kept in one place, and each note in the right folder."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator

from memfold.health import note_rules
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding, Rule, each, once
from memfold.layouts.tiered import entry_files
from memfold.layouts.tiered.two_homes import two_homes
from memfold.layouts.tiered.workspace import FOLDERS, Week, is_daily, is_memory, workspace_of
from memfold.markdown.dates import read_day
from memfold.markdown.links import Link, path_from
from memfold.markdown.names import folder_of, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import LineCounter, line_at, shorten
from memfold.notices import counted


def _is_history(survey: StoreSurvey, note: Note) -> bool:
    """Tell whether a note is a record of the past, which nobody goes back to correct."""
    return survey.reading.is_archived(note.path) or survey.view.planner.is_event(note.path, None)


def _is_index_or_readme(note: Note) -> bool:
    return note.stem.lower() == "index" or note_rules.is_about_the_store(note.path)


def _except_in_history(rule: Rule) -> Rule:
    def check(survey: StoreSurvey, note: Note) -> Iterable[Finding]:
        return () if _is_history(survey, note) else rule.check(survey, note)

    return rule._replace(check=check)


def _leaves_memory(survey: StoreSurvey, note: Note, link: Link) -> bool:
    """Tell whether a link leads to one of the workspace's other files, or to a path elsewhere on the machine."""
    if link.target.startswith(("/", "~")) and not link.target.startswith("/memory/"):
        return True
    paths = (path for path in (path_from(note.path, link.target), posixpath.normpath(link.target)) if path[:2] != "..")
    return any(os.path.lexists(f"{survey.view.root}/{path}{suffix}") for path in paths for suffix in ("", ".md"))


@each("note", "broken-link", "warning", note_rules.broken_link.advice)
def broken_link(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    lines = LineCounter(note.text)
    for link in note.links:
        if survey.resolver.resolve(note.path, link).state == "missing" and not _leaves_memory(survey, note, link):
            yield Finding(
                note.path, lines.at(link.start), f"the link target `{shorten(link.target, 80)}` does not exist"
            )


@each("note", "memory-too-long", "warning", "Move details to a note, or archive it with `memfold weekly`.")
def too_long(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    limit = entry_files.load_limit(survey.view.options)
    if is_memory(note.path) and len(note.text) > limit:
        lost = ", ".join(entry_files.unloaded_sections(note.text, limit)[:8])
        problem = f"it has {len(note.text):,} characters but only {limit:,} are loaded, which cuts off {lost}"
        yield Finding(note.path, line_at(note.text, limit), problem)


@each("note", "misplaced-note", "warning", "Move it with `memfold move`.")
def misplaced(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    workspace = workspace_of(survey.view)
    if workspace.is_flat or not note.path.startswith("memory/") or survey.reading.is_archived(note.path):
        return
    kind = (note.field("type") or "").lower()
    if re.fullmatch(r"\d{4}-\d\d-\d\d", note.stem):
        kind = "daily"
    elif Week.parse(note.stem):
        kind = "weekly"
    if kind in FOLDERS and not note.path.startswith(f"{workspace.folder(kind)}/"):
        yield Finding(note.path, 1, f"a {kind} note belongs in {workspace.folder(kind)}/")
    elif folder_of(note.path) == "memory" and not _is_index_or_readme(note):
        yield Finding(note.path, 1, "it is not in any of the numbered folders")


@each("note", "misnamed-note", "warning", "Rename it with `memfold move`.")
def misnamed(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    workspace = workspace_of(survey.view)
    is_named_for_a_day = is_daily(note.path) and read_day(note.stem[:10])
    if _is_index_or_readme(note):
        return
    # A flat vault keeps other notes among its days, so only a name that is meant as a day counts there.
    is_meant_as_a_day = not workspace.is_flat or re.match(r"20\d\d(?:[-_.]\d\d?[-_.]\d|[01]\d[0-3]\d\b)", note.stem)
    if folder_of(note.path) == workspace.folder("daily") and is_meant_as_a_day and not is_named_for_a_day:
        yield Finding(note.path, 1, "a daily note's name should start with YYYY-MM-DD")
    elif folder_of(note.path) == workspace.folder("weekly") and not workspace.is_flat and not Week.parse(note.stem):
        yield Finding(note.path, 1, "a weekly note's name should be its ISO week, as YYYY-WW")


@once("week-without-synthesis", "info", "Run `memfold weekly --week` with that week.")
def week_without_synthesis(survey: StoreSurvey) -> Iterator[Finding]:
    """Report the latest such week. A flat workspace has no weekly notes unless its owner has begun to write them."""
    view, workspace = survey.view, workspace_of(survey.view)
    days = [(day, row.path) for row in survey.notes if is_daily(row.path) and (day := read_day(stem_of(row.path)[:10]))]
    first_notes = {Week.of(day): path for day, path in sorted(days, reverse=True)}
    done = {*workspace.weekly_notes, *(Week.parse(stem_of(row.path)) for row in survey.notes if row.retired)}
    missing = sorted(week for week in first_notes if week < Week.of(view.today) and week not in done)
    if missing and (workspace.weekly_notes or not workspace.is_flat):
        *earlier, week = missing
        others = f", like {counted(len(earlier), 'earlier week')}" if earlier else ""
        problem = f"week {week} has daily notes but no weekly note{others}"
        yield Finding(first_notes[week], 1, problem, command=("weekly", "--week", str(week)))


RULES = (
    *(two_homes, too_long, misplaced, misnamed, week_without_synthesis),
    *map(_except_in_history, (broken_link, note_rules.ambiguous_link)),
)
