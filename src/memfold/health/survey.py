"""Rules, and running them over a store in one pass."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from memfold.catalog.links import Resolver
from memfold.catalog.source import ReadingRules
from memfold.catalog.tables import Row
from memfold.errors import MemfoldError
from memfold.layout.lint_rules import Finding, Rule, Survey
from memfold.markdown.note import Note
from memfold.notices import with_progress
from memfold.storage.scope import read_bounded
from memfold.storage.sweep import Sweep
from memfold.store.view import StoreView


@dataclass
class StoreSurvey(Survey):
    """What the built-in rules may consult, besides the file that they check."""

    view: StoreView
    notes: list[Row]
    sweep: Sweep
    resolver: Resolver
    # For rules that compare notes: what they have seen so far, under their own code.
    seen: dict[str, dict[Any, str]]
    # The files to check, and the rules that tell an index or a log from a note.
    paths: list[str]
    reading: ReadingRules


def survey_of(view: StoreView) -> StoreSurvey:
    """The store as its own layout sees it."""
    notes = view.tables.notes()
    paths = [row.path for row in notes if view.planner.may_change(row.path)] + view.tables.reserved_paths()
    return StoreSurvey(view, notes, view.sweep, view.resolver(), {}, paths, view.reading)


def run(survey: StoreSurvey, rules: Sequence[Rule]) -> Iterator[tuple[Rule, Finding]]:
    """Files are read one at a time, so memory grows with the findings and not with the store."""
    view, paths, reading = survey.view, survey.paths, survey.reading
    for path in with_progress("Checking", paths, len(paths)):
        kind = "index" if reading.is_index(path) else "log" if reading.is_log(path) else "note"
        try:
            data = read_bounded(f"{view.root}/{path}", path)
            note = None if data is None else Note(path, data)
        except MemfoldError:
            continue  # it changed since the sweep; the next run reports it
        for rule in rules if note else ():
            if rule.kind in (kind, "file"):
                yield from ((rule, finding) for finding in rule.check(survey, note))
    for rule in rules:
        if rule.kind is None:
            yield from ((rule, finding) for finding in rule.check(survey))
