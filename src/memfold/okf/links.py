"""Links as a bundle has them: standard Markdown, with exact paths, and none to what the bundle leaves out."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from memfold.catalog.links import Resolver
from memfold.disclosure.public import restore_wikilink
from memfold.markdown.header import Header
from memfold.markdown.links import InlineLink, Link, encode_target, escape_label, path_from
from memfold.markdown.names import folder_of, is_markdown, stem_of
from memfold.markdown.note import Outline, find_links, find_wikilinks
from memfold.markdown.text import line_start, next_line_start

WITHHELD = "(private)"
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".bmp")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)]|\[\d+\])\s*")
_PATH_KEYS = ("resource", "supersedes", "superseded_by")
_WIKILINK = re.compile(r"\[\[([^\]|]*)(?:\|([^\]]*))?\]\]")
_HTML_ELEMENT = re.compile(r"<a\s(?:(?!<a\s).)*?</a>|<[^>]*>", re.DOTALL)


# The text for a link to a private file, given the link's target and the files that it may mean. None if there is none.
StandIn = Callable[[str, Sequence[str]], str | None]


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """`splices` are in order. One that starts inside an earlier one is dropped."""
    pieces, position = [], 0
    for start, end, replacement in splices:
        if start >= position:
            pieces += [text[position:start], replacement]
            position = end
    return "".join(pieces) + text[position:]


class Linker:
    """`places` gives the path in the bundle of each file that goes there.

    A public bundle has a `stand_in`, which gives the text for a link to any other file.
    """

    def __init__(self, resolver: Resolver, places: Mapping[str, str], stand_in: StandIn | None) -> None:
        self._resolver, self._stand_in = resolver, stand_in
        self._places = {folder_of(path) or ".": folder_of(place) for path, place in places.items()} | dict(places)

    def relinked(self, source: str, markdown: str) -> str:
        """`markdown` is the body of the file `source`, or a value in its header."""
        if "[" not in markdown and "<" not in markdown:
            return markdown
        outline = Outline(markdown)
        splices = sorted([*self._wikilinks(source, outline), *self._standard_links(source, outline)])
        return spliced(markdown, (_with_its_empty_item(markdown, splice) for splice in splices))

    def relinked_value(self, source: str, value: Any, key: str = "") -> Any:
        """A header, or the part of one under `key`. None if it must go."""
        value = restore_wikilink(value)
        if isinstance(value, dict):
            pairs = {key: self.relinked_value(source, item, key) for key, item in value.items()}
            is_private_source = key and pairs.get("resource", "") is None  # its title is a link's label
            return None if is_private_source else {key: item for key, item in pairs.items() if item is not None}
        if isinstance(value, list):
            return [item for each in value if (item := self.relinked_value(source, each, key)) is not None]
        if key in _PATH_KEYS and "://" not in value and (is_markdown(value) or _WIKILINK.fullmatch(value)):
            return self._path_field(source, value)
        if key in ("type", "title") and "[[" in value:
            return _WIKILINK.sub(lambda found: self._in_words(source, found), value)
        return value if key in ("type", "title") and not self._stand_in else self.relinked(source, value)

    def _in_words(self, source: str, wikilink: re.Match[str]) -> str:
        link, label = Link(wikilink[1].partition("#")[0].strip(), "wiki", 0, 0), wikilink[2] or wikilink[1]
        return self._instead(source, link, label) if self._target(source, link) is None else label

    def _path_field(self, source: str, value: str) -> str | None:
        """A header's pointer to one note, as a path. None if it must go."""
        is_wiki = value.startswith("[[")
        link = Link(re.split(r"[|#]", value.strip("[]"))[0], "wiki" if is_wiki else "field", 0, 0)
        target = self._target(source, link)
        return None if target is None else value if target == link.target else encode_target(target)

    def _target(self, source: str, link: Link) -> str | None:
        """Where a link should lead in the bundle. None if it must not be a link there."""
        candidates = self._resolver.resolve(source, link).candidates
        if self._stand_in and not (candidates and all(path in self._places for path in candidates)):
            return None
        if candidates and candidates[0] in self._places:
            place = self._places[candidates[0]]
            is_exact = link.style != "wiki" and path_from(self._places[source], link.target) == place
            return link.target if is_exact or (link.style, link.target) == ("field", place) else f"/{place}"
        if link.style != "wiki":
            return link.target
        # A note yet to be written. Readers of a bundle tolerate such a link.
        has_suffix = re.search(r"\.[A-Za-z][A-Za-z0-9]{1,5}$", link.target)
        return "/" + link.target.lstrip("./") + ("" if has_suffix else ".md")

    def _instead(self, source: str, link: Link, label: str) -> str:
        """The label of a link to a private file is likely to be its title, and goes with it."""
        candidates = self._resolver.resolve(source, link).candidates
        return (self._stand_in and self._stand_in(link.target, candidates)) or label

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
                text = self._instead(source, link, label)
            else:
                text = f"{'!' * is_image}[{label}]({encode_target(target)}{_anchor(fragment, target)})"
            if label:
                yield Splice(found.start() - is_embed, found.end(), text)

    def _standard_links(self, source: str, outline: Outline) -> Iterator[Splice]:
        wholes = sorted(outline.links, key=lambda whole: whole.label_end)
        for link in find_links(Header(""), outline):
            if link.style == "wiki" or link.is_url or (target := self._target(source, link)) == link.target:
                continue
            at = bisect_right(wholes, link.start, key=lambda whole: whole.label_end)
            whole = wholes[at - 1] if at and link.end <= wholes[at - 1].end else None
            if target is not None:
                yield Splice(link.start, link.end, encode_target(target, link.style))
            elif not whole:
                element = _HTML_ELEMENT.match(outline.text, outline.text.rfind("<", 0, link.start))
                if element and (text := self._instead(source, link, "")):
                    yield Splice(*element.span(), text)
                else:  # a tag that leads nowhere only loses its address
                    yield Splice(link.start, link.end, "")
            elif outline.text.startswith("]:", whole.label_end):
                yield Splice(whole.start, whole.end, "")
                if text := self._instead(source, link, ""):
                    yield from (Splice(start, end, text) for start, end in _uses_of(whole, outline))
            else:
                label = outline.text[whole.start : whole.label_end].removeprefix("!")[1:]
                yield Splice(whole.start, whole.end, self._instead(source, link, self.relinked(source, label)))


def _uses_of(definition: InlineLink, outline: Outline) -> Iterator[tuple[int, int]]:
    """Each `[label][name]`, `[name][]` and `[name]` that a `[name]: target` line serves."""
    name = r"\s+".join(map(re.escape, outline.text[definition.start + 1 : definition.label_end].split()))
    uses = re.finditer(rf"!?(?:\[[^\[\]]*\])?\[{name}\](?:\[\])?(?![(\[])", outline.text, re.IGNORECASE)
    return (
        use.span() for use in uses if use.start() != definition.start and not outline.is_code_or_comment(use.start())
    )


def _anchor(fragment: str, target: str) -> str:
    """A heading as GitHub and most site generators spell it. A block's id, or a PDF's page, stays."""
    if fragment[:1] != "^" and (not target or is_markdown(target)):
        fragment = re.sub(r"[^\w\s-]", "", fragment.rpartition("#")[2].lower()).strip().replace(" ", "-")
    return f"#{encode_target(fragment)}" if fragment else ""


def _with_its_empty_item(text: str, splice: Splice) -> Splice:
    """A list item that was only a link to a private file goes whole."""
    if splice.text != WITHHELD:
        return splice
    start, end = line_start(text, splice.start), next_line_start(text, splice.end)
    is_alone = _BULLET.fullmatch(text, start, splice.start) and not text[splice.end : end].strip()
    return Splice(start, end, "") if is_alone else splice
