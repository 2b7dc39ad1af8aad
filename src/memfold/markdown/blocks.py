"""Find the block around a line of Markdown, and the lines above it that give it its meaning.

A search needs this for a few lines of each hit, so it reads only their surroundings. Loading the Markdown parser would
take longer than the search.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

# In characters. A paragraph, list or table up to this size is one block. A longer one is split into its items or rows.
_SMALL_GROUP = 400
# No block of several lines grows past this size.
_MAX_BLOCK = 900
# A line that is longer than this was not wrapped by an editor.
_MAX_WRAPPED_LINE = 130

_ITEM = re.compile(r"([ \t>]*)(?:[-*+•]|\d{1,9}[.)])\s")
# The start of a turn in a transcript, or of a field: `Ana: `, `**Why:** ` or `[10:42] `.
_LABEL = re.compile(r"\*\*|\[?\d\d?:\d\d|[^\s:：]{1,30}(?: [^\sa-z:][^\s:]{0,20})?(?::\s|：)")
_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？")


class Blocks:
    """The lines of a note, numbered from 0. Those before `body_line` are its header."""

    def __init__(self, lines: Sequence[str], body_line: int = 0) -> None:
        self.lines, self._body_line = lines, min(body_line, len(lines))
        self._walks: dict[object, dict[int, int]] = {}
        # The first list item at or below a line.
        self._first_items: dict[int, int] = {}

    def around(self, number: int) -> range:
        """Return the block that holds a line. A heading or a lead-in comes with the start of what it introduces."""
        if number < self._body_line:
            return self._field_around(number)
        block = self._smallest_around(number)
        while self._introduces(block) and (following := self._next_text(block.stop)) is not None:
            if self._heading_level(following) and not self._heading_level(block.start):
                break
            longer = range(block.start, self._smallest_around(following).stop)
            if len(block) > 8 or self._size(longer) > 2 * _MAX_BLOCK:
                break
            block = longer
        return block

    def context_of(self, block: range) -> set[int]:
        """Return the lines without which a block could be misread: its headings, lead-in, parents or table header."""
        first = block.start
        if first < self._body_line:
            return set(self._parent_fields(first))
        context: set[int] = set()
        if fence := self._fence_around(first):
            first = fence.start
            context.add(first)
        elif self._is_row(first):
            first = self._walk_up("table", first, lambda above: not self._is_row(above)) + 1
            context |= {first, first + 1} if self._is_row(first + 1) else {first}
        context.update(*map(self._wrapped_around, self._parent_items(first)), self.lead_in_of_list(first))
        return context.union(*self._headings_over(block.start)).difference(block)

    def lead_in_of_list(self, number: int) -> range:
        """Return the sentence that introduces the list that a line is in, or else the block that starts on it."""
        first = number
        if self._is_in_list(number):
            after = self._walk_up("list", number, self._ends_a_list) + 1
            if self._walk_up("item", number, self._is_listed) >= after:
                if after not in self._first_items:
                    self._first_items[after] = next(filter(self._is_listed, range(after, number)))
                first = self._first_items[after]
        return range(0) if self._heading_level(first) else self._lead_in(first)

    def _walk_up(self, kind: object, number: int, stops: Callable[[int], bool]) -> int:
        """Return the nearest line above that `stops`, or the one before the body.

        Each kind of walk passes a line only once, since many lines of one long list or table may be asked about.
        """
        known, at = self._walks.setdefault(kind, {}), number - 1
        while at >= self._body_line and at not in known and not stops(at):
            at -= 1
        found = known.get(at, at)
        known.update(dict.fromkeys(range(at, number), found))
        return found

    def _size(self, block: range) -> int:
        return sum(map(len, self.lines[block.start : block.stop]))

    def _next_text(self, number: int) -> int | None:
        return next((each for each in range(number, len(self.lines)) if self.lines[each].strip()), None)

    def _previous_text(self, number: int) -> int | None:
        above = self._walk_up("text", number, lambda each: bool(self.lines[each].strip()))
        return above if above >= self._body_line else None

    # Fenced code and headings, which are found for the whole note at once.

    @cached_property
    def _marks(self) -> list[int]:
        """The lines that may open a fence or a heading, or underline one."""
        marks = ("#", "```", "~~~", "===", "---")
        return [at for at, line in enumerate(self.lines) if line.lstrip().startswith(marks) and at >= self._body_line]

    @cached_property
    def _fences(self) -> list[range]:
        fences, start, opening = [], 0, ""
        for number in self._marks:
            line = self.lines[number].strip()
            if opening and line.startswith(opening) and not line.strip(opening[0]):
                fences.append(range(start, number + 1))
                opening = ""
            elif not opening and line[0] in "`~" and "`" not in (info := line.lstrip(line[0])):
                start, opening = number, line.removesuffix(info)
        return [*fences, range(start, len(self.lines))] if opening else fences

    def _fence_around(self, number: int) -> range | None:
        at = bisect_right(self._fences, number, key=lambda fence: fence.start)
        return self._fences[at - 1] if at and number in self._fences[at - 1] else None

    @cached_property
    def _headings(self) -> dict[int, int]:
        """The level of each heading, by its line."""
        levels = {}
        for number in self._marks:
            line = self.lines[number].rstrip()
            level = len(line) - len(line.lstrip("#"))
            if 0 < level <= 6 and line[level : level + 1].isspace():
                levels[number] = level
            elif number > self._body_line and not line.strip("=-") and self.lines[number - 1][:1].isalnum():
                levels[number - 1] = 1 if line[0] == "=" else 2
        return {number: level for number, level in levels.items() if not self._fence_around(number)}

    def _heading_level(self, number: int) -> int:
        return self._headings.get(number, 0)

    def _heading_at(self, number: int) -> range:
        return range(number, number + (1 if self.lines[number].startswith("#") else 2))

    @cached_property
    def _heading_lines(self) -> list[int]:
        return list(self._headings)

    @cached_property
    def _parent_headings(self) -> dict[int, int | None]:
        parents, open_headings = {}, list[int]()
        for line, level in self._headings.items():
            while open_headings and self._headings[open_headings[-1]] >= level:
                open_headings.pop()
            parents[line] = open_headings[-1] if open_headings else None
            open_headings.append(line)
        return parents

    def _headings_over(self, number: int) -> Iterator[range]:
        """Yield the nearest heading and those of the sections around it, apart from the note's title."""
        if not (count := bisect_right(self._heading_lines, number)):
            return
        if (nearest := self._heading_lines[count - 1]) != number:
            yield self._heading_at(nearest)
        line = self._parent_headings[nearest]
        while line is not None:
            if line != self._heading_lines[0] or self._headings[line] > 1:
                yield self._heading_at(line)
            line = self._parent_headings[line]

    # Blocks.

    def _smallest_around(self, number: int) -> range:
        if self._heading_level(number):
            return self._heading_at(number)
        fence = self._fence_around(number)
        if fence and self._size(fence[:100]) <= _MAX_BLOCK and len(fence) < 100:
            return fence
        if group := self._small_group_around(number, fence):
            return group
        if fence:
            return range(max(number - 2, fence.start), min(number + 3, fence.stop))
        return range(number, number + 1) if self._is_row(number) else self._wrapped_around(number)

    def _small_group_around(self, number: int, fence: range | None) -> range | None:
        """Return the run of lines between two blank lines, headings or fences, if it is small."""

        def belongs(other: int) -> bool:
            is_text = self._body_line <= other < len(self.lines) and self.lines[other].strip()
            return bool(is_text) and other not in self._headings and self._fence_around(other) == fence

        start, stop, size = number, number + 1, len(self.lines[number])
        while size <= _SMALL_GROUP and belongs(start - 1):
            start, size = start - 1, size + len(self.lines[start - 1])
        while size <= _SMALL_GROUP and belongs(stop):
            stop, size = stop + 1, size + len(self.lines[stop])
        return range(start, stop) if size <= _SMALL_GROUP else None

    def _wrapped_around(self, number: int) -> range:
        """Return the lines that an editor made of one long line."""
        start, stop, size = number, number + 1, len(self.lines[number])
        while size < _MAX_BLOCK and self._continues(start):
            start, size = start - 1, size + len(self.lines[start - 1])
        while size < _MAX_BLOCK and self._continues(stop):
            stop, size = stop + 1, size + len(self.lines[stop])
        return range(start, stop)

    def _continues(self, number: int) -> bool:
        """Return whether a line goes on with the sentence or the list item on the line above."""
        if not self._body_line < number < len(self.lines):
            return False
        above, line = self.lines[number - 1].rstrip(), self.lines[number]
        text = line.lstrip("> \t")
        if not (text.strip() and above.strip("> ")) or len(above) > _MAX_WRAPPED_LINE or _ITEM.match(line):
            return False
        if text.startswith(("|", "```", "~~~")) or self._fence_around(number - 1):
            return False
        if number in self._headings or number - 1 in self._headings:
            return False
        return line[0].isspace() or not (len(above) < 40 or above.endswith(_SENTENCE_ENDS) or _LABEL.match(text))

    def _is_row(self, number: int) -> bool:
        if number >= len(self.lines) or "|" not in (line := self.lines[number]):
            return False
        # The pipes at the ends of a row are optional.
        neighbours = (*self.lines[max(number - 1, 0) : number], *self.lines[number + 1 : number + 2])
        return line.lstrip("> \t").startswith("|") or (
            not _ITEM.match(line) and any(other.count("|") == line.count("|") for other in neighbours)
        )

    def _introduces(self, block: range) -> bool:
        """Return whether a block ends in a heading, a colon or a label in bold."""
        last = self.lines[block[-1]].strip()
        if self._fence_around(block[-1]):
            return False
        if block[-1] in self._headings or (block[-1] - 1 in self._headings and not last.strip("=-")):
            return True
        is_bold = last.startswith("**") and last.endswith("**") and last.count("**") == 2 and len(last) < 60
        return is_bold or last.rstrip("*_").endswith((":", "："))

    # What stands over a block.

    def _is_in_list(self, number: int) -> bool:
        return self.lines[number][:1].isspace() or is_item(self.lines[number])

    def _is_listed(self, number: int) -> bool:
        return is_item(self.lines[number]) and not self._fence_around(number)

    def _ends_a_list(self, number: int) -> bool:
        line = self.lines[number]
        is_unindented = line.strip("> \t") and not line[0].isspace()
        return bool(is_unindented) and not (self._is_listed(number) or self._continues_an_item(number))

    def _parent_items(self, number: int) -> Iterator[int]:
        """Yield the list items that a line is under, the nearest first."""
        while self._is_in_list(number) and (depth := _indent_of(self.lines[number])):
            number = self._walk_up(depth, number, partial(self._closes_level, depth))
            if number < self._body_line or not self._is_listed(number):
                return
            yield number

    def _closes_level(self, depth: int, number: int) -> bool:
        return _indent_of(self.lines[number]) < depth if self._is_listed(number) else self._ends_a_list(number)

    def _continues_an_item(self, number: int) -> bool:
        start = self._wrapped_around(number).start
        return start < number and bool(_ITEM.match(self.lines[start])) and not self._introduces(range(number + 1))

    def _lead_in(self, number: int) -> range:
        """Return the sentence that introduces the list, table, code or paragraph that starts on this line."""
        line, fence = self.lines[number], self._fence_around(number)
        is_prose = not (fence or _ITEM.match(line) or self._is_row(number))
        above = self._previous_text(number)
        if is_prose and above == number - 1:  # within a long group, a line above may be a label or a callout's title
            above = self._walk_up("group", number, self._starts_a_group)
        if above is None or above in self._headings or self._fence_around(above) or self._is_row(above):
            return range(0)
        is_announced = self._introduces(range(above + 1)) or "[!" in self.lines[above][:8]
        # Before a list, even a sentence without a colon usually says what the items are.
        if not (is_announced or _ITEM.match(line)):
            return range(0)
        return self._wrapped_around(above)[-3:] if not is_prose else range(above, above + 1)

    def _starts_a_group(self, number: int) -> bool:
        is_first = number == self._body_line or not self.lines[number - 1].strip() or number - 1 in self._headings
        return is_first or self._introduces(range(number + 1))

    # The header.

    def _field_around(self, number: int) -> range:
        """Return a field with the lines that are indented under it, as far as they fit in a block."""
        depth, stop = _indent_of(self.lines[number]), number + 1
        while stop < self._body_line - 1 and self._size(range(number, stop + 1)) <= _SMALL_GROUP:
            line = self.lines[stop]
            if _indent_of(line) <= depth and not (line.startswith("- ") and not self.lines[number].startswith("- ")):
                break
            stop += 1
        return range(number, stop)

    def _parent_fields(self, number: int) -> Iterator[int]:
        def depth_of(line: str) -> int:
            return len(line) - len(line.lstrip(" -"))

        depth = depth_of(self.lines[number])
        for above in range(number - 1, 0, -1):
            if self.lines[above].strip() and depth_of(self.lines[above]) < depth:
                depth = depth_of(self.lines[above])
                yield above


def is_item(line: str) -> bool:
    return bool(_ITEM.match(line))


def label_of(line: str) -> str:
    """Return the start of a line up to an early colon, such as `**Ana:**` or `- [10:42] Bo:`, or an empty string."""
    found = re.match(r"[^.!?]{1,60}?(?::\**(?=\s)|：)", line)
    return found[0] if found else ""


def _indent_of(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip("> \t"))].expandtabs(4))
