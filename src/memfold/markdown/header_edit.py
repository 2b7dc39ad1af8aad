"""Set and remove header keys by replacing only their own text, so that no other byte of the file changes.

Each edit is checked: the result is parsed again, and must have the old fields with only that one difference.
"""

import copy
import re
from collections.abc import Sequence
from typing import Any

from memfold.errors import MemfoldError
from memfold.markdown.header import (
    MAX_DEPTH,
    Header,
    OverLimitError,
    Value,
    compose_yaml,
    load_block,
    quote_string,
    render_field,
    render_value,
    resolve_scalars,
    top_level_blocks,
)
from memfold.markdown.syntax import MARKDOWN, Syntax
from memfold.markdown.text import line_start, newline_of, next_line_start

# The start and end of the text to replace, and its replacement.
Splice = tuple[int, int, str]

_UNSET: Any = object()


class _CannotEditError(Exception):
    """The key cannot be edited in place. The message says why."""


def parse_value(text: str) -> Value:
    """Parse the VALUE of `KEY=VALUE` as a number, boolean, null, `[list]` or "quoted text", or else as text."""
    if text.startswith("[[") or not text:
        return text
    try:
        field = load_block(f"value: {text}") or {"value": text}
    except OverLimitError as error:
        raise MemfoldError("over-limit", f"that value {error}. Simplify it.") from None
    value: Value = resolve_scalars(field.get("value"))
    # `1.10`, `a #b` and `[a] #[b]` would lose characters as YAML, so they stay text.
    return value if _is_one_delimited_value(text) or render_value(value) == text else text


def _is_one_delimited_value(text: str) -> bool:
    if text[0] + text[-1] not in ("[]", "{}", '""', "''") or not load_block(source := f"value: {text}"):
        return False
    root: Any = compose_yaml(source)
    return bool(root.value[0][1].end_mark.index == len(source))


def set_field(text: str, key: str, value: Value, syntax: Syntax = MARKDOWN) -> str:
    return _edit(text, key, value, syntax)


def unset_field(text: str, key: str, syntax: Syntax = MARKDOWN) -> str:
    return _edit(text, key, _UNSET, syntax)


def _edit(text: str, key: str, value: Value, syntax: Syntax) -> str:
    header = Header(text, syntax)
    if header.problem and not header.is_editable:
        raise _unsafe_edit(key, f"{header.problem.message} (line {header.problem.line})")
    if syntax.outlines and (header.is_bare or not header.present):
        from memfold.markdown.outliners import PROPERTY, with_property

        if not re.fullmatch(PROPERTY, f"{key}::"):
            raise _unsafe_edit(key[:80], "the name of a property is one word, without colons")
        return with_property(text, key, None if value is _UNSET else value)
    if header.is_bare:
        raise _unsafe_edit(key, "the header is not YAML")
    path = _key_path(header.fields, key)
    expected = copy.deepcopy(header.fields)
    _apply(expected, path, resolve_scalars(value))
    if repr(expected) == repr(header.fields):  # compared by repr, since True == 1
        return text
    newline = newline_of(text)
    try:
        splice = _splice_invalid if header.problem else _splice
        source = splice(header.source, path, value, newline)
        edited = _with_source(text, header, source, newline)
        result = Header(edited)
    except _CannotEditError as error:
        raise _unsafe_edit(key, str(error)) from None
    except OverLimitError as error:
        raise _unsafe_edit(key, f"the new header {error}") from None
    if value is _UNSET:
        _drop_emptied(expected, result.fields, path)
    same_body = edited[result.body_start :] == text[header.body_start :]
    if result.fields != expected or not same_body or (result.problem and not header.problem):
        raise _unsafe_edit(key, "that would change more than this key")
    return edited


def _unsafe_edit(key: str, cause: str) -> MemfoldError:
    advice = "Change the text with `memfold edit --replace`, or in an editor."
    return MemfoldError("unsafe-edit", f"cannot edit `{key}`: {cause}. {advice}")


def _key_path(fields: Any, key: str) -> list[str]:
    """Split a dotted key into its parts. An existing key is preferred, even if it has a dot or another case."""
    known = {name.lower(): name for name in fields} if isinstance(fields, dict) else {}
    if key.lower() in known:
        return [key if key in fields else known[key.lower()]]
    first, dot, rest = key.partition(".")
    if not first or key.count(".") >= MAX_DEPTH:
        raise _unsafe_edit(key[:80], f"a key is 1 to {MAX_DEPTH} names joined by dots")
    if not dot:
        return [key]
    [first] = _key_path(fields, first)
    return [first, *_key_path(fields.get(first) if known else None, rest)]


def _apply(fields: dict[str, Any], path: list[str], value: Value) -> None:
    """Make the edit in parsed fields, to give the result that the text edit must match."""
    *parents, last = path
    for parent in parents:
        if not isinstance(fields.get(parent), dict):
            if value is _UNSET:
                return
            if fields.get(parent) is not None:
                raise _unsafe_edit(".".join(path), f"`{parent}` holds a value, not keys")
            fields[parent] = {}
        fields = fields[parent]
    if value is _UNSET:
        fields.pop(last, None)
    else:
        fields[last] = value


def _drop_emptied(expected: dict[str, Any], actual: Any, path: list[str]) -> None:
    """Remove from `expected` each parent that went with its last key. A block mapping cannot be empty."""
    key, *rest = path
    if rest:
        kept = isinstance(actual, dict) and key in actual
        _drop_emptied(expected[key], actual[key] if kept else None, rest)
        if not expected[key] and not kept:
            del expected[key]


def _with_source(text: str, header: Header, source: str, newline: str) -> str:
    """Put a new header source in `text`. An emptied header is removed, unless the body would then read as one."""
    if not header.present:
        return f"{text[: header.start]}---{newline}{source}---{newline}{text[header.start :]}"
    if not source:
        without_header = text[: text.index("---")] + text[header.body_start :]
        next_header = Header(without_header)
        if not next_header.present and not next_header.problem:
            return without_header
    return text[: header.start] + source + text[header.start + len(header.source) :]


def _splice_invalid(source: str, path: list[str], value: Value, newline: str) -> str:
    """Edit only the key's own lines, in a header that is not valid YAML as a whole."""
    spans = [(start, end) for key, start, end in top_level_blocks(source) if key == path[0]]
    if len(spans) > 1:
        raise _CannotEditError("the header has it twice")
    start, end = spans[0] if spans else (len(source), len(source))
    block = source[start:end]
    if block and not load_block(block):
        if len(path) > 1 or "\n" in block.rstrip():
            raise _CannotEditError("its lines are not valid YAML")
        edited = "" if value is _UNSET else _splice("", path, value, newline)
        return source[:start] + edited + source[next_line_start(source, start) :]
    return source[:start] + _splice(block, path, value, newline) + source[end:]


def _splice(source: str, path: list[str], value: Value, newline: str) -> str:
    root = compose_yaml(source)
    if root is None and value is _UNSET:
        raise _CannotEditError("its lines are not valid YAML")
    if root is None:
        return source + _block_lines(path, value, 0, newline)
    splicer = _Splicer(source, newline, root)
    start, end, replacement = splicer.unset(root, path) if value is _UNSET else splicer.set(root, path, value)
    return source[:start] + replacement + source[end:]


def _nested(path: list[str], value: Value) -> Value:
    return {path[0]: _nested(path[1:], value)} if path else value


def _block_lines(path: list[str], value: Value, indent: int, newline: str) -> str:
    return "".join(" " * indent + line + newline for line in render_field(path[0], _nested(path[1:], value)))


class _Splicer:
    """Works out which text to replace, and with what, from the positions of the YAML nodes."""

    def __init__(self, source: str, newline: str, root: Any) -> None:
        self.source, self.newline, self.root = source, newline, root

    def set(self, mapping: Any, path: list[str], value: Value) -> Splice:
        index = self._index_of(mapping, path[0])
        if index is None:
            return self._add(mapping, path, value)
        key, old = mapping.value[index]
        if len(path) > 1 and old.id == "mapping" and not self._is_alias(key, old):
            return self.set(old, path[1:], value)
        return self._replace(key, old, _nested(path[1:], value), in_flow=bool(mapping.flow_style))

    def unset(self, mapping: Any, path: list[str]) -> Splice:
        index = self._index_of(mapping, path[0])
        if index is None:
            raise _CannotEditError("it comes from an alias")
        key, old = mapping.value[index]
        if len(path) > 1 and not self._has_only(old, path[1:]):
            return self.unset(old, path[1:])
        start, end = key.start_mark.index, self._end(key, old)
        if not mapping.flow_style:
            rest_of_line = self.source[end : next_line_start(self.source, end)]
            if "#" in rest_of_line:  # keep a comment: it may be the end of an unquoted value
                return start, end + rest_of_line.index("#"), ""
            return line_start(self.source, start), end + len(rest_of_line), ""
        if index:
            return self._end(*mapping.value[index - 1]), end, ""
        return start, mapping.value[1][0].start_mark.index if mapping.value[1:] else end, ""

    def _has_only(self, mapping: Any, path: list[str]) -> bool:
        if mapping.flow_style or len(mapping.value) > 1:
            return False
        return len(path) == 1 or self._has_only(mapping.value[0][1], path[1:])

    def _index_of(self, mapping: Any, name: str) -> int | None:
        indexes = [index for index, (key, _) in enumerate(mapping.value) if key.value == name]
        if len(indexes) > 1:
            raise _CannotEditError("the header has it twice")
        return indexes[0] if indexes else None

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
            raise _CannotEditError("it has no value")
        return colon.end()

    @staticmethod
    def _is_alias(previous: Any, node: Any) -> bool:
        """Whether `node` is an alias. PyYAML gives the anchor's node for one, so its position is earlier."""
        return bool(node.start_mark.index < previous.end_mark.index)

    def _end(self, key: Any, node: Any) -> int:
        """Return where a value's text ends. PyYAML's end of a block value includes later blanks and comments."""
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
