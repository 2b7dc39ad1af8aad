"""Read and edit an index: a file such as MEMORY.md that lists notes, with a link and a summary for each.

People edit indexes too, so new lines copy the style of the existing ones, and everything else stays as it is.
"""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from memfold.markdown.links import encode_target, escape_label, escape_text, path_from, relative_path, unescape
from memfold.markdown.names import fold_case, is_markdown, name_key, note_id, stem_of, without_suffix
from memfold.markdown.text import Lines, one_line, starts_item_or_row

# Only punctuation, emoji or a short "Topic:" may come before the link. A link in mid-sentence lists nothing.
_BEFORE_LINK = r"(?P<bullet>\s*(?:[-*+]|\d+[.)]|\|)\s+)(?:\[[ xX]\]\s)?[^\w\[]{0,8}?(?:[^\[\]\n]{1,60}?[:—–][*_]*\s+)??"
_LINK = (
    r"(?P<link>\[\[(?P<wiki>[^\[\]|#\\]+)[^\[\]|]*(?:\|(?P<alias>[^\[\]]*))?\]\]"
    r"|\[(?P<label>(?:\\.|\[[^\[\]]*\]|[^\[\]\\])*)\]"
    r"""\(\s*+(?:<(?P<bracketed>[^<>]+)>|(?P<target>(?:\([^()]*\)|[^()"])+?))(?:\s++"[^"]*")?\s*+\))"""
)
_ENTRY = _BEFORE_LINK + _LINK
_BARE_ENTRY = r"(?P<bullet>\s*[-*+]\s+)[`*]*(?P<link>(?P<target>[\w./-]+\.(?:md|markdown)))\b[`*]*(?=\s*[-—–:]|$)"
_NEXT_LINK = r"[*_]*\s*(?:,? ?and |[,;·|/&+、])\s*[*_]*" + _LINK
_SEPARATOR = r"[*_`]*(\s*[:：]\s*|\s+(?:--?|[—–])\s+|\s*[—–]\s*)?"
# Closing emphasis or a `(remark)`, then the summary, then perhaps a comment.
_AFTER_LINK = (
    r"(?s)(?P<mark>[*_`]*(?: \([^()]*\))?)(?P<separator>\s*[:：—–]\s*|\s+--?\s+)?.*?(?P<comment>\s*(?:<!--|%%).*)?"
)
# The patterns above are compiled on first use: every write imports this module, and many stores have no index.
_compiled: Callable[[str], re.Pattern[str]] = cache(re.compile)

_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_HEADER = re.compile(r"\s*---[ \t]*\n(?=\w+:).*?^---[ \t]*$", re.DOTALL | re.MULTILINE)
# An unclosed code fence or comment counts as ordinary text. Otherwise it would hide every later line.
_NOT_MARKDOWN = re.compile(
    r"^[ ]{0,3}(`{3,}+(?![^\n]*`)|~{3,}+).*?^[ ]{0,3}\1[`~]*|^[ \t]*(?:<!--(?:(?!<!--).)*?-->|%%.*?%%)",
    re.DOTALL | re.MULTILINE,
)
_STYLE_SAMPLE_SIZE = 20
# Fewer lines than this are often in alphabetical order by chance.
MIN_SORTED_LINES = 4
# A summary is another wording of a description if this share of their words is the same.
_MIN_SIMILARITY = 0.5


class IndexEntry(NamedTuple):
    """One link to a note in an index.

    `line` counts from 0. `path` is relative to the store, but for a wikilink it may be just a name. `shares_line` says
    that the line has other links too.
    """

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
        """Whether it is the first link on its line."""
        return "bullet" in self.link.re.groupindex

    def restates(self, description: str) -> bool:
        """Whether its summary is this description, or another wording of it."""
        from difflib import SequenceMatcher

        similarity = SequenceMatcher(None, self.summary.split(), description.split()).ratio()
        return bool(description) and similarity >= _MIN_SIMILARITY

    def lists(self, path: str) -> bool:
        """Whether it could refer to the note at `path`, in any letter case or by a wikilink's short name."""
        mine = fold_case(note_id(self.path))
        others = {note_id(path)} if is_markdown(self.path) else {note_id(path), without_suffix(path)}
        return any(mine == other or (self.is_wiki and other.endswith(f"/{mine}")) for other in map(fold_case, others))


class IndexItem(NamedTuple):
    """The content of a line to add."""

    path: str
    label: str
    summary: str


class IndexStyle(NamedTuple):
    """The style of a new line where the index has no line to copy it from."""

    bullet: str = "- "
    separator: str = " — "


class IndexFile:
    """The text of an index. Edits change it in memory, and `str()` gives the result."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self._lines = Lines(text)
        self.visible = visible_lines(self._lines)

    def __str__(self) -> str:
        return str(self._lines)

    def entries(self, numbers: Iterable[int] | None = None) -> Iterator[IndexEntry]:
        """Yield the entries on these lines, or on all lines."""
        for number in range(len(self.visible)) if numbers is None else numbers:
            yield from _parse_line(self.path, number, self.visible[number])

    def entries_for(self, path: str) -> list[IndexEntry]:
        """Return the entries for one note. It may be listed several times, under different names."""
        # However a link is encoded, it contains the ASCII letters and digits of the file name. Parse only such lines.
        parts = sorted(re.findall(r"[a-z0-9]+", stem_of(path).lower()), key=len) if path.isascii() else []
        lines = "\n".join(self.visible).lower().split("\n")
        numbers: Iterable[int] = range(len(lines))
        for part in reversed(parts):
            numbers = [number for number in numbers if part in lines[number]]
        return [entry for entry in self.entries(numbers) if entry.lists(path)]

    def headings(self) -> list[tuple[int, int, str]]:
        """Return the line number, level and text of each heading."""
        marked = ((number, _HEADING.match(line)) for number, line in enumerate(self.visible) if line[:1] == "#")
        return [(number, len(found[1]), found[2].rstrip(" \t#")) for number, found in marked if found]

    def section_of(self, line: int) -> range:
        """Return the line numbers from the heading at or above `line` to the next heading."""
        starts = [number for number, _, _ in self.headings()]
        start = max((number for number in starts if number <= line), default=0)
        return range(start, min((number for number in starts if number > line), default=len(self.visible)))

    def section_for(self, names: Iterable[str]) -> range | None:
        """Return the section whose heading is one of these names or, failing that, contains one."""
        wanted = {_singular(name) for name in names}
        marked = self.headings()
        headings = [(number, _singular(text)) for number, _, text in marked]
        # A single level 1 heading is the file's title, so "Project memory" is not the section for project facts.
        levels = [level for _, level, _ in marked]
        has_title = levels[:1] == [1] and levels.count(1) == 1
        found = [number for number, text in headings if text in wanted] or [
            number for number, text in headings[has_title:] if any(f" {name} " in f" {text} " for name in wanted)
        ]
        return self.section_of(found[0]) if found else None

    def add(self, items: Sequence[IndexItem], style: IndexStyle, section: range | None) -> None:
        """Add lines at the end of `section`. If the section is alphabetical, a single line is inserted in order."""
        section = range(len(self._lines)) if section is None else section
        samples = list(islice(self.entries(reversed(section)), _STYLE_SAMPLE_SIZE))
        examples = samples or self._last_entries()
        indent = min((indent_of(entry.link.string) for entry in samples), default=0)
        lines = [" " * indent + _render_line(self.path, item, style, examples) for item in items]
        if not samples:
            at = self._lines.end_of_text(section.start, section.stop)
            follows_list = at and re.match(r"\s*[-*+] ", self._lines[at - 1])
            if follows_list or not at or self._is_tight(at):
                self._insert(at, lines)
            elif at + 1 == len(self._lines):  # reuse the blank line that a removed list left
                self._insert(at + 1, lines)
            else:
                self._insert(at, ["", *lines])
        elif samples[0].is_row:
            self._insert(self._item_end(samples[0].line), ["", *lines])
        else:
            later = self._alphabetical_position(items[0].label, section, samples) if len(items) == 1 else None
            self._insert(self._item_end(samples[0].line) if later is None else later, lines)

    def add_in_place_of(self, entry: IndexEntry, item: IndexItem, style: IndexStyle) -> None:
        """Add a line that takes over the position, comments and nested items of an entry that is about to go."""
        if entry.is_row or entry.shares_line:
            self.add([item], style, self.section_of(entry.line))
        else:
            line = _render_line(self.path, item, style, [entry]).split(maxsplit=1)[1]
            self._insert(self._summary_end(entry.line), [entry.link["bullet"] + line])

    def comment_on(self, entry: IndexEntry) -> str:
        """Return the sentences on the lines below an entry, which `remove` deletes with it."""
        lines = [] if entry.shares_line else self.visible[self._summary_end(entry.line) : self._text_end(entry.line)]
        return one_line(" ".join(lines))

    def add_section(self, title: str) -> range:
        """Add a heading at the end, at the level of the other sections, and return the new section."""
        last = next(iter(self._last_entries()), None)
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
        """Change an entry's label or summary. A table row or a line with several links keeps its summary."""
        number, line = entry.line, self.visible[entry.line]
        if summary is not None and not entry.shares_line and not entry.is_row:
            if (end := self._summary_end(number)) > number + 1:
                self._delete(number + 1, end)
            line = _with_summary(line, entry, summary, style)
        self._rewrite(number, line if label is None else _with_label(line, entry, label))

    def remove(self, number: int, paths: Container[str]) -> None:
        """Remove a line that lists one of `paths`. If it lists other notes too, remove only those links."""
        while entry := next((entry for entry in self.entries([number]) if entry.path in paths), None):
            if not entry.shares_line:
                self._delete(number, self._text_end(number))
                self._outdent_children(number, entry.link.string)
                return
            self._rewrite(number, _without_link(entry))

    def _outdent_children(self, number: int, parent: str) -> None:
        """Outdent what was nested under a removed line, so it does not join the line above."""
        shift = 0
        while number < len(self.visible) and indent_of(self.visible[number]) > indent_of(parent):
            shift = shift or indent_of(self.visible[number]) - indent_of(parent)
            self._rewrite(number, self.visible[number][min(shift, indent_of(self.visible[number])) :])
            number += 1

    def rename(self, entry: IndexEntry, path: str) -> None:
        """Change an entry that is a bare file name, not a link, to `path`."""
        line, (start, end) = self.visible[entry.line], entry.link.span("target")
        self._rewrite(entry.line, line[:start] + encode_target(relative_path(self.path, path)) + line[end:])

    def _rewrite(self, number: int, visible: str) -> None:
        """Replace the visible part of a line, and keep any comment before it."""
        self._lines.replace(number, self._lines[number].removesuffix(self.visible[number]) + visible)
        self.visible[number] = visible

    def _insert(self, at: int, lines: list[str]) -> None:
        self._lines.insert(at, lines)
        self.visible[at:at] = lines

    def _delete(self, start: int, stop: int) -> None:
        self._lines.delete(start, stop)
        del self.visible[start:stop]

    def _last_entries(self) -> list[IndexEntry]:
        return list(islice(self.entries(reversed(range(len(self.visible)))), _STYLE_SAMPLE_SIZE))

    def _is_tight(self, at: int) -> bool:
        """Whether `at` is right under a heading, in a file that has no blank line there."""
        first = next(self.entries(), None)
        return bool(first and self.visible[first.line - 1][:1] == "#" and self.visible[at - 1][:1] == "#")

    def _alphabetical_position(self, label: str, section: range, samples: list[IndexEntry]) -> int | None:
        """Return the line of the first label after `label`, if the section is alphabetical."""
        labels = [fold_case(entry.label) for entry in samples]
        if len(set(labels)) < MIN_SORTED_LINES or labels != sorted(labels, reverse=True):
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

    def _summary_end(self, number: int) -> int:
        """Return the number of the line after a wrapped summary. One that starts a sentence is the user's comment."""
        following = range(number + 1, self._text_end(number))
        return next((line for line in following if self.visible[line].lstrip()[:1].isupper()), following.stop)

    def _text_end(self, number: int) -> int:
        """Return the number of the line after an entry's own text, which may wrap onto indented lines."""
        following = range(number + 1, self._item_end(number))
        return next((line for line in following if starts_item_or_row(self.visible[line])), following.stop)

    def _item_end(self, number: int) -> int:
        """Return the number of the line after an entry and everything nested under it."""
        depth = indent_of(self.visible[number])
        number += 1
        while number < len(self.visible) and indent_of(self.visible[number]) > depth:
            number += 1
        return number


def visible_lines(lines: Lines) -> list[str]:
    """Return the lines, with those of the header, code fences and block comments left empty."""
    result = lines.all()
    text = "\n".join(result)
    if header := _HEADER.match(text):
        count = header[0].count("\n") + 1
        result[:count] = [""] * count
        text = "\n".join(result)
    # Searching for one character is many times faster than for several, which matters in a long log.
    if not any(mark[0] in text and mark in text for mark in ("```", "~~~", "<!--", "%%")):
        return result
    return _NOT_MARKDOWN.sub(lambda found: "\n" * found[0].count("\n"), text).split("\n")


def _parse_line(index: str, number: int, line: str) -> list[IndexEntry]:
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
    """Yield the path and label of a link, or nothing if it leads to a URL or an attachment."""
    parts = link.groupdict()
    if wiki := parts.get("wiki"):
        yield wiki.strip(), parts["alias"] or ""
        return
    target = unquote(unescape(parts.get("bracketed") or parts["target"]).partition("#")[0])
    if "://" not in target and (is_markdown(target) or "." not in target.rpartition("/")[2]) and target:
        yield path_from(index, target), unescape(parts.get("label") or "")


def _with_summary(line: str, entry: IndexEntry, summary: str, style: IndexStyle) -> str:
    tail = _compiled(_AFTER_LINK).fullmatch(line, entry.link.end())
    assert tail
    written = (tail["separator"] or style.separator) + escape_text(one_line(summary)) if summary else ""
    return line[: entry.link.end()] + tail["mark"] + written + (tail["comment"] or "")


def _with_label(line: str, entry: IndexEntry, label: str) -> str:
    link, group = entry.link, "alias" if entry.is_wiki else "label"
    written = _wiki_label(label) if entry.is_wiki else escape_label(one_line(label))
    if link.groupdict().get(group) is not None:
        return line[: link.start(group)] + written + line[link.end(group) :]
    return f"{line[: link.end() - 2]}|{written}{line[link.end() - 2 :]}" if entry.is_wiki else line


def _without_link(entry: IndexEntry) -> str:
    """Return a line that lists several notes, without this entry's link."""
    line, (start, end) = entry.link.string, entry.link.span()
    if entry.is_first and (following := _compiled(_NEXT_LINK).match(line, end)):
        start, end = entry.link.start("link"), following.start("link")
    return line[:start] + line[end:]


def _render_line(index: str, item: IndexItem, style: IndexStyle, samples: Sequence[IndexEntry]) -> str:
    """Return a new line in the style of `samples`."""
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
    """Replace the characters that a wikilink's label cannot hold. Wikilinks have no escapes."""
    return text.translate(str.maketrans("[]|", "()/"))


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip()) if line.strip() else 0


def _singular(heading: str) -> str:
    words = re.findall(r"[^\W_]+", name_key(heading))
    return " ".join(re.sub(r"(?<=[^s])s$", "", re.sub(r"ies$", "y", word)) for word in words)
