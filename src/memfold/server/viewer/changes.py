"""The `changes` command: `history`, with what undoing each change would do."""

from dataclasses import dataclass
from typing import Annotated

from memfold.commands.history import PastChange, history
from memfold.store.command import Argument, Result, command, repeat_warnings
from memfold.store.filters import Offset
from memfold.store.joint_history import JointChange, JointHistory
from memfold.store.session import Call


@dataclass(kw_only=True)
class ExplainedChange(PastChange):
    """`original` is the operation of the write that a chain of undos began with, or None if that has expired.

    `is_reversal` tells whether this change took that write back. If so, undoing it makes the write again.
    """

    original: str | None
    is_reversal: bool


@dataclass(kw_only=True)
class ExplainedChanges(Result):
    changes: list[ExplainedChange]
    total: int


@command("read", "")
def changes(
    call: Call,
    id: Annotated[str | None, Argument("Only the changes to this note.", "ID")] = None,
    *,
    k: Annotated[int, Argument("How many changes.", "N")] = 20,
    offset: Offset = 0,
) -> ExplainedChanges:
    """List the writes, newest first."""
    listed = history(call, id, k=k, offset=offset)
    repeat_warnings(listed)
    past = call.session.history()
    by_number = {each.number: each for each in past.changes}
    return ExplainedChanges(changes=[_explained(each, past, by_number) for each in listed.changes], total=listed.total)


def _explained(change: PastChange, past: JointHistory, by_number: dict[int, JointChange]) -> ExplainedChange:
    link, undos = by_number.get(change.change), 0
    while link and link.record.operation == "undo":
        link, undos = by_number.get(past.number_of(link.parts[0].store, link.record.undoes) or 0), undos + 1
    return ExplainedChange(**vars(change), original=link.record.operation if link else None, is_reversal=undos % 2 == 1)
