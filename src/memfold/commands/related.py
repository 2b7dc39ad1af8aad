"""The `related` command."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from memfold.catalog.tables import Filter, Row
from memfold.errors import UsageError
from memfold.markdown.names import name_key
from memfold.notices import some_of, warn
from memfold.project import work as project
from memfold.store.command import Argument, Arguments, Result, Tool, command, listed
from memfold.store.filters import check_page
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.terminal import Output, Pen


@dataclass(kw_only=True)
class Neighbour:
    id: str
    path: str
    title: str
    type: str | None
    score: float
    reasons: list[str]
    scope: str | None
    trusted: bool


@dataclass(kw_only=True)
class Related(Result):
    hits: list[Neighbour]


@command(
    "read",
    "memfold related staging-port",
    is_public=True,
    tool=Tool(
        "What happened before in an area, at a path or around an issue; or a note's neighbours.",
        {"id": "", "area": "", "issue": "", "path": ""},
        paged=("hits",),
    ),
)
def related(
    call: Call,
    id: Annotated[str | os.PathLike[str] | None, Argument("A note's id, path, title, name or alias.", "ID")] = None,
    *,
    area: Annotated[str | Sequence[str], Argument("Instead, the capsules of this area.")] = (),
    issue: Annotated[str | None, Argument("Instead, the capsules that relate to this issue.", "KEY")] = None,
    path: project.Paths = (),
    source_file: project.SourceFile = None,
    tracker: project.Tracker = None,
    k: Annotated[int, Argument("How many notes.", "N")] = 10,
) -> Related:
    """Rank a note's neighbours, by links, tags and text, or tell what happened before in an area or at a path."""
    check_page(k, 0)
    if (id is None) == (issue is None and not area and not path):
        raise UsageError("bad-usage", "give a note's id, or else any of --area, --issue and --path.")
    if id is not None:
        return _of_note(call, id, k)
    store = call.store
    catalog = store.catalog()
    from memfold.project.related import find_related

    work = project.find_work(call, catalog.tables, issue, listed(path), source_file, tracker)
    known = catalog.tables.facet_values("area")
    for unknown in (name for name in listed(area) if name_key(name) not in known):
        warn(
            "unused-filter",
            f"no capsule is in the area `{unknown}`. The areas here are: {some_of(known, 12) or 'none'}.",
        )
    reasons = defaultdict(list)
    for each in find_related(catalog, work._replace(areas=listed(area) or work.areas), store.today.isoformat()):
        reasons[each.row].append(each.reason)
    if len(reasons) > k:
        warn("truncated", f"{len(reasons) - k:,} more are related. Pass a larger -k to see them.")
    best = list(reasons)[:k]
    return Related(hits=[_neighbour(call, store, row, 1 / place, reasons[row]) for place, row in enumerate(best, 1)])


def _neighbour(call: Call, store: Store, row: Row, score: float, reasons: list[str]) -> Neighbour:
    return Neighbour(
        id=call.stores.id_in(store, row.id),
        path=store.path_of(row.path),
        title=row.title,
        type=row.type,
        score=round(score, 4),
        reasons=reasons,
        scope=store.scope,
        trusted=store.is_trusted,
    )


def _of_note(call: Call, id: str | os.PathLike[str], k: int) -> Related:
    # These import the parsers, which the queries of project memory do not need.
    from memfold.notes.lookup import locate_note
    from memfold.search.related import related_notes
    from memfold.store.note_lookup import find_note

    store, name = locate_note(call, id, "read")
    view = store.view(call.stores.catalog_of(store))
    near = related_notes(find_note(view, name), view.catalog, Filter(store.today.isoformat()), k)
    return Related(hits=[_neighbour(call, store, *each) for each in near])


@related.renderer
def _render(result: Related, request: Arguments, pen: Pen) -> Output:
    yield from (f"{pen(hit.id, 'cyan')}  {pen(some_of(hit.reasons, 4), 'dim')}" for hit in result.hits)
    if not result.hits:
        yield "no related notes"
