"""Warnings and progress reports, which any layer may give, and helpers that word lists and counts in messages."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
ProgressListener = Callable[[str, int, int], None]

# Context variables keep the commands of a threaded server apart.
_warnings: ContextVar[dict[str, str]] = ContextVar("warnings")
progress_listener: ContextVar[ProgressListener | None] = ContextVar("progress_listener", default=None)


def warn(code: str, message: str) -> None:
    """Add a warning to the result of the running command. `code` is stable, for programs."""
    _warnings.get({}).setdefault(message, code)


def withdraw_warning(code: str) -> None:
    """Take back the running command's warnings that have this code."""
    warnings = _warnings.get({})
    for message in [message for message, each in warnings.items() if each == code]:
        del warnings[message]


@contextmanager
def collecting_warnings() -> Iterator[dict[str, str]]:
    """Collect the warnings given in this block, as a code for each message."""
    warnings: dict[str, str] = {}
    token = _warnings.set(warnings)
    try:
        yield warnings
    finally:
        _warnings.reset(token)


def with_progress(activity: str, items: Iterable[Item], total: int) -> Iterator[Item]:
    """Yield `items`, telling the listener how many are done."""
    listener = progress_listener.get()
    for done, item in enumerate(items, 1):
        yield item
        if listener:
            listener(activity, min(done, total), total)


def progress_of_parts(sizes: Mapping[Item, int]) -> Generator[Item, None, None]:
    """Yield the parts of a job. Until the next is taken, a part's progress is reported as that of the whole."""
    listener, before, total = progress_listener.get(), 0, sum(sizes.values())
    token = progress_listener.set(listener and (lambda activity, done, _: listener(activity, before + done, total)))
    try:
        for part, size in sizes.items():
            yield part
            before += size
    finally:
        progress_listener.reset(token)


def some_of(names: Sequence[str], most: int = 5) -> str:
    """A list that stays short and says its total: `a, b and 7 more`."""
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def tally(counts: Mapping[str, int], if_empty: str) -> str:
    """Write counts as `3 created, 1 updated`."""
    return ", ".join(f"{count:,} {name}" for name, count in counts.items()) or if_empty
