"""Editing JSON, JSONC and JSON5 in place, so that comments and spacing are preserved."""

import json
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from memfold.markdown.text import line_start, newline_of

Keys = Sequence[str | int]

_GAP = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_SPACE = re.compile(r"[ \t\r\n]*")
_STRING = re.compile(r""""(?:[^"\\\n]|\\\r?.)*+"|'(?:[^'\\\n]|\\\r?.)*+'""", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|\r?\n|(.))")
_ESCAPED = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0", strict=True))
_NAME = re.compile(r"(?!\d)[\w$]+")
_NUMBER = re.compile(r"[-+]?(?:(0[xX][\da-fA-F]+)|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|Infinity|(NaN))")
_STRICT = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    value: Any
    start: int
    value_start: int
    end: int
    comma: int | None


class _Container(NamedTuple):
    opener: int
    members: list[_Member]
    closer: int

    def member(self, key: str | int) -> _Member | None:
        """Return the member with this key. If the key is repeated, the last one counts."""
        return next((member for member in reversed(self.members) if member.key == key), None)


class Json(NamedTuple):
    """A JSON dialect.

    It accepts only what the harness does, since entries in a file that it rejects would do nothing.
    """

    name: str
    comments: bool = False
    trailing_commas: bool = False
    json5: bool = False

    def read(self, text: str) -> Any:
        """Parse the text. Raise `ValueError`, with the position, if it is invalid."""
        if self._skip(text, 0) == len(text):
            return {}
        value, end = self._value(text, self._skip(text, 0))
        if (end := self._skip(text, end)) < len(text):
            raise json.JSONDecodeError("Extra text", text, end)
        return value

    def put(self, text: str, keys: Keys, value: Any) -> str:
        """Replace a value, or add it as the last member of its container."""
        newline = newline_of(text)
        if self._skip(text, 0) == len(text):
            text += newline * (bool(text.strip()) and not text.endswith("\n")) + "{}" + newline
        container = self._container_at(text, keys[:-1])
        root = self._container_at(text, ())
        step = (_indent_at(text, root.members[0].start) if root.members else "") or "  "

        def render(indent: str | None) -> str:
            """Return the value as JSON, on one line if `indent` is None."""
            lines = json.dumps(value, ensure_ascii=False, indent=None if indent is None else step).split("\n")
            return f"{newline}{indent}".join(lines)

        if old := container.member(keys[-1]):
            is_multiline = "\n" in text[old.value_start : old.end]
            return (
                text[: old.value_start]
                + render(_indent_at(text, old.start) if is_multiline else None)
                + text[old.end :]
            )

        last = container.members[-1] if container.members else None
        key = f"{json.dumps(keys[-1])}: " if isinstance(keys[-1], str) else ""
        at = len(text[: container.closer].rstrip())  # after any comment on the previous member
        outer, tail = _indent_at(text, container.opener), text[at : container.closer]
        example = container if last else root
        if example.members and "\n" not in text[example.opener : example.closer]:
            added = " " * bool(last) + key + render(None)
        else:
            indent = _indent_at(text, last.start) if last else outer + step
            added = newline + indent + key + render(indent)
            tail = tail if last or "\n" in tail else newline + outer
        if last and last.comma is None:
            return text[: last.end] + "," + text[last.end : at] + added + tail + text[container.closer :]
        return text[:at] + added + "," * bool(last) + tail + text[container.closer :]

    def drop(self, text: str, keys: Keys) -> str:
        container = self._container_at(text, keys[:-1])
        member = container.member(keys[-1])
        assert member
        before, after = text[: member.start], text[member.end :]
        if member.comma is not None:
            after = text[member.end : member.comma] + text[member.comma + 1 :]
        elif container.members[1:] and (comma := container.members[-2].comma):
            before = before[:comma] + before[comma + 1 :]
        if len(before.rstrip()) == container.opener + 1 and after.lstrip()[0] in "]}":
            return before.rstrip() + after.lstrip()
        if re.match(r"[ \t]*\r?\n", after) or before[line_start(before, len(before)) :].strip():
            return before.rstrip() + after
        return before + after.lstrip(" \t")  # keep the line break, which may end a comment

    def has_comment(self, text: str, keys: Keys) -> bool:
        """Whether this empty container has a comment in it."""
        container = self._container_at(text, keys)
        return bool(text[container.opener + 1 : container.closer].strip())

    def _container_at(self, text: str, keys: Keys) -> _Container:
        container = self._container(text, self._skip(text, 0))
        for key in keys:
            member = container.member(key)
            assert member
            container = self._container(text, member.value_start)
        return container

    def _skip(self, text: str, at: int) -> int:
        gap = (_GAP if self.comments else _SPACE).match(text, at)
        return gap.end() if gap else at

    def _container(self, text: str, opener: int) -> _Container:
        closer = "}" if text[opener] == "{" else "]"
        members: list[_Member] = []
        at = self._skip(text, opener + 1)
        while not text.startswith(closer, at):
            if members and members[-1].comma is None:
                raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)
            key, value_start = self._key(text, at) if closer == "}" else (len(members), at)
            value, end = self._value(text, value_start)
            following = self._skip(text, end)
            comma = following if text.startswith(",", following) else None
            members.append(_Member(key, value, at, value_start, end, comma))
            at = following if comma is None else self._skip(text, comma + 1)
        if members and members[-1].comma and not self.trailing_commas:
            raise json.JSONDecodeError("Trailing comma", text, members[-1].comma)
        return _Container(opener, members, at)

    def _key(self, text: str, at: int) -> tuple[str, int]:
        name = _NAME.match(text, at) if self.json5 else None
        key, end = (name[0], name.end()) if name else self._value(text, at)
        colon = self._skip(text, end)
        if not (isinstance(key, str) and text.startswith(":", colon)):
            raise json.JSONDecodeError("Expecting a key and ':'", text, at)
        return key, self._skip(text, colon + 1)

    def _value(self, text: str, at: int) -> tuple[Any, int]:
        if text.startswith(("{", "["), at):
            with suppress(ValueError):  # most of a file is plain JSON, which the standard parser reads much faster
                return _STRICT.raw_decode(text, at)
            _, members, closer = self._container(text, at)
            values = {member.key: member.value for member in members}
            return values if text[at] == "{" else list(values.values()), closer + 1
        if self.json5 and (string := _STRING.match(text, at)):
            return _ESCAPE.sub(_unescape, string[0][1:-1]), string.end()
        if self.json5 and (number := _NUMBER.match(text, at)):
            return int(number[0], 16) if number[1] else math.nan if number[2] else float(number[0]), number.end()
        return _STRICT.raw_decode(text, at)


def _unescape(escape: re.Match[str]) -> str:
    if code := escape[1] or escape[2]:
        return chr(int(code, 16))
    return _ESCAPED.get(escape[3], escape[3] or "")


def _indent_at(text: str, offset: int) -> str:
    line = text[line_start(text, offset) : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


JSON = Json("JSON")
COMMENTED_JSON = Json("JSON", comments=True)
JSONC = Json("JSONC", comments=True, trailing_commas=True)
JSON5 = Json("JSON5", comments=True, trailing_commas=True, json5=True)
