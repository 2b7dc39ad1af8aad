"""An exported YAML or JSON file as a source, for use offline or with any other tracker.

The records' type annotations decide how each value is read, so a text such as `007` is kept as it was written.
"""

import codecs
import difflib
import gc
import json
import re
from collections import defaultdict
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import yaml

from memfold.catalog.facets import is_abandoned, is_finished
from memfold.errors import MemfoldError
from memfold.markdown.dates import read_moment
from memfold.markdown.header import compose_yaml
from memfold.markdown.text import one_line
from memfold.notices import some_of, warn
from memfold.project.sources.keys import MentionIndex, parse_key
from memfold.project.sources.records import (
    Comment,
    Evidence,
    Finished,
    Issue,
    IssueLink,
    PullRequest,
    Record,
    Review,
    Tracker,
)

Model = TypeVar("Model", bound=Record)
# The key node and value node of each field, by its name in lower case.
_Fields = dict[str, tuple[yaml.Node, yaml.Node]]

_NULLS = ("", "~", "null", "Null", "NULL")
# Where JSON is not YAML: escaped surrogates, and characters that only JSON allows unescaped.
_JSON_ONLY = re.compile(r"\\\\|(?:\\u[dD][89a-fA-F][0-9a-fA-F]{2})+|[\x7f-\x9f\u2028\u2029\ufffe\uffff]")
# The field that a single value sets, in a record with no required field.
_SCALAR_FIELD: dict[type[Record], str] = {Comment: "body", Review: "disposition"}


class Override(Record):
    prs: list[int] = []
    areas: list[str] = []


class Export(Record):
    repository: str | None = None
    issues: list[Issue] = []
    prs: list[PullRequest] = []
    overrides: dict[str, Override] = {}


def _read_export(file: Path) -> Export:
    reader = _Reader(file)
    # Garbage collection frees nothing while the node tree grows, and makes a long file much slower.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return reader.record(reader.root(), Export, "the file")
    finally:
        if collecting:
            gc.enable()


class _Reader:
    def __init__(self, file: Path) -> None:
        self._file = file
        # An alias is read once however often it is used, so a small file cannot grow without bound.
        self._values: dict[tuple[yaml.Node, Any], Any] = {}
        self._first_lines: dict[tuple[type[Record], object], int] = {}
        self._lines: list[str] = []
        self._unknown: set[tuple[type[Record], str]] = set()

    def root(self) -> yaml.MappingNode:
        text = self._text()
        if text.lstrip().startswith("{"):
            text = _JSON_ONLY.sub(_as_yaml_escape, text)
        self._lines = text.split("\n") if " #" in text else []
        try:
            node = compose_yaml(text)
        except yaml.reader.ReaderError as error:
            raise self._error(text.encode().count(b"\n", 0, error.position) + 1, "it has a control character") from None
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            problem = f"it is not valid YAML or JSON ({getattr(error, 'problem', None) or error})"
            raise self._error(mark.line + 1 if mark else 1, problem) from None
        if not isinstance(node, yaml.MappingNode) or "issues" not in self._fields(node, "the file"):
            raise self._error(_line(node) if node else 1, "the file must have a list named `issues` at its top level")
        return node

    def _text(self) -> str:
        try:
            content = self._file.read_bytes()
        except OSError as error:
            message = f"{self._file} cannot be read: {error.strerror}. Give --source-file a YAML or JSON file."
            raise MemfoldError("bad-source-file", message) from None
        try:
            wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # as PowerShell's `>` saves
            return content.decode("utf-16" if wide else "utf-8-sig")
        except UnicodeDecodeError as error:
            raise self._error(content.count(b"\n", 0, error.start) + 1, "the text is not UTF-8") from None

    def record(self, node: yaml.Node, model: type[Model], name: str) -> Model:
        fields = model.model_fields
        required = next((field for field in fields if fields[field].is_required()), None)
        if isinstance(node, yaml.ScalarNode) and (bare := required or _SCALAR_FIELD.get(model)):
            written: _Fields = {bare: (node, node)}
        else:
            written = self._fields(node, name)
        values = {}
        for field, (label, value) in written.items():
            if field not in fields:
                self._warn_of_unknown(label, model)
            elif not _is_null(value):
                values[field] = self._value(value, fields[field].annotation, field)
        if required and values.get(required, "") == "":
            raise self._error(_line(node), f"this entry of `{name}` has no `{required}`")
        if required and model in (Issue, PullRequest):
            if first := self._first_lines.get((model, values[required])):
                raise self._error(_line(node), f"`{name}` already has {values[required]}, on line {first}")
            self._first_lines[model, values[required]] = _line(node)
        return model(**values)

    def _value(self, node: yaml.Node, kind: Any, name: str) -> Any:
        if isinstance(node, yaml.ScalarNode):
            return self._converted(node, kind, name)
        if (node, kind) not in self._values:
            self._values[node, kind] = self._converted(node, kind, name)
        return self._values[node, kind]

    def _converted(self, node: yaml.Node, kind: Any, name: str) -> Any:
        origin, inner = get_origin(kind), get_args(kind)
        if origin is list:
            return [self._value(item, inner[0], name) for item in _items(node, inner[0]) if not _is_null(item)]
        if origin is dict:
            entries = [entry for entry in self._fields(node, name).values() if not _is_null(entry[1])]
            return {self._key(label): self._value(value, inner[1], label.value) for label, value in entries}
        kind = inner[0] if inner else kind  # of `X | None`
        if issubclass(kind, Record):
            return self.record(node, kind, name)
        if not isinstance(node, yaml.ScalarNode):
            raise self._error(_line(node), f"`{name}` must be a single value; quote text that starts with [ or {{")
        if kind is int:
            if number := re.fullmatch(r"(?:#|\S+/pull/)?([0-9]{1,9})/?", node.value.strip()):
                return int(number[1])
            raise self._error(_line(node), f"`{name}` takes a pull request's number, not “{_excerpt(node)}”")
        if not node.style and (end := node.end_mark):
            rest = "".join(self._lines[end.line : end.line + 1])[end.column :]
            if re.match(r" #\w", rest):
                warn(
                    "bad-source-file",
                    f"{self._file}, line {end.line + 1}: `{name}` ends at ` #`, which starts a comment. Quote it.",
                )
        return self._key(node) if name == "identifier" else node.value

    def _fields(self, node: yaml.Node, name: str) -> _Fields:
        if not isinstance(node, yaml.MappingNode) or any(label.id != "scalar" for label, _ in node.value):
            raise self._error(_line(node), f"`{name}` must be written as `name: value` pairs")
        fields: _Fields = {}
        for label, value in node.value:
            if (field := label.value.lower()) in fields:
                raise self._error(_line(label), f"`{_excerpt(label)}` is given twice, so a `-` may be missing")
            fields[field] = label, value
        if "<<" in fields:
            for base in _items(fields.pop("<<")[1], Record):
                if (base, "<<") not in self._values:
                    self._values[base, "<<"] = {}  # in case it merges itself
                    self._values[base, "<<"] = self._fields(base, "<<")
                fields = self._values[base, "<<"] | fields
        return fields

    def _key(self, node: yaml.Node) -> str:
        try:
            return parse_key(node.value)
        except MemfoldError:
            raise self._error(_line(node), f"`{_excerpt(node)}` is not a key such as ENG-123") from None

    def _warn_of_unknown(self, label: yaml.Node, model: type[Record]) -> None:
        if (model, label.value) not in self._unknown:
            self._unknown.add((model, label.value))
            near = difflib.get_close_matches(label.value.lower(), list(model.model_fields), 1)
            hint = f"Did you mean `{near[0]}`?" if near else f"The valid fields are {', '.join(model.model_fields)}."
            warn(
                "bad-source-file",
                f"{self._file}, line {_line(label)}: `{label.value[:40]}` is not a field and was ignored. {hint}",
            )

    def _error(self, line: int, problem: str) -> MemfoldError:
        return MemfoldError("bad-source-file", f"{self._file}, line {line}: {problem}. Correct it and try again.")


def _items(node: yaml.Node, kind: type) -> list[yaml.Node]:
    """Return a node as a list. One value is a list of one, and `a, b` is a list of two labels or numbers."""
    if isinstance(node, yaml.SequenceNode):
        return list(node.value)
    if isinstance(node, yaml.ScalarNode) and kind in (str, int):
        return [yaml.ScalarNode(node.tag, part.strip(), node.start_mark) for part in node.value.split(",")]
    return [node]


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in _NULLS


def _excerpt(node: yaml.Node) -> str:
    return one_line(node.value[:40])


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def _as_yaml_escape(found: re.Match[str]) -> str:
    text = json.loads(f'"{found[0]}"').encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return "".join(f"\\U{ord(character):08x}" for character in text)


class SourceFileTracker(Tracker):
    kind = "linear_issue"

    def __init__(self, file: Path) -> None:
        self._file = file
        self._export = _read_export(file)
        self._issues = {issue.identifier: issue for issue in self._export.issues}
        self._prs = {pr.number: pr for pr in self._export.prs}
        # Either the parent or the child may state their relationship.
        self._parents = {child.identifier: issue for issue in self._export.issues for child in issue.children}
        self._children: defaultdict[str, list[Issue]] = defaultdict(list)
        for issue in self._export.issues:
            if issue.parent:
                self._children[issue.parent.identifier].append(issue)

    @cached_property
    def _mentions(self) -> MentionIndex:
        return MentionIndex(f"{pr.title or ''}\n{pr.branch or ''}\n{pr.body or ''}" for pr in self._export.prs)

    def issue(self, key: str) -> Issue:
        if not (issue := self._issues.get(key)):
            keys = some_of(list(self._issues)) or "none"
            message = f"{self._file} has no issue {key}; it has {keys}. Check the key, or add it under `issues`."
            raise MemfoldError("unknown-issue", message)
        parent = issue.parent or self._parents.get(key)
        children = {child.identifier: child for child in [*issue.children, *self._children.get(key, [])]}
        links = {
            "parent": parent and self._link(parent),
            "children": [self._link(child) for child in children.values()],
            "blocked_by": [self._link(blocker) for blocker in issue.blocked_by],
        }
        return issue.model_copy(update=links)

    def _link(self, link: IssueLink) -> IssueLink:
        """Return the link, with its missing fields filled in from the issue's own entry."""
        entry = self._issues.get(link.identifier, link)
        return IssueLink(**{field: getattr(link, field) or getattr(entry, field) for field in IssueLink.model_fields})

    def add_to(self, evidence: Evidence) -> None:
        key = evidence.issue.identifier
        override = self._export.overrides.get(key) or Override()
        mentioning = (self._export.prs[position].number for position in self._mentions.find(key))
        for number in sorted({*evidence.issue.linked_prs, *override.prs, *mentioning}):
            if number in self._prs:
                evidence.prs.append(self._prs[number])
            else:
                evidence.warnings.append(f"Pull request #{number} is linked, but is not in the source file.")
        if (typed := evidence.issue.completed_at) and not _parse_time(typed):
            evidence.warnings.append(f"`completed_at: {typed[:40]}` is not a clear date. Write it like 2026-03-31.")
        evidence.areas = list(override.areas)
        evidence.repository = self._export.repository
        if "/" in key:
            evidence.kind = "github_issue"

    def finished_since(self, day: date) -> list[Finished]:
        dated, undated = [], []
        for key, issue in self._issues.items():
            if (issue.completed_at or is_finished(issue.state)) and not is_abandoned(issue.state):
                if moment := _parse_time(issue.completed_at or issue.updated_at or ""):
                    dated.append((moment, key))
                else:
                    undated.append(key)
        if undated:
            warn(
                "bad-source-file",
                f"{self._file}: skipped {some_of(undated)}. Give each a `completed_at` such as 2026-03-31.",
            )
        dated.sort(key=lambda entry: entry[0])
        return [(key, None) for moment, key in dated if moment >= day.isoformat()]


def _parse_time(typed: str) -> str | None:
    try:
        return read_moment(typed)
    except ValueError:
        return None
