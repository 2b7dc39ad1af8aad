"""A note's header: where it is and what it says, even when it is TOML or is not valid YAML."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from memfold.markdown import header_forms
from memfold.markdown.scalars import Plain, resolve_plain
from memfold.markdown.text import BOM, line_at

if TYPE_CHECKING:  # it is slow to load, and a text without a header does not need it
    import yaml

MAX_BYTES = 256 * 1024
MAX_DEPTH = 64
MAX_NODES = 100_000
# The codes of two problems: a header that is read but never edited, and one that is not read at all.
TOML, UNREAD = "header-toml", "header-unread"

_OPENING = re.compile(rf"{BOM}?(?:[ \t]*\r?\n){{0,9}}---[ \t]*\r?\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*\r?(?:\n|\Z)", re.MULTILINE)
_KEY = r"""("[^"\n]*"|'[^'\n]*'|[^\s#:\-][^:\n]{0,200}):(?=\s|\Z)"""
_TOP_LEVEL_KEY = re.compile(f"^{_KEY}", re.MULTILINE)
_OPENS_WITH_KEY = re.compile(rf"(?:[ \t]*(?:#.*|\r)?\n)*+[ \t]*{_KEY}")


class Problem(NamedTuple):
    code: str
    line: int
    message: str


class OverLimitError(Exception):
    """The header is past a stated limit. The message names the limit."""


def compose(source: str) -> "yaml.Node | None":
    """The node tree of `source`, with the position of every node."""
    import yaml

    # The C composer recurses, so a source long enough to overflow its stack is measured first.
    if len(source) > 1000:
        depth = 0
        for event in yaml.parse(source, Loader=yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise OverLimitError(f"is over {MAX_DEPTH} levels deep")
    node: yaml.Node | None = yaml.compose(source, Loader=yaml.CBaseLoader)
    return node


def load(source: str) -> Any:
    """The lists, dicts and text of `source`. Unquoted scalars are `Plain`; see `typed`."""
    import yaml

    nodes = 0

    def convert(node: yaml.Node, depth: int) -> Any:
        nonlocal nodes
        nodes += 1
        if nodes > MAX_NODES:
            raise OverLimitError(f"has over {MAX_NODES:,} nodes")
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.style else Plain(node.value)
        if depth > MAX_DEPTH:
            raise OverLimitError(f"is over {MAX_DEPTH} levels deep")
        if isinstance(node, yaml.SequenceNode):
            return [convert(item, depth + 1) for item in node.value]
        if all(isinstance(key, yaml.ScalarNode) for key, _ in node.value):
            return {key.value: convert(item, depth + 1) for key, item in node.value}
        return source[node.start_mark.index : node.end_mark.index]  # a placeholder, such as {{date}}

    root = compose(source)
    return root and convert(root, 1)


def typed(tree: Any) -> Any:
    """A loaded tree with numbers, booleans and nulls resolved."""
    if isinstance(tree, dict):
        return {key: typed(item) for key, item in tree.items()}
    if isinstance(tree, list):
        return [typed(item) for item in tree]
    return resolve_plain(str(tree)) if isinstance(tree, Plain) else tree


def _says_something(text: str) -> bool:
    return bool(text.strip()) and not (isinstance(text, Plain) and text in ("~", "null", "Null", "NULL"))


def top_level_blocks(source: str) -> Iterator[tuple[str, int, int]]:
    """Each key with the span of its lines, found without YAML so that one bad line spoils only itself."""
    keys = list(_TOP_LEVEL_KEY.finditer(source))
    ends = [key.start() for key in keys[1:]] + [len(source)]
    for key, end in zip(keys, ends, strict=False):
        yield key[1].strip("\"' "), key.start(), end


def load_block(block: str) -> dict[str, Any] | None:
    import yaml

    try:
        tree = load(block)
    except yaml.YAMLError:
        return None
    return tree if isinstance(tree, dict) else None


class Header:
    """The header of `text`. A text without one has an empty header that is not `present`."""

    def __init__(self, text: str) -> None:
        self.present = False
        self.source = ""
        self.start = self.body_start = int(text.startswith(BOM))
        self.problem: Problem | None = None
        # The fields with their unquoted scalars as typed.
        self.tree: dict[str, Any] = {}
        if opening := _OPENING.match(text):
            self._read(text, opening.end())
        elif toml := header_forms.toml_header(text):
            self._read_toml(toml)
        if not self.present and not self.problem and (unread := header_forms.unread_header(text)):
            self.problem = Problem(UNREAD, line_at(text, unread[0]), f"the header {unread[1]}")

    def _read_toml(self, found: re.Match[str]) -> None:
        if len(found[1].encode()) > MAX_BYTES:
            raise OverLimitError(f"is over {MAX_BYTES // 1024} KB")
        if (tree := header_forms.toml_tree(found[1], MAX_DEPTH)) is not None:
            self.present, self.source, self.tree = True, found[1], tree
            self.start, self.body_start = found.start(1), found.end()
            self.problem = Problem(TOML, line_at(found.string, self.start) - 1, "the header is TOML, not YAML")

    @property
    def is_editable(self) -> bool:
        """Whether a key can be set. In a YAML header with a bad line, the other keys can."""
        return not self.problem or (self.present and self.problem.code != TOML)

    def _read(self, text: str, start: int) -> None:
        import yaml

        line = line_at(text, start)
        has_keys = _OPENS_WITH_KEY.match(text, start)
        closing = _CLOSING.search(text, start)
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
            tree = load(source)
        except yaml.YAMLError as error:
            if "depth" in str(getattr(error, "problem", "")):  # the scanner has a limit too, and reads ahead
                raise OverLimitError(f"is over {MAX_DEPTH} levels deep") from None
            if not has_keys:
                return  # prose between two rules
            mark = getattr(error, "problem_mark", None)
            cause = getattr(error, "problem", None) or "it holds a control character"
            line += source.count("\n", 0, min(mark.index, len(source) - 1)) if mark else 0
            self.problem = Problem("header-invalid", line, f"the header is not valid YAML ({cause})")
            tree = self._salvage(source)
        # Comments alone are a header; a heading set off by blank lines is the start of the body.
        if tree is None and not re.search(r"^\s*\n#|#.*\n\s*\n", source):
            tree = {}
        if isinstance(tree, dict):
            self.present, self.source, self.tree = True, source, tree
            self.start, self.body_start = start, closing.end()

    @staticmethod
    def _salvage(source: str) -> dict[str, Any]:
        tree: dict[str, Any] = {}
        for key, start, end in top_level_blocks(source):
            block = source[start:end]
            tree |= load_block(block) or {key: block.partition(":")[2].strip()}
        return tree

    @cached_property
    def fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = typed(self.tree)
        return fields

    @cached_property
    def _by_path(self) -> dict[str, Any]:
        """The values of the first two levels, by dotted path in lower case. A key that is so spelled wins."""
        paths = {str(key): value for key, value in self.tree.items()}
        for parent, inner in self.tree.items():
            if isinstance(inner, dict):
                paths.update((f"{parent}.{key}", value) for key, value in inner.items())
        return {path.lower(): value for path, value in paths.items()} | paths

    def texts(self, *paths: str) -> list[str]:
        """The items, as typed, at the first of these dotted paths that has any. Keys match in any case."""
        for path in paths:
            if found := self._by_path.get(path):
                items = found if isinstance(found, list) else [found]
                if texts := [item.strip() for item in items if isinstance(item, str) and _says_something(item)]:
                    return texts
        return []

    def text(self, *paths: str) -> str | None:
        return ", ".join(self.texts(*paths)) or None
