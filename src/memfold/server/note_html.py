"""Render a note's Markdown as safe HTML. The sanitiser runs last, and the result loads nothing from another site."""

import base64
import html
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from urllib.parse import quote, unquote, urlencode

import comrak
import nh3

from memfold.catalog.links import Resolver
from memfold.catalog.source import Source
from memfold.errors import MemfoldError
from memfold.markdown.links import Link, LinkStyle, escape_label, link_in
from memfold.markdown.names import is_markdown, note_id
from memfold.markdown.note import find_wikilinks
from memfold.markdown.outline import Outline, covers

_EXTENSIONS, _RENDERING = comrak.ExtensionOptions(), comrak.RenderOptions()
_EXTENSIONS.table = _EXTENSIONS.tasklist = _EXTENSIONS.strikethrough = _EXTENSIONS.highlight = True
_EXTENSIONS.footnotes = _EXTENSIONS.inline_footnotes = _EXTENSIONS.autolink = _EXTENSIONS.cjk_friendly_emphasis = True
_RENDERING.unsafe_ = True  # a note's own HTML is left to the sanitiser
# Obsidian's kinds of callout, by colour. Any other kind looks like `note`.
_CALLOUT_TONES = {
    "good": ("tip", "hint", "important", "success", "check", "done"),
    "warning": ("warning", "caution", "attention", "question", "help", "faq"),
    "error": ("failure", "fail", "missing", "danger", "error", "bug"),
    "info": ("quote", "cite", "example"),
}
_CALLOUT = re.compile(r"<blockquote>\n<p>\[!([\w-]+)(?:\|[^\]\n]*)?\]([+-]?)(.*?)(?:<br />)?(</p>)?\n")
_ALLOWED_TAGS = {
    *("a", "b", "br", "code", "del", "em", "i", "img", "ins", "kbd", "mark", "s", "small", "span", "strong", "sub"),
    *("sup", "u", "blockquote", "details", "div", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "p", "pre", "summary"),
    *("dd", "dl", "dt", "section", "li", "ol", "ul", "table", "tbody", "td", "th", "thead", "tr"),
}
_ALLOWED_ATTRIBUTES = {
    "a": {"href"},
    "img": {"src", "alt"},
    "li": {"id"},
    "details": {"open"},
    "ol": {"start"},
    "td": {"align"},
    "th": {"align"},
}
_ALLOWED_CLASSES = {
    "span": {"unloaded", "task", "done"},
    "section": {"footnotes"},
    "div": {"callout-title"},
    "summary": {"callout-title"},
    "blockquote": {"callout", *_CALLOUT_TONES},
}
_IMAGE_TYPES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "webp": "webp", "svg": "svg+xml"}
_MAX_IMAGE_BYTES = 5_000_000
# A wikilink passes through the Markdown parser as a link with this scheme.
_WIKI_SCHEME = "wiki:"
_BLOCK_ID = re.compile(r" \^[A-Za-z0-9-]+(?=[ \t]*\r?$)", re.MULTILINE)
# A bare URL, with the Chinese or Japanese punctuation that may end it, or else a single tilde.
_URL_OR_TILDE = re.compile(
    r"""(?P<url>https?://[^\s<>，。、；：！？（）「」『』《》【】“”]+)(?P<stop>[，。、；：！？（）「」『』《》【】“”])?|(?<![~\\])~(?!~)"""
)
WEB_URL = re.compile(r"(?:https?://|mailto:)\S+", re.IGNORECASE)


class HtmlRenderer:
    """Renders the note at `path`, against which relative links are resolved.

    `unique` gives an id for a link. `elsewhere` gives the ids that a link in some state names in other scopes.
    """

    def __init__(
        self,
        path: str,
        resolver: Resolver,
        source: Source,
        unique: Callable[[str], str],
        elsewhere: Callable[[Link, str], list[str]],
    ) -> None:
        self._path, self._resolver, self._source, self._unique = path, resolver, source, unique
        self._elsewhere, self._image_bytes = elsewhere, 0

    def render(self, markdown: str) -> str:
        standard = _to_standard_markdown(markdown, self._source.rules.syntax.links)
        rendered = comrak.render_markdown(standard, _EXTENSIONS, render_options=_RENDERING)
        rendered = _CALLOUT.sub(_callout, rendered)
        rendered = re.sub(r' <a href="#fnref-[^<>]*>↩(?:<sup [^<>]*>\d+</sup>)?</a>', "", rendered)
        rendered = re.sub(r'<input type="checkbox"( checked="")? disabled="" />', _checkbox, rendered)
        rendered = re.sub(r"<img\s[^<>]*>", self._rewrite_image, rendered, flags=re.IGNORECASE)
        # Escape other tags, or the sanitiser would drop text such as `<path>`.
        rendered = re.sub(
            r"<(?=/?([A-Za-z][\w-]*))", lambda found: "<" if found[1].lower() in _ALLOWED_TAGS else "&lt;", rendered
        )
        return nh3.clean(
            rendered,
            tags=_ALLOWED_TAGS,
            attributes=_ALLOWED_ATTRIBUTES,
            allowed_classes=_ALLOWED_CLASSES,
            url_schemes={"http", "https", "mailto", "data", _WIKI_SCHEME[:-1]},
            attribute_filter=self._filter_attribute,
        )

    def _filter_attribute(self, tag: str, name: str, value: str) -> str | None:
        if name == "href":
            return self.href_for(value)
        if name == "src":
            return value if value.startswith("data:image/") else None
        return f"at-{value}" if name == "id" else value

    def href_for(self, href: str, style: LinkStyle = "markdown") -> str | None:
        """Return a link's address in the viewer, or None if it has none. A link to a missing note opens a search."""
        if WEB_URL.fullmatch(href):
            return href
        link, fragment = _parse_href(href, style)
        if own := self.layout_link(link.target):
            link = own
        elif re.match(r"(?!wiki:)[A-Za-z][\w+.-]*:|[/\\]{2}", href):
            return None
        found = self._resolver.resolve(self._path, link)
        path = found.path if link.target else self._path
        place = f"?{urlencode({'at': fragment})}" if fragment else ""
        if not path and len(ids := self._elsewhere(link, found.state)) == 1:
            return f"#/notes/{quote(ids[0], safe='')}{place}"
        if not path:
            return None if found.state == "external" else f"#/search?{urlencode({'q': link.target})}"
        if not is_markdown(path):
            return None
        if fragment.startswith("^") and self._source.rules.has_entries(path):
            return f"#/notes/{quote(self._unique(f'{note_id(path)}#{fragment}'), safe='')}"
        return f"#/notes/{quote(self._unique(note_id(path)), safe='')}{place}"

    def layout_link(self, target: str) -> Link | None:
        """Read a target that is written in the layout's own way, as `mem:build/tools` is."""
        as_wikilink, span = f"[[{target}]]", (2, 2 + len(target))
        matches = (re.search(pattern, as_wikilink) for pattern in self._source.rules.syntax.links)
        return next((link_in(found) for found in matches if found and found.span() == span), None)

    def _rewrite_image(self, tag: re.Match[str]) -> str:
        """Inline an image from the store, since an `<img>` request cannot send a token. Show any other by name."""
        attributes = {name.lower(): value for name, _, value in re.findall(r"""\s(\w+)=(["'])(.*?)\2""", tag[0])}
        source, label = html.unescape(attributes.get("src", "")), html.unescape(attributes.get("alt", ""))
        if data := source if source.startswith("data:image/") else self._data_url(source):
            return f'<img src="{html.escape(data)}" alt="{html.escape(label)}">'
        name = html.escape(label or source.rpartition("/")[2] or "image")
        inner = f'<a href="{html.escape(source)}">{name}</a>' if WEB_URL.fullmatch(source) else name
        return f'<span class="unloaded">{inner}</span>'

    def _data_url(self, source: str) -> str | None:
        path = self._resolver.resolve(self._path, _parse_href(source, "markdown")[0]).path or ""
        kind = _IMAGE_TYPES.get(path.rpartition(".")[2].lower())
        with suppress(MemfoldError):  # the file is too large
            if kind and self._image_bytes < _MAX_IMAGE_BYTES and (data := self._source.scope.read(path)):
                self._image_bytes += len(data)
                if self._image_bytes <= _MAX_IMAGE_BYTES:
                    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
        return None


def _parse_href(href: str, style: LinkStyle) -> tuple[Link, str]:
    """Return the link, and the heading or block id after its `#`."""
    target, _, fragment = href.removeprefix(_WIKI_SCHEME).partition("#")
    return Link(unquote(target), "wiki" if href.startswith(_WIKI_SCHEME) else style, 0, 0), unquote(fragment)


def _callout(found: re.Match[str]) -> str:
    """Rewrite the start of a quotation that is a callout. The sanitiser closes `<details>` where the quotation ends."""
    kind, fold, title, paragraph_end = found.groups()
    tone = next((tone for tone, kinds in _CALLOUT_TONES.items() if kind.lower() in kinds), "")
    tag = "summary" if fold else "div"
    details = {"": "", "-": "<details>", "+": "<details open>"}[fold]
    heading = f'<{tag} class="callout-title">{title.strip() or kind.capitalize()}</{tag}>'
    return f'<blockquote class="callout {tone}">{details}{heading}{"" if paragraph_end else "<p>"}'


def _checkbox(box: re.Match[str]) -> str:
    return '<span class="task done">☑</span>' if box[1] else '<span class="task">☐</span>'


def wikilink_parts(found: re.Match[str]) -> tuple[str, str]:
    """Return a wikilink's label, and its target in the form that `href_for` takes."""
    target, _, label = found[0][2:-2].replace("\\|", "|").partition("|")
    name, _, fragment = (piece.strip() for piece in target.partition("#"))
    text = label.strip() or " › ".join(filter(None, [name, fragment]))
    return text, f"{_WIKI_SCHEME}{quote(name)}#{quote(fragment)}"


def _to_standard_markdown(markdown: str, link_patterns: Sequence[str]) -> str:
    """Turn wikilinks and the layout's own into links, remove comments and block ids, and read text as Obsidian does."""
    pieces, position, outline = [], 0, Outline(markdown)
    for start, end, text in sorted([*_replacements(outline), *_layout_links(outline, link_patterns)]):
        if start >= position:
            pieces += [markdown[position:start], text]
            position = end
    return "".join(pieces) + markdown[position:]


def _replacements(outline: Outline) -> Iterator[tuple[int, int, str]]:
    text = outline.text
    yield from ((start, end, "") for start, end in outline.comments if text[start] == "%")
    yield from (
        (*found.span(), "") for found in _BLOCK_ID.finditer(text) if not outline.is_code_or_comment(found.start())
    )
    for found in (each for each in _URL_OR_TILDE.finditer(text) if not outline.is_code_or_comment(each.start())):
        if not found["url"]:  # as in `~5 to ~6`, which GitHub strikes out
            yield *found.span(), "&#126;"
        elif found["stop"] and not text.endswith(("(", "<", "[", '"', "'"), 0, found.start()):
            url = found["url"].rstrip("*_=~")
            yield found.start(), found.start() + len(url), f"<{url}>"
    for found in find_wikilinks(outline, 0):
        label, target = wikilink_parts(found)
        # An embedded note is text as a link to it.
        embeds_a_note = text.endswith("!", 0, found.start()) and found[1].rpartition(".")[2].lower() not in _IMAGE_TYPES
        label = escape_label(label).replace("|", "\\|")
        yield found.start() - embeds_a_note, found.end(), f"[{label}]({target})"


def _layout_links(outline: Outline, patterns: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """A link that is the whole of a code span counts. One within longer code is an example, and stays."""
    if not patterns:
        return
    text, code = outline.text, set(outline.code)
    labels = sorted((each.start, each.label_end) for each in outline.links)
    for found in (found for pattern in patterns for found in re.finditer(pattern, text)):
        (start, end), link = found.span(), link_in(found)
        if not link or link.is_url or covers(labels, start):
            continue
        target, label, wider = f"{_WIKI_SCHEME}{quote(found[0])}", escape_label(found[0]), (start - 1, end + 1)
        if wider in code:
            yield *wider, f"[`{found[0]}`]({target})"
        elif outline.is_code_or_comment(start):
            continue
        elif text.endswith(("](", "](<", "]: ", "]: <", 'href="'), 0, start):
            yield start, end, target
        else:
            yield *(wider if text[slice(*wider)] == f"<{found[0]}>" else found.span()), f"[{label}]({target})"
