"""How much of a note a mark on one line is about: a list item, a table row, a paragraph, a quote or a section."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import pyromark

_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES)
# A line in bold serves as a heading, below all real ones.
_BOLD_LINE, _BOLD_LEVEL = re.compile(r"(\*\*|__)[^*_]+\1:?"), 7
_HTML_HEADING = re.compile(r" *<h([1-6])\b", re.IGNORECASE)
_CONTAINER = re.compile(r"<(details|div|section|aside|blockquote|table|ul|ol)\b", re.IGNORECASE)


class _Block(NamedTuple):
    kind: str
    lines: range
    depth: int
    # Of a heading, else 0.
    level: int


class Blocks:
    """The blocks of a text. Lines are numbered from 0."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        blocks = list(self._parsed())
        self._top = [block for block in blocks if not block.depth]
        self._ends: dict[int, int] = {}
        self._innermost: dict[int, range] = {}
        for block in blocks:
            if block.kind in ("Item", "TableRow"):
                self._innermost.update(dict.fromkeys(block.lines, block.lines))

    def around(self, line: int) -> range:
        """The lines that belong with this one."""
        at = bisect_right(self._top, line, key=lambda block: block.lines.start) - 1
        if line in self._innermost or at < 0 or line not in self._top[at].lines:
            return self._innermost.get(line, range(line, line + 1))
        block = self._top[at]
        if at not in self._ends:
            self._ends[at] = self._end_of_section(at) if block.level else self._end_of_passage(at)
        return range(block.lines.start, self._ends[at])

    def _end_of_section(self, at: int) -> int:
        later = (self._top[number] for number in range(at + 1, len(self._top)))
        return next((each.lines.start for each in later if 0 < each.level <= self._top[at].level), len(self._lines))

    def _end_of_passage(self, at: int) -> int:
        """A block takes along what it introduces, what is indented under it, and the rest of an HTML element."""
        first, block = at, self._top[at]
        if block.kind == "HtmlBlock" and (element := _CONTAINER.match(self._lines[block.lines.start].lstrip())):
            return max(block.lines.stop, self._end_of_element(element[1].lower(), block.lines.start))
        while block.kind == "Paragraph" and at + 1 < len(self._top) and not (following := self._top[at + 1]).level:
            is_introduced = self._lines[block.lines[-1]].rstrip("*_ \t").endswith((":", "\uff1a"))
            is_indented = self._lines[following.lines.start].startswith((" ", "\t"))
            if not (is_introduced or is_indented or following.lines.start == block.lines.stop):
                break
            block, at = following, at + 1
        self._ends.update(dict.fromkeys(range(first, at), block.lines.stop))
        return block.lines.stop

    def _end_of_element(self, name: str, start: int) -> int:
        depth = 0
        for number in range(start, len(self._lines)):
            line = self._lines[number].lower()
            depth += line.count(f"<{name}") - line.count(f"</{name}")
            if depth <= 0:
                return number + 1
        return len(self._lines)

    def _parsed(self) -> Iterator[_Block]:
        ends = list(accumulate(len(line.encode()) + 1 for line in self._lines))  # the parser counts bytes
        depth = 0
        event: Any
        for event, where in _PARSER.events_with_range("\n".join(self._lines)):
            if isinstance(event, str) or not (tag := event.get("Start")):
                depth -= not isinstance(event, str) and "End" in event
                continue
            kind = tag if isinstance(tag, str) else next(iter(tag))
            if not depth or kind in ("Item", "TableRow"):
                first, last = bisect_right(ends, where["start"]), bisect_right(ends, where["end"] - 1)
                # An item's range can run on into the indent of the next line.
                last -= kind == "Item" and last > first and where["end"] < ends[last] - 1
                while last > first and not self._lines[last].strip():
                    last -= 1
                is_bold = kind == "Paragraph" and first == last and _BOLD_LINE.fullmatch(self._lines[first].strip())
                level = int(tag[kind]["level"][1]) if kind == "Heading" else _BOLD_LEVEL if is_bold else 0
                if kind == "HtmlBlock" and (heading := _HTML_HEADING.match(self._lines[first])):
                    level = int(heading[1])
                yield _Block(kind, range(first, last + 1), depth, level)
            depth += 1
