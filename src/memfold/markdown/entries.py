"""The entries of a file that holds many facts: each top-level list item, paragraph, table or code block."""

import re
import zlib
from collections import Counter
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from memfold.markdown.note import Note, plain_text
from memfold.markdown.text import LineCounter, first_sentence, line_start, next_line_start, one_line, shorten

_MARKER = re.compile(r"(?:^|(?<!\s)\s+)\^([A-Za-z0-9-]+)[ \t]*(?=\r?$)", re.MULTILINE)
# A bold line on its own serves people as a heading.
_LABEL = re.compile(r"\*\*([^*\n]+?):?\*\*:?\s*")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
_TITLE = re.compile(r"\*\*((?:\\.|[^*\\\n])+?):?\*\*")
_RETRACTION = re.compile(r"Retracts entry `?([A-Za-z0-9-]+)")
_UNTIL = re.compile(r"\((?:expires|until) (\d{4}-\d\d-\d\d)[);]")
_SINCE = re.compile(r"\(since (\d{4}-\d\d-\d\d)[);]")
_REMARK = re.compile(r"\((?:source:|expires|since) (?:[^()]|\([^()]*\))*\)|(?<!\S)#[^\W\d][\w/-]*")
_SUCCESSION = re.compile(r"\(since (\d{4}-\d\d-\d\d); supersedes \[\[([^\]]+)\]\]\)")
_SUCCESSOR = re.compile(r"\(until (\d{4}-\d\d-\d\d); superseded by \[\[([^\]]+)\]\]\)")


class Entry(NamedTuple):
    """`key` is its `^block-id` or, where it has none, derives from its text. `start:end` are whole lines."""

    key: str
    heading: str | None
    start: int
    end: int
    line: int  # from 0
    source: str

    @property
    def has_block_id(self) -> bool:
        return find_block_id(self.source) is not None

    @property
    def text(self) -> str:
        """Without its bullet, indentation and marker."""
        marker = find_block_id(self.source)
        source = self.source[: marker.start()] + self.source[marker.end() :] if marker else self.source
        source = source.replace("\r\n", "\n").rstrip()
        bullet = _BULLET.match(source)
        return re.sub(rf"\n {{1,{bullet.end()}}}", "\n", source[bullet.end() :]) if bullet else source

    @property
    def bold_title(self) -> str | None:
        """The words in bold that open it."""
        bold = _TITLE.match(self.text)
        return plain_text(bold[1]) if bold else None

    @property
    def title(self) -> str:
        return self.bold_title or shorten(first_sentence(plain_text(self.text[:400])), 60)

    @property
    def retracts(self) -> str | None:
        return found[1] if "Retracts" in self.source and (found := _RETRACTION.match(self.text)) else None

    @property
    def expires(self) -> str | None:
        return min(_UNTIL.findall(self.source), default=None)

    @property
    def since(self) -> str | None:
        return found[1] if (found := _SINCE.search(self.source)) else None

    @property
    def remarks(self) -> list[str]:
        """Its source, dates and tags."""
        return _REMARK.findall(self.text)

    @property
    def bare_text(self) -> str:
        return _REMARK.sub("", self.text).strip()

    @property
    def bullet(self) -> str:
        return found[0] if (found := re.match(r" *(?:[-*+]|\d+[.)]) +", self.source)) else ""

    def with_text(self, text: str, key: str | None) -> str:
        """Its lines, with another text. A paragraph becomes a list item where that text would split it."""
        return render_entry(text, key, self.bullet or "- " * ("\n\n" in text))

    @property
    def was_superseded(self) -> bool:
        """Also where its successor has been purged, and only the day is left."""
        return bool(re.search(r"\(until \d{4}-\d\d-\d\d[);]", self.source))

    @property
    def successor(self) -> str | None:
        return found[2] if (found := _SUCCESSOR.search(self.source)) else None


def find_block_id(source: str) -> re.Match[str] | None:
    """An entry's marker ends its first line, or its last unless that is a nested item's."""
    if "^" not in source:
        return None
    source = source.rstrip()
    last = line_start(source, len(source))
    first = _MARKER.search(source, 0, next_line_start(source, 0))
    return first or (None if _BULLET.match(source, last) else _MARKER.search(source, max(last - 2, 0)))


def key_for_text(text: str) -> str:
    return f"{zlib.crc32(one_line(text).encode()):08x}"[:6]


def entries_of(note: Note) -> list[Entry]:
    outline, text, lines = note.outline, note.text, LineCounter(note.text)
    headings = iter(outline.headings[bool(note.opening_heading) :])  # the title is over everything, and says nothing
    heading, upcoming = None, next(headings, None)
    entries, uses = [], Counter[str]()
    for start, end in outline.blocks():
        while upcoming and upcoming.start < start:
            heading, upcoming = upcoming.text, next(headings, None)
        end = next_line_start(text, start + len(text[start:end].rstrip()))
        start = max(line_start(text, start), outline.start)
        if not outline.visible(start, end).strip():
            continue
        source = text[start:end]
        if label := _LABEL.fullmatch(source):
            heading = label[1]
            continue
        marker, bullet = find_block_id(source), _BULLET.match(source)
        key = marker[1] if marker else key_for_text(source[bullet.end() :] if bullet else source)
        uses[key] += 1
        entries.append(
            Entry(key if uses[key] == 1 else f"{key}-{uses[key]}", heading, start, end, lines.at(start) - 1, source)
        )
    return entries


def render_entry(text: str, key: str | None = None, bullet: str = "- ") -> str:
    """`text` as one list item. Whatever it holds, a heading or a blank line included, stays within that item."""
    text = text.replace("\r\n", "\n").strip()
    while marker := find_block_id(text):
        text = f"{text[: marker.start(1) - 1]}\\{text[marker.start(1) - 1 :]}"
    # It must read as no rule, and as no retraction.
    text = re.sub(r"\A(?=[-*_ ]{2,}$|Retracts entry )", "\u200b", text, flags=re.MULTILINE)
    first, *rest = text.split("\n")
    lines = [bullet + first, *(" " * len(bullet) + line if line.strip() else "" for line in rest)]
    if key and not first.startswith(("```", "~~~", "|")):
        lines[0] += f" ^{key}"
    elif key:  # on a fence or a table's row, a marker would be part of it
        lines += ["", f"{' ' * len(bullet)}^{key}"]
    return "\n".join(lines)


def with_remark(text: str, remark: str) -> str:
    """On a line of its own where either has several, which may open or close a code block."""
    return (text.strip() + ("\n\n" if "\n" in text.strip() + remark else " ") + remark).rstrip()


def supersedes_remark(old_id: str, day: date) -> str:
    """An entry has no header, so the link and the dates of a supersession are remarks in its text."""
    return f"(since {day}; supersedes [[{old_id}]])"


def find_supersedes_remarks(text: str) -> list[str]:
    """The remarks that `superseding` wrote."""
    return [found[0] for found in _SUCCESSION.finditer(text)]


def superseded_by_remark(new_id: str, day: date) -> str:
    return f"(until {day}; superseded by [[{new_id}]])"


def relink_remarks(source: str, *, earlier: Callable[[str], str | None], later: Callable[[str], str | None]) -> str:
    """With other ids in the remarks of a supersession. One with no `earlier` or `later` fact keeps its date alone."""

    def start(found: re.Match[str]) -> str:
        old_id = earlier(found[2])
        return f"(since {found[1]}; supersedes [[{old_id}]])" if old_id else f"(since {found[1]})"

    def end(found: re.Match[str]) -> str:
        new_id = later(found[2])
        return f"(until {found[1]}; superseded by [[{new_id}]])" if new_id else f"(until {found[1]})"

    return _SUCCESSOR.sub(end, _SUCCESSION.sub(start, source))


def render_retraction(entry: Entry, reason: str) -> str:
    """It quotes the entry, whose key is written nowhere if it derives from the text."""
    return f"- Retracts entry `{entry.key}` (“{shorten(entry.text, 40)}”): {one_line(reason)}"
