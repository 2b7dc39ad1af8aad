"""The `review` rules for the two versions that a merge keeps of a conflict."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator

from memfold.catalog.tables import Row
from memfold.health.diagnostics import choices_in_words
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
        self._collected: set[str] = set()
        # The ids of each pair that has been reported, which other rules need not report again.
        self.reported: set[frozenset[str]] = set()

    def rules(self) -> list[Rule]:
        """Return two rules for each code: one collects the versions, and the other reports them."""
        advice = "Settle it on one machine, and the next sync settles it on the others."
        return [
            each("note", "sync-conflict", "warning", "")(self._collect),
            once("sync-conflict", "warning", advice)(self._report_copies),
            each("note", "two-successors", "warning", "")(self._collect),
            once("two-successors", "warning", "Keep the one that is true.")(self._report_successors),
        ]

    def _collect(self, survey: StoreSurvey, note: Note) -> Iterable[Finding]:
        if note.path in self._collected:
            return ()
        self._collected.add(note.path)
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

    def _marked_pairs(self, view: StoreView) -> set[tuple[Row, Row]]:
        return _current_pairs(view.ended(), self._marked.values())

    def _report_successors(self, survey: StoreSurvey) -> Iterator[Finding]:
        """Any merge can bring these together, git's as well as a sync's."""
        view, ended, causes = survey.view, survey.view.ended(), dict[tuple[Row, Row], str]()
        for old, rows in self._successors.items():
            if rows[1:] and successor_reference(view, old):
                latest = [[row, *later_versions(view, row)][-1] for row in rows]
                for pair in _current_pairs(ended, [latest]):
                    causes[pair] = f"both `{pair[0].id}` and this supersede `{old.id}`"
        for first, second in sorted(causes.keys() - self._marked_pairs(view), key=_by_second):
            yield self._finding_for(view, first, second, causes[first, second])

    def _report_copies(self, survey: StoreSurvey) -> Iterator[Finding]:
        view, ended = survey.view, survey.view.ended()
        for first, second in sorted(self._marked_pairs(view), key=_by_second):
            cause = f"two machines wrote different versions of `{first.id}`, and this is the second"
            yield self._finding_for(view, first, second, cause)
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
        self.reported.add(frozenset((first.id, second.id)))
        choices = {
            "keep only the first": self._shell_line(("forget", second.id)),
            "keep only this one": self._shell_line(("forget", first.id)),
        }
        claims = quoted_versions(view, first, second)
        other, one = (claim.text for claim in claims)
        quotes = f"The first has {_quoted(one)} where this one has {_quoted(other)}"
        difference = quotes if one or other else "Only their headers differ"
        problem = f"{cause}. {difference}{choices_in_words(choices)}"
        command: CommandLine = ("merge", first.id, second.id)
        if view.planner.is_event(second.path, second.type):  # events cannot be merged
            command = ("show", second.id) if second.part else ("edit", second.id, "--unset", MARK)
            if not any(first in rows for rows in self._marked.values()):  # they supersede the same fact
                command = ("edit", second.id, "--supersedes", first.id)
        return Finding(
            second.path, second.first_line + 1, problem, command=command, claims=claims, choices=tuple(choices.items())
        )


def _current_pairs(ended: Container[int], groups: Iterable[list[Row]]) -> set[tuple[Row, Row]]:
    """Pair the first current version in each group with each of the others."""
    current = (sorted({row for row in rows if row.key not in ended}, key=_originals_first) for rows in groups)
    return {(rows[0], second) for rows in current for second in rows[1:]}


def _by_second(pair: tuple[Row, Row]) -> tuple[str, str]:
    return pair[1].id, pair[0].id


def _originals_first(row: Row) -> tuple[bool, str]:
    return original_name(row.id) is not None, row.id


def _quoted(text: str) -> str:
    return f"“{shorten(text, MAX_QUOTE_LENGTH)}”" if text else "nothing"
