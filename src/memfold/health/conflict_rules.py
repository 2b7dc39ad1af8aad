"""The `review` rule for the two versions that `sync` keeps of a conflict."""

import shlex
from collections import defaultdict
from collections.abc import Iterator

from memfold.catalog.tables import Row
from memfold.health.file_rules import is_conflict_copy
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding, Rule, each, once
from memfold.markdown.entries import entries_of
from memfold.markdown.kept_versions import MARK, original_name
from memfold.markdown.names import is_markdown, note_id
from memfold.markdown.note import Note
from memfold.notes.fields import field_values
from memfold.store.view import StoreView


def kept_version_rules() -> list[Rule]:
    """Return two `sync-conflict` rules: one collects the marked notes and entries, and the other reports them."""
    marked = defaultdict[str, list[Row]](list)

    @each("note", "sync-conflict", "warning", "")
    def collect(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
        tables = survey.view.tables
        for tag in field_values(note, MARK):
            marked[tag] += filter(None, [tables.row_at(note.path)])
        has_copies = survey.reading.has_entries(note.path) and "-conflict-" in note.text
        for entry in entries_of(note) if has_copies else ():
            if key := original_name(entry.key):
                marked[f"{note.id}#^{key}"] += filter(None, (tables.entry(note.path, k) for k in (key, entry.key)))
        yield from ()

    @once("sync-conflict", "warning", "Settle it on one machine, and the next sync settles it on the others.")
    def report(survey: StoreSurvey) -> Iterator[Finding]:
        ended, pairs = survey.view.ended(), set()
        for rows in marked.values():
            current = sorted({row for row in rows if row.key not in ended}, key=_originals_first)
            pairs |= {(current[0], copy) for copy in current[1:]}
        for original, copy in sorted(pairs, key=lambda pair: pair[1].id):
            yield _finding_for(survey.view, original, copy)
        for path in sorted(filter(is_conflict_copy, survey.sweep.files)):
            problem = "a sync left this second version of a file. Keep what you need from it, and delete it"
            yield Finding(path, 1, problem, command=("forget", note_id(path)) if is_markdown(path) else ("lint",))

    return [collect, report]


def _originals_first(row: Row) -> tuple[bool, str]:
    return original_name(row.id) is not None, row.id


def _finding_for(view: StoreView, original: Row, copy: Row) -> Finding:
    """Suggest the command that loses no text, and name those that choose one version."""
    forget_copy, forget_original = (f"`memfold forget {shlex.quote(row.id)}`" for row in (copy, original))
    problem = (
        f"two machines wrote different versions of `{original.id}`, and this is the second. To keep only the first,"
        f" run {forget_copy}; to keep only this one, run {forget_original}"
    )
    command: tuple[str, ...] = ("merge", original.id, copy.id)
    if view.planner.is_event(copy.path, copy.type):  # events cannot be merged
        command = ("show", copy.id) if copy.part else ("edit", copy.id, "--unset", MARK)
    return Finding(copy.path, copy.first_line + 1, problem, command=command)
