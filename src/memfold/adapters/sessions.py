"""Open a store for an adapter, and run the adapter's work in it."""

import os
from collections.abc import Callable
from typing import TypeVar

from memfold.api import Memory
from memfold.commands.messages import Rewording
from memfold.errors import MemfoldError
from memfold.notices import collecting_warnings
from memfold.store.session import Session

Value = TypeVar("Value")


def session_of(memory: Memory | str | os.PathLike[str]) -> Session:
    return (memory if isinstance(memory, Memory) else Memory(memory))._call.session


def run(session: Session, work: Callable[[], Value], rewording: Rewording) -> tuple[Value, list[str]]:
    """Do the work as a command would, and return its value and its warnings. Errors and warnings are reworded."""
    try:
        with collecting_warnings() as warnings:
            value = session.run(work)
    except MemfoldError as error:
        raise type(error)(error.code, rewording.message(error.message, "")) from None
    return value, [rewording.message(warning, "") for warning in warnings]
