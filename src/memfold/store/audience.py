"""Track whether a result is for a model. If so, text is redacted before it is cut: half a secret cannot be detected."""

import re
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
    return redacted_by_line(text) if _is_for_a_model.get() else text


def redacted_by_line(text: str) -> str:
    """Redact a text so that every line keeps its number."""
    from memfold.secrets import secrets_in

    pieces, kept = [], 0
    for secret in secrets_in(text):
        hidden = re.sub(r"[^\r\n]+", f"[redacted {secret.kind}]", text[secret.start : secret.end])
        pieces += [text[kept : secret.start], hidden]
        kept = secret.end
    return "".join(pieces) + text[kept:]
