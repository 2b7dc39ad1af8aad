"""The outline of a note's body: its headings, blocks, code, comments and links."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import pyromark

from memfold.markdown import outliners
from memfold.markdown.syntax import MARKDOWN, Syntax
from memfold.markdown.text import one_line, shorten_blobs

Span = tuple[int, int]

PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES)
# Placeholders such as `<path>` and `<T>` parse as HTML tags, but are meant as text.
_PLACEHOLDER = re.compile(r"<(?!(?:[abipsu]|br|em|strong|code|kbd|mark|span|sub|sup|small|del|ins|div)>)[\w-]+>")
_COMMENT_OPENING = re.compile(r"<!--|%%")
_BLANK_TO_LINE_END = re.compile(r"[ \t\r]*\n")


class Heading(NamedTuple):
    level: int
    text: str
    start: int
    end: int


class InlineLink(NamedTuple):
    """A Markdown link, image or link definition. `destination` is unescaped, and written after `label_end`."""

    destination: str
    start: int
    label_end: int
    end: int


class _Parsed(NamedTuple):
    # The parser's tag and range for each heading. Few callers need their text.
    headings: list[tuple[Any, Any]]
    code: list[Span]
    links: list[InlineLink]


class Outline:
    """The headings, blocks, code, comments and links of the body `text[start:]`. Positions are offsets in `text`.

    Most notes are indexed from their first lines alone, so the whole body is parsed only on demand. With
    `greedy_comments`, every comment runs to the next closing mark, however far away: use that to decide what to
    publish.
    """

    def __init__(self, text: str, start: int = 0, *, greedy_comments: bool = False, syntax: Syntax = MARKDOWN) -> None:
        self.text, self.start, self._greedy_comments = text, start, greedy_comments
        self._body = outliners.flattened(text[start:]) if syntax.outlines else text[start:]
        self._bytes = None if self._body.isascii() else self._body.encode()
        self._cursor = (0, start)  # the last position converted, in bytes and in characters

    @property
    def code(self) -> list[Span]:
        """The spans of code blocks and inline code, in order."""
        return self._parsed.code

    def _is_code(self, offset: int) -> bool:
        """Whether `offset` is in code. The body is parsed only as far as that, unless it has been parsed already."""
        if "_parsed" in vars(self):
            return covers(self.code, offset)
        found, rest = self._code_so_far
        while not (found and found[-1][1] > offset) and (where := next(rest, None)):
            found.append(self._span(where))
        return covers(found, offset)

    @cached_property
    def _code_so_far(self) -> tuple[list[Span], Iterator[Any]]:
        return [], _code_ranges(self._body)

    @property
    def links(self) -> list[InlineLink]:
        return self._parsed.links

    @cached_property
    def comments(self) -> list[Span]:
        """The spans of HTML comments and Obsidian's `%%` comments, in order. An unclosed one is ordinary text."""
        return list(self._find_comments()) if "<!--" in self._body or "%%" in self._body else []

    @cached_property
    def headings(self) -> list[Heading]:
        headings = [self._heading(tag, where) for tag, where in self._parsed.headings]
        return [heading for heading in headings if not covers(self.comments, heading.start)]

    @cached_property
    def section_headings(self) -> list[Heading]:
        """The headings that start a section. One inside a list item or a quote is only part of that."""
        if all(heading.start == self.start or self.text[heading.start - 1] == "\n" for heading in self.headings):
            return self.headings
        blocks = list(self.blocks())
        return [heading for heading in self.headings if not covers(blocks, heading.start)]

    @property
    def first_heading(self) -> Heading | None:
        headings = (
            self._heading(tag, where) for tag, where in self._start_tags() if type(tag) is dict and "Heading" in tag
        )
        return next((heading for heading in headings if not covers(self.comments, heading.start)), None)

    def blocks(self) -> Iterator[Span]:
        """Yield the top-level blocks, apart from headings and rules. Each item of a list counts as a block."""
        depth = 0
        events: Iterator[Any] = PARSER.events_with_range(self._body)
        for event, where in events:
            tag = None if type(event) is str else event.get("Start") or event.get("End")
            if tag is None or (type(tag) is dict and "List" in tag):
                continue
            if "Start" in event and not depth and not (type(tag) is dict and "Heading" in tag):
                yield self._span(where)
            depth += 1 if "Start" in event else -1

    def paragraphs(self) -> Iterator[Span]:
        return (self._span(where) for tag, where in self._start_tags() if tag == "Paragraph")

    def _start_tags(self) -> Iterator[tuple[Any, Any]]:
        events: Iterator[Any] = PARSER.events_with_range(self._body)
        return ((event["Start"], where) for event, where in events if "Start" in event)

    def _offset(self, byte: int) -> int:
        """Convert the parser's byte position to an offset. Counting from the last one keeps a pass linear."""
        if self._bytes is None:
            return self.start + byte
        last_byte, offset = self._cursor
        between = len(self._bytes[min(byte, last_byte) : max(byte, last_byte)].decode())
        self._cursor = (byte, offset + between if byte > last_byte else offset - between)
        return self._cursor[1]

    def _span(self, where: Any) -> Span:
        return self._offset(where["start"]), self._offset(where["end"])

    @cached_property
    def _parsed(self) -> _Parsed:
        parsed = _Parsed([], [], [])
        label_end = 0
        open_links: list[Any] = []
        event: Any
        for event, where in PARSER.events_with_range(self._body):
            if type(event) is str or "Text" in event:
                pass
            elif isinstance(tag := event.get("Start"), dict):
                if "CodeBlock" in tag:
                    parsed.code.append(self._span(where))
                elif "Heading" in tag:
                    parsed.headings.append((tag, where))
                elif link := tag.get("Link") or tag.get("Image"):
                    open_links.append(link)
                    label_end = where["start"]
                    continue
            elif "Code" in event:
                parsed.code.append(self._span(where))
            elif event.get("End") in ("Link", "Image") and (closed := open_links.pop())["link_type"] == "Inline":
                start, end = self._span(where)
                parsed.links.append(InlineLink(closed["dest_url"], start, self._offset(label_end), end))
            label_end = where["end"]
        for definition in PARSER.reference_definitions(self._body).values() if "]:" in self._body else ():
            start, end = self._span(definition["span"])
            parsed.links.append(InlineLink(definition["dest"], start, self.text.index("]:", start), end))
        return parsed

    def _heading(self, tag: Any, where: Any) -> Heading:
        start, end = self._span(where)
        source = self.text[start:end].strip()
        atx = re.match(r"#{1,6}(?:\s+|$)", source)
        text = re.sub(r"(?:^|\s)#+$", "", source[atx.end() :]) if atx else source.rpartition("\n")[0]
        return Heading(int(tag["Heading"]["level"][1]), text.strip(), start, end)

    def _find_comments(self) -> Iterator[Span]:
        position = self.start
        next_closing = {"%%": -1, "-->": -1}  # remembered, so that the text is searched only once
        while opening := _COMMENT_OPENING.search(self.text, position):
            position = opening.end()
            closing = "%%" if opening[0] == "%%" else "-->"
            if self._is_code(opening.start()):
                continue
            if next_closing[closing] < position:
                found = self.text.find(closing, position)
                next_closing[closing] = found if found >= 0 else len(self.text)
            end = next_closing[closing]
            if end < len(self.text) and self._comment_reaches(opening, end):
                position = end + len(closing)
                yield opening.start(), position

    def _comment_reaches(self, opening: re.Match[str], end: int) -> bool:
        """Whether a comment may close at `end`. One that opens within a line of text must close in the same block.

        Otherwise two facts that each mention `%%` would hide all the facts between them.
        """
        start = opening.start()
        if self._greedy_comments or start == self.start or self.text[start - 1] == "\n":
            return True
        if self.text.find("\n", start, end) < 0:
            return True
        before = self.text[max(start - 40, 0) : start].rpartition("\n")[2]
        if not before.strip() and _BLANK_TO_LINE_END.match(self.text, opening.end()):
            return True
        return bisect_right(self._block_starts, start) == bisect_right(self._block_starts, end)

    @cached_property
    def _block_starts(self) -> list[int]:
        headings = [self._span(where) for _, where in self._parsed.headings]
        return sorted(start for start, _ in (*self.blocks(), *headings))

    def is_code_or_comment(self, offset: int) -> bool:
        """Whether `offset` is in code or in a comment, where markup has no effect."""
        return self._is_code(offset) or covers(self.comments, offset)

    def visible(self, start: int, end: int) -> str:
        """Return `text[start:end]` without comments. Their line breaks stay, so lines keep their numbers."""
        pieces = []
        for index in range(bisect_right(self.comments, start, key=lambda span: span[1]), len(self.comments)):
            opening, closing = self.comments[index]
            if opening >= end:
                break
            hidden = self.text[max(start, opening) : min(end, closing)]
            pieces += [self.text[start:opening], "\n" * hidden.count("\n")]
            start = closing
        return "".join(pieces) + self.text[start:end]

    def plain_text(self, start: int, end: int) -> str:
        """Return the start of a heading or paragraph as one line, without markup or comments."""
        return plain_text(shorten_blobs(self.visible(start, end))[:4000])


def _code_ranges(markdown: str) -> Iterator[Any]:
    """Yield the byte range of each code block and piece of inline code."""
    event: Any
    for event, where in PARSER.events_with_range(markdown):
        if type(event) is dict and ("Code" in event or "CodeBlock" in event.get("Start", ())):
            yield where


def covers(spans: list[Span], offset: int) -> bool:
    """Whether `offset` is in one of the spans, which must be sorted and must not overlap."""
    index = bisect_left(spans, (offset + 1, 0))
    return index > 0 and offset < spans[index - 1][1]


def plain_text(markdown: str) -> str:
    """Return Markdown as one line without markup. Embeds and images are dropped."""
    if not re.search(r"[*_`\[<&\\#=]|^\s*[->+\d]|\n-", markdown):
        return one_line(markdown)
    markdown = re.sub(r"!\[\[[^\[\]]*\]\]|!\[[^\[\]]*\]\([^()]*\)|\[\^[^\[\]]*\]", "", markdown)
    markdown = re.sub(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]", r"\1", markdown)
    markdown = re.sub(r"`[^`]*`|__\w+__", lambda found: found[0] if found[0][0] == "`" else f"`{found[0]}`", markdown)
    pieces = []
    event: Any
    for event in PARSER.events(markdown):
        if type(event) is str or event.get("End") in ("Paragraph", "Item", "TableCell"):
            pieces.append(" ")
        elif _PLACEHOLDER.fullmatch(event.get("InlineHtml", "")):
            pieces.append(event["InlineHtml"])
        else:
            pieces.append(event.get("Text") or event.get("Code") or "")
    return one_line("".join(pieces))
