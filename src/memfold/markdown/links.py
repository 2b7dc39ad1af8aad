"""The links of a note, each with the span of its target, so that a move can rewrite just that."""

import html
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote

from memfold.markdown.names import folder_of

# `bracketed` is a Markdown link written `(<a b.md>)`; `field` is a bare path in the header.
LinkStyle = Literal["wiki", "markdown", "bracketed", "field", "url"]

WIKILINK = re.compile(r"\[(?<!\\\[)\[[ \t]*([^\[\]|#\n]*?)[ \t]*(?:#[^\[\]|\n]*?)?(?:\\?\|[^\n]{0,500}?)?\]\]")
_DESTINATION = re.compile(r"\][(:]\s*(?:<([^<>#\n]*)|((?:[^\s()#\\]++|\\.|\([^\s()#]*+\))*+))")
_HEADER_LINK = re.compile(r"\]\((?:<([^<>#\n]+)|([^\s()#]+))")
_PATH_FIELD = re.compile(
    r"""(?<![\w-])(?:resource|supersedes|superseded_by):[ \t]*["']?([^\s"'\[][^"',}#\n]*\.(?:md|markdown))\b"""
)
_HTML_ATTRIBUTE = re.compile(
    r"""<(?:a|img|audio|video|source|embed)\s(?:[^<>]{0,500}\s)?(?:src|href)=["']([^"'<>#]+)"""
)
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:|//|www\.")


class Link(NamedTuple):
    """`target` is decoded and has no `#fragment`. It is written at `start:end`."""

    target: str
    style: LinkStyle
    start: int
    end: int

    @property
    def is_url(self) -> bool:
        return self.style == "url"


class InlineLink(NamedTuple):
    """A Markdown link or image. `destination` is unescaped, and is written somewhere after `label_end`."""

    destination: str
    start: int
    label_end: int
    end: int


def possible_targets(text: str) -> Iterator[str]:
    """All that `find_links` could give, and links in code too, at a fraction of the cost of parsing."""
    if "[[" in text:
        yield from (found[1] for found in WIKILINK.finditer(text))
    if "](" in text or "]:" in text:
        written = (found[1] or found[2] or "" for found in _DESTINATION.finditer(text))
        yield from (unquote(html.unescape(unescape(each))) for each in written if not _SCHEME.match(each))
    yield from (unquote(found[1]) for found in _HTML_ATTRIBUTE.finditer(text) if not _SCHEME.match(found[1]))
    if ".md" in text or ".markdown" in text:
        yield from (unquote(found[1]) for found in _PATH_FIELD.finditer(text))


def markdown_link(text: str, link: InlineLink) -> Link:
    found = _DESTINATION.search(text, link.label_end, link.end)
    if not found:
        return Link("", "markdown", link.end, link.end)
    return _destination(found, link.destination)


def _destination(found: re.Match[str], written: str) -> Link:
    return _link(written, *(("markdown", found.span(2)) if found[1] is None else ("bracketed", found.span(1))))


def _link(written: str, style: LinkStyle, span: tuple[int, int]) -> Link:
    if _SCHEME.match(written):
        return Link(written, "url", *span)
    return Link(unquote(written.partition("#")[0]), style, *span)


def html_links(text: str, start: int) -> Iterator[Link]:
    for found in _HTML_ATTRIBUTE.finditer(text, start):
        yield _link(html.unescape(found[1]), "markdown", found.span(1))


def header_links(text: str, span: tuple[int, int]) -> Iterator[Link]:
    for found in _HEADER_LINK.finditer(text, *span):
        yield _destination(found, found[1] or found[2])
    for found in _PATH_FIELD.finditer(text, *span):
        yield _link(found[1], "field", found.span(1))


def path_from(source: str, target: str) -> str:
    """The path that `target` spells in the file `source`. `/` is the store's root."""
    return posixpath.normpath(posixpath.join(folder_of(source), target)).lstrip("/")


def relative_path(source: str, path: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder_of(source)}")


def encode_target(path: str, style: LinkStyle = "markdown") -> str:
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


def escape_text(text: str) -> str:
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
