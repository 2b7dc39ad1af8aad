"""Set and unset header keys by splicing, so that no other byte changes.

Every splice is proved: the result is parsed, and must hold the old fields with that one difference.
"""

import copy
import re
from collections.abc import Sequence
from typing import Any

from memfold.errors import MemfoldError
from memfold.markdown import header as headers
from memfold.markdown.header import Header, OverLimitError, Value, quote_string, render_field, render_value
from memfold.markdown.text import line_start, newline_of, next_line_start

_UNSET: Any = object()


class _NoSpliceError(Exception):
    pass


def parse_value(typed_in: str) -> Value:
    """What a person means by `KEY=VALUE`: a number, boolean, null, `[list]` or "quoted text", else text."""
    if typed_in.startswith("[[") or not typed_in:
        return typed_in
    try:
        field = headers.load_block(f"value: {typed_in}") or {"value": typed_in}
    except OverLimitError as error:
        raise MemfoldError("over-limit", f"that value {error}. Simplify it.") from None
    value: Value = headers.resolve_scalars(field.get("value"))
    delimited = typed_in[0] + typed_in[-1] in ("[]", "{}", '""', "''")
    # `1.10` and `a #b` would lose characters as YAML, so they stay text.
    return value if delimited or render_value(value) == typed_in else typed_in


def set_field(text: str, key: str, value: Value) -> str:
    return _edit(text, key, value)


def unset_field(text: str, key: str) -> str:
    return _edit(text, key, _UNSET)


def _edit(text: str, key: str, value: Value) -> str:
    header = Header(text)
    if header.problem and not header.is_editable:
        raise _refusal(key, f"{header.problem.message} (line {header.problem.line})")
    path = _path_to(header.fields, key)
    expected = copy.deepcopy(header.fields)
    _apply(expected, path, headers.resolve_scalars(value))
    if repr(expected) == repr(header.fields):  # by repr, since True == 1
        return text
    newline = newline_of(text)
    try:
        splice = _splice_invalid if header.problem else _splice
        source = splice(header.source, path, value, newline)
        edited = _with_source(text, header, source, newline)
        result = Header(edited)
    except _NoSpliceError as error:
        raise _refusal(key, str(error)) from None
    except OverLimitError as error:
        raise _refusal(key, f"the new header {error}") from None
    if value is _UNSET:
        _drop_emptied(expected, result.fields, path)
    same_body = edited[result.body_start :] == text[header.body_start :]
    if result.fields != expected or not same_body or (result.problem and not header.problem):
        raise _refusal(key, "that would change more than this key")
    return edited


def _refusal(key: str, cause: str) -> MemfoldError:
    return MemfoldError("unsafe-edit", f"cannot edit `{key}`: {cause}. Use --replace, or an editor.")


def _path_to(fields: Any, key: str) -> list[str]:
    """Split a dotted key, preferring keys that exist: with a dot in them, or in another letter case."""
    known = {name.lower(): name for name in fields} if isinstance(fields, dict) else {}
    if key.lower() in known:
        return [key if key in fields else known[key.lower()]]
    first, dot, rest = key.partition(".")
    if not first or key.count(".") >= headers.MAX_DEPTH:
        raise _refusal(key[:80], f"a key is 1 to {headers.MAX_DEPTH} names joined by dots")
    if not dot:
        return [key]
    [first] = _path_to(fields, first)
    return [first, *_path_to(fields.get(first) if known else None, rest)]


def _apply(fields: dict[str, Any], path: list[str], value: Value) -> None:
    *parents, last = path
    for parent in parents:
        if not isinstance(fields.get(parent), dict):
            if value is _UNSET:
                return
            if fields.get(parent) is not None:
                raise _refusal(".".join(path), f"`{parent}` holds a value, not keys")
            fields[parent] = {}
        fields = fields[parent]
    if value is _UNSET:
        fields.pop(last, None)
    else:
        fields[last] = value


def _drop_emptied(expected: dict[str, Any], actual: Any, path: list[str]) -> None:
    """A block mapping cannot be empty, so it leaves with its last key."""
    key, *rest = path
    if rest:
        kept = isinstance(actual, dict) and key in actual
        _drop_emptied(expected[key], actual[key] if kept else None, rest)
        if not expected[key] and not kept:
            del expected[key]


def _with_source(text: str, header: Header, source: str, newline: str) -> str:
    if not header.present:
        return f"{text[: header.start]}---{newline}{source}---{newline}{text[header.start :]}"
    if not source:
        bare = text[: text.index("---")] + text[header.body_start :]
        uncovered = Header(bare)
        if not uncovered.present and not uncovered.problem:
            return bare
    return text[: header.start] + source + text[header.start + len(header.source) :]


def _splice_invalid(source: str, path: list[str], value: Value, newline: str) -> str:
    """In a header that is not YAML as a whole, edit the key's own lines."""
    spans = [(start, end) for key, start, end in headers.top_level_blocks(source) if key == path[0]]
    if len(spans) > 1:
        raise _NoSpliceError("the header has it twice")
    start, end = spans[0] if spans else (len(source), len(source))
    block = source[start:end]
    if block and not headers.load_block(block):
        if len(path) > 1 or "\n" in block.rstrip():
            raise _NoSpliceError("its lines are not valid YAML")
        edited = "" if value is _UNSET else _splice("", path, value, newline)
        return source[:start] + edited + source[next_line_start(source, start) :]
    return source[:start] + _splice(block, path, value, newline) + source[end:]


def _splice(source: str, path: list[str], value: Value, newline: str) -> str:
    root = headers.compose_yaml(source)
    if root is None and value is _UNSET:
        raise _NoSpliceError("its lines are not valid YAML")
    if root is None:
        return source + _block_lines(path, value, 0, newline)
    splicer = _Splicer(source, newline, root)
    start, end, replacement = splicer.unset(root, path) if value is _UNSET else splicer.set(root, path, value)
    return source[:start] + replacement + source[end:]


def _nested(path: list[str], value: Value) -> Value:
    return {path[0]: _nested(path[1:], value)} if path else value


def _block_lines(path: list[str], value: Value, indent: int, newline: str) -> str:
    return "".join(" " * indent + line + newline for line in render_field(path[0], _nested(path[1:], value)))


Splice = tuple[int, int, str]


class _Splicer:
    """Finds the span to replace, and its replacement, from the composer's marks."""

    def __init__(self, source: str, newline: str, root: Any) -> None:
        self.source, self.newline, self.root = source, newline, root

    def set(self, mapping: Any, path: list[str], value: Value) -> Splice:
        position = self._position(mapping, path[0])
        if position is None:
            return self._add(mapping, path, value)
        key, old = mapping.value[position]
        if len(path) > 1 and old.id == "mapping" and not self._is_alias(key, old):
            return self.set(old, path[1:], value)
        return self._replace(key, old, _nested(path[1:], value), in_flow=bool(mapping.flow_style))

    def unset(self, mapping: Any, path: list[str]) -> Splice:
        position = self._position(mapping, path[0])
        if position is None:
            raise _NoSpliceError("it comes from an alias")
        key, old = mapping.value[position]
        if len(path) > 1 and not self._holds_only(old, path[1:]):
            return self.unset(old, path[1:])
        start, end = key.start_mark.index, self._end(key, old)
        if not mapping.flow_style:
            rest_of_line = self.source[end : next_line_start(self.source, end)]
            if "#" in rest_of_line:  # a comment, or the tail of a value that YAML cut: it stays
                return start, end + rest_of_line.index("#"), ""
            return line_start(self.source, start), end + len(rest_of_line), ""
        if position:
            return self._end(*mapping.value[position - 1]), end, ""
        return start, mapping.value[1][0].start_mark.index if mapping.value[1:] else end, ""

    def _holds_only(self, mapping: Any, path: list[str]) -> bool:
        if mapping.flow_style or len(mapping.value) > 1:
            return False
        return len(path) == 1 or self._holds_only(mapping.value[0][1], path[1:])

    def _position(self, mapping: Any, name: str) -> int | None:
        positions = [position for position, (key, _) in enumerate(mapping.value) if key.value == name]
        if len(positions) > 1:
            raise _NoSpliceError("the header has it twice")
        return positions[0] if positions else None

    def _add(self, mapping: Any, path: list[str], value: Value) -> Splice:
        if mapping.flow_style:
            pair = render_value(_nested(path, value))[1:-1]
            at = self._end(*mapping.value[-1]) if mapping.value else mapping.end_mark.index - 1
            return at, at, f", {pair}" if mapping.value else pair
        last = self._end(*mapping.value[-1])
        at = len(self.source) if mapping is self.root else next_line_start(self.source, last)
        return at, at, _block_lines(path, value, mapping.value[0][0].start_mark.column, self.newline)

    def _replace(self, key: Any, old: Any, value: Value, *, in_flow: bool) -> Splice:
        after_colon, end = self._after_colon(key), self._end(key, old)
        is_block = old.id != "scalar" and not old.flow_style and not self._is_alias(key, old)
        if is_block and old.id == "sequence" and isinstance(value, list) and value:
            indent = self.newline + " " * old.start_mark.column
            return old.start_mark.index, end, indent.join(f"- {render_value(item)}" for item in value)
        first, *more = [f": {render_value(value, nested=True)}"] if in_flow else render_field(key.value, value)
        written = first.removeprefix(render_value(key.value, dates=False))[2:]
        if isinstance(value, str) and getattr(old, "style", None) in ("'", '"'):
            written = quote_string(value, old.style)
        below = "".join(self.newline + " " * key.start_mark.column + line for line in more)
        rest_of_line = self.source[after_colon : next_line_start(self.source, after_colon)].rstrip("\r\n")
        if is_block or end == after_colon:
            comment = rest_of_line if rest_of_line.lstrip().startswith("#") else ""
            end = max(end, after_colon + len(comment))
            return after_colon, end, f" {written}".rstrip() + comment + below
        gap = len(rest_of_line) - len(rest_of_line.lstrip())
        if gap and written:
            return after_colon + gap, end, written
        return after_colon, end, f" {written}".rstrip() + below

    def _after_colon(self, key: Any) -> int:
        colon = re.compile(r"\s*:").match(self.source, key.end_mark.index)
        if not colon:
            raise _NoSpliceError("it has no value")
        return colon.end()

    @staticmethod
    def _is_alias(previous: Any, node: Any) -> bool:
        """An alias is composed as its anchor's node, whose marks lie further up."""
        return bool(node.start_mark.index < previous.end_mark.index)

    def _end(self, key: Any, node: Any) -> int:
        """Where a value's own text ends. The marks of block values run on over blank lines and comments."""
        if self._is_alias(key, node):
            return self._alias_end(key.end_mark.index)
        if node.id == "scalar" or node.flow_style:
            text = self.source[node.start_mark.index : node.end_mark.index]
            return int(node.start_mark.index + len(text.rstrip()))
        if node.id == "mapping":
            return self._end(*node.value[-1])
        return self._sequence_end(key, node.value)

    def _sequence_end(self, key: Any, items: Sequence[Any]) -> int:
        end: int = key.end_mark.index
        for item in items:
            end = self._alias_end(end) if item.start_mark.index < end else self._end(key, item)
        return end

    def _alias_end(self, after: int) -> int:
        alias = re.compile(r"\*[^\s,\]}]+").search(self.source, after)
        return alias.end() if alias else after
