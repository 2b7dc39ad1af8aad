"""The Python API for asyncio. Importing it loads little, and the rest of memfold is loaded on a worker thread."""

import asyncio
import inspect
import os
import threading
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any, Self, TypeVar

from memfold.async_api.turns import Turns
from memfold.commands import table

if TYPE_CHECKING:
    from memfold.api import Memory
    from memfold.async_api.signatures import Commands
else:
    Commands = object

Class = TypeVar("Class", bound=type)
Value = TypeVar("Value")


class _Declaration:
    """Gives `inspect` a method's signature, and loads its command only then."""

    def __init__(self, command: str) -> None:
        self._command = command

    def __call__(self) -> None:
        """`inspect` looks only at what is callable."""

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(table.load(self._command).function)


def _method_for(command: str) -> Callable[..., Any]:
    name = table.identifier_of(command)

    async def method(self: "AsyncMemory", /, *arguments: object, **options: object) -> object:
        def work(memory: "Memory") -> object:
            self._is_reading = table.load(command).only_reads(options)
            try:
                return getattr(memory, name)(*arguments, **options)
            finally:
                self._is_reading = False

        return await self._run(work)

    method.__name__, method.__qualname__, method.__doc__ = name, f"AsyncMemory.{name}", f"Await `Memory.{name}`."
    vars(method)["__wrapped__"] = _Declaration(command)
    return method


def _add_methods(cls: Class) -> Class:
    for command in table.NAMES:
        setattr(cls, table.identifier_of(command), _method_for(command))
    return cls


@_add_methods
class AsyncMemory(Commands):
    """A `Memory` whose methods are awaited. Tasks may share it, and their calls run in the order in which they came.

    A call that is cancelled before it has begun never runs. One that has begun runs to its end, and `close` waits for
    it, so a cancelled write is whole or absent. An `async with` that is cancelled does not wait for a read.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        user: str | None = None,
        layout: str | None = None,
        watch: bool = False,
        index_url: str | None = None,
    ) -> None:
        self._path = path
        self._options: dict[str, Any] = {"user": user, "layout": layout, "watch": watch, "index_url": index_url}
        self._turns, self._opening = Turns(), threading.Lock()
        self._memory: Memory | None = None
        self._is_reading = False

    @classmethod
    def _of(cls, memory: "Memory") -> Self:
        wrapper = cls()
        wrapper._memory = memory
        return wrapper

    def _opened(self) -> "Memory":
        """Return the `Memory` behind it. This blocks."""
        with self._opening:
            if not self._memory:
                from memfold.api import Memory

                self._memory = Memory(self._path, **self._options)
            return self._memory

    async def _run(self, work: "Callable[[Memory], Value]") -> Value:
        return await self._turns.take(lambda: work(self._opened()))

    async def close(self) -> None:
        """Wait for earlier calls, and release the catalog's files. A later call opens them again."""
        await asyncio.shield(self._queue_closing())

    def _queue_closing(self) -> "asyncio.Future[None]":
        return self._turns.take(lambda: self._memory.close() if self._memory else None)

    async def __aenter__(self) -> Self:
        return await self._run(lambda memory: self)

    async def __aexit__(self, kind: object, error: object, traceback: object) -> None:
        if isinstance(error, asyncio.CancelledError) and self._is_reading:
            self._queue_closing()
        else:
            await self.close()

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()

    def __repr__(self) -> str:
        user = self._options["user"]
        return f"<AsyncMemory {self._path or 'of the working directory'}{'' if user is None else f' user={user!r}'}>"


def open_async(
    path: str | os.PathLike[str] | None = None,
    *,
    user: str | None = None,
    layout: str | None = None,
    watch: bool = False,
    index_url: str | None = None,
) -> AsyncMemory:
    """Open a memory as `open` does, for asyncio. Use it in `async with`, or await it and close it later."""
    return AsyncMemory(path, user=user, layout=layout, watch=watch, index_url=index_url)
