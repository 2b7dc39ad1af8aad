from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

from memfold.catalog import query as queries
from memfold.catalog.catalog import Catalog
from memfold.catalog.query import Query
from memfold.catalog.ranking import Meaning, Scored, rank
from memfold.catalog.snippets import LENGTH, snippet_of
from memfold.errors import MemfoldError, needing_extra
from memfold.notices import counted, warn
from memfold.operations import filters
from memfold.operations.declaration import Argument, Result, operation
from memfold.operations.store import Store

_RERANKED = 12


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
    semantic: Annotated[bool | None, Argument("Also match by meaning, with a local model.")] = None,
    rerank: Annotated[bool, Argument("Have a second, slower model reorder the first hits.")] = False,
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
    filters.warn_if_unused(which, catalog.tables)
    parsed = queries.parse(query, catalog.text)
    meaning = None
    if semantic:
        meaning = _by_meaning(store, catalog, parsed)
    elif semantic is None and not all and store.settings.semantic:
        try:
            meaning = _by_meaning(store, catalog, parsed)
        except MemfoldError as error:  # the store asked for it, not the caller, who still wants an answer
            warn(f"searched by words alone: {error}")
    ranked = rank(catalog, parsed, which, max(offset + k + 1, _RERANKED * rerank), meaning)
    if rerank:
        passages = [_passage(catalog, parsed, scored, meaning) for scored in ranked[:_RERANKED]]
        with needing_extra("semantic"):
            from memfold.catalog.meaning.search import reranked
        ranked = reranked(parsed, ranked, passages, store.user.rerank_model)
    page = ranked[offset : offset + k]
    if which.as_of and (undated := [hit for hit in page if not hit.row.valid_from]):
        warn(f"{counted(len(undated), 'hit')} had no start date, and may not have been known on {which.day}.")
    hits = [hit for scored in page if (hit := _hit(catalog, parsed, scored, meaning, explain))]
    return Recalled(hits=hits, more=len(ranked) > offset + k)


def _by_meaning(store: Store, catalog: Catalog, query: Query) -> Meaning | None:
    with needing_extra("semantic"):
        from memfold.catalog.meaning.search import by_meaning
    return by_meaning(catalog, query, store.user.model)


def _passage(catalog: Catalog, query: Query, scored: Scored, meaning: Meaning | None) -> str:
    """What the reranker reads of a note: its title, the best passage by words, and the best by meaning."""
    row, text = scored.row, catalog.text_of(scored.row) or ""
    nearest = meaning.lines.get(row.key, -1) if meaning else -1
    choices = [query.weights, {}] if nearest >= 0 else [query.weights]
    passages = dict.fromkeys(snippet_of(text, row, scored.terms, each, nearest, 2 * LENGTH)[::-1] for each in choices)
    return " ".join([f"{row.title}.", *dict(sorted(passages)).values()])


def _hit(catalog: Catalog, query: Query, scored: Scored, meaning: Meaning | None, explain: bool) -> Hit | None:
    row, root = scored.row, catalog.sources[scored.row.store].scope.root
    text = catalog.text_of(row)
    if text is None:
        return None
    snippet, line = snippet_of(
        text, row, scored.terms, query.weights, meaning.lines.get(row.key, -1) if meaning else -1
    )
    return Hit(
        id=row.id,
        path=str(root / row.path),
        store=str(root),
        title=row.title,
        type=row.type,
        date=row.day,
        score=round(scored.score, 4),
        snippet=snippet,
        line=line,
        explanation={name: round(part, 4) for name, part in scored.parts.items()} if explain else None,
    )
