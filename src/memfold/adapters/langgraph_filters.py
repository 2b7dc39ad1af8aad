"""Apply LangGraph's value filters and namespace conditions."""

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from memfold.errors import UsageError

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}


def value_matches(value: Any, expected: Any) -> bool:
    if isinstance(expected, dict) and any(key.startswith("$") for key in expected):
        return all(_compare(value, name, operand) for name, operand in expected.items())
    if isinstance(expected, dict):
        return isinstance(value, dict) and all(value_matches(value.get(key), each) for key, each in expected.items())
    if isinstance(expected, list | tuple):
        return isinstance(value, list) and len(value) == len(expected) and all(map(value_matches, value, expected))
    return bool(value == expected)


def _compare(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == operand) == (name == "$eq")
    if name not in _COMPARISONS:
        known = ", ".join(["$eq", "$ne", *_COMPARISONS])
        raise UsageError("bad-filter", f"`{name}` is not a filter operator. Use one of: {known}.")
    with suppress(TypeError, ValueError, OverflowError):
        return _COMPARISONS[name](float(value), float(operand))
    # Other text, such as an ISO date, is compared as text. A missing field fails every comparison.
    return isinstance(value, str) and isinstance(operand, str) and _COMPARISONS[name](value, operand)


def namespace_matches(namespace: Sequence[str], match_type: str, pattern: Sequence[str]) -> bool:
    if match_type not in ("prefix", "suffix"):
        raise UsageError("bad-filter", f"`{match_type}` is not a match type. Use `prefix` or `suffix`.")
    labels = namespace if match_type == "prefix" else namespace[len(namespace) - len(pattern) :]
    return len(namespace) >= len(pattern) and all(
        expected in ("*", label) for expected, label in zip(pattern, labels, strict=False)
    )
