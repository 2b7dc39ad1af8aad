"""An index file: headings and prose around lines that each link one note.

It is spliced, in its own order and style, and never regenerated. Lines are parsed on demand, so an edit to
an index of ten thousand notes costs little more than an edit to one of ten.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice

from memfold.markdown import index_line
from memfold.markdown.folding import fold_case, name_key, stem_of
from memfold.markdown.index_line import Entry, Item, Style
from memfold.markdown.lines import Lines, one_line
from memfold.markdown.links import encode_target, inert, relative_path

__all__ = ["Entry", "Item", "Listing", "Style", "indent_of", "markdown_lines"]

_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_HEADER = re.compile(r"\s*---[ \t]*\n(?=\w+:).*?^---[ \t]*$", re.DOTALL | re.MULTILINE)
# A fence or a comment that is never closed hides nothing, or every later line would be lost to it.
_NOT_MARKDOWN = re.compile(
    r"^[ ]{0,3}(```|~~~).*?^[ ]{0,3}\1[`~]*|^[ \t]*(?:<!--(?:(?!<!--).)*?-->|%%.*?%%)", re.DOTALL | re.MULTILINE
)
_STYLE_SAMPLE = 20


def markdown_lines(lines: Lines) -> list[str]:
    """The lines, with the header, code fences and block comments blanked."""
    plain = lines.all()
    text = "\n".join(plain)
    if header := _HEADER.match(text):
        blanked = header[0].count("\n") + 1
        plain[:blanked] = [""] * blanked
        text = "\n".join(plain)
    # One character is found many times faster than several, which tells in a long log.
    if not any(mark[0] in text and mark in text for mark in ("```", "~~~", "<!--", "%%")):
        return plain
    return _NOT_MARKDOWN.sub(lambda found: "\n" * found[0].count("\n"), text).split("\n")


class Listing:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self._lines = Lines(text)
        self.visible = markdown_lines(self._lines)

    def __str__(self) -> str:
        return str(self._lines)

    def entries(self, numbers: Iterable[int] | None = None) -> Iterator[Entry]:
        for number in range(len(self.visible)) if numbers is None else numbers:
            yield from index_line.entries_on(self.path, number, self.visible[number])

    def entries_for(self, path: str) -> list[Entry]:
        """The lines for one note. More than one are aliases."""
        # Any way of writing the link spells out the plain ASCII parts of the file's name.
        parts = sorted(re.findall(r"[a-z0-9]+", stem_of(path).lower()), key=len) if path.isascii() else []
        lines = "\n".join(self.visible).lower().split("\n")
        numbers: Iterable[int] = range(len(lines))
        for part in reversed(parts):
            numbers = [number for number in numbers if part in lines[number]]
        return [entry for entry in self.entries(numbers) if entry.lists(path)]

    def headings(self) -> list[tuple[int, int, str]]:
        """The line, level and text of each heading."""
        marked = ((number, _HEADING.match(line)) for number, line in enumerate(self.visible) if line[:1] == "#")
        return [(number, len(found[1]), found[2].rstrip(" \t#")) for number, found in marked if found]

    def section_of(self, line: int) -> range:
        """The lines from the heading at or above `line` to the next heading."""
        starts = [number for number, _, _ in self.headings()]
        start = max((number for number in starts if number <= line), default=0)
        return range(start, min((number for number in starts if number > line), default=len(self.visible)))

    def section_for(self, names: Iterable[str]) -> range | None:
        """The section whose heading is one of these names, or failing that holds one as a word."""
        wanted = {_singular(name) for name in names}
        marked = self.headings()
        headings = [(number, _singular(text)) for number, _, text in marked]
        # A lone top heading is the file's title: "Project memory" is no place for project facts.
        levels = [level for _, level, _ in marked]
        titled = levels[:1] == [1] and levels.count(1) == 1
        found = [number for number, text in headings if text in wanted] or [
            number for number, text in headings[titled:] if any(f" {name} " in f" {text} " for name in wanted)
        ]
        return self.section_of(found[0]) if found else None

    def last_entry(self, within: range | None = None) -> Entry | None:
        return next(self.entries(reversed(range(len(self.visible)) if within is None else within)), None)

    def add(self, items: Sequence[Item], style: Style, section: range | None) -> None:
        """Add lines at the end of `section`. A single one takes its place in an alphabetical section."""
        section = range(len(self._lines)) if section is None else section
        samples = list(islice(self.entries(reversed(section)), _STYLE_SAMPLE))
        models = samples or self._samples()
        indent = min((indent_of(entry.link.string) for entry in samples), default=0)
        lines = [" " * indent + index_line.render(self.path, item, style, models) for item in items]
        if not samples:
            at = self._lines.end_of_text(section.start, section.stop)
            follows_list = at and re.match(r"\s*[-*+] ", self._lines[at - 1])
            if follows_list or not at or self._is_tight(at):
                self._insert(at, lines)
            elif at + 1 == len(self._lines):  # the gap that a removed list left
                self._insert(at + 1, lines)
            else:
                self._insert(at, ["", *lines])
        elif samples[0].is_row:
            self._insert(self._item_end(samples[0].line), ["", *lines])
        else:
            later = self._first_after(items[0].label, section, samples) if len(items) == 1 else None
            self._insert(self._item_end(samples[0].line) if later is None else later, lines)

    def add_section(self, title: str) -> range:
        """Add a heading at the end, of the rank that the file's other sections have."""
        last = self.last_entry()
        headings = self.headings()
        above = [level for number, level, _ in headings if last and number < last.line]
        level = above[-1] if above else 2 if headings else 1
        at = self._lines.end_of_text(0, len(self._lines))
        heading = f"{'#' * level} {inert(one_line(title))}"
        self._insert(at, ["", heading] if at else [heading])
        return range(at, len(self._lines))

    def reword(self, entry: Entry, *, label: str | None = None, hook: str | None = None, style: Style) -> None:
        number, line = entry.line, self.visible[entry.line]
        if hook is not None and not entry.shares_line and not entry.is_row:
            # A wrapped hook goes whole. A line that starts a sentence of its own is someone's remark.
            while self._wrapped_end(number) > number + 1 and not self.visible[number + 1].lstrip()[0].isupper():
                self._delete(number + 1, number + 2)
            line = index_line.with_hook(line, entry, hook, style)
        self._rewrite(number, line if label is None else index_line.with_label(line, entry, label))

    def remove(self, number: int, paths: Container[str]) -> None:
        """Take out a line, or just its links to `paths` where it lists other notes too."""
        while entry := next((entry for entry in self.entries([number]) if entry.path in paths), None):
            if not entry.shares_line:
                self._delete(number, self._wrapped_end(number))
                self._lift_children(number, entry.link.string)
                return
            self._rewrite(number, index_line.without_link(entry))

    def _lift_children(self, number: int, parent: str) -> None:
        """What was nested under a removed line must not pass for part of the line above it."""
        shift = 0
        while number < len(self.visible) and indent_of(self.visible[number]) > indent_of(parent):
            shift = shift or indent_of(self.visible[number]) - indent_of(parent)
            self._rewrite(number, self.visible[number][min(shift, indent_of(self.visible[number])) :])
            number += 1

    def rename(self, entry: Entry, path: str) -> None:
        """Point a line that spells out a file's name, with no link, at `path`."""
        line, (start, end) = self.visible[entry.line], entry.link.span("target")
        self._rewrite(entry.line, line[:start] + encode_target(relative_path(self.path, path)) + line[end:])

    def _rewrite(self, number: int, visible: str) -> None:
        """A comment that opens the line stays."""
        self._lines.replace(number, self._lines[number].removesuffix(self.visible[number]) + visible)
        self.visible[number] = visible

    def _insert(self, at: int, lines: list[str]) -> None:
        self._lines.insert(at, lines)
        self.visible[at:at] = lines

    def _delete(self, start: int, stop: int) -> None:
        self._lines.delete(start, stop)
        del self.visible[start:stop]

    def _samples(self) -> list[Entry]:
        return list(islice(self.entries(reversed(range(len(self.visible)))), _STYLE_SAMPLE))

    def _is_tight(self, at: int) -> bool:
        """Whether this file's lists start right under their headings."""
        first = next(self.entries(), None)
        return bool(first and self.visible[first.line - 1][:1] == "#" and self.visible[at - 1][:1] == "#")

    def _first_after(self, label: str, section: range, samples: list[Entry]) -> int | None:
        """In an alphabetical section, the line of the first label that sorts after `label`."""
        labels = [fold_case(entry.label) for entry in samples]
        # A few lines are often in order by chance.
        if len(set(labels)) < 4 or labels != sorted(labels, reverse=True):
            return None
        low, high, found = section.start, samples[0].line + 1, None
        while low < high:
            middle = (low + high) // 2
            entry = next(self.entries(range(middle, high)), None)
            if entry and fold_case(entry.label) <= fold_case(label):
                low = entry.line + 1
            else:
                high, found = middle, entry.line if entry else found
        return found

    def _wrapped_end(self, number: int) -> int:
        """The line after an entry's own text, which may be wrapped onto indented lines."""
        number += 1
        while number < len(self.visible) and re.match(r"\s+(?![-*+]\s|\d+[.)]\s)\S", self.visible[number]):
            number += 1
        return number

    def _item_end(self, number: int) -> int:
        """The line after an entry and all that is nested under it."""
        depth = indent_of(self.visible[number])
        number += 1
        while number < len(self.visible) and indent_of(self.visible[number]) > depth:
            number += 1
        return number


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip()) if line.strip() else 0


def _singular(heading: str) -> str:
    words = re.findall(r"[^\W_]+", name_key(heading))
    return " ".join(re.sub(r"(?<=[^s])s$", "", re.sub(r"ies$", "y", word)) for word in words)
