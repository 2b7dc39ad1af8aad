"""Track whether a result is for a model. If so, text is redacted before it is cut: half a secret cannot be detected."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_for_a_model = ContextVar("is_for_a_model", default=False)
_client = ContextVar[str | None]("client", default=None)


@contextmanager
def answering_a_model() -> Iterator[None]:
    token = _is_for_a_model.set(True)
    try:
        yield
    finally:
        _is_for_a_model.reset(token)


@contextmanager
def called_by(client: str | None) -> Iterator[None]:
    token = _client.set(client)
    try:
        yield
    finally:
        _client.reset(token)


def client_name() -> str | None:
    """Return the name that the MCP client gave for itself, if the call came from one."""
    return _client.get()


def is_for_a_model() -> bool:
    return _is_for_a_model.get()


def safe_to_cut(text: str) -> str:
    """Redact the text if a model will read part of it."""
    if not is_for_a_model():
        return text
    from memfold.secrets import redacted_by_line

    return redacted_by_line(text)
