"""A parsed note: its fields, tags and links."""

import re
from collections.abc import Iterator
from functools import cached_property

from memfold.errors import MemfoldError
from memfold.markdown import outliners
from memfold.markdown.header import Header, OverLimitError
from memfold.markdown.links import (
    WIKILINK,
    Link,
    header_links,
    html_links,
    markdown_link,
    pattern_links,
    plain_markdown_links,
)
from memfold.markdown.names import fold_case, note_id, stem_of
from memfold.markdown.outline import Heading, Outline, covers
from memfold.markdown.syntax import MARKDOWN, Syntax
from memfold.markdown.text import (
    as_utf8,
    encoding_of,
    find_encoding_problem,
    first_sentence,
    readable_text,
    shorten,
)

DESCRIPTION_LENGTH = 150

_INLINE_TAG = re.compile(r"#(?<!\S#)(?![\d/]+\b|[\da-fA-F]{6}\b)(\w[\w/-]*)")
_HTML_CODE = re.compile(r"<(pre|code)\b(?:[^<]++|<(?!/?\1\b))*+</\1>")


class Note:
    """A Markdown file. `path` is relative to the store. `data` is UTF-8, whichever Unicode encoding the file has."""

    def __init__(self, path: str, data: bytes, syntax: Syntax = MARKDOWN) -> None:
        self.path, self.data, self.syntax = path, as_utf8(data), syntax
        self.id = note_id(path)
        self.stem = stem_of(path)
        self.text = readable_text(data)
        try:
            self.header = Header(self.text, syntax)
        except OverLimitError as error:
            raise MemfoldError("over-limit", f"{path}: its header {error}. Shorten it.") from None

    def with_text(self, text: str) -> "Note":
        return Note(self.path, text.encode(), self.syntax)

    @property
    def body(self) -> str:
        return self.text[self.header.body_start :]

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.text, self.header.body_start, syntax=self.syntax)

    @cached_property
    def links(self) -> list[Link]:
        may_link = "[" in self.text or "<" in self.text or ".m" in self.header.source
        links = find_links(self.header, self.outline) if may_link else []
        if self.syntax.outlines:  # `[label]([[Page]])` and `[label](((block id)))` are not links to files
            links = [each for each in links if each.style != "wiki" and not each.target.startswith(("[[", "(("))]
            links = _without_overlaps([*_page_links(self), *links])
        if self.syntax.links:
            links = _without_overlaps([*pattern_links(self.text, self.syntax.links), *links])
        return links

    @property
    def possible_links(self) -> list[Link]:
        """A link with the style and target of each of `links`, and perhaps more. Most notes need no parsing for it."""
        text, header = self.text, self.header
        if (
            self.syntax.outlines
            or self.syntax.links
            or (links := plain_markdown_links(text, header.body_start)) is None
        ):
            return self.links
        links += header_links(text, (header.start, header.start + len(header.source)))
        links += (Link(found[1], "wiki", *found.span(1)) for found in WIKILINK.finditer(text, header.start))
        links += html_links(text, header.body_start)
        return [link for link in links if link.target]

    def relation_of(self, link: Link) -> str | None:
        """Return how this note says that it is related to a link's target, in a syntax that has relations."""
        before = self.text[max(link.start - 200, 0) : link.start].rpartition("\n")[2]
        found = re.fullmatch(self.syntax.relation, before) if self.syntax.relation else None
        return found[found.lastindex or 0] if found else None

    def field(self, key: str) -> str | None:
        """Return a header field as text. Claude Code nests its fields under `metadata`, so that is tried first."""
        return self.header.text(f"metadata.{key}", key)

    @property
    def tags(self) -> list[str]:
        """The header's tags, written as a list or as one string, and Obsidian's inline `#tags`, in lower case."""
        written = self.header.texts("metadata.tags", "tags", "tag")
        tags = [tag.strip("#[]'\" ") for item in written for tag in re.split(r",|\s+#", item)]
        if len(written) == len(tags) == 1 and not isinstance(self.header.fields.get("tags"), list):
            tags = tags[0].split()
        inline = _INLINE_TAG.finditer(self.text, self.header.body_start)
        tags += [found[1] for found in inline if not self.outline.is_code_or_comment(found.start())]
        if self.syntax.outlines and "#[[" in self.text:
            tags += [link.target for link in self.links if self.text.endswith("#[[", 0, link.start)]
        return list(dict.fromkeys(fold_case(tag) for tag in tags if tag))

    @property
    def aliases(self) -> list[str]:
        written = self.header.texts("metadata.aliases", "aliases", "alias")
        if len(written) == 1 and not isinstance(self.header.fields.get("aliases"), list):
            return [alias.strip() for alias in written[0].split(",") if alias.strip()]
        return written

    @property
    def opening_heading(self) -> Heading | None:
        """The level 1 heading that starts the body, if there is one. Only comments may come before it."""
        # Check the start first: looking for a heading in a note that has none would parse all of it.
        may_open = re.match(r"\s*(?:#|<!--|%%|.*\n=)", self.text[self.outline.start : self.outline.start + 2000])
        heading = self.outline.first_heading if may_open else None
        if heading and heading.level == 1 and not self.outline.visible(self.outline.start, heading.start).strip():
            return heading
        return None

    @property
    def has_prose(self) -> bool:
        """Whether the body has any text besides headings and embeds."""
        return bool(re.search(r"^(?!#|!\[)[^\w\n]*\w", self.body, re.MULTILINE))

    @property
    def description(self) -> str:
        """The header's description, or else the first sentence of the body."""
        if written := self.field("description"):
            return written
        for start, end in self.outline.paragraphs():
            if words := self.outline.plain_text(start, end):
                return shorten(first_sentence(words), DESCRIPTION_LENGTH)
        return ""


def inline_tags(text: str) -> list[str]:
    """Return the `#tags` in a text, in lower case and without duplicates."""
    return list(dict.fromkeys(map(fold_case, _INLINE_TAG.findall(text))))


def editable_text(path: str, data: bytes) -> str:
    """Decode a file in order to edit it. Refuse one that writing back would damage."""
    if flaw := find_encoding_problem(data):
        line, cause = flaw
        message = f"{path} {cause} (line {line}), so rewriting it would damage it."
        raise MemfoldError("not-utf8", f"{message} Save it as UTF-8 with LF or CRLF line ends first.")
    return data.decode(encoding_of(data))


def find_links(header: Header, outline: Outline) -> list[Link]:
    """Return a note's links in order, apart from those in code and HTML comments."""
    links = [*header_links(outline.text, (header.start, header.start + len(header.source))), *standard_links(outline)]
    links += [Link(found[1], "wiki", *found.span(1)) for found in find_wikilinks(outline, header.start)]
    return sorted((link for link in links if link.target), key=lambda link: link.start)


def standard_links(outline: Outline) -> list[Link]:
    """Return a body's Markdown links and then its HTML links, apart from those in code."""
    text = outline.text
    links = [markdown_link(text, link) for link in outline.links]
    links += [link for link in html_links(text, outline.start) if not outline.is_code_or_comment(link.start)]
    return [link for link in links if link.target]


def _page_links(note: Note) -> Iterator[Link]:
    """Yield an outline's links to pages. The page's own title and aliases are not links."""
    text, header = note.text, note.header
    links = [Link(found[1], "wiki", *found.span(1)) for found in re.finditer(outliners.PAGE_LINK, text)]
    links += [
        Link(found[1], "tag", *found.span(1)) for found in re.compile(outliners.TAG).finditer(text, header.body_start)
    ]
    links += [
        Link(text[slice(*span)], "tag", *span) for span in outliners.listed_tags(text, header.start, header.body_start)
    ]
    own = list(outliners.naming_lines(text, header.start, header.body_start))
    return (each for each in links if not covers(own, each.start) and not note.outline.is_code_or_comment(each.start))


def _without_overlaps(links: list[Link]) -> list[Link]:
    """Sort links. Of two that end in the same place, as a URL and the name within it do, keep the first given."""
    return sorted({link.end: link for link in reversed(links)}.values(), key=lambda link: link.start)


def find_wikilinks(outline: Outline, start: int) -> list[re.Match[str]]:
    """Return a match for each `[[…]]` from `start` on, outside code and HTML comments. Group 1 is the target."""
    html_comments = [span for span in outline.comments if outline.text[span[0]] == "<"]
    html_code = [found.span() for found in _HTML_CODE.finditer(outline.text, outline.start)]
    links = list(WIKILINK.finditer(outline.text, start))
    for spans in filter(None, (outline.code, html_comments, html_code)) if links else ():
        links = [found for found in links if not covers(spans, found.start())]
    return links
