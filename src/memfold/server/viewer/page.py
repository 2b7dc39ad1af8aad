"""The `page` command, which returns all that the viewer shows of one note."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import Any

from memfold.catalog.catalog import Catalog
from memfold.catalog.links import LinkGraph
from memfold.catalog.tables import Row
from memfold.errors import MemfoldError
from memfold.markdown.dates import utc_stamp
from memfold.markdown.entries import Entry, entries_of, find_block_id
from memfold.markdown.links import Link
from memfold.markdown.names import name_key, note_id, stem_of
from memfold.markdown.note import Note, find_wikilinks
from memfold.markdown.outline import Outline, plain_text
from memfold.markdown.text import BOM, shorten
from memfold.notes import successors
from memfold.notes.lookup import locate_note
from memfold.notes.scope_links import from_other_scopes, in_other_scopes
from memfold.notices import warn
from memfold.server.note_html import WEB_URL, HtmlRenderer, wikilink_parts
from memfold.store.command import NoteName, Result, command
from memfold.store.note_lookup import find_note
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.view import StoreView

_MAX_BACKLINKS = 200
_MAX_HEADER_VALUES = 1000


@dataclass(kw_only=True)
class FieldValue:
    text: str
    href: str | None = None


@dataclass(kw_only=True)
class Field:
    """A header field. A nested key has a dotted name."""

    name: str
    values: list[FieldValue]


@dataclass(kw_only=True)
class NoteSummary:
    """Another note or entry. For a backlink, `excerpt` is the line that holds the link."""

    id: str
    title: str
    type: str | None
    date: str
    excerpt: str = ""


@dataclass(kw_only=True)
class Page(Result):
    """`html` is sanitised. `text` is what the editor shows, and `hash` is the hash of the whole file.

    `status` is current, stale, superseded, expired or archived. `earlier` and `later` are the other versions of the
    fact, oldest first. `name` is the id without the prefix that tells it from a note in another scope.
    `is_reserved` means an index or a log.
    """

    id: str
    name: str
    scope: str | None
    trusted: bool
    title: str
    description: str
    type: str | None
    date: str
    status: str
    tags: list[str]
    fields: list[Field]
    html: str
    text: str
    hash: str
    is_editable: bool
    is_reserved: bool
    backlinks: list[NoteSummary]
    earlier: list[NoteSummary]
    later: list[NoteSummary]
    entries: list[NoteSummary]


@command("read", "", is_public=True)
def page(call: Call, id: NoteName) -> Page:
    """Render one note or entry, with its fields, backlinks and other versions. This never counts as a recall."""
    store, name = locate_note(call, id, "read")
    view, catalog = store.view(), store.own_catalog()
    tables = view.tables
    row = find_note(view, name, reading=True)
    note = view.files.note(row.path)
    unique = cache(partial(call.stores.id_in, store))
    summary = partial(_summary, unique)
    renderer = HtmlRenderer(row.path, view.resolver(), store.source, unique, partial(_ids_elsewhere, call, store))
    entries = entries_of(note) if view.reading.has_entries(row.path) else []
    entry = next((each for each in entries if each.key == row.part), None)
    if row.part and not entry:
        raise MemfoldError("not-found", f"`{row.id}` changed while it was being read. Try again.")
    if problem := note.header.problem:
        warn("bad-header", f"{note.path}:{problem.line}: {problem.message}. Only part of the header could be read.")
    if not (is_text := note.text.encode() == note.data):
        warn("not-utf8", f"{note.path} is not UTF-8. Bytes that cannot be decoded are shown as \ufffd.")
    later = successors.later_versions(view, row)
    backlinks = [summary(*each) for each in _backlinks(LinkGraph(catalog, store.source), note, row)]
    for other, source, _ in () if row.part else islice(from_other_scopes(call.stores, store, row.path), _MAX_BACKLINKS):
        backlinks.append(_summary(partial(call.stores.id_in, other), source, f"In the {other.scope} scope"))
    return Page(
        id=unique(row.id),
        name=row.id,
        scope=store.scope,
        trusted=store.is_trusted,
        title=row.title,
        description="" if entry else note.field("description") or "",
        type=row.type,
        date=row.day,
        status="superseded" if later else _status(view, row),
        tags=tables.tags_of(row.key) if entry else note.tags,
        fields=[] if entry else _fields(note, renderer),
        html=renderer.render(entry.text if entry else _body_without_title(note, row.title)),
        text=_editable_text(entry) if entry else note.text.removeprefix(BOM),
        hash=view.planner.hash_of(note),
        is_editable=is_text and store.is_trusted and view.planner.may_change(row.path),
        is_reserved=bool(row.reserved),
        backlinks=backlinks,
        earlier=list(map(summary, _earlier_versions(view, catalog, row))),
        later=list(map(summary, later)),
        entries=[summary(own) for each in entries if not entry and (own := tables.entry(row.path, each.key))],
    )


def _ids_elsewhere(call: Call, own: Store, link: Link, state: str) -> list[str]:
    targets = in_other_scopes(call.stores, own, link, state)
    return [call.stores.id_in(store, note_id(path)) for store, path in targets]


def _summary(unique: Callable[[str], str], row: Row, excerpt: str = "") -> NoteSummary:
    return NoteSummary(id=unique(row.id), title=row.title, type=row.type, date=row.day, excerpt=excerpt)


def _status(view: StoreView, row: Row) -> str:
    if row.retired:
        return "archived"
    if row.valid_until and row.valid_until <= view.today.isoformat():
        return "expired"
    return "stale" if row.key in view.tables.stale_notes(utc_stamp(view.now)) else "current"


def _editable_text(entry: Entry) -> str:
    """Return an entry's lines without the block id at their end, which an edit must keep."""
    source = entry.source.replace("\r\n", "\n").rstrip()
    marker = find_block_id(source)
    return source[: marker.start()] if marker and marker.end() == len(source) else source


def _body_without_title(note: Note, title: str) -> str:
    heading = note.opening_heading
    repeats_title = heading and name_key(note.outline.plain_text(heading.start, heading.end)) == name_key(title)
    return note.text[heading.end :] if heading and repeats_title else note.body


def _fields(note: Note, renderer: HtmlRenderer) -> list[Field]:
    fields: dict[str, Field] = {}
    scalars = _scalars("", note.header.tree)
    for name, text in islice(scalars, _MAX_HEADER_VALUES):
        fields.setdefault(name, Field(name=name, values=[])).values.append(_field_value(text, renderer))
    if next(scalars, None):
        warn(
            "truncated",
            f"only the first {_MAX_HEADER_VALUES:,} values of the header are listed. `memfold show` lists them all.",
        )
    return list(fields.values())


def _scalars(name: str, tree: Any) -> Iterator[tuple[str, str]]:
    """Yield each value with its dotted name. Values are as they were typed, so that `007` keeps its zeros."""
    if isinstance(tree, dict):
        for key, value in tree.items():
            yield from _scalars(f"{name}.{key}" if name else str(key), value)
    elif isinstance(tree, list):
        for item in tree:
            yield from _scalars(name, item)
    elif tree:
        yield name, str(tree)


def _field_value(text: str, renderer: HtmlRenderer) -> FieldValue:
    wikilinks = find_wikilinks(Outline(text), 0) if text.startswith("[[") else []
    if wikilinks and wikilinks[0][0] == text:
        label, target = wikilink_parts(wikilinks[0])
        return FieldValue(text=label, href=renderer.href_for(target))
    is_a_link = WEB_URL.fullmatch(text) or re.fullmatch(r"\S+\.md", text) or renderer.layout_link(text)
    return FieldValue(text=text, href=renderer.href_for(text, "field") if is_a_link else None)


def _backlinks(graph: LinkGraph, note: Note, row: Row) -> list[tuple[Row, str]]:
    """List the notes that link here, each with the line that holds the link."""
    backlinks: list[tuple[Row, str]] = []
    for source, number in graph.incoming(note):
        if len(backlinks) == _MAX_BACKLINKS:
            warn("truncated", f"only the first {_MAX_BACKLINKS} backlinks are listed. `memfold links` lists them all.")
            break
        lines = graph.note(source.path).text.split("\n")[number - 1 :]
        # A link to an entry must name the entry, and not only its file.
        if line := next((line for line in lines if not row.part or f"#^{row.part}" in line), None):
            backlinks.append((source, shorten(plain_text(line[:2000].strip()), 160)))
    return backlinks


def _earlier_versions(view: StoreView, catalog: Catalog, row: Row) -> list[Row]:
    """Return the facts that this one superseded, oldest first. Only a fact that links to its successor is found."""
    tables = view.tables
    ended = list(filter(None, map(tables.row, tables.ended_keys(view.today.isoformat()))))
    chain = [row]
    for newer in chain:
        if newer.part:  # a link to an archived entry still names its old file, so search by block id
            candidates = [old for old in ended if old.part and f"#^{newer.part}" in (catalog.text_of(old) or "")]
        else:
            paths = {linking.path for linking in tables.linking_to(stem_of(newer.path))}
            candidates = [old for old in ended if old.path in paths]
        chain += [old for old in candidates if old not in chain and successors.later_versions(view, old)[:1] == [newer]]
    return chain[:0:-1]
