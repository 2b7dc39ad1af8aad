"""The errors that a user can cause. Anything else is a bug, and keeps its traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

# Ends the refusal of a secret. A command that has no such flag removes it.
ALLOW_SECRET_ADVICE = "If it is not a secret, pass --allow-secret."


class MemfoldError(Exception):
    """A command was refused, and nothing changed.

    `code` is stable, for programs. `message` gives the cause and the next step, on one line.
    """

    exit_status = 1

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message

    def with_message(self, message: str) -> "MemfoldError":
        """Return an error of the same code and exit status. A subclass may take other arguments, so it is not kept."""
        return (UsageError if isinstance(self, UsageError) else MemfoldError)(self.code, message)


class UsageError(MemfoldError):
    """The request makes no sense, whatever the store holds."""

    exit_status = 2


@contextmanager
def needing_extra(name: str) -> Iterator[None]:
    """Around the import of code that an optional extra's libraries support."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f'this needs the `{name}` extra ({error}). In a clone of memfold, run: pip install ".[{name}]"'
        raise MemfoldError("missing-extra", message) from None
