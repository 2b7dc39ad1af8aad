"""Redact the secrets in a result, and stop a model from saving a `[redacted …]` marker over one."""

import json
import re
from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

from memfold.disclosure import without_cut_secrets
from memfold.errors import MemfoldError
from memfold.secrets import redacted

_MARKER = re.compile(r"\[redacted [^\]\n]{1,60}\]")
# These fields arrive already shortened, so they may end in the first part of a secret.
_SHORTENED_FIELDS = ("title", "description", "snippet", "message", "evidence", "warnings")
# These arguments cannot overwrite a secret: they add text, or replace only text that they quote exactly.
_SAFE_ARGUMENTS = ("append", "replace", "reason")
MARKER_EXPLANATION = "`[redacted …]` stands for a secret that you are not shown"


def redact(value: Any, field: str = "") -> Any:
    """Redact every text in a result, including the keys of a note's header."""
    if isinstance(value, str):
        text = redacted(value)
        return without_cut_secrets(text) if field in _SHORTENED_FIELDS else text
    if isinstance(value, list | tuple):
        return [redact(item, field) for item in value]
    if field == "frontmatter" or (field == "rows" and isinstance(value, dict)):  # `sql` can return headers too
        return _redact_header(value, "")
    if is_dataclass(value):
        return {name: redact(item, name) for name, item in vars(value).items()}
    if isinstance(value, dict):
        return {redact(key): redact(item, key) for key, item in value.items()}
    return value


def _redact_header(value: Any, key: str) -> Any:
    """Redact each value together with its key, since only the key `password:` shows that a word is a password."""
    if isinstance(value, dict):
        return {redact(name): _redact_header(item, redact(name)) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_redact_header(item, key) for item in value]
    label = f"{key}: "
    line = f"{label}{value}"
    return value if (safe := redacted(line)) == line else safe.removeprefix(label)


def has_marker(value: Any) -> bool:
    return bool(_MARKER.search(json.dumps(value, ensure_ascii=False)))


def refuse_markers(request: Mapping[str, Any]) -> None:
    """Refuse a write that could replace a secret with the marker that stands for it."""
    for name, value in request.items():
        if name not in _SAFE_ARGUMENTS and has_marker(value):
            advice = "Change only the text around it, with `edit` and `replace`, or leave it out."
            raise MemfoldError("redacted-text", f"nothing was saved: in `{name}`, {MARKER_EXPLANATION}. {advice}")
