"""YAML 1.2 values, read and written so that text stays text."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import TypeAlias

Value: TypeAlias = "str | int | float | bool | Sequence[Value] | Mapping[str, Value] | None"

_CONSTANTS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
# A leading zero marks a postcode or an id, and would not survive as a number.
_INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]*)\.[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:\d\d)?)?")
# What some reader, YAML 1.1 ones included, takes for syntax or for another type.
_NOT_PLAIN = re.compile(
    r"""^[\s\-?:,\[\]{}#&*!|>'"%@`]|[\s:]$|:\s|\s#|^(?:yes|no|on|off|y|n|=|<<|\+?\.(?:inf|nan))$"""
    r"|^[+.]*\d[\d_:.eE+-]*$|^0[xob][\da-f_]+$|^\d{4}-\d\d?-\d\d?[Tt ]",
    re.IGNORECASE,
)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class Plain(str):
    """An unquoted scalar, kept as typed: `title: 1.10` must not become `1.1`."""

    __slots__ = ()


def resolve_plain(text: str) -> str | int | float | bool | None:
    """The value of an unquoted scalar. Dates, times and words such as `no` are text."""
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text) and math.isfinite(number := float(text)):
        return number
    return text


def quote(text: str, mark: str = '"') -> str:
    if mark == "'" and not _UNPRINTABLE.search(text):
        return "'" + text.replace("'", "''") + "'"
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def render(value: Value, *, nested: bool = False, dates: bool = True) -> str:
    """`value` on one line. With `dates`, text that spells a date is left for readers to take as one."""
    if isinstance(value, Plain) and not isinstance(resolve_plain(value), str):
        return value or "null"
    if isinstance(value, str):
        if dates and _TIMESTAMP.fullmatch(value) and not (nested and ":" in value):
            return value
        unsafe = value in _CONSTANTS or _NOT_PLAIN.search(value) or _UNPRINTABLE.search(value)
        return quote(value) if unsafe or (nested and re.search(r"[,:?\[\]{}]", value)) else value
    if isinstance(value, Mapping):
        pairs = (f"{render(key, nested=True)}: {render(item, nested=True)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, Sequence):
        return "[" + ", ".join(render(item, nested=True) for item in value) + "]"
    # YAML reads `1e+20` as a number only with a point in it.
    return re.sub(r"^(-?\d)e", r"\1.0e", json.dumps(value))


def render_field(key: str, value: Value) -> list[str]:
    """The lines of `key: value`, with mappings, and lists of them, in block style."""
    name = render(key, dates=False)
    if isinstance(value, Mapping) and value:
        return [f"{name}:", *(f"  {line}" for pair in value.items() for line in render_field(*pair))]
    if isinstance(value, list) and value and all(isinstance(item, Mapping) and item for item in value):
        items = ([line for pair in item.items() for line in render_field(*pair)] for item in value)
        return [f"{name}:", *(f"  {' ' if at else '-'} {line}" for lines in items for at, line in enumerate(lines))]
    return [f"{name}: {render(value, dates=key not in ('title', 'description', 'name'))}"]
