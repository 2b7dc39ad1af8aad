"""A LangGraph item as a note: where it is kept, and its text. Saved items depend on both, so neither may change.

The value's main text is the body. The rest is YAML under the header's `langgraph` key or, where a header cannot
hold it exactly, the whole value is a JSON block in the body.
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
_PLAIN = re.compile(r"[a-z0-9][a-z0-9_-]{0,47}")
_TAKEN = re.compile(r"index|log|memory|claude|agents|gemini|node_modules|con|prn|aux|nul|com\d|lpt\d")
_JSON_BLOCK = re.compile(r"\s*```json\n(.*)\n```\s*", re.DOTALL)
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Saved(NamedTuple):
    namespace: tuple[str, ...]
    key: str
    value: dict[str, Any]
    # The fields that a query searches: None for all, False for none.
    searched: Literal[False] | list[str] | None = None


def folder_of(namespace: Sequence[str]) -> str:
    """Ends in `/`. Labels past the sixth share one folder, joined by the dot that no label may hold."""
    labels = [*namespace[:_MAX_DEPTH], ".".join(namespace[_MAX_DEPTH:])]
    return "".join(f"{_name_of(label)}/" for label in labels if label)


def folder_above(prefix: Sequence[str]) -> str:
    """The folder that holds every namespace with this prefix."""
    return folder_of(prefix[:_MAX_DEPTH])


def path_of(namespace: Sequence[str], key: str) -> str:
    return f"{folder_of(namespace)}{_name_of(key)}.md"


def _name_of(text: str) -> str:
    """Short lower-case ASCII, so that no disk takes two names for one."""
    if _PLAIN.fullmatch(text) and not _TAKEN.fullmatch(text):
        return text
    if re.search("[\ud800-\udfff]", text):
        raise UsageError("not-text", "a namespace label or key is not UTF-8 text. Convert it and retry.")
    slug = "-".join(re.findall("[A-Za-z0-9]+", text))[:24].lower() or "x"
    return f"{slug}~{hashlib.sha256(text.encode()).hexdigest()[:16]}"


def as_json(value: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of plain lists and dicts. What JSON would alter or cannot hold is refused."""
    try:
        copy: dict[str, Any] = json.loads(json.dumps(dict(value)))
        list(words_of(value))  # JSON would turn a key such as 1 into text
    except (TypeError, ValueError, RecursionError) as error:
        message = f"the value is not JSON ({error}). Use text keys, and text, numbers, lists and dicts."
        raise UsageError("bad-value", message) from None
    return copy


def words_of(value: Any) -> Iterator[str]:
    """Every key and scalar, as text."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            if not isinstance(key, str):
                raise TypeError(f"the key {key!r} is not text")
            yield key
            yield from words_of(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from words_of(item)
    else:
        yield str(value)


def read(note: Note) -> Saved:
    with suppress(KeyError, TypeError, ValueError):
        own = note.header.fields[KEY]
        body = note.body.replace(newline_of(note.text), "\n")
        if "value" not in own:
            value = json.loads(block[1] if (block := _JSON_BLOCK.fullmatch(body)) else "")
        elif "body" in own:
            value = {own["body"]: body.removeprefix("\n").removesuffix("\n"), **own["value"]}
        else:
            value = own["value"]
        if isinstance(value, dict) and not note.header.problem:
            return Saved(tuple(map(str, own["namespace"])), str(own["key"]), value, own.get("index"))
    cause = note.header.problem.message if note.header.problem else f"its `{KEY}` key or its JSON is missing or damaged"
    raise MemfoldError("bad-item", f"{note.path} is not a LangGraph item: {cause}. Mend the file, or move it away.")


def written(item: Saved, note: Note) -> str:
    """The text of `note`, whose other header keys stay, with `item` in it."""
    own: dict[str, Any] = {"namespace": list(item.namespace), "key": item.key}
    if item.searched is not None:
        own["index"] = item.searched
    value, body = dict(item.value), ""
    if (field := _main_field(value)) is not None:
        own["body"], body = field, f"\n{value.pop(field)}\n"
    with suppress(MemfoldError, RecursionError):
        text = _spliced(note, own | {"value": value}, body)
        if _spelled(read(Note(note.path, text.encode()))) == _spelled(item):
            return text
    own.pop("body", None)
    block = json.dumps(item.value, indent=1, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return _spliced(note, own, f"\n```json\n{block}\n```\n")


def _spelled(item: Saved) -> str:
    """Unlike `==`, this tells 1 from 1.0 and True."""
    return json.dumps(item, sort_keys=True)


def _main_field(value: Mapping[str, Any]) -> str | None:
    texts = {key: text for key, text in value.items() if isinstance(text, str) and not _NOT_TEXT.search(text)}
    prose = (key for key, text in texts.items() if key in ("text", "content") or re.search(r"\S\s+\S", text))
    return max(prose, key=lambda key: len(texts[key]), default=None)


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.Node:
        style = "|" if "\n" in text else None if render_value(text, dates=False) == text else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def _spliced(note: Note, own: Mapping[str, Any], body: str) -> str:
    source = note.header.source
    spans = [(start, end) for key, start, end in top_level_blocks(source) if key == KEY]
    start, end = spans[0] if spans else (len(source), len(source))
    block = yaml.dump({KEY: own}, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30, explicit_end=True)
    header = note.text[: note.header.start] + source[:start] + block.removesuffix("...\n") + source[end:] + "---\n"
    # A text's own carriage returns can be told from the file's only where the file has none.
    return with_newline(header, "\n") + body if "\r" in body else with_newline(header + body, newline_of(note.text))
