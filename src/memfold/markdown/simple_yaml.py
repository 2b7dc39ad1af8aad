"""Read the simple YAML that most headers have, several times faster than a YAML parser and without loading one.

That is keys with one-line values, and one level of list items or keys below them. Anything else is left to the parser.
"""

import re
from typing import Any

_MAX_LENGTH = 10_000

_QUOTED = r""""[^"\\\n]*+"|'[^'\n]*+'"""
_FIRST_CHARACTER = r"""[^\s\-?:,\[\]{}#&*!|>'"%@`]"""
_PLAIN = rf"{_FIRST_CHARACTER}(?:[^\n:#]++|:(?=\S)|(?<! )#)*+"
_ITEM = re.compile(rf"{_QUOTED}|{_FIRST_CHARACTER}[^\n:#?,\[\]{{}}]*+")
_LIST = rf"\[ *+(?:(?:{_ITEM.pattern}) *+(?:, *+|(?=\])))*+\]"
# The groups are the indentation, the key (empty for a list item) and the value.
_LINE = re.compile(rf"^( *+)(?:-|([A-Za-z_][\w-]{{0,99}}):)(?: ++({_PLAIN}|{_QUOTED}|{_LIST}))? *+$", re.MULTILINE)


class Unquoted(str):
    """An unquoted YAML scalar, kept as it was written, so that `title: 1.10` does not become `1.1`."""

    __slots__ = ()


def load_simple_yaml(source: str) -> dict[str, Any] | None:
    """Return what `header.load_yaml` would, or None if the source is not simple."""
    source = source.replace("\r\n", "\n")
    if len(source) > _MAX_LENGTH or not source.endswith("\n") or not source.replace("\n", "").isprintable():
        return None
    lines = _LINE.findall(source)
    if len(lines) != source.count("\n"):
        return None
    tree: dict[str, Any] = {}
    parent, shape = "", None  # the last key if it has no value yet, and the form of the lines below it
    for indentation, key, written in lines:
        if key and not indentation:
            tree[key], parent, shape = _value(written), "" if written else key, None
            continue
        if parent and not shape:
            tree[parent], shape = {} if key else [], (indentation, bool(key))
        if shape != (indentation, bool(key)):
            return None
        if key:
            tree[parent][key] = _value(written)
        else:
            tree[parent].append(_value(written))
    return tree


def _value(written: str) -> Any:
    if written.startswith("["):
        return [_value(item) for item in _ITEM.findall(written)]
    return written[1:-1] if written.startswith(('"', "'")) else Unquoted(written.rstrip())
