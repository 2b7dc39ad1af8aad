import builtins
from dataclasses import dataclass
from typing import Annotated

from memfold.catalog.tables import Row
from memfold.notices import counted, warn
from memfold.storage.scope import absolute
from memfold.store import filters
from memfold.store.call import Call
from memfold.store.command import Argument, Result, command


@dataclass(kw_only=True)
class ListedNote:
    id: str
    path: str
    title: str
    type: str | None
    date: str
    description: str


@dataclass(kw_only=True)
class Listed(Result):
    """`total` counts all that pass the filters, on this page or not."""

    notes: builtins.list[ListedNote]
    total: int


@command("read", "memfold list --type feedback --since 2031-03-01")
def list(
    call: Call,
    *,
    k: Annotated[int | None, Argument("How many notes.", "N")] = None,
    offset: filters.Offset = 0,
    type: filters.Type = None,
    tag: filters.Tags = (),
    since: filters.Since = None,
    until: filters.Until = None,
    as_of: filters.AsOf = None,
    archived: filters.Archived = False,
) -> Listed:
    """List the notes, by id."""
    filters.check_page(k, offset)
    which = filters.filter_of(call.stores.today, type, tag, since, until, as_of, archived)
    catalog = call.stores.catalog()
    tables = catalog.tables

    def is_in_a_bundle(row: Row) -> bool:
        rules = catalog.sources[row.store].rules
        return bool(rules.bundles) and not catalog.sweeps[row.store].stamps.keys().isdisjoint(rules.owners_of(row.path))

    rows = [row for row in tables.notes(which) if not is_in_a_bundle(row)]
    filters.warn_if_unused(which, tables)
    if not archived and (ended := set(tables.ended_keys(which.day))):
        hidden = ended.intersection(row.key for row in tables.notes(which._replace(archived=True)))
        if hidden:
            warn(
                "retired-left-out",
                f"left out {counted(len(hidden), 'archived, superseded or expired note')}. Pass --archived for all.",
            )
    notes = [
        ListedNote(
            id=row.id,
            path=absolute(catalog.sources[row.store].scope.root, row.path),
            title=row.title,
            type=row.type,
            date=row.day,
            description=row.description,
        )
        for row in rows[offset:][:k]
    ]
    return Listed(notes=notes, total=len(rows))
