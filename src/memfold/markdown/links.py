"""Link syntax: reading a link's target, escaping text for a link, and rewriting targets.

This module does not load the Markdown parser. `note.find_links` uses the parser to leave out code and comments.
"""

import html
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple
from urllib.parse import quote, unquote

from memfold.markdown.names import folder_of

if TYPE_CHECKING:
    from memfold.markdown.outline import InlineLink

# `bracketed` is a Markdown link written as `(<a b.md>)`. `field` is a bare path in the header. The last three
# come from a layout's `Syntax`: a `path` from the root, a note's `name` within a URL, and a `tag` that names a page.
LinkStyle = Literal["wiki", "markdown", "bracketed", "field", "url", "path", "name", "tag"]

# Group 1 is the target.
WIKILINK = re.compile(
    r"\[(?<!\\\[)\[[ \t]*+([^\[\]|#\n]*?)(?:(?<![ \t])[ \t]++)?(?:#[^\[\]|\n]*?)?(?:\\?\|[^\n]{0,500}?)?\]\]"
)
_DESTINATION = re.compile(r"\][(:]\s*(?:<([^<>#\n]*)|((?:[^\s()#\\]++|\\.|\([^\s()#]*+\))*+))")
# A destination that the parser would take as it is written.
_PLAIN_DESTINATION = re.compile(r"\]\(([^\s()<>&\\\0]*+)\)")
_HEADER_LINK = re.compile(r"\]\((?:<([^<>#\n]+)|([^\s()#]+))")
_PATH_FIELD = re.compile(
    r"(?:r(?<![\w-]r)esource|s(?<![\w-]s)upersede(?:s|d_by)):"  # a first letter lets the search skip ahead
    r"""[ \t]*["']?([^\s"'\[][^"',}#\n]{0,999}\.(?:md|markdown))\b"""
)
_HTML_ATTRIBUTE = re.compile(
    r"""<(?:a|img|audio|video|source|embed)\s(?:[^<>]{0,500}\s)?(?:src|href)=["']([^"'<>#]+)"""
)
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:|//|www\.")


class Link(NamedTuple):
    """A link. `target` is decoded and has no `#fragment`. `start:end` is where the target is written."""

    target: str
    style: LinkStyle
    start: int
    end: int

    @property
    def is_url(self) -> bool:
        return self.style == "url"

    @property
    def is_by_name(self) -> bool:
        return self.style in ("wiki", "name", "tag")


def possible_targets(text: str) -> Iterator[str]:
    """Yield every target that `find_links` could find, and those in code too. It is far cheaper than parsing."""
    if "[[" in text:
        yield from (found[1] for found in WIKILINK.finditer(text))
    if "](" in text or "]:" in text:
        written = (found[1] or found[2] or "" for found in _DESTINATION.finditer(text))
        yield from (unquote(html.unescape(unescape(each))) for each in written if not _SCHEME.match(each))
    yield from (unquote(found[1]) for found in _HTML_ATTRIBUTE.finditer(text) if not _SCHEME.match(found[1]))
    if "resource:" in text or "supersede" in text:
        yield from (unquote(found[1]) for found in _PATH_FIELD.finditer(text))


def plain_markdown_links(text: str, start: int) -> list[Link] | None:
    """Return the Markdown links from `start` on, and those in code too. Return None if any needs the parser."""
    links = [_link(found[1], "markdown", found.span(1)) for found in _PLAIN_DESTINATION.finditer(text, start)]
    return links if len(links) == text.count("](", start) and text.find("]:", start) < 0 else None


def markdown_link(text: str, link: "InlineLink") -> Link:
    """Locate the target within a link that the parser found."""
    found = _DESTINATION.search(text, link.label_end, link.end)
    if not found:
        return Link("", "markdown", link.end, link.end)
    return _link_from_match(found, link.destination)


def _link_from_match(found: re.Match[str], written: str) -> Link:
    return _link(written, *(("markdown", found.span(2)) if found[1] is None else ("bracketed", found.span(1))))


def _link(written: str, style: LinkStyle, span: tuple[int, int]) -> Link:
    if _SCHEME.match(written):
        return Link(written, "url", *span)
    return Link(unquote(written.partition("#")[0]), style, *span)


def html_links(text: str, start: int) -> Iterator[Link]:
    """Yield the `href` and `src` targets of the HTML tags from `start` on."""
    for found in _HTML_ATTRIBUTE.finditer(text, start):
        yield _link(html.unescape(found[1]), "markdown", found.span(1))


def header_links(text: str, span: tuple[int, int]) -> Iterator[Link]:
    """Yield the Markdown links and bare paths in the header, which is at `span`."""
    for found in _HEADER_LINK.finditer(text, *span):
        yield _link_from_match(found, found[1] or found[2])
    for found in _PATH_FIELD.finditer(text, *span):
        yield _link(found[1], "field", found.span(1))


def pattern_links(text: str, patterns: Iterable[str]) -> Iterator[Link]:
    """Yield the links that a layout's own patterns find."""
    yield from filter(None, (link_in(found) for pattern in patterns for found in re.finditer(pattern, text)))


def link_in(found: re.Match[str]) -> Link | None:
    """Return the link in a match of one of a layout's patterns."""
    styles: tuple[LinkStyle, ...] = ("path", "name", "url")
    groups = found.groupdict()
    return next((Link(unquote(found[style]), style, *found.span(style)) for style in styles if groups.get(style)), None)


def path_from(source: str, target: str) -> str:
    """Resolve a link target in the file `source` to a path in the store. A leading `/` means the store's root."""
    return posixpath.normpath(posixpath.join(folder_of(source), target)).lstrip("/")


def relative_path(source: str, path: str) -> str:
    """Return the relative link target that leads from the file `source` to `path`."""
    return posixpath.relpath(f"/{path}", f"/{folder_of(source)}")


def encode_target(path: str, style: LinkStyle = "markdown") -> str:
    """Percent-encode what a link of this style cannot hold. Letters of every script stay readable."""
    if style in ("wiki", "path"):
        return path
    if style == "tag":
        return path if re.fullmatch(r"[\w/-]+", path) else f"[[{path}]]"
    unsafe = r"[<>#%\\]" if style == "bracketed" else r"""[\s()\[\]<>#%?:"'\\|`,{}]|&(?=\w+;)"""
    return re.sub(unsafe, lambda found: quote(found[0], safe=""), path)


def escape_label(label: str) -> str:
    """Escape text so that it is not read as markup between a link's brackets."""
    return re.sub(r"[\\\[\]`<*]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|(?<=%)%", r"\\\g<0>", label)


def unescape(markdown: str) -> str:
    """Remove Markdown's backslash escapes."""
    return re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", markdown) if "\\" in markdown else markdown


def escape_text(text: str) -> str:
    """Escape text for an index or log line, so that it cannot open a comment, an HTML tag or a Markdown link."""
    return re.sub(r"<(?=[!/?A-Za-z])|(?<=%)%|(?<=\])\(", r"\\\g<0>", text)


def retarget(text: str, targets: Iterable[tuple[Link, str]]) -> str:
    """Return `text` with each link pointing at its new target. The links must be in order of position."""
    pieces, position = [], 0
    for link, target in targets:
        if link.start >= position:
            pieces += [text[position : link.start], encode_target(target, link.style)]
            position = link.end
    return "".join(pieces) + text[position:]
