"""Collecting the turns of one reading."""

from collections.abc import Iterator
from contextlib import contextmanager

from memfold.conversations.logs import Reading, Turn
from memfold.conversations.readers.records import BadRecordError, digest


class Turns:
    def __init__(self, started: str) -> None:
        self._started = started
        self._turns: dict[str, Turn] = {}
        self.skipped = 0

    def add(self, turn: Turn | None) -> None:
        """Add a turn, or replace the one with its key. One without text withdraws it, and one without a time
        gets the conversation's start.
        """
        if turn and turn.text:
            self._turns[turn.key] = turn if turn.time else turn._replace(time=self._started)
        elif turn:
            self._turns.pop(turn.key, None)

    def listed(self) -> list[Turn]:
        return list(self._turns.values())

    @contextmanager
    def skipping_bad_record(self) -> Iterator[None]:
        try:
            yield
        except BadRecordError:
            self.skipped += 1

    def since(self, position: str) -> Reading:
        """Return the new turns if the earlier ones are as they were, and otherwise all of them.

        This is for a conversation that is read whole each time, because its turns can change in place.
        """
        turns = self.listed()
        now = f"{len(turns)} {self.skipped} {_digest_of(turns)}"
        match position.split():
            case [count, skipped, hashed] if count.isdecimal() and skipped.isdecimal():
                if int(skipped) <= self.skipped and hashed == _digest_of(turns[: int(count)]):
                    return Reading(turns[int(count) :], now, True, self.skipped - int(skipped))
        return Reading(turns, now, False, self.skipped)


def _digest_of(turns: list[Turn]) -> str:
    return digest(*(field for turn in turns for field in turn))
