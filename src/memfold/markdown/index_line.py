"""One line of an index: the notes that it links, and how such a line is written."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from memfold.markdown.folding import fold_case, is_markdown, note_id, without_suffix
from memfold.markdown.lines import one_line
from memfold.markdown.links import encode_target, escape_label, inert, path_from, relative_path, unescape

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
# What follows a link: closing marks or a `(remark)`, the hook, and perhaps a comment. A new hook keeps the others.
_TAIL = r"(?s)(?P<mark>[*_`]*(?: \([^()]*\))?)(?P<separator>\s*[:：—–]\s*|\s+--?\s+)?.*?(?P<comment>\s*(?:<!--|%%).*)?"
# On first use: every write loads this module, and many stores have no index.
_compiled: Callable[[str], re.Pattern[str]] = cache(re.compile)


class Entry(NamedTuple):
    """One link to a note. `path` starts at the store's root; for a wikilink it may be just a name."""

    line: int
    path: str
    label: str
    hook: str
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


class Item(NamedTuple):
    """A line to be written."""

    path: str
    label: str
    hook: str


class Style(NamedTuple):
    """How a new line is written where no line shows the way."""

    bullet: str = "- "
    separator: str = " — "


def entries_on(index: str, number: int, line: str) -> list[Entry]:
    link = len(line) < 5000 and _compiled(_ENTRY if "[" in line else _BARE_ENTRY).match(line)
    if not link:
        return []
    links = [link]
    while following := _compiled(_NEXT_LINK).match(line, links[-1].end()):
        links.append(following)
    gap = _compiled(_SEPARATOR).match(line, links[-1].end())
    separator, hook = (gap[1] or "", unescape(line[gap.end() :].strip(" |"))) if gap else ("", "")
    return [
        Entry(number, path, label, hook, link, separator, len(links) > 1)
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


def with_hook(line: str, entry: Entry, hook: str, style: Style) -> str:
    tail = _compiled(_TAIL).fullmatch(line, entry.link.end())
    assert tail
    written = (tail["separator"] or style.separator) + inert(one_line(hook)) if hook else ""
    return line[: entry.link.end()] + tail["mark"] + written + (tail["comment"] or "")


def with_label(line: str, entry: Entry, label: str) -> str:
    link, group = entry.link, "alias" if entry.is_wiki else "label"
    written = _wiki_label(label) if entry.is_wiki else escape_label(one_line(label))
    if link.groupdict().get(group) is not None:
        return line[: link.start(group)] + written + line[link.end(group) :]
    return f"{line[: link.end() - 2]}|{written}{line[link.end() - 2 :]}" if entry.is_wiki else line


def without_link(entry: Entry) -> str:
    """A line that lists several notes, less this one."""
    line, (start, end) = entry.link.string, entry.link.span()
    if entry.is_first and (following := _compiled(_NEXT_LINK).match(line, end)):
        start, end = entry.link.start("link"), following.start("link")
    return line[:start] + line[end:]


def render(index: str, item: Item, style: Style, samples: Sequence[Entry]) -> str:
    """A new line, in the manner of the `samples`."""
    path, label, hook = item
    samples = [entry for entry in samples if entry.is_first]
    bullet = next((entry.link["bullet"].lstrip() for entry in samples if not entry.is_row), style.bullet)
    bullet = re.sub(r"\d+", lambda number: str(int(number[0]) + 1), bullet)
    separator = next((entry.separator for entry in samples if entry.separator), style.separator)
    link = _render_link(index, path, one_line(label), samples[0] if samples else None)
    return bullet + link + (separator + inert(one_line(hook)) if hook else "")


def _render_link(index: str, path: str, label: str, sample: Entry | None) -> str:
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
    return as_wiki_label(inert(one_line(label)))


def as_wiki_label(text: str) -> str:
    """A wikilink has no escapes."""
    return text.translate(str.maketrans("[]|", "()/"))
