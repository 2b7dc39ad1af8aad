"""How an adapter opens a store and works in it."""

import os
from collections.abc import Callable
from typing import TypeVar

from memfold.api import Memory
from memfold.notices import collecting_warnings
from memfold.store.session import Session

Value = TypeVar("Value")


def session_of(memory: Memory | str | os.PathLike[str]) -> Session:
    return (memory if isinstance(memory, Memory) else Memory(memory))._call.session


def run(session: Session, work: Callable[[], Value]) -> tuple[Value, list[str]]:
    """Do the work as a command would, and return its value and its warnings."""
    with collecting_warnings() as warnings:
        value = session.run(work)
    return value, list(warnings)
