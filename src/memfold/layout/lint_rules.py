"""How a lint rule is declared."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from memfold.markdown.note import Note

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


class Survey:
    """The store that a rule is checking. Its members are private; the built-in rules use `StoreSurvey`."""


AnySurvey = TypeVar("AnySurvey", bound=Survey)
FileCheck = Callable[[AnySurvey, Note], Iterable[Finding]]
StoreCheck = Callable[[AnySurvey], Iterable[Finding]]
# It is given a `Transaction`, and the findings that can be repaired.
Repair = Callable[[Any, list[Finding]], None]


class Rule(NamedTuple):
    """`code` is stable. `advice` is the fix in words."""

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
