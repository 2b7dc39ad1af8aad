"""The `conversation` command, which returns the turns around one hit."""

from dataclasses import dataclass
from typing import Annotated

from memfold.conversations.transcript import find_turn, transcript_of
from memfold.store.command import Argument, Result, command
from memfold.store.session import Call


@dataclass(kw_only=True)
class Turn:
    id: str
    role: str
    time: str
    text: str


@dataclass(kw_only=True)
class Exchange(Result):
    """`earlier` and `later` count the turns that are left out. `resume` is the shell command that continues it."""

    title: str
    harness: str
    resume: str
    turns: list[Turn]
    earlier: int
    later: int


@command("read", "")
def conversation(
    call: Call,
    id: Annotated[str, Argument("The id of a turn.")],
    *,
    before: Annotated[int, Argument("How many earlier turns.")] = 20,
    after: Annotated[int, Argument("How many later turns.")] = 20,
) -> Exchange:
    """Read a past conversation around one turn."""
    found, _, turns = find_turn(call, id)
    transcript, at = transcript_of(call, id), turns.index(found)
    start, end = max(at - abs(before), 0), min(at + abs(after) + 1, len(turns))
    return Exchange(
        title=transcript.title,
        harness=found.harness,
        resume=transcript.resume,
        turns=[Turn(id=each.id, role=each.role, time=each.time, text=each.text) for each in turns[start:end]],
        earlier=start,
        later=len(turns) - end,
    )
