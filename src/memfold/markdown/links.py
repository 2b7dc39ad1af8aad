"""The links of a note, each with the span of its target, so that a move can rewrite just that."""

import html
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote

from memfold.markdown.header import Header
from memfold.markdown.names import folder_of
from memfold.markdown.outline import InlineLink, Outline, covers

# `bracketed` is a Markdown link written `(<a b.md>)`; `field` is a bare path in the header.
Style = Literal["wiki", "markdown", "bracketed", "field", "url"]

_WIKILINK = re.compile(r"\[(?<!\\\[)\[[ \t]*([^\[\]|#\n]*?)[ \t]*(?:#[^\[\]|\n]*?)?(?:\\?\|[^\n]{0,500}?)?\]\]")
_DESTINATION = re.compile(r"\][(:]\s*(?:<([^<>#\n]*)|((?:[^\s()#\\]++|\\.|\([^\s()#]*+\))*+))")
_HEADER_LINK = re.compile(r"\]\((?:<([^<>#\n]+)|([^\s()#]+))")
_PATH_FIELD = re.compile(
    r"""(?<![\w-])(?:resource|supersedes|superseded_by):[ \t]*["']?([^\s"'\[][^"',}#\n]*\.(?:md|markdown))\b"""
)
_HTML_ATTRIBUTE = re.compile(
    r"""<(?:a|img|audio|video|source|embed)\s(?:[^<>]{0,500}\s)?(?:src|href)=["']([^"'<>#]+)"""
)
_HTML_CODE = re.compile(r"<(pre|code)\b(?:[^<]++|<(?!/?\1\b))*+</\1>")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:|//|www\.")


class Link(NamedTuple):
    """`target` is decoded and has no `#fragment`. It is written at `start:end`."""

    target: str
    style: Style
    start: int
    end: int

    @property
    def is_url(self) -> bool:
        return self.style == "url"


def find_links(header: Header, outline: Outline) -> list[Link]:
    """Links to other files, in order. Code and HTML comments hold none."""
    text = outline.text
    links = [*_header_links(text, header), *(_markdown_link(text, link) for link in outline.links)]
    links += [Link(found[1], "wiki", *found.span(1)) for found in find_wikilinks(outline, header.start)]
    attributes = (found for found in _HTML_ATTRIBUTE.finditer(text, outline.start) if not outline.hides(found.start()))
    links += [_link(html.unescape(found[1]), "markdown", found.span(1)) for found in attributes]
    return sorted((link for link in links if link.target), key=lambda link: link.start)


def find_wikilinks(outline: Outline, start: int) -> list[re.Match[str]]:
    """Each whole `[[…]]` from `start` on, with its target as group 1."""
    html_comments = [span for span in outline.comments if outline.text[span[0]] == "<"]
    html_code = [found.span() for found in _HTML_CODE.finditer(outline.text, outline.start)]
    return [
        found
        for found in _WIKILINK.finditer(outline.text, start)
        if not any(covers(spans, found.start()) for spans in (outline.code, html_comments, html_code))
    ]


def possible_targets(text: str) -> Iterator[str]:
    """All that `find_links` could give, and links in code too, at a fraction of the cost of parsing."""
    if "[[" in text:
        yield from (found[1] for found in _WIKILINK.finditer(text))
    if "](" in text or "]:" in text:
        written = (found[1] or found[2] or "" for found in _DESTINATION.finditer(text))
        yield from (unquote(html.unescape(unescape(each))) for each in written if not _SCHEME.match(each))
    yield from (unquote(found[1]) for found in _HTML_ATTRIBUTE.finditer(text) if not _SCHEME.match(found[1]))
    if ".md" in text or ".markdown" in text:
        yield from (unquote(found[1]) for found in _PATH_FIELD.finditer(text))


def _markdown_link(text: str, link: InlineLink) -> Link:
    found = _DESTINATION.search(text, link.label_end, link.end)
    if not found:
        return Link("", "markdown", link.end, link.end)
    return _destination(found, link.destination)


def _destination(found: re.Match[str], written: str) -> Link:
    return _link(written, *(("markdown", found.span(2)) if found[1] is None else ("bracketed", found.span(1))))


def _link(written: str, style: Style, span: tuple[int, int]) -> Link:
    if _SCHEME.match(written):
        return Link(written, "url", *span)
    return Link(unquote(written.partition("#")[0]), style, *span)


def _header_links(text: str, header: Header) -> Iterator[Link]:
    span = header.start, header.start + len(header.source)
    for found in _HEADER_LINK.finditer(text, *span):
        yield _destination(found, found[1] or found[2])
    for found in _PATH_FIELD.finditer(text, *span):
        yield _link(found[1], "field", found.span(1))


def path_from(source: str, target: str) -> str:
    """The path that `target` spells in the file `source`. `/` is the store's root."""
    return posixpath.normpath(posixpath.join(folder_of(source), target)).lstrip("/")


def relative_path(source: str, path: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder_of(source)}")


def encode_target(path: str, style: Style = "markdown") -> str:
    """`path` as it must be written in a link of this style. Letters of any script stay readable."""
    if style == "wiki":
        return path
    unsafe = r"[<>#%\\]" if style == "bracketed" else r"""[\s()\[\]<>#%?:"'\\|`,{}]|&(?=\w+;)"""
    return re.sub(unsafe, lambda found: quote(found[0], safe=""), path)


def escape_label(label: str) -> str:
    """Text that can stand between a link's brackets and stay text."""
    return re.sub(r"[\\\[\]`<*]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|(?<=%)%", r"\\\g<0>", label)


def unescape(markdown: str) -> str:
    return re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", markdown) if "\\" in markdown else markdown


def inert(text: str) -> str:
    """Text for the rest of an index or log line: it opens no comment and makes no link of its own."""
    return re.sub(r"<(?=[!/?A-Za-z])|(?<=%)%|(?<=\])\(", r"\\\g<0>", text)


def retarget(text: str, targets: Iterable[tuple[Link, str]]) -> str:
    """`text` with each link, taken in order, pointed at its new target."""
    pieces, position = [], 0
    for link, target in targets:
        if link.start >= position:
            pieces += [text[position : link.start], encode_target(target, link.style)]
            position = link.end
    return "".join(pieces) + text[position:]
