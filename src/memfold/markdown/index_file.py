"""One line of an index: the notes that it links, and how such a line is written."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from memfold.markdown.links import encode_target, escape_label, escape_text, path_from, relative_path, unescape
from memfold.markdown.names import fold_case, is_markdown, name_key, note_id, stem_of, without_suffix
from memfold.markdown.text import Lines, one_line

# Only decoration or a short "Topic:" may stand before the link. A link in mid-sentence is prose.
_LEAD = r"(?P<bullet>\s*(?:[-*+]|\d+[.)]|\|)\s+)(?:\[[ xX]\]\s)?[^\w\[]{0,8}?(?:[^\[\]\n]{1,60}?[:—–][*_]*\s+)??"
_LINK = (
    r"(?P<link>\[\[(?P<wiki>[^\[\]|#\\]+)[^\[\]|]*(?:\|(?P<alias>[^\[\]]*))?\]\]"
    r"|\[(?P<label>(?:\\.|\[[^\[\]]*\]|[^\[\]\\])*)\]"
    r"""\(\s*+(?:<(?P<bracketed>[^<>]+)>|(?P<target>(?:\([^()]*\)|[^()"])+?))(?:\s++"[^"]*")?\s*+\))"""
)
_ENTRY = _LEAD + _LINK
_BARE_ENTRY = r"(?P<bullet>\s*[-*+]\s+)[`*]*(?P<link>(?P<target>[\w./-]+\.(?:md|markdown)))\b[`*]*(?=\s*[-—–:]|$)"
_NEXT_LINK = r"[*_]*\s*(?:,? ?and |[,;·|/&+、])\s*[*_]*" + _LINK
_SEPARATOR = r"[*_`]*(\s*[:：]\s*|\s+(?:--?|[—–])\s+|\s*[—–]\s*)?"
# What follows a link: closing marks or a `(remark)`, the summary, and perhaps a comment.
_TAIL = r"(?s)(?P<mark>[*_`]*(?: \([^()]*\))?)(?P<separator>\s*[:：—–]\s*|\s+--?\s+)?.*?(?P<comment>\s*(?:<!--|%%).*)?"
# On first use: every write loads this module, and many stores have no index.
_compiled: Callable[[str], re.Pattern[str]] = cache(re.compile)


class IndexEntry(NamedTuple):
    """One link to a note. `path` starts at the store's root; for a wikilink it may be just a name."""

    line: int
    path: str
    label: str
    summary: str
    link: re.Match[str]
    separator: str
    shares_line: bool

    @property
    def is_wiki(self) -> bool:
        return self.link.groupdict().get("wiki") is not None

    @property
    def is_row(self) -> bool:
        return self.link.string.lstrip().startswith("|")

    @property
    def is_first(self) -> bool:
        """Whether its link opens the line."""
        return "bullet" in self.link.re.groupindex

    def lists(self, path: str) -> bool:
        mine = fold_case(note_id(self.path))
        others = {note_id(path)} if is_markdown(self.path) else {note_id(path), without_suffix(path)}
        return any(mine == other or (self.is_wiki and other.endswith(f"/{mine}")) for other in map(fold_case, others))


class IndexItem(NamedTuple):
    """A line to be written."""

    path: str
    label: str
    summary: str


class IndexStyle(NamedTuple):
    """How a new line is written where no line shows the way."""

    bullet: str = "- "
    separator: str = " — "


def entries_on(index: str, number: int, line: str) -> list[IndexEntry]:
    link = len(line) < 5000 and _compiled(_ENTRY if "[" in line else _BARE_ENTRY).match(line)
    if not link:
        return []
    links = [link]
    while following := _compiled(_NEXT_LINK).match(line, links[-1].end()):
        links.append(following)
    gap = _compiled(_SEPARATOR).match(line, links[-1].end())
    separator, summary = (gap[1] or "", unescape(line[gap.end() :].strip(" |"))) if gap else ("", "")
    return [
        IndexEntry(number, path, label, summary, link, separator, len(links) > 1)
        for link in links
        for path, label in _target_of(index, link)
    ]


def _target_of(index: str, link: re.Match[str]) -> Iterator[tuple[str, str]]:
    parts = link.groupdict()
    if wiki := parts.get("wiki"):
        yield wiki.strip(), parts["alias"] or ""
        return
    target = unquote(unescape(parts.get("bracketed") or parts["target"]).partition("#")[0])
    if "://" not in target and (is_markdown(target) or "." not in target.rpartition("/")[2]) and target:
        yield path_from(index, target), unescape(parts.get("label") or "")


def with_summary(line: str, entry: IndexEntry, summary: str, style: IndexStyle) -> str:
    tail = _compiled(_TAIL).fullmatch(line, entry.link.end())
    assert tail
    written = (tail["separator"] or style.separator) + escape_text(one_line(summary)) if summary else ""
    return line[: entry.link.end()] + tail["mark"] + written + (tail["comment"] or "")


def with_label(line: str, entry: IndexEntry, label: str) -> str:
    link, group = entry.link, "alias" if entry.is_wiki else "label"
    written = _wiki_label(label) if entry.is_wiki else escape_label(one_line(label))
    if link.groupdict().get(group) is not None:
        return line[: link.start(group)] + written + line[link.end(group) :]
    return f"{line[: link.end() - 2]}|{written}{line[link.end() - 2 :]}" if entry.is_wiki else line


def without_link(entry: IndexEntry) -> str:
    """A line that lists several notes, less this one."""
    line, (start, end) = entry.link.string, entry.link.span()
    if entry.is_first and (following := _compiled(_NEXT_LINK).match(line, end)):
        start, end = entry.link.start("link"), following.start("link")
    return line[:start] + line[end:]


def render(index: str, item: IndexItem, style: IndexStyle, samples: Sequence[IndexEntry]) -> str:
    """A new line, in the manner of the `samples`."""
    path, label, summary = item
    samples = [entry for entry in samples if entry.is_first]
    bullet = next((entry.link["bullet"].lstrip() for entry in samples if not entry.is_row), style.bullet)
    bullet = re.sub(r"\d+", lambda number: str(int(number[0]) + 1), bullet)
    separator = next((entry.separator for entry in samples if entry.separator), style.separator)
    link = _render_link(index, path, one_line(label), samples[0] if samples else None)
    return bullet + link + (separator + escape_text(one_line(summary)) if summary else "")


def _render_link(index: str, path: str, label: str, sample: IndexEntry | None) -> str:
    parts = sample.link.groupdict() if sample else {}
    if parts.get("wiki") and not re.search(r"[\[\]|#^\\]", path):
        name = note_id(path if "/" in parts["wiki"] else path.rpartition("/")[2])
        return f"[[{name}]]" if name == label else f"[[{name}|{_wiki_label(label)}]]"
    written = parts.get("bracketed") or parts.get("target") or ""
    target = f"/{path}" if written.startswith("/") else relative_path(index, path)
    if written.startswith("./") and not target.startswith("../"):
        target = f"./{target}"
    target = f"<{encode_target(target, 'bracketed')}>" if parts.get("bracketed") else encode_target(target)
    link = f"[{escape_label(label)}]({target})"
    return f"**{link}**" if sample and sample.link.string[: sample.link.start("link")].endswith(" **") else link


def _wiki_label(label: str) -> str:
    return as_wiki_label(escape_text(one_line(label)))


def as_wiki_label(text: str) -> str:
    """A wikilink has no escapes."""
    return text.translate(str.maketrans("[]|", "()/"))


_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_HEADER = re.compile(r"\s*---[ \t]*\n(?=\w+:).*?^---[ \t]*$", re.DOTALL | re.MULTILINE)
# A fence or a comment that is never closed hides nothing, or every later line would be lost to it.
_NOT_MARKDOWN = re.compile(
    r"^[ ]{0,3}(```|~~~).*?^[ ]{0,3}\1[`~]*|^[ \t]*(?:<!--(?:(?!<!--).)*?-->|%%.*?%%)", re.DOTALL | re.MULTILINE
)
_STYLE_SAMPLE = 20


def visible_lines(lines: Lines) -> list[str]:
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


class IndexFile:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self._lines = Lines(text)
        self.visible = visible_lines(self._lines)

    def __str__(self) -> str:
        return str(self._lines)

    def entries(self, numbers: Iterable[int] | None = None) -> Iterator[IndexEntry]:
        for number in range(len(self.visible)) if numbers is None else numbers:
            yield from entries_on(self.path, number, self.visible[number])

    def entries_for(self, path: str) -> list[IndexEntry]:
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

    def last_entry(self, within: range | None = None) -> IndexEntry | None:
        return next(self.entries(reversed(range(len(self.visible)) if within is None else within)), None)

    def add(self, items: Sequence[IndexItem], style: IndexStyle, section: range | None) -> None:
        """Add lines at the end of `section`. A single one takes its place in an alphabetical section."""
        section = range(len(self._lines)) if section is None else section
        samples = list(islice(self.entries(reversed(section)), _STYLE_SAMPLE))
        models = samples or self._samples()
        indent = min((indent_of(entry.link.string) for entry in samples), default=0)
        lines = [" " * indent + render(self.path, item, style, models) for item in items]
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
        heading = f"{'#' * level} {escape_text(one_line(title))}"
        self._insert(at, ["", heading] if at else [heading])
        return range(at, len(self._lines))

    def reword(
        self, entry: IndexEntry, *, label: str | None = None, summary: str | None = None, style: IndexStyle
    ) -> None:
        number, line = entry.line, self.visible[entry.line]
        if summary is not None and not entry.shares_line and not entry.is_row:
            # A wrapped summary goes whole. A line that starts a sentence of its own is someone's remark.
            while self._wrapped_end(number) > number + 1 and not self.visible[number + 1].lstrip()[0].isupper():
                self._delete(number + 1, number + 2)
            line = with_summary(line, entry, summary, style)
        self._rewrite(number, line if label is None else with_label(line, entry, label))

    def remove(self, number: int, paths: Container[str]) -> None:
        """Take out a line, or just its links to `paths` where it lists other notes too."""
        while entry := next((entry for entry in self.entries([number]) if entry.path in paths), None):
            if not entry.shares_line:
                self._delete(number, self._wrapped_end(number))
                self._lift_children(number, entry.link.string)
                return
            self._rewrite(number, without_link(entry))

    def _lift_children(self, number: int, parent: str) -> None:
        """What was nested under a removed line must not pass for part of the line above it."""
        shift = 0
        while number < len(self.visible) and indent_of(self.visible[number]) > indent_of(parent):
            shift = shift or indent_of(self.visible[number]) - indent_of(parent)
            self._rewrite(number, self.visible[number][min(shift, indent_of(self.visible[number])) :])
            number += 1

    def rename(self, entry: IndexEntry, path: str) -> None:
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

    def _samples(self) -> list[IndexEntry]:
        return list(islice(self.entries(reversed(range(len(self.visible)))), _STYLE_SAMPLE))

    def _is_tight(self, at: int) -> bool:
        """Whether this file's lists start right under their headings."""
        first = next(self.entries(), None)
        return bool(first and self.visible[first.line - 1][:1] == "#" and self.visible[at - 1][:1] == "#")

    def _first_after(self, label: str, section: range, samples: list[IndexEntry]) -> int | None:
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
