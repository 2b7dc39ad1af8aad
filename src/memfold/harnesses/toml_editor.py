"""Editing TOML one statement at a time, so that comments and spacing are preserved.

tomlkit attaches a comment to the table above it. Given the whole file, it would insert a new table between a comment
and the table that it describes, and later delete the comment along with ours.
"""

import tomllib
from collections.abc import Iterator
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

import tomlkit

from memfold.harnesses.json_editor import Keys
from memfold.markdown.text import newline_of, with_newline


class _Statement(NamedTuple):
    """A table header, or a key and its value. `keys` is the path from the root, and `table` is the enclosing table."""

    keys: tuple[str, ...]
    table: tuple[str, ...]
    start: int
    end: int

    @property
    def is_header(self) -> bool:
        return self.keys == self.table


class Toml:
    name = "TOML"

    def read(self, text: str) -> Any:
        return tomllib.loads(text, parse_float=str)  # as text, so that `nan` equals itself

    def put(self, text: str, keys: Keys, value: Any) -> str:
        statements, newline = list(_statements(text)), newline_of(text)
        if containing := _statement_containing(statements, keys):
            return _edit_statement(text, containing, keys, value)
        if isinstance(value, dict):
            at, lead = len(text), newline * bool(text)
            added = lead + tomlkit.dumps(reduce(lambda inner, key: {str(key): inner}, reversed(keys), value))
        else:
            last = [each for each in statements if _is_under(each.keys, keys[:-1]) and _is_under(keys, each.table)][-1]
            at, added = last.end, f"{'.'.join(map(str, keys[len(last.table) :]))} = {tomlkit.item(value).as_string()}\n"
        lead = newline * (at > 0 and text[at - 1] != "\n")
        return text[:at] + lead + with_newline(added, newline) + text[at:]

    def drop(self, text: str, keys: Keys) -> str:
        statements, newline = list(_statements(text)), newline_of(text)
        for statement in reversed([each for each in statements if _is_under(each.keys, keys)]):
            before = text[: statement.start]
            if statement.is_header and before.endswith(newline * 2):
                before = before.removesuffix(newline)
            text = before + text[statement.end :]
        containing = _statement_containing(statements, keys[:-1])
        return _edit_statement(text, containing, keys, None) if containing else text

    def has_comment(self, text: str, keys: Keys) -> bool:
        return any("#" in text[each.start : each.end] for each in _statements(text) if each.keys == tuple(keys))


def _is_under(keys: Keys, outer: Keys) -> bool:
    return tuple(keys[: len(outer)]) == tuple(outer)


def _statement_containing(statements: list[_Statement], keys: Keys) -> _Statement | None:
    """Return the statement whose value is at `keys`, or is an inline table that contains it."""
    return next((each for each in statements if not each.is_header and _is_under(keys, each.keys)), None)


def _edit_statement(text: str, statement: _Statement, keys: Keys, value: Any) -> str:
    document = tomlkit.parse(text[statement.start : statement.end])
    table: Any = reduce(getitem, keys[len(statement.table) : -1], document)  # type: ignore[arg-type]
    if value is None:
        del table[keys[-1]]
    else:
        table[keys[-1]] = value
    return text[: statement.start] + document.as_string() + text[statement.end :]


def _statements(text: str) -> Iterator[_Statement]:
    """Yield the statements. Each ends at the first line break where it parses."""
    table: tuple[str, ...] = ()
    start = end = 0
    for line in text.split("\n"):
        end = min(end + len(line) + 1, len(text))
        source = text[start:end]
        try:
            parsed = tomllib.loads(source)
        except tomllib.TOMLDecodeError:
            continue
        if source.lstrip().startswith("["):
            table = _only_path(parsed)
            yield _Statement(table, table, start, end)
        elif parsed:
            yield _Statement(table + _key_of(source), table, start, end)
        start = end


def _key_of(source: str) -> tuple[str, ...]:
    """Return a statement's key. A quoted key may itself contain `=`."""
    at = source.index("=")
    while True:
        try:
            return _only_path(tomllib.loads(f"{source[:at]}= 0"))
        except tomllib.TOMLDecodeError:
            at = source.index("=", at + 1)


def _only_path(value: Any) -> tuple[str, ...]:
    if not (isinstance(value, dict) and value):
        return ()
    [(key, inner)] = value.items()
    return (key, *_only_path(inner))


TOML = Toml()
