from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

from memfold.catalog import query as queries
from memfold.catalog.catalog import Catalog
from memfold.catalog.ranking import Scored, rank
from memfold.catalog.snippets import snippet_of
from memfold.errors import MemfoldError
from memfold.notices import counted, warn
from memfold.operations import filters
from memfold.operations.declaration import Argument, Result, operation
from memfold.operations.store import Store


@dataclass(kw_only=True)
class Hit:
    """`line` is where the snippet starts in the file. Scores compare only within one recall."""

    id: str
    path: str
    store: str
    title: str
    type: str | None
    date: str
    score: float
    snippet: str
    line: int
    explanation: dict[str, float] | None


@dataclass(kw_only=True)
class Recalled(Result):
    """`more` tells whether a greater `offset` would find further hits."""

    hits: list[Hit]
    more: bool


@operation("read", 'memfold recall "which port does staging use?"')
def recall(
    store: Store,
    query: Annotated[
        str, Argument('A question, words or an identifier. "Quoted words" must match as written.', words=True)
    ],
    *,
    k: Annotated[int, Argument("How many hits.", "N")] = 10,
    offset: filters.Offset = 0,
    all: Annotated[bool, Argument("Search every store that `stores` lists.")] = False,
    type: filters.Type = None,
    tag: filters.Tags = (),
    since: filters.Since = None,
    until: filters.Until = None,
    as_of: filters.AsOf = None,
    archived: filters.Archived = False,
    explain: Annotated[bool, Argument("Show the parts of each score.")] = False,
) -> Recalled:
    """Find the notes that answer a question, best first."""
    queries.check_length(query)
    filters.check_page(k, offset)
    now = datetime.now(UTC)
    # Some layouts count days in UTC and others locally. What has ended in either is over.
    today = max(now.date(), now.astimezone().date()) if all else store.today
    which = filters.filter_of(today, type, tag, since, until, as_of, archived)
    catalog = store.catalog_of_all() if all else store.catalog()
    parsed = queries.parse(query, catalog.text)
    ranked = rank(catalog, parsed, which, offset + k + 1)
    page = ranked[offset : offset + k]
    if which.as_of and (undated := [hit for hit in page if not hit.row.valid_from and not hit.row.valid_until]):
        warn(f"{counted(len(undated), 'hit')} had no start date, and may not have been known on {which.day}.")
    hits = [hit for scored in page if (hit := _hit(catalog, parsed, scored, explain))]
    return Recalled(hits=hits, more=len(ranked) > offset + k)


def _hit(catalog: Catalog, query: queries.Query, scored: Scored, explain: bool) -> Hit | None:
    """None for a note that has gone since the sweep."""
    row = scored.row
    try:
        scope = catalog.sources[row.store].scope
        data = scope.read(row.path)
    except (KeyError, MemfoldError):
        return None
    if data is None:
        return None
    snippet, line = snippet_of(data.decode(errors="replace"), row, scored.terms, query.weights)
    return Hit(
        id=row.id,
        path=str(scope.root / row.path),
        store=str(scope.root),
        title=row.title,
        type=row.type,
        date=row.day,
        score=round(scored.score, 4),
        snippet=snippet,
        line=line,
        explanation={name: round(part, 4) for name, part in scored.parts.items()} if explain else None,
    )
