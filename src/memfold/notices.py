"""What any layer may tell the caller in passing: warnings, and progress on long work."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
ProgressListener = Callable[[str, int, int], None]

# Context variables keep the operations of a threaded server apart.
collected_warnings: ContextVar[list[str]] = ContextVar("collected_warnings")
progress_listener: ContextVar[ProgressListener | None] = ContextVar("progress_listener", default=None)


def warn(message: str) -> None:
    """Add a warning to the result of the running operation."""
    warnings = collected_warnings.get([])
    if message not in warnings:
        warnings.append(message)


def with_progress(activity: str, items: Iterable[Item], total: int) -> Iterator[Item]:
    """Yield `items`, telling the listener how many are done."""
    listener = progress_listener.get()
    for done, item in enumerate(items, 1):
        yield item
        if listener:
            listener(activity, min(done, total), total)


def some_of(names: Sequence[str], most: int = 5) -> str:
    """A list that stays short and says its total: `a, b and 7 more`."""
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
