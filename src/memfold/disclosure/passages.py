"""Find the private parts of a note's body. Where a mark could cover less text or more, it covers more."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from memfold.disclosure.marks import Mark, labels_in, marks_in
from memfold.markdown.outline import PARSER, Outline, Span, covers

_FENCE = re.compile(r"(`{3,}|~{3,})[ \t]*(\w*)")
_MARKDOWN_LANGUAGES = ("md", "markdown", "mdx")
# A line with nothing but white space, quote marks and bullets.
_NO_TEXT = re.compile(r"(?:[\s>*+\\-]|\d+[.)])*+")
_BLANK = re.compile(r"\s*+")
_DEFINITION = re.compile(r"^ {0,3}(\[[^\[\]\n]+\]):", re.MULTILINE)
_REFERENCE = re.compile(r"(?<!\[)\[[^\[\]]+\](?!\()")

# A bold line counts as a heading, one level below the lowest real one.
_BOLD_LINE, _BOLD_LEVEL = re.compile(r"(\*\*|__)[^*_]+\1:?"), 7
_HTML_HEADING = re.compile(r" *<h([1-6])\b", re.IGNORECASE)
_CONTAINER = re.compile(r"<(?P<slash>/?)(?P<name>details|div|section|aside|blockquote|table|ul|ol)\b", re.IGNORECASE)


class PrivatePassages:
    """The private passages of `body`, which must have LF line ends.

    `spans` are sorted and do not overlap. `unbounded` has the offset of each mark that hides everything above or below
    it because it has no partner.
    """

    def __init__(self, body: str) -> None:
        self._body, self._outline = body, Outline(body, greedy_comments=True)
        self.unbounded: list[int] = []
        self.spans: list[Span] = []
        marks = sorted([*marks_in(body), *labels_in(body)])
        if marks or ("]:" in body and self._outline.comments):
            self._line_starts = [0, *accumulate(len(line) + 1 for line in body.split("\n"))]
            self._marks = [mark for mark in marks if not self._is_example(mark) and not self._is_false_match(mark)]
            spans = merge_spans([*self._spans_in_text(), *self._spans_in_code(marks), *self._marked_comments()])
            self.spans = merge_spans(map(self._with_emptied_lines, [*spans, *self._definitions_for(spans)]))

    def lines(self) -> Iterator[str]:
        """Yield each line that is wholly or partly private, without its marks."""
        for start, end in self.spans:
            yield from self._bare_lines[self._line_of(start) : self._line_of(end - 1) + 1]

    def _spans_in_text(self) -> Iterator[Span]:
        opened: list[Mark] = []
        # An end mark without a start hides everything from here: the previous mark, or else the top.
        fallback_start: int | None = None
        hidden_to = 0
        for mark in self._marks:
            first, last = self._line_of(mark.start), self._line_of(mark.end - 1)
            is_alone = self._has_no_text(first) and self._has_no_text(last)
            if mark.role == "end":
                if not opened and fallback_start is None:
                    self.unbounded.append(mark.start)
                fallback_start = opened.pop().start if opened else fallback_start or 0
                yield fallback_start, mark.end
                continue
            if mark.role != "plain" or is_alone:
                opened.append(mark)
            if mark.role != "start" and not is_alone:
                fallback_start = mark.start
                if hidden_to < len(self._body):
                    yield (span := self._blocks_at(first, last))
                    hidden_to = span[1]
        for mark in opened:
            yield from self._spans_without_end(mark)

    def _spans_without_end(self, mark: Mark) -> Iterator[Span]:
        """Hide everything after a mark that has no end mark.

        A mark on its own line may also refer to the text right above it or, at the end of the note, to the whole note.
        """
        line = self._line_of(mark.start)
        is_lone = mark.role != "start" and self._has_no_text(line)
        is_last = self._line_of(mark.end - 1) >= self._last_text_line
        is_attached = is_lone and line > 0 and not self._has_no_text(line - 1)
        if is_attached:
            # Unindented and under the last list or table, it may mean all of that.
            whole_list = is_last and mark.start == self._line_starts[line]
            yield self._blocks_at(line - 1, line - 1, whole_list=whole_list)
        if not (is_attached and is_last):
            self.unbounded.append(mark.start)
        yield 0 if is_lone and is_last and not is_attached else mark.start, len(self._body)

    def _spans_in_code(self, marks: Iterable[Mark]) -> Iterator[Span]:
        """In a code fence that is not Markdown, hide a line that ends in a mark, and text between a pair of marks."""
        opened = defaultdict[int, list[Mark]](list)
        for mark in marks:
            fence = self._fence_around(mark.start)
            if not fence or fence[2].lower() in _MARKDOWN_LANGUAGES or self._body[mark.start] != "<":
                continue
            line = self._line_of(mark.start)
            start, end = self._line_starts[line], self._line_starts[line + 1]
            if mark.role == "end":
                if opened[fence.start()]:
                    yield opened[fence.start()].pop().start, mark.end
            elif mark.role != "plain" or _BLANK.fullmatch(self._body, start, mark.start):
                opened[fence.start()].append(mark)
            elif _BLANK.fullmatch(self._body, mark.end, end):
                yield start, end

    def _marked_comments(self) -> Iterator[Span]:
        """Yield each comment that has a mark inside. A stray `<!--` makes one of the text up to the next mark."""
        starts = [mark.start for mark in self._marks]
        for start, end in self._outline.comments:
            if bisect_right(starts, start) < bisect_right(starts, end - 1):
                yield start, end

    def _definitions_for(self, spans: list[Span]) -> Iterator[Span]:
        """Yield the footnotes and link definitions that only private text or comments refer to, directly or not."""
        if "]:" not in self._body:
            return
        definitions = self._definitions()
        hidden, starts = merge_spans([*spans, *self._outline.comments]), [start for start, _, _ in definitions]
        private, public, references = set[str](), set[str](), defaultdict[str, set[str]](set)
        for use in _REFERENCE.finditer(self._body):
            at, label = use.start(), _label_key(use[0])
            index = bisect_right(starts, at) - 1
            if covers(hidden, at):
                private.add(label)
            elif index >= 0 and at < definitions[index][1]:
                references[definitions[index][2]].add(label)
            elif not covers(self._outline.code, at):
                public.add(label)
        only_private = _reachable(private, references) - _reachable(public, references)
        yield from ((start, end) for start, end, label in definitions if label in only_private)

    def _definitions(self) -> list[tuple[int, int, str]]:
        """Return the start, end and label of each footnote and link definition, in order."""
        # The parser finds link definitions that are wrapped or nested. The pattern finds footnotes and duplicates.
        definitions = [
            (link.start, link.end, _label_key(self._body[link.start : link.label_end + 1]))
            for link in self._outline.links
            if link.label_end < link.end and self._body.startswith("]:", link.label_end)
        ]
        for found in _DEFINITION.finditer(self._body):
            line = self._line_of(found.start())
            definitions.append((found.start(), self._blocks_at(line, line)[1], _label_key(found[1])))
        return sorted(definitions)

    def _is_example(self, mark: Mark) -> bool:
        """Whether a mark is shown as code. Code that an indent or a stray backtick makes by accident does not count."""
        if not (code := self._code_around(mark.start)):
            return False
        is_inline = self._body[code[0]] == "`" and self._line_of(code[0]) == self._line_of(code[1] - 1)
        is_apostrophe = re.fullmatch(r"[A-Za-z]`[a-z]", self._body[max(code[0] - 1, 0) : code[0] + 2])
        return (is_inline and not is_apostrophe) or bool(self._fence_around(mark.start))

    def _is_false_match(self, mark: Mark) -> bool:
        """Whether it is `#private` in code or a comment, or starts at the `%%` that closes another comment."""
        if self._body[mark.start] == "#":
            return self._outline.is_code_or_comment(mark.start)
        return self._body[mark.start] == "%" and mark.start + 2 in self._comment_ends

    @cached_property
    def _comment_ends(self) -> set[int]:
        return {end for _, end in self._outline.comments}

    def _code_around(self, offset: int) -> Span | None:
        code = self._outline.code
        return code[bisect_right(code, offset, key=lambda span: span[0]) - 1] if covers(code, offset) else None

    def _fence_around(self, offset: int) -> re.Match[str] | None:
        """Return the opening line of the closed code fence that has `offset` in its content."""
        code = self._code_around(offset)
        if not code or not (fence := _FENCE.match(self._body, code[0])):
            return None
        is_content = self._line_of(code[0]) < self._line_of(offset) < self._line_of(code[1] - 1)
        last_line = self._body[self._line_starts[self._line_of(code[1] - 1)] : code[1]]
        return fence if is_content and last_line.strip("> \t\n").startswith(fence[1]) else None

    @cached_property
    def _bare_lines(self) -> list[str]:
        """The lines without marks and comments, which would change how the text beside them is parsed."""
        pieces, position = [], 0
        for start, end in merge_spans([*(mark[:2] for mark in self._marks), *self._outline.comments]):
            pieces += [self._body[position:start], "\n" * self._body.count("\n", start, end)]
            position = end
        return ("".join(pieces) + self._body[position:]).split("\n")

    @cached_property
    def _blocks(self) -> "_Blocks":
        return _Blocks(self._bare_lines)

    @cached_property
    def _last_text_line(self) -> int:
        return next((line for line in reversed(range(len(self._bare_lines))) if not self._has_no_text(line)), 0)

    def _blocks_at(self, first: int, last: int, *, whole_list: bool = False) -> Span:
        upper, lower = (self._blocks.around(line, whole_list=whole_list) for line in (first, last))
        return self._line_starts[min(upper.start, lower.start)], self._line_starts[max(upper.stop, lower.stop)]

    def _line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, min(offset, len(self._body))) - 1

    def _has_no_text(self, line: int) -> bool:
        return bool(_NO_TEXT.fullmatch(self._bare_lines[line]))

    def _with_emptied_lines(self, span: Span) -> Span:
        """Extend a span over lines that it leaves without text, and over the blank line after a whole paragraph."""
        body, (start, end) = self._body, span
        line_start, line_end = self._line_starts[self._line_of(start)], self._line_starts[self._line_of(end - 1) + 1]
        if not _NO_TEXT.fullmatch(body, line_start, start) or not _NO_TEXT.fullmatch(body, end, max(end, line_end)):
            return span
        is_apart = line_start < 2 or body[line_start - 2] == "\n"
        return line_start, min(line_end + (is_apart and body.startswith("\n", line_end)), len(body))


class _Block(NamedTuple):
    kind: str
    lines: range
    depth: int
    level: int  # of a heading, or else 0


class _Blocks:
    """The list items, table rows, paragraphs, quotes and sections of a text. Lines are numbered from 0."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        blocks = list(self._parse())
        self._top_level = [block for block in blocks if not block.depth]
        self._ends: dict[int, int] = {}
        self._items_and_rows: dict[int, range] = {}
        for block in blocks:
            if block.kind in ("Item", "TableRow"):
                self._items_and_rows.update(dict.fromkeys(block.lines, block.lines))

    def around(self, line: int, *, whole_list: bool = False) -> range:
        """Return the lines that a mark on this line hides. With `whole_list`, an item or row takes the others too."""
        at = bisect_right(self._top_level, line, key=lambda block: block.lines.start) - 1
        if at < 0 or line not in self._top_level[at].lines or (line in self._items_and_rows and not whole_list):
            return self._items_and_rows.get(line, range(line, line + 1))
        block = self._top_level[at]
        if at not in self._ends:
            self._ends[at] = self._end_of_section(at) if block.level else self._end_of_passage(at)
        return range(min(block.lines.start, self._opening_lines.get(line, line)), self._ends[at])

    @cached_property
    def _opening_lines(self) -> dict[int, int]:
        """For each line that closes an HTML element, the line that opened it."""
        opened, lines = defaultdict[str, list[int]](list), dict[int, int]()
        for block in self._top_level:
            for number in block.lines if block.kind == "HtmlBlock" else ():
                for tag in _CONTAINER.finditer(self._lines[number]):
                    stack = opened[tag["name"].lower()]
                    if not tag["slash"]:
                        stack.append(number)
                    elif stack:
                        lines[number] = min(stack.pop(), lines.get(number, number))
        return lines

    def _end_of_section(self, at: int) -> int:
        later = (self._top_level[number] for number in range(at + 1, len(self._top_level)))
        return next(
            (each.lines.start for each in later if 0 < each.level <= self._top_level[at].level), len(self._lines)
        )

    def _end_of_passage(self, at: int) -> int:
        """Return where a block ends, counting what it introduces, what is indented under it and its HTML element."""
        first, block = at, self._top_level[at]
        element = block.kind == "HtmlBlock" and _CONTAINER.match(self._lines[block.lines.start].lstrip())
        if element and not element["slash"]:
            return max(block.lines.stop, self._end_of_element(element["name"].lower(), block.lines.start))
        while (
            block.kind == "Paragraph"
            and at + 1 < len(self._top_level)
            and not (following := self._top_level[at + 1]).level
        ):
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

    def _parse(self) -> Iterator[_Block]:
        ends = list(accumulate(len(line.encode()) + 1 for line in self._lines))  # the parser counts bytes
        depth = 0
        event: Any
        for event, where in PARSER.events_with_range("\n".join(self._lines)):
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


def _label_key(label: str) -> str:
    return " ".join(label.casefold().split())


def _reachable(labels: set[str], references: dict[str, set[str]]) -> set[str]:
    """Return these labels and all those that their definitions refer to, at any depth."""
    reached, pending = set(labels), list(labels)
    while pending:
        new = references.get(pending.pop(), set()) - reached
        reached |= new
        pending += new
    return reached


def merge_spans(spans: Iterable[Span]) -> list[Span]:
    """Sort spans, and join those that touch or overlap."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def remove_spans(text: str, spans: Iterable[Span]) -> str:
    pieces, position = [], 0
    for start, end in merge_spans(spans):
        pieces.append(text[position:start])
        position = end
    return "".join(pieces) + text[position:]
