"""LangGraph's filters on a value, and its conditions on a namespace."""

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from memfold.errors import UsageError

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}


def matches(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict) and any(key.startswith("$") for key in wanted):
        return all(_holds(value, name, operand) for name, operand in wanted.items())
    if isinstance(wanted, dict):
        return isinstance(value, dict) and all(matches(value.get(key), each) for key, each in wanted.items())
    if isinstance(wanted, list | tuple):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(matches, value, wanted))
    return bool(value == wanted)


def _holds(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == operand) == (name == "$eq")
    if name not in _ORDERS:
        raise UsageError("bad-filter", f"`{name}` is no filter operator. Use $eq, $ne, {', '.join(_ORDERS)}.")
    with suppress(TypeError, ValueError, OverflowError):
        return _ORDERS[name](float(value), float(operand))
    # Text that is no number, such as an ISO date, compares as text. A missing field is in no order.
    return isinstance(value, str) and isinstance(operand, str) and _ORDERS[name](value, operand)


def fits(namespace: Sequence[str], match_type: str, pattern: Sequence[str]) -> bool:
    if match_type not in ("prefix", "suffix"):
        raise UsageError("bad-filter", f"`{match_type}` is no kind of match. Use prefix or suffix.")
    labels = namespace if match_type == "prefix" else namespace[len(namespace) - len(pattern) :]
    return len(namespace) >= len(pattern) and all(
        wanted in ("*", label) for wanted, label in zip(pattern, labels, strict=False)
    )
