"""Recognising what a model sends for an optional argument that it means to leave out."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

_WORDS = ("", "null", "none", "undefined", "n/a")


def without_placeholders(given: Mapping[str, Any], required: Collection[str]) -> dict[str, Any]:
    """Leave out the optional arguments that say nothing. A required one is taken as written."""
    kept = {}
    for name, value in given.items():
        read = _parsed(value)
        if name == "replace" and isinstance(read, list) and len(read) == 2:
            # Either text may be empty or the word "null". Only the same placeholder twice asks for no change.
            if read[0] != read[1] or not _is_placeholder(read):
                kept[name] = value
        elif name in required:
            kept[name] = value
        elif not _is_placeholder(read):
            kept[name] = [item for item in value if not _is_blank(item)] if isinstance(value, list) else value
    return kept


def _parsed(value: Any) -> Any:
    """Models also send a list, an object or an empty string as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{", '"')):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _is_placeholder(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return all(item in (None, {}, []) or (isinstance(item, str) and item.strip().lower() in _WORDS) for item in items)
