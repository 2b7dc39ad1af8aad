"""Store a LangGraph item as a note. Existing items depend on the path and the text format, so neither may change.

The value's main text is the note's body, and the rest is YAML under the header's `langgraph` key. If YAML cannot
hold the value exactly, the whole value is a JSON block in the body.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import yaml

from memfold.errors import MemfoldError, UsageError
from memfold.markdown.header import render_value, top_level_blocks
from memfold.markdown.note import Note
from memfold.markdown.text import newline_of, with_newline

KEY = "langgraph"

_MAX_DEPTH = 6
_SAFE_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,47}")
_RESERVED_NAME = re.compile(r"index|log|memory|claude|agents|gemini|node_modules|con|prn|aux|nul|com\d|lpt\d")
_JSON_BLOCK = re.compile(r"\s*```json\n(.*)\n```\s*", re.DOTALL)
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class StoredItem(NamedTuple):
    namespace: tuple[str, ...]
    key: str
    value: dict[str, Any]
    # The fields that a query searches: None for all, False for none.
    indexed_fields: Literal[False] | list[str] | None = None


def folder_of(namespace: Sequence[str]) -> str:
    """Return a namespace's folder, with a final `/`. Labels past the sixth are joined by `.`, which no label holds."""
    labels = [*namespace[:_MAX_DEPTH], ".".join(namespace[_MAX_DEPTH:])]
    return "".join(f"{_file_name(label)}/" for label in labels if label)


def folder_of_prefix(prefix: Sequence[str]) -> str:
    """Return the folder that holds every namespace with this prefix."""
    return folder_of(prefix[:_MAX_DEPTH])


def path_of(namespace: Sequence[str], key: str) -> str:
    return f"{folder_of(namespace)}{_file_name(key)}.md"


def _file_name(text: str) -> str:
    """Return a short lower-case ASCII name, so that different texts never collide on any file system."""
    if _SAFE_NAME.fullmatch(text) and not _RESERVED_NAME.fullmatch(text):
        return text
    if re.search("[\ud800-\udfff]", text):
        raise UsageError("not-text", "a namespace label or key is not UTF-8 text. Convert it and retry.")
    slug = "-".join(re.findall("[A-Za-z0-9]+", text))[:24].lower() or "x"
    return f"{slug}~{hashlib.sha256(text.encode()).hexdigest()[:16]}"


def json_copy(value: Mapping[str, Any]) -> dict[str, Any]:
    """Copy a value as plain lists and dicts. Refuse one that JSON would alter or cannot hold."""
    try:
        copy: dict[str, Any] = json.loads(json.dumps(dict(value)))
        list(texts_in(value))  # refuses a key such as 1, which JSON would turn into text
    except (TypeError, ValueError, RecursionError) as error:
        message = f"the value is not JSON ({error}). Use text keys, and text, numbers, lists and dicts."
        raise UsageError("bad-value", message) from None
    return copy


def texts_in(value: Any) -> Iterator[str]:
    """Yield every key and scalar as text."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            if not isinstance(key, str):
                raise TypeError(f"the key {key!r} is not text")
            yield key
            yield from texts_in(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from texts_in(item)
    else:
        yield str(value)


def read(note: Note) -> StoredItem:
    with suppress(KeyError, TypeError, ValueError):
        fields = note.header.fields[KEY]
        body = note.body.replace(newline_of(note.text), "\n")
        if "value" not in fields:
            value = json.loads(block[1] if (block := _JSON_BLOCK.fullmatch(body)) else "")
        elif "body" in fields:
            value = {fields["body"]: body.removeprefix("\n").removesuffix("\n"), **fields["value"]}
        else:
            value = fields["value"]
        if isinstance(value, dict) and not note.header.problem:
            return StoredItem(tuple(map(str, fields["namespace"])), str(fields["key"]), value, fields.get("index"))
    cause = note.header.problem.message if note.header.problem else f"its `{KEY}` key or its JSON is missing or damaged"
    raise MemfoldError("bad-item", f"{note.path} is not a LangGraph item: {cause}. Repair it, or move it away.")


def render(item: StoredItem, note: Note) -> str:
    """Return the text of `note` with `item` in it. Its other header keys are kept."""
    fields: dict[str, Any] = {"namespace": list(item.namespace), "key": item.key}
    if item.indexed_fields is not None:
        fields["index"] = item.indexed_fields
    value, body = dict(item.value), ""
    if (field := _main_field(value)) is not None:
        fields["body"], body = field, f"\n{value.pop(field)}\n"
    with suppress(MemfoldError, RecursionError):
        text = _with_item(note, fields | {"value": value}, body)
        if _exact_form(read(Note(note.path, text.encode()))) == _exact_form(item):
            return text
    fields.pop("body", None)
    block = json.dumps(item.value, indent=1, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return _with_item(note, fields, f"\n```json\n{block}\n```\n")


def _exact_form(item: StoredItem) -> str:
    """Return a form for comparing items which, unlike `==`, tells 1 from 1.0 and True."""
    return json.dumps(item, sort_keys=True)


def _main_field(value: Mapping[str, Any]) -> str | None:
    """Return the key of the longest prose in a value, which becomes the note's body."""
    texts = {key: text for key, text in value.items() if isinstance(text, str) and not _NOT_TEXT.search(text)}
    prose = (key for key, text in texts.items() if key in ("text", "content") or re.search(r"\S\s+\S", text))
    return max(prose, key=lambda key: len(texts[key]), default=None)


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.Node:
        style = "|" if "\n" in text else None if render_value(text, dates=False) == text else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def _with_item(note: Note, fields: Mapping[str, Any], body: str) -> str:
    source = note.header.source
    spans = [(start, end) for key, start, end in top_level_blocks(source) if key == KEY]
    start, end = spans[0] if spans else (len(source), len(source))
    block = yaml.dump(
        {KEY: fields}, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30, explicit_end=True
    )
    header = note.text[: note.header.start] + source[:start] + block.removesuffix("...\n") + source[end:] + "---\n"
    # If the value holds carriage returns, the file must use LF, or they would be read back as line endings.
    return with_newline(header, "\n") + body if "\r" in body else with_newline(header + body, newline_of(note.text))
