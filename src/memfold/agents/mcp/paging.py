"""Cut a tool's result to a size that a model can be sent, and tell it how to get the rest."""

import json
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate, takewhile
from typing import Any

from memfold.agents.mcp.redaction import redact

# Sizes are in UTF-8 bytes. Harnesses cut at 40,000 characters or 25,000 tokens, and a Chinese character is a token.
_PAGE_BYTES = 24_000
# The limit for each field that is not paged. Without a lower one, `omitted` could be longer than `context`'s text.
_FIELD_BYTES, _BYTES_BY_FIELD = 4000, {"omitted": 1000, "diff": 12_000}
# This much is kept free for the warnings about the cut, and a paged field always gets at least as much.
_RESERVED_BYTES = 400

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=vars).encode


def page_of(result: Mapping[str, Any], paged: Sequence[str], start: int) -> dict[str, Any]:
    """Return one page of a result, redacted. The `paged` fields count as one sequence, which is read from `start`.

    If more is left, `next_start` is where the next page begins. A text is redacted before it is cut, since part of a
    secret cannot be recognised.
    """
    page = _unpaged_fields(result, paged)
    end, total = start, 0
    for key in paged:
        whole = redact(result[key], key) if isinstance(result[key], str) else result[key]
        if end >= total:  # no earlier field was cut
            room = _PAGE_BYTES - _size(page) - _RESERVED_BYTES
            rest = whole[end - total :]
            rest = rest if isinstance(rest, str) else _redact_enough(key, rest, room)
            fits = end == start or _size(rest[:1]) <= room
            page[key] = _truncate(rest, max(room, _RESERVED_BYTES)) if fits else rest[:0]
            if page[key] != rest[: len(page[key])]:
                _warn(page, f"an item of `{key}` was cut short.")
            end += len(page[key])
        total += len(whole)
    if end < total:
        unit = "characters" if isinstance(result[paged[0]], str) else "items"
        advice = ""
        if not result.get("changed"):  # after a write, calling again would write again
            page["next_start"], advice = end, f" For the rest, call again with start={end}."
        _warn(page, f"the result was cut after {end:,} of {total:,} {unit}.{advice}")
    return page


def _unpaged_fields(result: Mapping[str, Any], paged: Sequence[str]) -> dict[str, Any]:
    """Return the result with its paged fields empty, and each other field redacted and cut to its limit."""
    page, cut = {}, []
    for key, value in result.items():
        if key in paged or key == "warning_codes":
            page[key] = value[:0]
            continue
        room = _BYTES_BY_FIELD.get(key, _FIELD_BYTES)
        redacted = _redact_enough(key, value, room)
        page[key] = _truncate(redacted, room)
        if page[key] != redacted:
            cut.append(key)
    page["warning_codes"] = result["warning_codes"][: len(page["warnings"])]
    for key in cut:
        _warn(page, f"`{key}` was cut short.")
    return page


def _warn(page: dict[str, Any], message: str) -> None:
    page["warnings"].append(message)
    page["warning_codes"].append("truncated")


def _size(value: object) -> int:
    return len(to_json(value).encode(errors="replace"))


def _redact_enough(key: str, value: Any, room: int) -> Any:
    """Redact a value. A list may hold a whole store, so stop once its items exceed `room` bytes."""
    if not isinstance(value, list | tuple):
        return redact(value, key)
    items = []
    for item in value:
        items.append(redact(item, key))
        if (room := room - _size(items[-1]) - 1) <= 0 and len(items) > 1:
            break
    return items


def _truncate(value: Any, room: int) -> Any:
    """Cut a value to `room` bytes. A list keeps at least one item, so that paging always advances."""
    if isinstance(value, list):
        ends = accumulate(_size(item) + 1 for item in value)
        fitting = len(list(takewhile(lambda end: end < room, ends)))
        return value[:fitting] if fitting or not value else [_truncate(value[0], room)]
    if isinstance(value, str):
        lengths = range(1, min(len(value), room) + 1)
        return value[: bisect_right(lengths, room, key=lambda length: _size(value[:length]))]
    if not isinstance(value, dict) or _size(value) <= room:
        return value
    kept = list(value.items())[: room // 100]
    return {key[:80]: _truncate(item, room // len(kept)) for key, item in kept}
