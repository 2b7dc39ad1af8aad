"""The `list` command."""

import builtins
from dataclasses import dataclass
from typing import Annotated

from memfold.catalog.tables import Row
from memfold.markdown.text import one_line, shorten
from memfold.notices import counted, warn
from memfold.storage.scope import absolute
from memfold.store import filters
from memfold.store.command import Argument, Arguments, Result, Tool, command
from memfold.store.session import Call
from memfold.terminal import Output, Pen, scope_labels, type_label

_MAX_PRINTED = 200


@dataclass(kw_only=True)
class ListedNote:
    id: str
    path: str
    title: str
    type: str | None
    date: str
    description: str
    scope: str | None
    trusted: bool


@dataclass(kw_only=True)
class Listed(Result):
    """`total` counts all the notes that match the filters, on any page."""

    notes: builtins.list[ListedNote]
    total: int


@command(
    "read",
    "memfold list --type feedback --since 2031-03-01",
    is_public=True,
    route="GET /notes",
    tool=Tool(
        "List notes by type or date. To search, use recall.",
        {"scope": "", "type": "", "since": "YYYY-MM-DD"},
        paged=("notes",),
    ),
)
def list(
    call: Call,
    *,
    k: Annotated[int | None, Argument("How many notes.", "N")] = None,
    offset: filters.Offset = 0,
    scope: filters.InScope = None,
    type: filters.Type = None,
    tag: filters.Tags = (),
    since: filters.Since = None,
    until: filters.Until = None,
    as_of: filters.AsOf = None,
    archived: filters.Archived = False,
) -> Listed:
    """List the notes, by scope and id."""
    filters.check_page(k, offset)
    which = filters.filter_of(call.stores.today, type, tag, since, until, as_of, archived)
    catalog = call.stores.catalog(call.stores.within(scope))
    tables, stores = catalog.tables, call.stores.by_key()

    def is_in_a_bundle(row: Row) -> bool:
        rules = catalog.sources[row.store].rules
        return bool(rules.bundles) and not catalog.sweeps[row.store].stamps.keys().isdisjoint(rules.owners_of(row.path))

    rows = [row for row in tables.notes(which) if not is_in_a_bundle(row)]
    if len(catalog.sources) > 1:  # one store may be inside another
        rows = [*{(absolute(stores[row.store].root, row.path), row.part): row for row in rows}.values()]
    filters.warn_if_unused(which, tables)
    if not archived and (ended := set(tables.ended_keys(which.day))):
        hidden = ended.intersection(row.key for row in tables.notes(which._replace(archived=True)))
        if hidden:
            warn(
                "retired-left-out",
                f"left out {counted(len(hidden), 'archived, superseded or expired note')}. Pass --archived for all.",
            )
    page = rows[offset:][:k]
    ids = {
        key: call.stores.ids_in(stores[key], [row.id for row in page if row.store == key]) for key in catalog.sources
    }
    notes = [
        ListedNote(
            id=ids[row.store][row.id],
            path=absolute(stores[row.store].root, row.path),
            title=row.title,
            type=row.type,
            date=row.day,
            description=row.description,
            scope=stores[row.store].scope,
            trusted=stores[row.store].is_trusted,
        )
        for row in page
    ]
    return Listed(notes=notes, total=len(rows))


@list.renderer
def _render(result: Listed, request: Arguments, pen: Pen) -> Output:
    notes = result.notes[: request.get("k", _MAX_PRINTED)]
    width = min(max((len(note.id) for note in notes), default=0), 48)
    labels = scope_labels([note.scope for note in notes])
    for note in notes:
        about = labels[note.scope] + " · ".join(filter(None, ("untrusted" * (not note.trusted), type_label(note.type))))
        kind = pen(f"  {one_line(about)}", "dim") if about else ""
        yield f"{pen(note.id.ljust(width), 'cyan')}  {pen(shorten(note.title, 80))}{kind}"
    reached = request.get("offset", 0) + len(notes)
    more = f"; {len(notes):,} shown, more with --offset {reached}" if reached < result.total else ""
    yield pen(counted(result.total, "note") + more, "dim")
