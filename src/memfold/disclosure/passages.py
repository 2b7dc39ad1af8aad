"""Which parts of a note's body are private. Where a mark could mean less or more, it means more."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate

from memfold.disclosure.blocks import Blocks
from memfold.disclosure.marks import Mark, labels_in, marks_in
from memfold.markdown.note import Outline, Span, covers

_FENCE = re.compile(r"(`{3,}|~{3,})[ \t]*(\w*)")
_MARKDOWN = ("md", "markdown", "mdx")
# What is left of a line that says nothing: a quote's or a list's own characters.
_BARE = re.compile(r"(?:[\s>*+\\-]|\d+[.)])*+")
_DEFINITION = re.compile(r"^ {0,3}(\[[^\[\]\n]+\]):", re.MULTILINE)
_REFERENCE = re.compile(r"\[[^\[\]\n]+\](?!:)")


class PrivatePassages:
    """The private passages of `body`, which has LF line ends.

    `spans` are in order and apart. `unbounded` holds the offset of each mark that reaches the top or the end of the
    note because no other mark limits it.
    """

    def __init__(self, body: str) -> None:
        self._body, self._outline = body, Outline(body)
        self.unbounded: list[int] = []
        self.spans: list[Span] = []
        if marks := sorted([*marks_in(body), *labels_in(body)]):
            self._starts = [0, *accumulate(len(line) + 1 for line in body.split("\n"))]
            self._marks = [mark for mark in marks if not self._is_quoted(mark) and not self._is_misread(mark)]
            spans = merge_spans([*self._marked(), *self._marked_code(marks)])
            self.spans = merge_spans(map(self._with_emptied_lines, [*spans, *self._definitions_for(spans)]))

    def lines(self) -> Iterator[str]:
        """Each line that is private in whole or in part, without its marks."""
        for start, end in self.spans:
            yield from self._unmarked[self._line_of(start) : self._line_of(end - 1) + 1]

    def _marked(self) -> Iterator[Span]:
        opened: list[Mark] = []
        # Where an end with no start reaches back to.
        earlier: int | None = None
        reach = 0
        for mark in self._marks:
            first, last = self._line_of(mark.start), self._line_of(mark.end - 1)
            is_alone = self._is_bare(first) and self._is_bare(last)
            if mark.role == "end":
                if not opened and earlier is None:
                    self.unbounded.append(mark.start)
                earlier = opened.pop().start if opened else earlier or 0
                yield earlier, mark.end
                continue
            if mark.role != "plain" or is_alone:
                opened.append(mark)
            if mark.role != "start" and not is_alone:
                earlier = mark.start
                if reach < len(self._body):
                    yield (span := self._blocks_at(first, last))
                    reach = span[1]
        for mark in opened:
            yield from self._unended(mark)

    def _unended(self, mark: Mark) -> Iterator[Span]:
        """It covers all that follows. A lone one may also be the last word of the text that it stands under."""
        line = self._line_of(mark.start)
        is_lone = mark.role != "start" and self._is_bare(line)
        is_last = self._line_of(mark.end - 1) >= self._last_line
        is_attached = is_lone and line > 0 and not self._is_bare(line - 1)
        if is_attached:
            yield self._blocks_at(line - 1, line - 1)
        if not (is_attached and is_last):
            self.unbounded.append(mark.start)
        yield 0 if is_lone and is_last and not is_attached else mark.start, len(self._body)

    def _marked_code(self, marks: Iterable[Mark]) -> Iterator[Span]:
        """A mark at the end of a line of code hides that line, unless the code is an example of Markdown."""
        for mark in marks:
            fence = self._fence_around(mark.start)
            if fence and fence[2].lower() not in _MARKDOWN and mark.role == "plain" and self._body[mark.start] == "<":
                line = self._line_of(mark.start)
                start, end = self._starts[line], self._starts[line + 1]
                if self._body[start : mark.start].strip() and not self._body[mark.end : end].strip():
                    yield start, end

    def _definitions_for(self, spans: list[Span]) -> Iterator[Span]:
        """The footnotes and link targets that only private text refers to."""
        if spans and "]:" in self._body:
            private, public = set[str](), set[str]()
            for use in _REFERENCE.finditer(self._body):
                (private if covers(spans, use.start()) else public).add(use[0].lower())
            orphans = private - public
            for found in _DEFINITION.finditer(self._body):
                if found[1].lower() in orphans:
                    yield self._blocks_at(line := self._line_of(found.start()), line)

    def _is_quoted(self, mark: Mark) -> bool:
        """Whether it is shown as code. Indentation and stray backticks make code by accident, so they do not count."""
        if not (code := self._code_around(mark.start)):
            return False
        is_inline = self._body[code[0]] == "`" and self._line_of(code[0]) == self._line_of(code[1] - 1)
        return is_inline or bool(self._fence_around(mark.start))

    def _is_misread(self, mark: Mark) -> bool:
        """The `%%` that closes one comment opens no other, and `#private` in code is a program's own word."""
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
        """The opening of the closed fence whose content holds `offset`."""
        code = self._code_around(offset)
        if not code or not (fence := _FENCE.match(self._body, code[0])):
            return None
        is_content = self._line_of(code[0]) < self._line_of(offset) < self._line_of(code[1] - 1)
        last_line = self._body[self._starts[self._line_of(code[1] - 1)] : code[1]]
        return fence if is_content and last_line.strip("> \t\n").startswith(fence[1]) else None

    @cached_property
    def _unmarked(self) -> list[str]:
        """The lines without marks and comments, which would change how the parser reads the text beside them."""
        pieces, position = [], 0
        for start, end in merge_spans([*(mark[:2] for mark in self._marks), *self._outline.comments]):
            pieces += [self._body[position:start], "\n" * self._body.count("\n", start, end)]
            position = end
        return ("".join(pieces) + self._body[position:]).split("\n")

    @cached_property
    def _blocks(self) -> Blocks:
        return Blocks(self._unmarked)

    @cached_property
    def _last_line(self) -> int:
        """The last that says something."""
        return next((line for line in reversed(range(len(self._unmarked))) if not self._is_bare(line)), 0)

    def _blocks_at(self, first: int, last: int) -> Span:
        upper, lower = self._blocks.around(first), self._blocks.around(last)
        return self._starts[min(upper.start, lower.start)], self._starts[max(upper.stop, lower.stop)]

    def _line_of(self, offset: int) -> int:
        return bisect_right(self._starts, min(offset, len(self._body))) - 1

    def _is_bare(self, line: int) -> bool:
        return bool(_BARE.fullmatch(self._unmarked[line]))

    def _with_emptied_lines(self, span: Span) -> Span:
        """A line that is left with nothing to say goes too, and so does the gap after a whole paragraph."""
        body, (start, end) = self._body, span
        line_start, line_end = self._starts[self._line_of(start)], self._starts[self._line_of(end - 1) + 1]
        if not _BARE.fullmatch(body, line_start, start) or not _BARE.fullmatch(body, end, max(end, line_end)):
            return span
        is_apart = line_start < 2 or body[line_start - 2] == "\n"
        return line_start, min(line_end + (is_apart and body.startswith("\n", line_end)), len(body))


def merge_spans(spans: Iterable[Span]) -> list[Span]:
    """The same text, as spans that are in order and apart."""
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
