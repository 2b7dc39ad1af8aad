"""Rules, and running them over a store in one pass."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from memfold.catalog.resolution import Resolver
from memfold.catalog.rows import Row
from memfold.catalog.source import ReadingRules
from memfold.errors import MemfoldError
from memfold.markdown.note import Note
from memfold.notices import with_progress
from memfold.storage.scope import read_bounded
from memfold.storage.sweep import Sweep

if TYPE_CHECKING:
    from memfold.layout.planner import Planner

Level = Literal["error", "warning", "info"]
# What a rule is shown: each note, each index, each log, or all three.
Kind = Literal["note", "index", "log", "file"]


class Finding(NamedTuple):
    path: str
    line: int
    problem: str
    # What the rule's repair needs to know. None where only a person can decide.
    repair: Any = None
    # The words of a memfold command that acts on it.
    command: Sequence[str] = ()


class Survey(NamedTuple):
    """What rules may consult, besides the file before them."""

    planner: "Planner"
    notes: list[Row]
    sweep: Sweep
    resolver: Resolver
    # For rules that compare notes: what they have seen so far, under their own code.
    seen: dict[str, dict[Any, str]]
    # The files to check, and the rules that tell an index or a log from a note.
    paths: list[str]
    reading: ReadingRules


def survey_of(planner: "Planner") -> Survey:
    """The store as its own layout sees it."""
    notes = planner.tables.notes()
    paths = [row.path for row in notes if planner.may_change(row.path)] + planner.tables.reserved()
    return Survey(planner, notes, planner.sweep, planner.resolver(), {}, paths, planner.reading)


FileCheck = Callable[[Survey, Note], Iterable[Finding]]
StoreCheck = Callable[[Survey], Iterable[Finding]]
Repair = Callable[["Planner", list[Finding]], None]


class Rule(NamedTuple):
    """`code` is stable. `advice` is the fix in words."""

    code: str
    level: Level
    advice: str
    kind: Kind | None
    check: Callable[..., Iterable[Finding]]
    repair: Repair | None


def each(kind: Kind, code: str, level: Level, advice: str, repair: Repair | None = None) -> Callable[[FileCheck], Rule]:
    return lambda check: Rule(code, level, advice, kind, check, repair)


def once(code: str, level: Level, advice: str, repair: Repair | None = None) -> Callable[[StoreCheck], Rule]:
    return lambda check: Rule(code, level, advice, None, check, repair)


def run(survey: Survey, rules: Sequence[Rule]) -> Iterator[tuple[Rule, Finding]]:
    """Files are read one at a time, so memory grows with the findings and not with the store."""
    planner, paths, reading = survey.planner, survey.paths, survey.reading
    for path in with_progress("Checking", paths, len(paths)):
        kind = "index" if reading.is_index(path) else "log" if reading.is_log(path) else "note"
        try:
            data = read_bounded(f"{planner.change.scope.root}/{path}", path)
            note = None if data is None else Note(path, data)
        except MemfoldError:
            continue  # it changed since the sweep; the next run reports it
        for rule in rules if note else ():
            if rule.kind in (kind, "file"):
                yield from ((rule, finding) for finding in rule.check(survey, note))
    for rule in rules:
        if rule.kind is None:
            yield from ((rule, finding) for finding in rule.check(survey))
