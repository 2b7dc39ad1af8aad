"""A note's header (its front matter): finding it, reading its fields, and writing a new one.

Values follow YAML 1.2, so `no` and `2031-03-04` are text. A TOML header is read too, as are the good lines of a header
that is not valid YAML. `header_edit` changes an existing header.
"""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, time
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from memfold.markdown.simple_yaml import Unquoted, load_simple_yaml
from memfold.markdown.syntax import MARKDOWN, Syntax
from memfold.markdown.text import BOM, line_at

if TYPE_CHECKING:  # it is slow to load, and most headers do not need it
    import yaml

Value: TypeAlias = "str | int | float | bool | Sequence[Value] | Mapping[str, Value] | None"

MAX_BYTES = 256 * 1024
MAX_DEPTH = 64
MAX_NODES = 100_000
_MAX_ALIASED_BYTES = 4 * MAX_BYTES
# Problem codes: a TOML header is read but never edited, and an unreadable one is neither.
TOML, UNREADABLE = "header-toml", "header-unread"

_OPENING = re.compile(rf"{BOM}?(?:[ \t]*\r?\n){{0,9}}---[ \t]*\r?\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*\r?(?:\n|\Z)", re.MULTILINE)
_KEY = r"""("[^"\n]*"|'[^'\n]*'|[^\s#:\-][^:\n]{0,200}):(?=\s|\Z)"""
_TOP_LEVEL_KEY = re.compile(f"^{_KEY}", re.MULTILINE)
_STARTS_WITH_KEY = re.compile(rf"(?:[ \t]*(?:#.*|\r)?\n)*+[ \t]*{_KEY}")
# These two are compiled on first use, since most notes have a YAML header or none.
_TOML_HEADER = r"(?ms)\ufeff?(?:[ \t]*\r?\n){0,9}\+\+\+[ \t]*\r?\n(.*?)^\+\+\+[ \t]*\r?(?:\n|\Z)"
_MALFORMED_HEADER = r"""(?x)
    (?P<above> (?: [\s\ufeff]++ | <!--(?s:.*?)--> | %%(?s:.*?)%% | (?:%YAML|<{7}\ ) [^\r\n]* )*+ )
    (?P<fence> (?: -{3,} | \+{3,} | ;{3} | [—–]+-* ) [ \t]*+ (?: [a-z]+ | \#[^\r\n]*+ )? ) [ \t]* (?P<end>\r\n?|\n)
    (?: \s++ | \#[^\r\n]* | \{ )*+
    ["']? [^\W\d][\w.-]*+ ["']? [ \t]* [:=] (?!//)
"""

_CONSTANTS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
# Digits with a leading zero, as in a postcode, stay text: a number would lose the zero.
_INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]*)\.[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:\d\d)?)?")
# Text that some YAML parser, including those for YAML 1.1, would read as syntax or as another type.
_NEEDS_QUOTES = re.compile(
    r"""^[\s\-?:,\[\]{}#&*!|>'"%@`]|[\s:]$|:\s|\s#|^(?:yes|no|on|off|y|n|=|<<|\+?\.(?:inf|nan))$"""
    r"|^[+.]*\d[\d_:.eE+-]*$|^0[xob][\da-f_]+$|^\d{4}-\d\d?-\d\d?[Tt ]",
    re.IGNORECASE,
)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class Problem(NamedTuple):
    """Why a header is not valid YAML at the top of its file. `line` counts from 1."""

    code: str
    line: int
    message: str


class OverLimitError(Exception):
    """A header is too large or too deeply nested. The message completes "the header …"."""


class Header:
    """The header of a text. If the text has none, the header is empty and `present` is false.

    `source` is the text between the delimiter lines, and starts at offset `start`. `tree` holds the fields with every
    scalar as text, and `fields` holds them with numbers, booleans and nulls converted. A header that
    `is_bare` has no delimiter lines, and is in the layout's own `syntax`.
    """

    def __init__(self, text: str, syntax: Syntax = MARKDOWN) -> None:
        self.present = self.is_bare = False
        self.source = ""
        self.start = self.body_start = int(text.startswith(BOM))
        self.problem: Problem | None = None
        self.tree: dict[str, Any] = {}
        if opening := _OPENING.match(text):
            self._read_yaml(text, opening.end())
        elif "+++" in text[:200] and (toml := re.match(_TOML_HEADER, text)):
            self._read_toml(toml)
        elif syntax.outlines:
            self._read_properties(text)
        elif syntax.field_line:
            self._read_field_lines(text, syntax.field_line)
        if not self.present and not self.problem:
            self.problem = _find_unreadable_header(text)

    @property
    def is_editable(self) -> bool:
        """Whether a key can be set. In a YAML header with an invalid line, the other keys can be."""
        return not self.problem or (self.present and self.problem.code != TOML)

    @cached_property
    def fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = resolve_scalars(self.tree)
        return fields

    def texts(self, *paths: str) -> list[str]:
        """Return the non-empty values, as written, of the first dotted path that has any. Keys match in any case."""
        for path in paths:
            if found := self._by_path.get(path):
                items = found if isinstance(found, list) else [found]
                if texts := [item.strip() for item in items if isinstance(item, str) and not _is_empty(item)]:
                    return texts
        return []

    def text(self, *paths: str) -> str | None:
        """Return the values that `texts` finds, joined by commas."""
        if self._by_path.keys().isdisjoint(paths):  # most of the keys that are asked for are absent
            return None
        return ", ".join(self.texts(*paths)) or None

    @cached_property
    def _by_path(self) -> dict[str, Any]:
        """The values of the top two levels by dotted path, both as written and in lower case. The written form wins."""
        paths = {str(key): value for key, value in self.tree.items()}
        for parent, inner in self.tree.items():
            if isinstance(inner, dict):
                paths.update((f"{parent}.{key}", value) for key, value in inner.items())
        if self.is_bare:  # in the name of a property, `-` and `_` are the same
            paths = {path.replace("-", "_"): value for path, value in paths.items()} | paths
        return {path.lower(): value for path, value in paths.items()} | paths

    def _read_yaml(self, text: str, start: int) -> None:
        closing = _CLOSING.search(text, start)
        if closing and (tree := load_simple_yaml(source := text[start : closing.start()])):
            self.present, self.source, self.tree = True, source, tree
            self.start, self.body_start = start, closing.end()
        else:
            self._read_any_yaml(text, start, closing)

    def _read_any_yaml(self, text: str, start: int, closing: re.Match[str] | None) -> None:
        import yaml

        line = line_at(text, start)
        has_keys = _STARTS_WITH_KEY.match(text, start)
        if not closing:
            if has_keys:
                self.problem = Problem("header-unclosed", line - 1, "the header has no closing `---` line")
            return
        source = text[start : closing.start()]
        if len(source.encode()) > MAX_BYTES:
            if has_keys:
                raise OverLimitError(f"is over {MAX_BYTES // 1024} KB")
            return
        try:
            tree = load_yaml(source)
        except yaml.YAMLError as error:
            # The YAML scanner reads ahead, so it can reach its own depth limit before we reach ours.
            if "depth" in str(getattr(error, "problem", "")):
                raise OverLimitError(f"is over {MAX_DEPTH} levels deep") from None
            if not has_keys:
                return  # prose between two horizontal rules
            mark = getattr(error, "problem_mark", None)
            cause = getattr(error, "problem", None) or "it holds a control character"
            line += source.count("\n", 0, min(mark.index, len(source) - 1)) if mark else 0
            self.problem = Problem("header-invalid", line, f"the header is not valid YAML ({cause})")
            tree = _load_key_by_key(source)
        # YAML comments alone make an empty header. But a `#` line beside a blank line is a Markdown heading.
        if tree is None and not re.search(r"\A\s*\n#|(?m:^)[ \t]*#.*\n\s*\n", source):
            tree = {}
        if isinstance(tree, dict):
            self.present, self.source, self.tree = True, source, tree
            self.start, self.body_start = start, closing.end()

    def _read_properties(self, text: str) -> None:
        from memfold.markdown import outliners

        if span := outliners.page_properties(text):
            self._set_bare(text, *span, outliners.read_properties(text[slice(*span)]))

    def _read_field_lines(self, text: str, pattern: str) -> None:
        line, end, tree = re.compile(rf"(?:{pattern})\r?(?:\n|\Z)"), self.start, dict[str, str]()
        while end < len(text) and (found := line.match(text, end)):
            tree |= {found["key"]: found["value"].strip()} if found["key"] else {}
            end = found.end()
        if end > self.start:
            self._set_bare(text, self.start, end, tree)

    def _set_bare(self, text: str, start: int, end: int, tree: dict[str, Any]) -> None:
        self.present = self.is_bare = True
        self.source, self.start, self.body_start = text[start:end], start, end
        self.tree = {key: Unquoted(value) if isinstance(value, str) else value for key, value in tree.items()}

    def _read_toml(self, found: re.Match[str]) -> None:
        if len(found[1].encode()) > MAX_BYTES:
            raise OverLimitError(f"is over {MAX_BYTES // 1024} KB")
        if (tree := _load_toml(found[1])) is not None:
            self.present, self.source, self.tree = True, found[1], tree
            self.start, self.body_start = found.start(1), found.end()
            self.problem = Problem(TOML, line_at(found.string, self.start) - 1, "the header is TOML, not YAML")


def _is_empty(value: str) -> bool:
    return not value.strip() or (isinstance(value, Unquoted) and value in ("~", "null", "Null", "NULL"))


def _find_unreadable_header(text: str) -> Problem | None:
    """Detect text that was meant as a header but cannot be read as one, so that no edit adds a second header."""
    if _starts_with_json(text):
        return Problem(UNREADABLE, 1, "the header is JSON, not YAML")
    if not (found := re.match(_MALFORMED_HEADER, text)):
        return None
    if found["end"] == "\r":
        cause = "has lines that end in CR alone"
    elif found["fence"].startswith("+"):
        cause = "is not valid TOML between two `+++` lines at the top"
    elif found["fence"].rstrip() != "---":
        cause = "does not open with a line of just `---`"
    elif found["above"].removeprefix(BOM):
        cause = "is not at the very start of the file"
    else:
        cause = "is not a set of `key: value` lines"
    return Problem(UNREADABLE, line_at(text, found.start("fence")), f"the header {cause}")


def _starts_with_json(text: str) -> bool:
    """Whether a JSON object is followed by other text. A file of JSON alone, or of JSON lines, has no header."""
    if not (opening := re.match(r'[\s\ufeff]*+(?=\{\s*")', text)):
        return False
    try:
        _, end = json.JSONDecoder().raw_decode(text, opening.end())
    except (ValueError, RecursionError):
        return False
    return bool(re.compile(r"[ \t]*[\r\n]\s*+[^{]").match(text, end))


# Reading values


def compose_yaml(source: str) -> "yaml.Node | None":
    """Parse YAML into nodes, each of which knows its position in `source`."""
    import yaml

    # The C composer recurses, so check the depth first if the source is long enough to overflow its stack.
    if len(source) > 1000:
        depth = 0
        for event in yaml.parse(source, Loader=yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise OverLimitError(f"is over {MAX_DEPTH} levels deep")
    node: yaml.Node | None = yaml.compose(source, Loader=yaml.CBaseLoader)
    return node


def load_yaml(source: str) -> Any:
    """Parse YAML into lists, dicts and strings. `resolve_scalars` converts the `Unquoted` strings."""
    import yaml

    nodes = characters = 0

    def convert(node: yaml.Node, depth: int) -> Any:
        nonlocal nodes, characters
        nodes += 1
        if nodes > MAX_NODES:
            raise OverLimitError(f"has over {MAX_NODES:,} nodes")
        if isinstance(node, yaml.ScalarNode):
            characters += len(node.value)
            if characters > len(source) + _MAX_ALIASED_BYTES:
                raise OverLimitError(f"repeats over {_MAX_ALIASED_BYTES // 1024} KB of text through aliases")
            return node.value if node.style else Unquoted(node.value)
        if depth > MAX_DEPTH:
            raise OverLimitError(f"is over {MAX_DEPTH} levels deep")
        if isinstance(node, yaml.SequenceNode):
            return [convert(item, depth + 1) for item in node.value]
        if all(isinstance(key, yaml.ScalarNode) for key, _ in node.value):
            return {key.value: convert(item, depth + 1) for key, item in node.value}
        return source[node.start_mark.index : node.end_mark.index]  # a template placeholder, such as {{date}}

    root = compose_yaml(source)
    return root and convert(root, 1)


def load_block(block: str) -> dict[str, Any] | None:
    """Parse the lines of one key. Return None if they are not a valid YAML mapping."""
    import yaml

    try:
        tree = load_yaml(block)
    except yaml.YAMLError:
        return None
    return tree if isinstance(tree, dict) else None


def top_level_blocks(source: str) -> Iterator[tuple[str, int, int]]:
    """Yield each top-level key with the start and end of its lines. This also works on invalid YAML."""
    keys = list(_TOP_LEVEL_KEY.finditer(source))
    ends = [key.start() for key in keys[1:]] + [len(source)]
    for key, end in zip(keys, ends, strict=False):
        yield key[1].strip("\"' "), key.start(), end


def _load_key_by_key(source: str) -> dict[str, Any]:
    """Read an invalid header. A key whose own lines are invalid gets them as its text."""
    tree: dict[str, Any] = {}
    for key, start, end in top_level_blocks(source):
        block = source[start:end]
        tree |= load_block(block) or {key: block.partition(":")[2].strip()}
    return tree


def _load_toml(source: str) -> dict[str, Any] | None:
    """Parse TOML into the form that `load_yaml` gives. Return None if it is invalid or too deeply nested."""
    import tomllib

    def convert(value: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise RecursionError
        if isinstance(value, dict):
            return {key: convert(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [convert(item, depth + 1) for item in value]
        if isinstance(value, date | time):
            return Unquoted(value.isoformat())
        return value if isinstance(value, str) else Unquoted(str(value).lower())

    try:
        tree: dict[str, Any] = convert(tomllib.loads(source), 0)
    except (ValueError, RecursionError):
        return None
    return tree


def resolve_scalars(tree: Any) -> Any:
    """Return a loaded tree with its unquoted numbers, booleans and nulls converted."""
    if isinstance(tree, dict):
        return {key: resolve_scalars(item) for key, item in tree.items()}
    if isinstance(tree, list):
        return [resolve_scalars(item) for item in tree]
    return _resolve_scalar(str(tree)) if isinstance(tree, Unquoted) else tree


def _resolve_scalar(text: str) -> str | int | float | bool | None:
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text) and math.isfinite(number := float(text)):
        return number
    return text


# Writing values


def render_header(fields: Mapping[str, Value], syntax: Syntax = MARKDOWN) -> str:
    """Return a new header with the fields that are not None, or "" if there are none."""
    if syntax.outlines:
        from memfold.markdown.outliners import render_properties

        return render_properties(fields)
    lines = [line for key, value in _without_nones(fields).items() for line in render_field(key, value)]
    return "\n".join(["---", *lines, "---", ""]) if lines else ""


def _without_nones(fields: Mapping[str, Value]) -> dict[str, Value]:
    return {
        key: _without_nones(value) if isinstance(value, Mapping) else value
        for key, value in fields.items()
        if value is not None
    }


def render_field(key: str, value: Value) -> list[str]:
    """Return the lines of `key: value`. Mappings, and lists of mappings, are written in block style."""
    name = render_value(key, dates=False)
    if isinstance(value, Mapping) and value:
        return [f"{name}:", *(f"  {line}" for pair in value.items() for line in render_field(*pair))]
    if isinstance(value, list) and value and all(isinstance(item, Mapping) and item for item in value):
        items = ([line for pair in item.items() for line in render_field(*pair)] for item in value)
        return [f"{name}:", *(f"  {' ' if at else '-'} {line}" for lines in items for at, line in enumerate(lines))]
    return [f"{name}: {render_value(value, dates=key not in ('title', 'description', 'name'))}"]


def render_value(value: Value, *, nested: bool = False, dates: bool = True) -> str:
    """Return a value as one line of YAML, quoted where needed so that text is read back as text.

    `nested` means that it stands inside `[]` or `{}`. With `dates`, an ISO date stays unquoted, so that other tools
    read it as a date.
    """
    if isinstance(value, Unquoted) and not isinstance(_resolve_scalar(value), str):
        return value or "null"
    if isinstance(value, str):
        if dates and _TIMESTAMP.fullmatch(value) and not (nested and ":" in value):
            return value
        unsafe = value in _CONSTANTS or _NEEDS_QUOTES.search(value) or _UNPRINTABLE.search(value)
        return quote_string(value) if unsafe or (nested and re.search(r"[,:?\[\]{}]", value)) else value
    if isinstance(value, Mapping):
        pairs = (f"{render_value(key, nested=True)}: {render_value(item, nested=True)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, Sequence):
        return "[" + ", ".join(render_value(item, nested=True) for item in value) + "]"
    # YAML reads `1e+20` as a number only if it has a decimal point.
    return re.sub(r"^(-?\d)e", r"\1.0e", json.dumps(value))


def quote_string(text: str, mark: str = '"') -> str:
    """Return a quoted YAML string. Text that needs an escape always gets double quotes."""
    if mark == "'" and not _UNPRINTABLE.search(text):
        return "'" + text.replace("'", "''") + "'"
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))
