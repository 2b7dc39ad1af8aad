from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from memfold.catalog.catalog import Catalog
from memfold.catalog.rows import Row, key_for
from memfold.catalog.tables import Filter
from memfold.errors import MemfoldError, needing_extra
from memfold.health.missing_paths import may_name_a_path, missing_paths
from memfold.notices import some_of, warn
from memfold.search import query as queries
from memfold.search.query import Query
from memfold.search.ranking import Meaning, Scored, rank
from memfold.search.snippets import LENGTH, snippet_of
from memfold.storage.scope import absolute
from memfold.store import discovery, filters
from memfold.store.audience import safe_to_cut
from memfold.store.command import Argument, Result, operation
from memfold.store.store import Store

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
    tier: str | None
    # The heading over an entry, and the path of the attachment that the snippet and its line are from.
    heading: str | None
    attachment: str | None
    explanation: dict[str, float] | None
    # The paths that it names and its project lacks.
    missing_paths: list[str] = field(default_factory=list)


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
    catalog = store.catalog_of_all() if all else store.catalog_with_own_memory()
    filters.warn_if_unused(which, catalog.tables)
    parsed = queries.parse(
        query, catalog.text, [] if all else store.location.layout.synonyms(query, store.source.scope)
    )
    meaning = None
    if semantic:
        meaning = _by_meaning(store, catalog, parsed)
    elif semantic is None and not all and store.settings.semantic:
        try:
            meaning = _by_meaning(store, catalog, parsed)
        except MemfoldError as error:  # the store asked for it, not the caller, who still wants an answer
            warn(f"searched by words alone: {error}")
    # An orb and its attachments are one hit, so more are ranked than are shown.
    spare = 2 if any(source.rules.bundles for source in catalog.sources.values()) else 1
    spare += min(sum(bool(source.scope.outside) for source in catalog.sources.values()), 8) if all else 0
    ranked = rank(catalog, parsed, which, max(spare * (offset + k + 1), _RERANKED * rerank), meaning)
    if rerank:
        passages = [_passage(catalog, parsed, scored, meaning) for scored in ranked[:_RERANKED]]
        with needing_extra("semantic"):
            from memfold.search.meaning.search import reranked
        ranked = reranked(parsed, ranked, passages, store.user.rerank_model)
    # A folder that stores share is in each of them.
    by_note: dict[tuple[str, str | None], Scored] = {}
    for scored in ranked:
        owner = _owner(catalog, scored.row)
        by_note.setdefault((absolute(catalog.sources[owner.store].scope.root, owner.path), owner.part), scored)
    ranked = list(by_note.values())
    page = ranked[offset : offset + k]
    if not all:  # picked by relevance, and presented in the layout's order
        page.sort(key=lambda hit: store.source.tier_of(hit.row.path)[0])
    _warn_of_age(catalog, [hit.row for hit in page], which, now)
    texts = {scored.row: text for scored in page if (text := catalog.text_of(scored.row)) is not None}
    missing = _missing_paths(store, catalog, texts, in_all=all or len(catalog.sources) > 1)
    hits = [
        _hit(catalog, parsed, scored, texts[scored.row], missing.get(scored.row, []), meaning, explain)
        for scored in page
        if scored.row in texts
    ]
    return Recalled(hits=hits, more=len(ranked) > offset + k)


def _warn_of_age(catalog: Catalog, rows: list[Row], which: Filter, now: datetime) -> None:
    if which.as_of and (undated := [row.id for row in rows if not row.valid_from]):
        warn(f"no start date, so perhaps not yet known on {which.day}: {some_of(undated)}.")
    if which.as_of and (updated := [row.id for row in rows if row.dated and row.day > which.day]):
        warn(f"updated after {which.day}, and shown as now, since a correction keeps no past: {some_of(updated)}.")
    stale = catalog.tables.stale(f"{which.day}T23:59:59Z" if which.as_of else f"{now:%Y-%m-%dT%H:%M:%SZ}")
    if due := [row.id for row in rows if row.key in stale]:
        warn(f"past `stale_after`, so check before use: {some_of(due)}.")


def _missing_paths(store: Store, catalog: Catalog, texts: dict[Row, str], *, in_all: bool) -> dict[Row, list[str]]:
    by_store: dict[Path, dict[Row, str]] = {}
    for row, text in texts.items():
        if not row.is_attachment and may_name_a_path(text):  # spares `--all` the search for each store's layout
            by_store.setdefault(catalog.sources[row.store].scope.root, {})[row] = text
    missing: dict[Row, list[str]] = {}
    for root, own in by_store.items():
        missing |= missing_paths(own, discovery.at(root, None, "") if in_all else store.location)
    return missing


def _owner(catalog: Catalog, row: Row) -> Row:
    """An attachment leads to its orb. Anything else stands for itself."""
    source = catalog.sources[row.store]
    owners = (catalog.tables.row(key_for(source.scope.root, path)) for path in source.rules.owners_of(row.path))
    return next(filter(None, owners), row)


def _by_meaning(store: Store, catalog: Catalog, query: Query) -> Meaning | None:
    with needing_extra("semantic"):
        from memfold.search.meaning.search import by_meaning
    return by_meaning(catalog, query, store.user.model)


def _passage(catalog: Catalog, query: Query, scored: Scored, meaning: Meaning | None) -> str:
    """What the reranker reads of a note: its title, the best passage by words, and the best by meaning."""
    row, text = scored.row, catalog.text_of(scored.row) or ""
    nearest = meaning.lines.get(row.key, -1) if meaning else -1
    choices = [query.weights, {}] if nearest >= 0 else [query.weights]
    passages = dict.fromkeys(snippet_of(text, row, scored.terms, each, nearest, 2 * LENGTH)[::-1] for each in choices)
    return " ".join([f"{row.title}.", *dict(sorted(passages)).values()])


def _hit(
    catalog: Catalog,
    query: Query,
    scored: Scored,
    text: str,
    missing: list[str],
    meaning: Meaning | None,
    explain: bool,
) -> Hit:
    row, root = scored.row, catalog.sources[scored.row.store].scope.root
    snippet, line = snippet_of(
        safe_to_cut(text), row, scored.terms, query.weights, meaning.lines.get(row.key, -1) if meaning else -1
    )
    owner = _owner(catalog, row)
    return Hit(
        id=owner.id,
        path=absolute(root, owner.path),
        store=str(root),
        title=owner.title,
        type=owner.type,
        date=owner.day,
        tier=catalog.sources[row.store].tier_of(row.path)[1],
        heading=row.heading,
        attachment=None if owner is row else absolute(root, row.path),
        score=round(scored.score, 4),
        snippet=snippet,
        line=row.first_line + line,
        explanation={name: round(part, 4) for name, part in scored.parts.items()} if explain else None,
        missing_paths=missing,
    )
