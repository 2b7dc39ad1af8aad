"""The types and decorators for declaring lint rules."""

from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from typing import Any, Literal, NamedTuple, TypeVar, cast

from memfold.markdown.note import Note

Level = Literal["error", "warning", "info"]
# The files that a rule checks. "file" means notes, indexes and logs.
Kind = Literal["note", "index", "log", "file"]


class Finding(NamedTuple):
    """A problem that a rule found. Lines count from 1."""

    path: str
    line: int
    problem: str
    # Data for the rule's repair function, or None if a person has to decide.
    repair: Any = None
    # The arguments of a memfold command that deals with the problem.
    command: Sequence[str] = ()
    # The two sentences of a duplicate or a contradiction. Only the built-in rules give them.
    claims: Sequence[Any] = ()
    # The old and the new path of a file that the note mentions. Only the built-in rules give them.
    renamed: Sequence[str] = ()
    # Other ways to settle it: what each does, and its shell line.
    choices: tuple[tuple[str, str], ...] = ()


class Survey:
    """The store that a rule is checking. Its members are private; the built-in rules use `StoreSurvey`."""


AnySurvey = TypeVar("AnySurvey", bound=Survey)
FileCheck = Callable[[AnySurvey, Note], Iterable[Finding]]
StoreCheck = Callable[[AnySurvey], Iterable[Finding]]
# A repair function takes a `Transaction` and the findings that can be repaired.
Repair = Callable[[Any, list[Finding]], None]


class Rule(NamedTuple):
    """A lint rule. `code` never changes, `advice` says how to fix a finding, and `kind` is None for a whole store."""

    code: str
    level: Level
    advice: str
    kind: Kind | None
    check: Callable[..., Iterable[Finding]]
    repair: Repair | None


def each(
    kind: Kind, code: str, level: Level, advice: str, repair: Repair | None = None
) -> Callable[[FileCheck[AnySurvey]], Rule]:
    """Declare a rule that checks every file of one kind."""
    return lambda check: Rule(code, level, advice, kind, check, repair)


def once(code: str, level: Level, advice: str, repair: Repair | None = None) -> Callable[[StoreCheck[AnySurvey]], Rule]:
    """Declare a rule that checks the store as a whole."""
    return lambda check: Rule(code, level, advice, None, check, repair)


def rules_in(module: str) -> tuple[Rule, ...]:
    """Stand for a module's `RULES` in a planner. It is imported on first use, since a write has no need of it."""
    return cast("tuple[Rule, ...]", _ImportedRules(module))


class _ImportedRules:
    def __init__(self, module: str) -> None:
        self._module = module

    def __get__(self, planner: object, owner: type) -> object:
        return import_module(self._module).RULES
