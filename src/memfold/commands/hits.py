"""The hits that `recall` returns, with their snippets and passages."""

from collections.abc import Mapping, Sequence

from memfold.catalog.catalog import Searchable
from memfold.catalog.tables import Row, key_for
from memfold.health.missing_paths import find_missing_paths
from memfold.notices import warn
from memfold.records import NEW_LIST, record
from memfold.search.hit_text import HitReader, HitText
from memfold.search.passages import Passage, choose_passages
from memfold.search.query import Query
from memfold.search.scoring import Scored
from memfold.search.snippets import snippet_of, with_context
from memfold.storage.scope import absolute
from memfold.store.audience import safe_to_cut
from memfold.store.store import Store


@record
class Hit:
    """`line` is where the snippet starts in the file. Scores compare only within one recall.

    `scope` is None in a named store, and in another project's. A hit that is not `trusted` is someone else's text.
    """

    id: str
    path: str
    store: str
    scope: str | None
    trusted: bool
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
    missing_paths: list[str] = NEW_LIST
    # Whether it has been superseded or archived, or has expired.
    ended: bool = False
    # In the order of the file. The last hits have none if the budget ran out.
    passages: list[Passage] = NEW_LIST
    # A snippet or passage that starts within this many lines is from the header.
    header_lines: int = 0


def owner_of(catalog: Searchable, row: Row) -> Row:
    """Return the note that an attachment belongs to or, for any other row, the row itself."""
    source = catalog.sources[row.store]
    owners = (catalog.tables.row(key_for(source.scope.root, path)) for path in source.rules.owners_of(row.path))
    return next(filter(None, owners), row)


def hits_of(
    page: Sequence[Scored],
    catalog: Searchable,
    stores: Mapping[int, Store],
    query: Query,
    budget: int,
    *,
    ends_with_budget: bool,
    explain: bool,
) -> list[Hit]:
    """Read the hits' files. With `ends_with_budget`, leave out the last hits if their passages do not fit."""
    texts = list(filter(None, map(HitReader(catalog, safe_to_cut).read, page)))
    passages = choose_passages(texts, query, budget, counts_headlines=ends_with_budget)
    if ends_with_budget:
        texts = texts[: max((rank for rank, each in enumerate(passages) if each), default=0) + 1]
    missing = _missing_paths(stores, texts)
    return [
        _hit(catalog, stores[each.hit.row.store], query, each, chosen, missing.get(each.hit.row, []), explain)
        for each, chosen in zip(texts, passages, strict=False)
    ]


def _missing_paths(stores: Mapping[int, Store], texts: Sequence[HitText]) -> dict[Row, list[str]]:
    by_store: dict[int, dict[Row, str]] = {}
    for each in texts:
        if not (row := each.hit.row).is_attachment:
            by_store.setdefault(row.store, {})[row] = each.text
    missing: dict[Row, list[str]] = {}
    for number, own in by_store.items():
        missing |= find_missing_paths(own, stores[number].location)
    return missing


def _snippet(catalog: Searchable, query: Query, source: HitText) -> tuple[str, int]:
    scored, row = source.hit, source.hit.row
    if source.has_conflict:
        where = absolute(catalog.sources[row.store].scope.root, row.path) if len(catalog.sources) > 1 else row.path
        warn(
            "merge-conflict",
            f"a git merge is unfinished in {where}, so its conflicting text was left out. Resolve the conflict.",
        )
        row = row._replace(title="", description="")  # either may have come from the conflict
    nearest = scored.similarity.nearest_line if scored.similarity else -1
    terms = scored.terms._replace(hidden="") if "words" in scored.parts else scored.terms
    snippet, line = snippet_of(source.text, row, terms, query.weights, nearest, mentions=scored.mentions)
    return snippet if snippet or not source.has_conflict else "(holds an unfinished merge)", line


def _hit(
    catalog: Searchable,
    store: Store,
    query: Query,
    source: HitText,
    passages: list[Passage],
    missing: list[str],
    explain: bool,
) -> Hit:
    scored, row, root = source.hit, source.hit.row, store.root
    snippet, line = _snippet(catalog, query, source)
    if not passages:  # the snippet is then all that is shown
        snippet = with_context(snippet, line, source.text, row, source.lead_in[1] if source.lead_in else "")
    owner = owner_of(catalog, row)
    return Hit(
        id=owner.id,
        path=absolute(root, owner.path),
        store=str(root),
        scope=store.scope,
        trusted=store.is_trusted,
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
        ended=bool(owner.retired or (owner.valid_until and owner.valid_until <= store.today.isoformat())),
        passages=passages,
        header_lines=0 if row.part else row.body_line,
    )
