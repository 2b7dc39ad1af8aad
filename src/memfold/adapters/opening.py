"""An adapter's way into a store: each call runs as an operation does."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from memfold.api import Memory
from memfold.store.command import Result, operation
from memfold.store.store import Store

Value = TypeVar("Value")


@dataclass(kw_only=True)
class Answer(Result, Generic[Value]):
    value: Value


def store_of(memory: Memory | str | os.PathLike[str]) -> Store:
    return (memory if isinstance(memory, Memory) else Memory(memory))._store


def run(store: Store, work: Callable[[], Value]) -> Answer[Value]:
    """In turn with other threads, with a damaged catalog rebuilt and the warnings collected."""

    def call(_: Store) -> Answer[Value]:
        return Answer(value=work())

    return operation("write", example="")(call)(store)
