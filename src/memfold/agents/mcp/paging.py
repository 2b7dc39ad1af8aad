"""Keeping a result within what a model should be sent at once."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate, takewhile
from typing import Any

from memfold.agents.mcp.json_text import as_json
from memfold.agents.mcp.redaction import disclosed

# In UTF-8 bytes. Harnesses cut at 40,000 characters or 25,000 tokens, and a Chinese character is about a token.
BUDGET = 24_000
# For each part of a result that is not paged. The ids that `context` left out would outweigh what it gives.
_ASIDE, _ASIDE_BY_KEY = 4000, {"omitted": 1000, "diff": 12_000}
_LEAST = 400


def _size(value: object) -> int:
    return len(as_json(value).encode(errors="replace"))


def within_budget(result: Mapping[str, Any], paged: Sequence[str], start: int) -> dict[str, Any]:
    """`result` with its `paged` parts taken from `start`, and cut to fit. `next_start` says where to go on.

    A text is redacted whole before it is cut, since part of a secret cannot be recognised.
    """
    rooms = {key: _ASIDE_BY_KEY.get(key, _ASIDE) for key in result if key not in paged}
    result = {
        key: value if key in paged and not isinstance(value, str) else _disclosed_part(key, value, rooms.get(key, 0))
        for key, value in result.items()
    }
    page = {key: value[:0] if key in paged else _fitted(value, rooms[key]) for key, value in result.items()}
    cut = [f"`{key}` was cut short." for key in page if key not in paged and page[key] != result[key]]
    page["warnings"] = [*page["warnings"], *cut]
    end, total = start, 0
    for key in paged:
        if end >= total:  # nothing before it was cut
            room = BUDGET - _size(page) - _LEAST
            rest = result[key][end - total :]
            rest = rest if isinstance(rest, str) else _disclosed_part(key, rest, room)
            fits = end == start or _size(rest[:1]) <= room
            page[key] = _fitted(rest, max(room, _LEAST)) if fits else rest[:0]
            if page[key] != rest[: len(page[key])]:
                page["warnings"].append(f"an item of `{key}` was cut short.")
            end += len(page[key])
        total += len(result[key])
    if end < total:
        unit = "characters" if isinstance(result[paged[0]], str) else "items"
        advice = ""
        if not result.get("changed"):  # or calling again would write again
            page["next_start"], advice = end, f" To read on, call again with start={end}."
        page["warnings"].append(f"the result was cut after {end:,} of {total:,} {unit}.{advice}")
    return page


def _disclosed_part(key: str, value: Any, room: int) -> Any:
    """Redact a value. Of a list, which may hold a whole store, take only enough items to overflow `room`."""
    if not isinstance(value, list | tuple):
        return disclosed(value, key)
    items = []
    for item in value:
        items.append(disclosed(item, key))
        if (room := room - _size(items[-1]) - 1) <= 0 and items[1:]:
            break
    return items


def _fitted(value: Any, room: int) -> Any:
    """As much of its start as fits. A list keeps one item at least, so that paging always moves on."""
    if isinstance(value, list):
        ends = accumulate(_size(item) + 1 for item in value)
        fitting = len(list(takewhile(lambda end: end < room, ends)))
        return value[:fitting] if fitting or not value else [_fitted(value[0], room)]
    if isinstance(value, str):
        lengths = range(1, min(len(value), room) + 1)
        return value[: bisect_right(lengths, room, key=lambda length: _size(value[:length]))]
    if not isinstance(value, dict) or _size(value) <= room:
        return value
    kept = list(value.items())[: room // 100]
    return {key[:80]: _fitted(item, room // len(kept)) for key, item in kept}
