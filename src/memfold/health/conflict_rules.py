"""The `review` rule for the two versions that a merge keeps of a conflict."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from memfold.catalog.tables import Row
from memfold.health.file_rules import is_conflict_copy, quoted_copy
from memfold.health.survey import StoreSurvey
from memfold.health.version_quotes import MAX_QUOTE_LENGTH, quoted_versions
from memfold.layout.lint_rules import Finding, Rule, each, once
from memfold.markdown.entries import entries_of
from memfold.markdown.kept_versions import MARK, original_name
from memfold.markdown.names import is_markdown, note_id
from memfold.markdown.note import Note
from memfold.markdown.text import shorten
from memfold.notes.advice import CommandLine
from memfold.notes.fields import field_values
from memfold.notes.successors import later_versions, resolve_reference, successor_reference, superseded_in
from memfold.store.view import StoreView


class KeptVersions:
    """Finds the open conflicts of one store. `shell_line` writes a command so that it acts on that store."""

    def __init__(self, shell_line: Callable[[CommandLine], str]) -> None:
        self._shell_line = shell_line
        self._marked = defaultdict[str, list[Row]](list)
        self._successors = defaultdict[Row, list[Row]](list)
        # The ids of each pair that has been reported, which other rules need not report again.
        self.reported: set[frozenset[str]] = set()

    def rules(self) -> list[Rule]:
        """Return two `sync-conflict` rules: one collects the versions, and the other reports them."""
        advice = "Settle it on one machine, and the next sync settles it on the others."
        return [
            each("note", "sync-conflict", "warning", "")(self._collect),
            once("sync-conflict", "warning", advice)(self._report),
        ]

    def _collect(self, survey: StoreSurvey, note: Note) -> Iterable[Finding]:
        view, tables = survey.view, survey.view.tables
        for tag in field_values(note, MARK):
            self._marked[tag] += filter(None, [tables.row_at(note.path)])
        has_copies = survey.reading.has_entries(note.path) and "-conflict-" in note.text
        for entry in entries_of(note) if has_copies else ():
            if key := original_name(entry.key):
                self._marked[f"{note.id}#^{key}"] += filter(
                    None, (tables.entry(note.path, k) for k in (key, entry.key))
                )
        for reference, key in superseded_in(note, survey.reading):
            old = resolve_reference(view, survey.resolver, note.path, reference)
            new = tables.entry(note.path, key) if key else tables.row_at(note.path)
            if old and new:
                self._successors[old].append(new)
        return ()

    def _report(self, survey: StoreSurvey) -> Iterator[Finding]:
        view, ended = survey.view, survey.view.ended()

        def pairs(rows: list[Row]) -> list[tuple[Row, Row]]:
            current = sorted({row for row in rows if row.key not in ended}, key=_originals_first)
            return [(current[0], second) for second in current[1:]]

        causes: dict[tuple[Row, Row], str] = {}
        for old, rows in self._successors.items():
            if rows[1:] and successor_reference(view, old):
                latest = [[row, *later_versions(view, row)][-1] for row in rows]
                causes |= {pair: f"both `{pair[0].id}` and this supersede `{old.id}`" for pair in pairs(latest)}
        for first, second in (pair for rows in self._marked.values() for pair in pairs(rows)):
            causes[first, second] = f"two machines wrote different versions of `{first.id}`, and this is the second"
        for first, second in sorted(causes, key=lambda pair: pair[1].id):
            self.reported.add(frozenset((first.id, second.id)))
            yield self._finding_for(view, first, second, causes[first, second])
        for path in sorted(filter(is_conflict_copy, survey.sweep.files)):
            if (row := view.tables.row_at(path)) and row.key in ended:
                continue
            problem = "a sync left this second version of a file. Keep what you need from it, and delete it"
            claims = quoted_copy(survey, path)
            self.reported.add(frozenset(claim.id for claim in claims))
            command = ("forget", note_id(path)) if is_markdown(path) else ("lint",)
            yield Finding(path, 1, problem, command=command, claims=claims)

    def _finding_for(self, view: StoreView, first: Row, second: Row, cause: str) -> Finding:
        """Suggest the command that loses no text, and name those that choose one version."""
        keep_first, keep_second = (self._shell_line(("forget", row.id)) for row in (second, first))
        claims = quoted_versions(view, first, second)
        other, one = (claim.text for claim in claims)
        quotes = f"The first has {_quoted(one)} where this one has {_quoted(other)}."
        difference = quotes if one or other else "Only their headers differ."
        problem = (
            f"{cause}. {difference} To keep only the first, run `{keep_first}`;"
            f" to keep only this one, run `{keep_second}`"
        )
        command: CommandLine = ("merge", first.id, second.id)
        if view.planner.is_event(second.path, second.type):  # events cannot be merged
            command = ("show", second.id) if second.part else ("edit", second.id, "--unset", MARK)
            if not any(first in rows for rows in self._marked.values()):  # they supersede the same fact
                command = ("edit", second.id, "--supersedes", first.id)
        return Finding(second.path, second.first_line + 1, problem, command=command, claims=claims)


def _originals_first(row: Row) -> tuple[bool, str]:
    return original_name(row.id) is not None, row.id


def _quoted(text: str) -> str:
    return f"“{shorten(text, MAX_QUOTE_LENGTH)}”" if text else "nothing"
