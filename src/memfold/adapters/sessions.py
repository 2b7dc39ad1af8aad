"""The memory that an adapter was given, and running the adapter's work in it."""

import os
from collections.abc import Callable
from typing import TypeVar

from memfold.api import Memory
from memfold.async_api import AsyncMemory
from memfold.commands.messages import Rewording
from memfold.errors import MemfoldError
from memfold.notices import collecting_warnings
from memfold.store.session import Session
from memfold.store.store import Store

Value = TypeVar("Value")
GivenMemory = Memory | AsyncMemory | str | os.PathLike[str]


class AdaptedMemory:
    """An `AsyncMemory` is opened by the first piece of work, so that making an adapter for it blocks nothing."""

    def __init__(self, memory: GivenMemory) -> None:
        self._store: Store | None = None
        if isinstance(memory, AsyncMemory):
            self.for_async = memory
        else:
            self.for_async = AsyncMemory._of(memory if isinstance(memory, Memory) else Memory(memory))
            self._store = self._session.stores.main

    @property
    def _session(self) -> Session:
        return self.for_async._opened()._call.session

    @property
    def store(self) -> Store:
        self._store = self._store or self._session.stores.main
        return self._store

    def run(self, work: Callable[[], Value], rewording: Rewording) -> tuple[Value, list[str]]:
        """Do the work as a command would, and return its value and its warnings. Errors and warnings are reworded."""
        try:
            with collecting_warnings() as warnings:
                value = self._session.run(work)
        except MemfoldError as error:
            raise error.with_message(rewording.message(error.message, "")) from None
        return value, [rewording.message(warning, "") for warning in warnings]

    async def in_turn(self, work: Callable[[], Value]) -> Value:
        """Do blocking work as `AsyncMemory` runs a command."""
        return await self.for_async._run(lambda memory: work())
