"""Notes in which memfold manages one marked block and some header keys. The rest belongs to the user."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from memfold.errors import MemfoldError
from memfold.markdown.header import render_header
from memfold.markdown.header_edit import set_field, unset_field
from memfold.markdown.note import Note, editable_text
from memfold.markdown.text import newline_of, with_newline
from memfold.okf.project_memory import NAMESPACE

_ANY_MARKER = re.compile(r"<(?=!--\s*(?:BEGIN|END) OPENSYMPHONY)", re.IGNORECASE)


class ManagedBlock(NamedTuple):
    name: str

    def _markers(self, text: str) -> list[re.Match[str]]:
        marker = rf"^\ufeff?[ \t]*<!--\s*(BEGIN|END) OPENSYMPHONY MANAGED {self.name}\s*-->[ \t]*"
        return list(re.finditer(marker, text, re.MULTILINE | re.IGNORECASE))

    def is_in(self, text: str) -> bool:
        return bool(self._markers(text))

    def write_into(self, path: str, text: str, content: str) -> str:
        """Return `text` with `content` between the markers. They are appended if it has none."""
        markers, newline = self._markers(text), newline_of(text)
        inner = with_newline(f"\n\n{_ANY_MARKER.sub('&lt;', content.strip())}\n\n", newline)
        if not markers:
            gap = "" if not text.strip() or text.endswith(newline * 2) else newline * (2 - text.endswith("\n"))
            begin, end = (f"<!-- {edge} OPENSYMPHONY MANAGED {self.name} -->" for edge in ("BEGIN", "END"))
            return text + gap + begin + inner + end + newline
        if [marker[1].upper() for marker in markers] != ["BEGIN", "END"]:
            message = f"{path} must have one BEGIN marker and then one END marker for its managed block. Restore them."
            raise MemfoldError("bad-markers", message)
        return text[: markers[0].end()] + inner + text[markers[1].start() :]


class ManagedNote(NamedTuple):
    """The parts of a note that memfold writes. A field whose value is None is removed."""

    path: str
    block: ManagedBlock
    fields: dict[str, Any]
    content: str

    def as_new(self, visibility: str) -> str:
        """Return the text of a new note. Its visibility is set only here, so the user can change it later."""
        header = render_header(self.fields | {NAMESPACE: {"visibility": visibility} | self.fields[NAMESPACE]})
        return self.block.write_into(self.path, header + "\n", self.content)

    def write_into(self, old: Note) -> str:
        text = editable_text(old.path, old.data)
        for key, was, value in _differences(old.header.fields, self.fields):
            if value is not None:
                text = set_field(text, key, value)
            elif was is not None:
                text = unset_field(text, key)
        return self.block.write_into(self.path, text, self.content)


def _differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    for key, value in new.items():
        if key == NAMESPACE and isinstance(old.get(key), dict):
            yield from ((f"{key}.{inner}", was, now) for inner, was, now in _differences(old[key], value))
        elif old.get(key) != value:
            yield key, old.get(key), value


def namespaced(kind: str, **fields: Any) -> dict[str, Any]:
    return {NAMESPACE: {"kind": kind, "schema_version": 1, **fields}}


def non_empty(**fields: Any) -> dict[str, Any]:
    """Return the fields that have a value."""
    return {key: value for key, value in fields.items() if value not in (None, "", [], {})}
