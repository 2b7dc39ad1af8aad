"""Notes of which memfold writes one marked block and some keys. All else in them is their readers' own."""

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


class Block(NamedTuple):
    name: str

    def _markers(self, text: str) -> list[re.Match[str]]:
        marker = rf"^\ufeff?[ \t]*<!--\s*(BEGIN|END) OPENSYMPHONY MANAGED {self.name}\s*-->[ \t]*"
        return list(re.finditer(marker, text, re.MULTILINE | re.IGNORECASE))

    def is_in(self, text: str) -> bool:
        return bool(self._markers(text))

    def written_into(self, path: str, text: str, content: str) -> str:
        """`text` with `content` between the markers, which are added at its end if it has none."""
        markers, newline = self._markers(text), newline_of(text)
        inner = with_newline(f"\n\n{_ANY_MARKER.sub('&lt;', content.strip())}\n\n", newline)
        if not markers:
            gap = "" if not text.strip() or text.endswith(newline * 2) else newline * (2 - text.endswith("\n"))
            begin, end = (f"<!-- {edge} OPENSYMPHONY MANAGED {self.name} -->" for edge in ("BEGIN", "END"))
            return text + gap + begin + inner + end + newline
        if [marker[1].upper() for marker in markers] != ["BEGIN", "END"]:
            message = f"{path} must have one BEGIN and then one END marker of its managed block. Restore them."
            raise MemfoldError("bad-markers", message)
        return text[: markers[0].end()] + inner + text[markers[1].start() :]


class Managed(NamedTuple):
    """What memfold writes of a note. A key whose value is None is removed."""

    path: str
    block: Block
    fields: dict[str, Any]
    content: str

    def as_new(self, visibility: str) -> str:
        """The visibility is set once, and is the user's from then on."""
        header = render_header(self.fields | {NAMESPACE: {"visibility": visibility} | self.fields[NAMESPACE]})
        return self.block.written_into(self.path, header + "\n", self.content)

    def written_into(self, old: Note) -> str:
        text = editable_text(old.path, old.data)
        for key, was, value in _differences(old.header.fields, self.fields):
            if value is not None:
                text = set_field(text, key, value)
            elif was is not None:
                text = unset_field(text, key)
        return self.block.written_into(self.path, text, self.content)


def _differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    for key, value in new.items():
        if key == NAMESPACE and isinstance(old.get(key), dict):
            yield from ((f"{key}.{inner}", was, now) for inner, was, now in _differences(old[key], value))
        elif old.get(key) != value:
            yield key, old.get(key), value


def namespaced(kind: str, **fields: Any) -> dict[str, Any]:
    return {NAMESPACE: {"kind": kind, "schema_version": 1, **fields}}


def present(**fields: Any) -> dict[str, Any]:
    """Those that have a value."""
    return {key: value for key, value in fields.items() if value not in (None, "", [], {})}
