"""Reading a note's citations, its source refs (what it was made from) and its scope refs (the work it belongs to)."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from memfold.markdown.header import resolve_scalars
from memfold.markdown.note import Note
from memfold.markdown.outline import Outline, covers, plain_text
from memfold.markdown.text import one_line

_MARKER = re.compile(r"^ {0,3}(?:(?:[-*+]|\d+[.)])[ \t]+(?:\[\d+\][ \t]+)?|\[\^?\d+\]:?[ \t]+)", re.MULTILINE)
_BARE_URL = re.compile(r"\b[a-z][a-z0-9+.-]{1,30}://(?:\([^\s()<>]*\)|[^\s()<>])+(?<![.,;:!?`*])", re.IGNORECASE)
_WIKILINK = re.compile(r"\[\[([^\[\]|\n]+)")


class Citation(NamedTuple):
    """`target` is a URL or a path as written in a link. It is empty if the source is cited without one."""

    label: str
    target: str


class Ref(NamedTuple):
    kind: str
    id: str
    label: str | None = None
    url: str | None = None


def citations_of(note: Note) -> list[Citation]:
    """Return the `sources` of OKF 0.2, then the Citations section of OKF 0.1, without duplicate targets."""
    citations: dict[str, Citation] = {}
    for citation in (*_sources(note), *map(_parse_citation, _citation_entries(note))):
        if citation.label:
            citations.setdefault(citation.target or citation.label, citation)
    return list(citations.values())


def scope_refs_of(note: Note) -> list[Ref]:
    """Return the listed scope refs. A legacy capsule lists none, so its issue, milestone and areas are used."""
    refs = _listed_refs(note, "scope_refs")
    if not refs and (note.field("type") or "").lower() == "issue-capsule":
        refs += [Ref("work_item", key, note.header.text("title")) for key in note.header.texts("issue")]
        refs += milestone_and_area_refs(note)
    return _distinct(refs)


def milestone_and_area_refs(note: Note) -> list[Ref]:
    """Return the scope refs that a legacy capsule or node implies by its top-level keys."""
    header = note.header
    milestones = [Ref("milestone", id, header.text("milestone")) for id in header.texts("milestone_id", "milestone")]
    return milestones + [Ref("area", area) for area in header.texts("areas", "area")]


def source_refs_of(note: Note) -> list[Ref]:
    """Return the listed source refs, then any others in a legacy capsule's `source_refs` mapping."""
    return _distinct([*_listed_refs(note, "source_refs"), *_legacy_source_refs(note)])


def _sources(note: Note) -> Iterator[Citation]:
    for source in _as_list(_lookup(note.header.tree, "sources")):
        target = _text(source) or _text(source, "resource") or ""
        yield Citation(_text(source, "title") or target, target)


def _citation_entries(note: Note) -> Iterator[str]:
    """Yield the Markdown of each numbered or bulleted entry under a Citations heading."""
    if "citations" not in note.body.lower():  # much faster than parsing
        return
    outline, level = note.outline, 0
    ends = [heading.start for heading in outline.headings[1:]] + [len(note.text)]
    for heading, end in zip(outline.headings, ends, strict=False):
        if not level or heading.level <= level:
            level = heading.level if heading.text.strip("*_: ").lower() == "citations" else 0
        if level:
            markers = _MARKER.finditer(note.text, heading.end, end)
            shown = [marker for marker in markers if not outline.is_code_or_comment(marker.start())]
            for marker, stop in zip(shown, [marker.start() for marker in shown[1:]] + [end], strict=False):
                entry = outline.visible(marker.end(), stop)
                yield re.split(r"\n(?:\s*\n|[ \t]*(?:```|~~~))", entry, maxsplit=1)[0]


def _parse_citation(entry: str) -> Citation:
    outline, label = Outline(entry), plain_text(entry)
    if outline.links:
        target = outline.links[0].destination
    elif url := _BARE_URL.search(entry):
        target = url[0]
    else:
        wikilink = _WIKILINK.search(entry)
        target = wikilink[1].strip() if wikilink and not covers(outline.code, wikilink.start()) else ""
    return Citation(label or target, target)


def _listed_refs(note: Note, key: str) -> list[Ref]:
    tree = note.header.tree
    return [
        Ref(kind, id, _text(item, "label"), _text(item, "url"))
        for item in _as_list(_lookup(tree, "opensymphony", key)) + _as_list(_lookup(tree, key))
        if (kind := _text(item, "kind")) and (id := _text(item, "id") or _text(item, "url"))
    ]


def _legacy_source_refs(note: Note) -> Iterator[Ref]:
    """Yield the refs in a legacy mapping, written like listed refs so that duplicates can be found."""
    tree = note.header.tree
    mapping = _lookup(tree, "source_refs")
    if not isinstance(mapping, dict) or _lookup(mapping, "kind"):
        return
    urls = {_text(pr, "number"): _text(pr, "url") for pr in _as_list(_lookup(tree, "prs"))}
    for key, values in mapping.items():
        for id in filter(None, map(_text, _as_list(values))):
            if key.lower() == "linear_issue":
                yield Ref("linear_issue", id.removeprefix("linear:"), url=_text(tree, "linear_url"))
            elif key.lower() == "github_prs":
                number = id.removeprefix("github:pr:")
                yield Ref("github_pr", number, url=urls.get(number))
            else:
                yield Ref(key.lower(), id)


def _distinct(refs: list[Ref]) -> list[Ref]:
    first: dict[tuple[str, str], Ref] = {}
    for ref in refs:
        first.setdefault((ref.kind, ref.id), ref)
    return list(first.values())


def _lookup(tree: Any, *keys: str) -> Any:
    """Return the value at these keys, ignoring their case, or None if there is none."""
    for key in keys:
        tree = {name.lower(): value for name, value in tree.items()}.get(key) if isinstance(tree, dict) else None
    return tree


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(tree: Any, *keys: str) -> str | None:
    """Return a scalar exactly as written, so that the id `007` keeps its zeros."""
    value = _lookup(tree, *keys)
    return (one_line(str(value)) or None) if isinstance(value, str) and resolve_scalars(value) is not None else None
