"""Keeping a result within what a model should be sent at once."""

import json
from bisect import bisect_right
from typing import Any

# In UTF-8 bytes. Harnesses cut at 40,000 characters or 25,000 tokens, and a Chinese character is about a token.
BUDGET = 24_000
_LEAST = 400


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=vars)


def _size(value: object) -> int:
    return len(as_json(value).encode(errors="replace"))


def within_budget(result: dict[str, Any], start: int | None) -> dict[str, Any]:
    """`result` with its longest text or list taken from `start`, and cut to fit. `next_start` says where to go on."""
    if not start and _size(result) <= BUDGET:
        return result
    sizes = {key: _size(value) for key, value in result.items() if key != "warnings"}
    main = max((key for key in sizes if isinstance(result[key], str | list)), key=sizes.__getitem__)
    whole, warnings = result[main], result["warnings"][:20]
    page = {key: _fitted(value, BUDGET // 8) for key, value in result.items() if key not in (main, "warnings")}
    warnings += [f"`{key}` was cut short." for key in page if page[key] != result[key]]
    page[main] = _fitted(whole[start or 0 :], max(BUDGET - _size([page, warnings]) - _LEAST, _LEAST))
    end, unit = (start or 0) + len(page[main]), "characters" if isinstance(whole, str) else "items"
    if end < len(whole):
        advice = "" if start is None else f" To read on, call again with start={end}."
        warnings.append(f"`{main}` was cut after {end:,} of {len(whole):,} {unit}.{advice}")
        page |= {} if start is None else {"next_start": end}
    return page | {"warnings": warnings}


def _fitted(value: Any, room: int) -> Any:
    """As much of its start as fits. A list keeps one item at least, so that paging always moves on."""
    if isinstance(value, dict) and _size(value) > room:
        kept = list(value.items())[: room // 100]
        return {key[:80]: _fitted(item, room // len(kept)) for key, item in kept}
    if not isinstance(value, str | list):
        return value
    head = value[:room]
    fitting = bisect_right(range(1, len(head) + 1), room, key=lambda length: _size(head[:length]))
    return head[:fitting] if fitting or isinstance(head, str) else [_fitted(item, room) for item in head[:1]]
