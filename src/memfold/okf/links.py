"""Rewriting links for a bundle: as standard Markdown with exact paths, and never to a file that was left out."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from memfold.catalog.links import Resolver
from memfold.disclosure.public import restore_wikilink
from memfold.markdown.links import Link, encode_target, escape_label, link_in, path_from, relative_path
from memfold.markdown.names import folder_of, is_markdown, stem_of
from memfold.markdown.note import find_wikilinks, standard_links
from memfold.markdown.outline import InlineLink, Outline, covers
from memfold.markdown.outliners import PAGE_LINK
from memfold.markdown.syntax import MARKDOWN, Syntax
from memfold.markdown.text import line_start, next_line_start

PRIVATE_PLACEHOLDER = "(private)"
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".bmp")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)]|\[\d+\])\s*")
_PATH_KEYS = ("resource", "supersedes", "superseded_by")
_WIKILINK = re.compile(r"\[\[([^\]|]*)(?:\|([^\]]*))?\]\]")
_REST_OF_WIKILINK = re.compile(r"[^\[\]|\n]*(?:\|([^\[\]\n]*))?\]\]")
_HTML_ELEMENT = re.compile(r"<a\s(?:(?!<a\s).)*?</a>|<[^>]*>", re.DOTALL)


# Given a link's target and the files that it may resolve to, returns the text to show instead, or None if not private.
LinkReplacement = Callable[[str, Sequence[str]], str | None]


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def apply_splices(text: str, splices: Iterable[Splice]) -> str:
    """Return the text with the splices applied.

    They must be in order, and one that overlaps an earlier one is skipped.
    """
    pieces, position = [], 0
    for start, end, replacement in splices:
        if start >= position:
            pieces += [text[position:start], replacement]
            position = end
    return "".join(pieces) + text[position:]


class BundleLinker:
    """`bundle_paths` maps each exported file to its path in the bundle.

    A public bundle also has `replace_link`, which gives the text for a link to any other file. With
    `relative`, no link starts at the root, since some readers skip those, and they break on a website.
    """

    def __init__(
        self,
        resolver: Resolver,
        bundle_paths: Mapping[str, str],
        replace_link: LinkReplacement | None,
        syntax: Syntax = MARKDOWN,
        *,
        relative: bool = False,
    ) -> None:
        self._resolver, self._replace_link, self._syntax, self._relative = resolver, replace_link, syntax, relative
        self._bundle_paths = {
            folder_of(path) or ".": folder_of(bundle_path) for path, bundle_path in bundle_paths.items()
        } | dict(bundle_paths)

    def rewrite(self, source: str, markdown: str) -> str:
        """Rewrite the links in `markdown`, which is the body of the file `source` or a value in its header."""
        if "[" not in markdown and "<" not in markdown and not self._syntax.links:
            return markdown
        outline = Outline(markdown, syntax=self._syntax)
        own = [*self._pattern_links(source, outline), *self._page_links(source, outline)]
        # Of two splices that start in one place, the first is used.
        usual = sorted([*self._wikilinks(source, outline), *self._standard_links(source, outline)])
        splices = sorted([*own, *usual], key=lambda splice: splice.start)
        return apply_splices(markdown, (_extend_to_list_item(markdown, splice) for splice in splices))

    def rewrite_value(self, source: str, value: Any, key: str = "") -> Any:
        """Rewrite the links in a header, or in its value at `key`. Return None if the value must be removed."""
        value = restore_wikilink(value)
        if isinstance(value, dict):
            pairs = {key: self.rewrite_value(source, item, key) for key, item in value.items()}
            is_private_source = key and pairs.get("resource", "") is None  # its title would name the private file
            return None if is_private_source else {key: item for key, item in pairs.items() if item is not None}
        if isinstance(value, list):
            return [item for each in value if (item := self.rewrite_value(source, each, key)) is not None]
        if key in _PATH_KEYS and "://" not in value and (is_markdown(value) or _WIKILINK.fullmatch(value)):
            return self._path_field(source, value)
        if key in ("type", "title") and "[[" in value:
            return _WIKILINK.sub(lambda found: self._as_plain_text(source, found), value)
        return value if key in ("type", "title") and not self._replace_link else self.rewrite(source, value)

    def _as_plain_text(self, source: str, wikilink: re.Match[str]) -> str:
        link, label = Link(wikilink[1].partition("#")[0].strip(), "wiki", 0, 0), wikilink[2] or wikilink[1]
        return self._replacement(source, link, label) if self._target(source, link) is None else label

    def _path_field(self, source: str, value: str) -> str | None:
        """Return a header's reference to one note as a path, or None if it must be removed."""
        is_wiki = value.startswith("[[")
        link = Link(re.split(r"[|#]", value.strip("[]"))[0], "wiki" if is_wiki else "field", 0, 0)
        target = self._target(source, link)
        return None if target is None else value if target == link.target else encode_target(target)

    def _target(self, source: str, link: Link) -> str | None:
        """Return the link's target in the bundle, or None if the link must be removed."""
        target = self._exact_target(source, link)
        if not (self._relative and target and target.startswith("/")) or link.style == "field":
            return target
        if not is_markdown(target) and link.style != "wiki" and not self._resolver.resolve(source, link).candidates:
            return target  # a path of some website or machine
        return relative_path(self._bundle_paths[source], target[1:]) + "/" * target.endswith("/")

    def _exact_target(self, source: str, link: Link) -> str | None:
        candidates = self._resolver.resolve(source, link).candidates
        if self._replace_link and not (candidates and all(path in self._bundle_paths for path in candidates)):
            return None
        if candidates and candidates[0] in self._bundle_paths:
            bundle_path = self._bundle_paths[candidates[0]]
            is_exact = (
                not (link.is_by_name or link.style == "path")
                and path_from(self._bundle_paths[source], link.target) == bundle_path
            )
            return link.target if is_exact or (link.style, link.target) == ("field", bundle_path) else f"/{bundle_path}"
        if link.style != "wiki":
            return link.target
        # The note does not exist yet. OKF readers tolerate such a link.
        has_suffix = re.search(r"\.[A-Za-z][A-Za-z0-9]{1,5}$", link.target)
        return "/" + link.target.lstrip("./") + ("" if has_suffix else ".md")

    def _replacement(self, source: str, link: Link, label: str) -> str:
        """Return the text for a removed link.

        If the file is private the label goes too, since it is often the title.
        """
        candidates = self._resolver.resolve(source, link).candidates
        return (self._replace_link and self._replace_link(link.target, candidates)) or label

    def _pattern_links(self, source: str, outline: Outline) -> Iterator[Splice]:
        """Turn the layout's own links, such as `mem:build/tools`, into standard ones. Examples in code stay."""
        if not self._syntax.links:
            return
        text, code = outline.text, set(outline.code)
        by_destination = {each.label_end + 2: each for each in outline.links}
        labels = sorted((each.start, each.label_end) for each in by_destination.values())
        for found in (found for pattern in self._syntax.links for found in re.finditer(pattern, text)):
            (start, end), link = found.span(), link_in(found)
            if not link or covers(labels, start) or not self._resolver.resolve(source, link).candidates:
                continue
            label, around = escape_label(link.target), text[start - 1 : start] + text[end : end + 1]
            inline = by_destination.get(start) or by_destination.get(start - 1)
            if around == "``" and (start - 1, end + 1) in code:
                start, end = start - 1, end + 1
            elif outline.is_code_or_comment(start):
                continue
            elif inline and text.startswith("]:", inline.label_end):
                yield Splice(start, end, encode_target(self._target(source, link) or ""))
                continue
            elif inline:
                start, end, label = inline.start, inline.end, text[inline.start + 1 : inline.label_end]
            elif text.endswith("[[", 0, start) and (rest := _REST_OF_WIKILINK.match(text, end)):
                start, end, label = start - 2, rest.end(), escape_label(rest[1] or link.target)
            elif around == "<>":
                start, end = start - 1, end + 1
            yield Splice(start, end, self._standard(source, link, label))

    def _page_links(self, source: str, outline: Outline) -> Iterator[Splice]:
        """Rewrite an outline's links. All of the text in brackets is a page's name, and a label comes before it."""
        pattern = rf"\[([^\[\]\n]*)\]\({PAGE_LINK}\)|{PAGE_LINK}"
        for found in re.finditer(pattern, outline.text) if self._syntax.outlines else ():
            link = Link(found[2] or found[3], "wiki", 0, 0)
            if not outline.is_code_or_comment(found.start()):
                yield Splice(*found.span(), self._standard(source, link, found[1] or escape_label(link.target)))

    def _standard(self, source: str, link: Link, label: str) -> str:
        target = self._target(source, link)
        return self._replacement(source, link, label) if target is None else f"[{label}]({encode_target(target)})"

    def _wikilinks(self, source: str, outline: Outline) -> Iterator[Splice]:
        for found in find_wikilinks(outline, 0) if "[[" in outline.text else ():
            address, _, alias = found[0][2:-2].replace("\\|", "|").partition("|")
            fragment, link = address.partition("#")[2].strip(), Link(found[1], "wiki", 0, 0)
            is_embed = outline.text[found.start() - 1 : found.start()] == "!"
            is_image = is_embed and link.target.lower().endswith(_IMAGES)
            if is_image and re.fullmatch(r"\s*\d+(x\d+)?\s*", alias):  # a size, not a label
                alias = ""
            names = [stem_of(link.target), *fragment.split("#")] if fragment[:1] != "^" else [stem_of(link.target)]
            label = escape_label(alias.strip() or " > ".join(filter(None, names)) or fragment).replace("|", "\\|")
            target = self._target(source, link) if link.target else ""
            if target is None:
                text = self._replacement(source, link, label)
            else:
                text = f"{'!' * is_image}[{label}]({encode_target(target)}{_anchor(fragment, target)})"
            if label:
                yield Splice(found.start() - is_embed, found.end(), text)

    def _standard_links(self, source: str, outline: Outline) -> Iterator[Splice]:
        inline_links = sorted(outline.links, key=lambda inline: inline.label_end)
        for link in standard_links(outline):
            if link.is_url or (target := self._target(source, link)) == link.target:
                continue
            at = bisect_right(inline_links, link.start, key=lambda inline: inline.label_end)
            inline = inline_links[at - 1] if at and link.end <= inline_links[at - 1].end else None
            if target is not None:
                yield Splice(link.start, link.end, encode_target(target, link.style))
            elif not inline:
                element = _HTML_ELEMENT.match(outline.text, outline.text.rfind("<", 0, link.start))
                if element and (text := self._replacement(source, link, "")):
                    yield Splice(*element.span(), text)
                else:  # an HTML tag with a missing target loses only its URL
                    yield Splice(link.start, link.end, "")
            elif outline.text.startswith("]:", inline.label_end):
                yield Splice(inline.start, inline.end, "")
                if text := self._replacement(source, link, ""):
                    yield from (Splice(start, end, text) for start, end in _uses_of(inline, outline))
            else:
                label = outline.text[inline.start : inline.label_end].removeprefix("!")[1:]
                yield Splice(inline.start, inline.end, self._replacement(source, link, self.rewrite(source, label)))


def _uses_of(definition: InlineLink, outline: Outline) -> Iterator[tuple[int, int]]:
    """Yield the span of each `[label][name]`, `[name][]` and `[name]` that refers to a `[name]: target` line."""
    name = r"\s+".join(map(re.escape, outline.text[definition.start + 1 : definition.label_end].split()))
    uses = re.finditer(rf"!?(?:\[[^\[\]]*\])?\[{name}\](?:\[\])?(?![(\[])", outline.text, re.IGNORECASE)
    return (
        use.span() for use in uses if use.start() != definition.start and not outline.is_code_or_comment(use.start())
    )


def _anchor(fragment: str, target: str) -> str:
    """Return a heading's anchor as GitHub and most site generators write it. Block ids and PDF pages are kept."""
    if fragment[:1] != "^" and (not target or is_markdown(target)):
        fragment = re.sub(r"[^\w\s-]", "", fragment.rpartition("#")[2].lower()).strip().replace(" ", "-")
    return f"#{encode_target(fragment)}" if fragment else ""


def _extend_to_list_item(text: str, splice: Splice) -> Splice:
    """Extend the splice to remove a whole list item if the item is only a link to a private file."""
    if splice.text != PRIVATE_PLACEHOLDER:
        return splice
    start, end = line_start(text, splice.start), next_line_start(text, splice.end)
    is_alone = _BULLET.fullmatch(text, start, splice.start) and not text[splice.end : end].strip()
    return Splice(start, end, "") if is_alone else splice
