"""The entries of a file that holds many facts. Each top-level list item, paragraph, table or code block is one.

An entry has no header, so its source, dates and links to other versions are written in its text, as remarks such as
`(since 2031-03-04)`.
"""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date
from typing import NamedTuple

from memfold.markdown.note import Note
from memfold.markdown.outline import plain_text
from memfold.markdown.text import LineCounter, first_sentence, line_start, next_line_start, one_line, shorten

_BLOCK_ID = re.compile(r"(?:^|(?<!\s)\s+)\^([A-Za-z0-9-]+)[ \t]*(?=\r?$)", re.MULTILINE)
# People use a bold line on its own as a heading.
_BOLD_LINE = re.compile(r"\*\*([^*\n]+?):?\*\*:?\s*")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
_TITLE = re.compile(r"\*\*((?:\\.|[^*\\\n])+?):?\*\*")
_RETRACTION = re.compile(r"Retracts entry `?([A-Za-z0-9-]+)")
_UNTIL = re.compile(r"\((?:expires|until) (\d{4}-\d\d-\d\d)[);]")
_SINCE = re.compile(r"\(since (\d{4}-\d\d-\d\d)[);]")
_REMARK = re.compile(r"\((?:source:|expires|since) (?:[^()]|\([^()]*\))*\)|(?<!\S)#[^\W\d][\w/-]*")
_SUPERSEDES = re.compile(r"\(since (\d{4}-\d\d-\d\d); supersedes \[\[([^\]]+)\]\]\)")
_SUPERSEDED_BY = re.compile(r"\(until (\d{4}-\d\d-\d\d); superseded by \[\[([^\]]+)\]\]\)")


class Entry(NamedTuple):
    """One fact. `key` is its `^block-id`, or else a hash of its text. `start:end` spans the whole lines of `source`."""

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
        """The source without its bullet, indentation and block id."""
        block_id = find_block_id(self.source)
        source = self.source[: block_id.start()] + self.source[block_id.end() :] if block_id else self.source
        source = source.replace("\r\n", "\n").rstrip()
        bullet = _BULLET.match(source)
        return re.sub(rf"\n {{1,{bullet.end()}}}", "\n", source[bullet.end() :]) if bullet else source

    @property
    def bold_title(self) -> str | None:
        """The bold words at its start, if it has any."""
        bold = _TITLE.match(self.text)
        return plain_text(bold[1]) if bold else None

    @property
    def title(self) -> str:
        return self.bold_title or shorten(first_sentence(plain_text(self.text[:400])), 60)

    @property
    def retracts(self) -> str | None:
        """The key of the entry that this one retracts, if it is a retraction."""
        return found[1] if "Retracts" in self.source and (found := _RETRACTION.match(self.text)) else None

    @property
    def expires(self) -> str | None:
        return min(_UNTIL.findall(self.source), default=None)

    @property
    def since(self) -> str | None:
        return found[1] if (found := _SINCE.search(self.source)) else None

    @property
    def remarks(self) -> list[str]:
        """Its remarks about source and dates, and its tags."""
        return _REMARK.findall(self.text)

    @property
    def bare_text(self) -> str:
        """The text without `remarks`."""
        return _REMARK.sub("", self.text).strip()

    @property
    def bullet(self) -> str:
        return found[0] if (found := re.match(r" *(?:[-*+]|\d+[.)]) +", self.source)) else ""

    def with_text(self, text: str, key: str | None) -> str:
        """Return its source with a new text. A paragraph becomes a list item if the text has a blank line."""
        return render_entry(text, key, self.bullet or "- " * ("\n\n" in text))

    @property
    def was_superseded(self) -> bool:
        """Whether it was superseded, even if the newer entry has been purged and only the date is left."""
        return bool(re.search(r"\(until \d{4}-\d\d-\d\d[);]", self.source))

    @property
    def successor(self) -> str | None:
        """The id of the entry that superseded it."""
        return found[2] if (found := _SUPERSEDED_BY.search(self.source)) else None


def find_block_id(source: str) -> re.Match[str] | None:
    """Find an entry's `^block-id` at the end of its first line, or of its last if that is not a nested item."""
    if "^" not in source:
        return None
    source = source.rstrip()
    last = line_start(source, len(source))
    first = _BLOCK_ID.search(source, 0, next_line_start(source, 0))
    return first or (None if _BULLET.match(source, last) else _BLOCK_ID.search(source, max(last - 2, 0)))


def key_for_text(text: str) -> str:
    """Return the key of an entry that has no block id."""
    return f"{zlib.crc32(one_line(text).encode()):08x}"[:6]


def entries_of(note: Note) -> list[Entry]:
    outline, text, lines = note.outline, note.text, LineCounter(note.text)
    headings = iter(outline.section_headings[bool(note.opening_heading) :])  # without the note's title
    heading, upcoming = None, next(headings, None)
    entries = []
    for start, end in outline.blocks():
        while upcoming and upcoming.start < start:
            heading, upcoming = upcoming.text, next(headings, None)
        end = next_line_start(text, start + len(text[start:end].rstrip()))
        start = max(line_start(text, start), outline.start)
        if not outline.visible(start, end).strip():
            continue
        source = text[start:end]
        if label := _BOLD_LINE.fullmatch(source):
            heading = label[1]
            continue
        block_id, bullet = find_block_id(source), _BULLET.match(source)
        key = block_id[1] if block_id else key_for_text(source[bullet.end() :] if bullet else source)
        entries.append(Entry(key, heading, start, end, lines.at(start) - 1, source))
    return list(_with_unique_keys(entries))


def _with_unique_keys(entries: list[Entry]) -> Iterator[Entry]:
    """Add `-2`, `-3` and so on to repeated keys, skipping any key that another entry has as its own."""
    taken, uses = {entry.key for entry in entries}, Counter[str]()
    for entry in entries:
        key = entry.key
        uses[key] += 1
        while uses[key] > 1 and f"{key}-{uses[key]}" in taken:
            uses[key] += 1
        yield entry if uses[key] == 1 else entry._replace(key=f"{key}-{uses[key]}")


def render_entry(text: str, key: str | None = None, bullet: str = "- ") -> str:
    """Return `text` as one list item. Everything in it, even a heading or a blank line, stays within the item."""
    text = re.sub(r"\r\n?", "\n", text).strip()  # a CR alone also ends a line in Markdown
    while block_id := find_block_id(text):
        text = f"{text[: block_id.start(1) - 1]}\\{text[block_id.start(1) - 1 :]}"
    # A zero-width space keeps the text from being read as a horizontal rule or as a retraction.
    text = re.sub(r"\A(?=[-*_ ]{2,}$|Retracts entry )", "\u200b", text, flags=re.MULTILINE)
    first, *rest = text.split("\n")
    lines = [bullet + first, *(" " * len(bullet) + line if line.strip() else "" for line in rest)]
    if key and not first.startswith(("```", "~~~", "|")):
        lines[0] += f" ^{key}"
    elif key:  # on a code fence or a table row, the id would become part of the content
        lines += ["", f"{' ' * len(bullet)}^{key}"]
    return "\n".join(lines)


def with_remark(text: str, remark: str) -> str:
    """Append a remark. If either has several lines it gets its own paragraph, so it cannot join a code fence."""
    return (text.strip() + ("\n\n" if "\n" in text.strip() + remark else " ") + remark).rstrip()


def supersedes_remark(old_id: str, day: date) -> str:
    """Return the remark for an entry that replaces `old_id`."""
    return f"(since {day}; supersedes [[{old_id}]])"


def find_supersedes_remarks(text: str) -> list[str]:
    """Return the remarks in `text` that `supersedes_remark` wrote."""
    return [found[0] for found in _SUPERSEDES.finditer(text)]


def superseded_by_remark(new_id: str, day: date) -> str:
    """Return the remark for an entry that `new_id` replaces."""
    return f"(until {day}; superseded by [[{new_id}]])"


def relink_remarks(source: str, *, earlier: Callable[[str], str | None], later: Callable[[str], str | None]) -> str:
    """Change the ids in "supersedes" remarks with `earlier`, and those in "superseded by" remarks with `later`.

    Where the function returns None, the remark keeps only its date.
    """

    def relink_earlier(found: re.Match[str]) -> str:
        old_id = earlier(found[2])
        return f"(since {found[1]}; supersedes [[{old_id}]])" if old_id else f"(since {found[1]})"

    def relink_later(found: re.Match[str]) -> str:
        new_id = later(found[2])
        return f"(until {found[1]}; superseded by [[{new_id}]])" if new_id else f"(until {found[1]})"

    return _SUPERSEDED_BY.sub(relink_later, _SUPERSEDES.sub(relink_earlier, source))


def render_retraction(entry: Entry, reason: str) -> str:
    """Return a line that retracts an entry. It quotes the text, since a hashed key is not shown in the file."""
    return f"- Retracts entry `{entry.key}` (“{shorten(entry.text, 40)}”): {one_line(reason)}"
