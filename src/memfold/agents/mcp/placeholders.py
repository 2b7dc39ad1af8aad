"""Drop the values that a model sends in place of an argument that it means to leave out."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

_PLACEHOLDERS = ("", "null", "none", "undefined", "n/a")


def without_placeholders(given: Mapping[str, Any], required: Collection[str]) -> dict[str, Any]:
    """Drop each optional argument whose value is a placeholder. A required one is taken as written."""
    kept = {}
    for name, value in given.items():
        parsed = _parse_json_text(value)
        if name == "replace" and isinstance(parsed, list) and len(parsed) == 2:
            # Either text may be empty or the word "null". Only the same placeholder twice asks for no change.
            if parsed[0] != parsed[1] or not _is_placeholder(parsed):
                kept[name] = value
        elif name in required:
            kept[name] = value
        elif not _is_placeholder(parsed):
            kept[name] = [item for item in value if not _is_blank(item)] if isinstance(value, list) else value
    return kept


def _parse_json_text(value: Any) -> Any:
    """Parse a list, an object or a string that a model has sent as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{", '"')):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _is_placeholder(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    normalised = (item.strip().lower() if isinstance(item, str) else item for item in items)
    return all(item in (None, {}, [], *_PLACEHOLDERS) for item in normalised)
