"""Check a Python caller's arguments against the declared types. The other front ends convert theirs from text."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cache
from numbers import Integral
from typing import Annotated, Any, get_args, get_origin

from memfold.errors import UsageError

_WORDS = {
    str: "text",
    int: "a whole number",
    bool: "True or False",
    date: "a date",
    os.PathLike: "a path",
    Sequence: "a list of texts",
    Mapping: "a mapping of texts to JSON values or dates",
}
_signature = cache(inspect.signature)


def require_types(function: Callable[..., object], /, *arguments: object, **options: object) -> None:
    """Raise `UsageError` for a value of the wrong type. An unknown or missing argument is Python's own `TypeError`."""
    for name, value in _signature(function).bind(*arguments, **options).arguments.items():
        types = _types_of(function, name)
        if not any(_is_of(each, value) for each in types):
            wanted = " or ".join(_WORDS[each] for each in types if each in _WORDS)
            given = "None" if value is None else f"this {type(value).__name__}"
            raise UsageError("bad-usage", f"`{name}` must be {wanted}, not {given}.")


@cache
def _types_of(function: Callable[..., object], name: str) -> list[type]:
    declared = _signature(function).parameters[name].annotation
    declared = get_args(declared)[0] if get_origin(declared) is Annotated else declared
    return [get_origin(each) or each for each in get_args(declared) or [declared]]


def _is_of(kind: Any, value: Any) -> bool:
    if kind is int:
        return isinstance(value, Integral) and not isinstance(value, bool)
    if not isinstance(value, kind):
        return False
    if kind is Sequence:
        return not isinstance(value, bytes | bytearray) and all(isinstance(item, str) for item in value)
    if kind is os.PathLike:
        return isinstance(os.fspath(value), str)
    return kind is not Mapping or _is_data(value)


def _is_data(value: object) -> bool:
    if isinstance(value, Mapping):
        return all(isinstance(key, str) and _is_data(item) for key, item in value.items())
    if isinstance(value, list | tuple):
        return all(map(_is_data, value))
    return value is None or isinstance(value, str | int | float | date)
