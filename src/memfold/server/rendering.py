"""A note's Markdown as HTML that is safe to show. The sanitiser has the last word, and nothing remote is loaded."""

import base64
import html
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote, unquote, urlencode

import nh3
import pyromark
from pyromark import Options

from memfold.catalog.links import Resolver
from memfold.catalog.source import Source
from memfold.errors import MemfoldError
from memfold.markdown.links import Link, LinkStyle, escape_label
from memfold.markdown.names import is_markdown, note_id
from memfold.markdown.note import Outline, find_wikilinks

_PARSER = pyromark.Markdown(
    options=Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_GFM
)
_TAGS = {
    *("a", "b", "br", "code", "del", "em", "i", "img", "ins", "kbd", "mark", "s", "small", "span", "strong", "sub"),
    *("sup", "u", "blockquote", "details", "div", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "p", "pre", "summary"),
    *("dd", "dl", "dt", "li", "ol", "ul", "table", "tbody", "td", "th", "thead", "tr"),
}
_ATTRIBUTES = {"a": {"href"}, "img": {"src", "alt"}, "div": {"id"}, "ol": {"start"}, "td": {"align"}, "th": {"align"}}
_CLASSES = {
    "span": {"unloaded", "task", "done"},
    "div": {"footnote-definition"},
    "blockquote": {f"markdown-alert-{kind}" for kind in ("note", "tip", "important", "warning", "caution")},
}
_PICTURES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "webp": "webp", "svg": "svg+xml"}
_PICTURE_BYTES = 5_000_000
# Marks a wikilink's target on its way through the parser.
_WIKI = "wiki:"
_BLOCK_MARKER = re.compile(r" \^[A-Za-z0-9-]+(?=[ \t]*\r?$)", re.MULTILINE)
WEB_ADDRESS = re.compile(r"(?:https?://|mailto:)\S+", re.IGNORECASE)


class Renderer:
    """For the note at `path`."""

    def __init__(self, path: str, resolver: Resolver, source: Source) -> None:
        self._path, self._resolver, self._source = path, resolver, source
        self._picture_bytes = 0

    def render(self, markdown: str) -> str:
        made = _PARSER.html(_as_standard(markdown))
        made = re.sub(r'<(t[hd]) style="text-align: (\w+)"', r'<\1 align="\2"', made)
        made = re.sub(r'<input disabled="" type="checkbox"( checked="")?/>', _task, made)
        made = re.sub(r"<img\s[^<>]*>", self._picture, made, flags=re.IGNORECASE)
        # `<path>` and `<script>` are text to whoever typed them, and the sanitiser would drop them.
        made = re.sub(r"<(?=/?([A-Za-z][\w-]*))", lambda found: "<" if found[1].lower() in _TAGS else "&lt;", made)
        return nh3.clean(
            made,
            tags=_TAGS,
            attributes=_ATTRIBUTES,
            allowed_classes=_CLASSES,
            url_schemes={"http", "https", "mailto", "data", _WIKI[:-1]},
            attribute_filter=self._attribute,
        )

    def _attribute(self, tag: str, name: str, value: str) -> str | None:
        if name == "href":
            return self.address_of(value)
        if name == "src":
            return value if value.startswith("data:image/") else None
        return f"at-{value}" if name == "id" else value

    def address_of(self, written: str, style: LinkStyle = "markdown") -> str | None:
        """Where a link leads in the viewer. One to a missing note searches for its name."""
        if WEB_ADDRESS.fullmatch(written):
            return written
        if re.match(r"(?!wiki:)[A-Za-z][\w+.-]*:|[/\\]{2}", written):
            return None
        link, part = _link(written, style)
        found = self._resolver.resolve(self._path, link)
        path = found.path if link.target else self._path
        if not path:
            return None if found.state == "external" else f"#/search?{urlencode({'q': link.target})}"
        if not is_markdown(path):
            return None
        if part.startswith("^") and self._source.rules.has_entries(path):
            return f"#/notes/{quote(f'{note_id(path)}#{part}', safe='')}"
        return f"#/notes/{quote(note_id(path), safe='')}" + (f"?{urlencode({'at': part})}" if part else "")

    def _picture(self, tag: re.Match[str]) -> str:
        """One of the store's own is carried in the page, since a request for it could bear no token."""
        written = {name.lower(): value for name, _, value in re.findall(r"""\s(\w+)=(["'])(.*?)\2""", tag[0])}
        source, label = html.unescape(written.get("src", "")), html.unescape(written.get("alt", ""))
        if data := source if source.startswith("data:image/") else self._carried(source):
            return f'<img src="{html.escape(data)}" alt="{html.escape(label)}">'
        name = html.escape(label or source.rpartition("/")[2] or "image")
        inner = f'<a href="{html.escape(source)}">{name}</a>' if WEB_ADDRESS.fullmatch(source) else name
        return f'<span class="unloaded">{inner}</span>'

    def _carried(self, source: str) -> str | None:
        path = self._resolver.resolve(self._path, _link(source, "markdown")[0]).path or ""
        kind = _PICTURES.get(path.rpartition(".")[2].lower())
        with suppress(MemfoldError):  # too large, so it is named instead
            if kind and self._picture_bytes < _PICTURE_BYTES and (data := self._source.scope.read(path)):
                self._picture_bytes += len(data)
                if self._picture_bytes <= _PICTURE_BYTES:
                    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
        return None


def _link(written: str, style: LinkStyle) -> tuple[Link, str]:
    """The link, and the heading or block that it names."""
    target, _, part = written.removeprefix(_WIKI).partition("#")
    return Link(unquote(target), "wiki" if written.startswith(_WIKI) else style, 0, 0), unquote(part)


def _task(box: re.Match[str]) -> str:
    return '<span class="task done">☑</span>' if box[1] else '<span class="task">☐</span>'


def wikilink_parts(found: re.Match[str]) -> tuple[str, str]:
    """Its label, and its target as `address_of` takes it."""
    target, _, label = found[0][2:-2].replace("\\|", "|").partition("|")
    name, _, part = (piece.strip() for piece in target.partition("#"))
    shown = label.strip() or " › ".join(filter(None, [name, part]))
    return shown, f"{_WIKI}{quote(name)}#{quote(part)}"


def _as_standard(markdown: str) -> str:
    """Obsidian's wikilinks become links, and its comments and block markers go."""
    pieces, position = [], 0
    for start, end, text in sorted(_splices(Outline(markdown))):
        if start >= position:
            pieces += [markdown[position:start], text]
            position = end
    return "".join(pieces) + markdown[position:]


def _splices(outline: Outline) -> Iterator[tuple[int, int, str]]:
    text = outline.text
    yield from ((start, end, "") for start, end in outline.comments if text[start] == "%")
    yield from (
        (*found.span(), "") for found in _BLOCK_MARKER.finditer(text) if not outline.is_code_or_comment(found.start())
    )
    for found in find_wikilinks(outline, 0):
        label, target = wikilink_parts(found)
        # An embedded note is shown as a link to it.
        embeds_a_note = text.endswith("!", 0, found.start()) and found[1].rpartition(".")[2].lower() not in _PICTURES
        label = escape_label(label).replace("|", "\\|")
        yield found.start() - embeds_a_note, found.end(), f"[{label}]({target})"
