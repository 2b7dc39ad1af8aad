"""The `recall` command."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

from memfold.catalog.catalog import Searchable
from memfold.catalog.tables import Filter, Row, key_for, local_day
from memfold.conversations.access import may_add_unasked
from memfold.errors import MemfoldError, needing_extra
from memfold.health.missing_paths import find_missing_paths, may_name_a_path
from memfold.markdown.text import one_line, shorten
from memfold.notices import some_of, warn, withdraw_warning
from memfold.search import query as queries
from memfold.search.query import Query
from memfold.search.ranking import Scored, SemanticScores, rank
from memfold.search.snippets import SNIPPET_LENGTH, snippet_of, text_outside_conflicts
from memfold.storage.scope import absolute
from memfold.storage.settings import user_settings
from memfold.store import filters
from memfold.store.audience import safe_to_cut
from memfold.store.command import Argument, Arguments, Permission, Result, Tool, command
from memfold.store.discovery import LOCAL
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.store_set import qualified
from memfold.terminal import Output, Pen, scope_labels, with_tilde

if TYPE_CHECKING:
    from memfold.conversations.search import Found

_RERANKED = 12
# The notes answer well if one of the first few has this share of the question's specific words.
_NOTES_CHECKED, _GOOD_ANSWER = 3, 0.75


@dataclass(kw_only=True)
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
    missing_paths: list[str] = field(default_factory=list)


@dataclass(kw_only=True)
class ConversationHit:
    """Something that was said in a past conversation. `path` is the harness's log, and `show` takes the `id`."""

    id: str
    harness: str
    project: str
    date: str
    role: str
    snippet: str
    path: str


@dataclass(kw_only=True)
class Recalled(Result):
    """`more` tells whether a greater `offset` would find further hits."""

    hits: list[Hit]
    more: bool
    conversations: list[ConversationHit] = field(default_factory=list)


@command(
    "read",
    'memfold recall "which port does staging use?"',
    is_public=True,
    tool=Tool(
        "Search memory, best hit first. Use it before a task, before asking the user something they may have said, "
        "and before saving. Read a whole hit with show.",
        {
            "query": "A question, keywords or an identifier",
            "k": "How many hits (10)",
            "offset": "",
            "scope": "",
            "conversations": "Also search what was said in this project's past conversations",
            "type": "",
            "tag": "",
            "since": "YYYY-MM-DD",
            "until": "YYYY-MM-DD",
            "as_of": "What held on this day",
        },
        paged=("hits", "conversations"),
    ),
)
def recall(
    call: Call,
    query: Annotated[
        str, Argument('A question, words or an identifier. "Quoted words" must match as written.', words=True)
    ],
    *,
    k: Annotated[int, Argument("How many hits.", "N")] = 10,
    offset: filters.Offset = 0,
    all: Annotated[bool, Argument("Search all your stores, of every project.", needs=Permission.OTHER_STORES)] = False,
    conversations: Annotated[
        bool | None,
        Argument(
            "Also search this project's past conversations. By default, a few are added if no note answers well.",
            needs=Permission.CONVERSATIONS,
        ),
    ] = None,
    scope: filters.InScope = None,
    type: filters.Type = None,
    tag: filters.Tags = (),
    since: filters.Since = None,
    until: filters.Until = None,
    as_of: filters.AsOf = None,
    archived: filters.Archived = False,
    semantic: Annotated[
        bool | None, Argument("Also match by meaning, with a local model.", needs=Permission.MODELS)
    ] = None,
    rerank: Annotated[
        bool, Argument("Have a second, slower model reorder the first hits.", needs=Permission.MODELS)
    ] = False,
    explain: Annotated[bool, Argument("Show the parts of each score.")] = False,
) -> Recalled:
    """Find the notes that answer a question, best first."""
    queries.check_length(query)
    filters.check_page(k, offset)
    stores = call.session.all_stores() if all and scope is None else call.stores
    which = filters.filter_of(stores.today, type, tag, since, until, as_of, archived)
    catalog = stores.catalog(None if scope is None else stores.within(scope))
    members = {key: store for key, store in stores.by_key().items() if key in catalog.sources}
    filters.warn_if_unused(which, catalog.tables)
    synonyms = (name for store in members.values() for name in store.layout.synonyms(query, store.source.scope))
    parsed = queries.parse(query, catalog.text_index, list(dict.fromkeys(synonyms)))
    meaning = None
    if semantic:
        meaning = _by_meaning(catalog, parsed)
    elif semantic is None and _is_semantic_by_default(call, members.values()):
        try:
            meaning = _by_meaning(catalog, parsed)
        except MemfoldError as error:  # only a store's settings asked for it, and the caller still wants an answer
            warn("words-only", f"searched by words alone: {error}")
    # An orb and its attachments are one hit, so more are ranked than are shown.
    spare = 2 if any(source.rules.bundles for source in catalog.sources.values()) else 1
    spare += min(sum(bool(source.scope.outside) for source in catalog.sources.values()), 8) if len(members) > 1 else 0
    ranked = rank(catalog, parsed, which, max(spare * (offset + k + 1), _RERANKED * rerank), meaning)
    if rerank:
        passages = [_passage(catalog, parsed, scored, meaning) for scored in ranked[:_RERANKED]]
        with needing_extra("semantic"):
            from memfold.search.meaning.search import rerank_hits
        ranked = rerank_hits(parsed, ranked, passages, user_settings().rerank_model)
    # A note in a folder that several stores share is found once for each.
    by_note: dict[tuple[str, str | None], Scored] = {}
    for scored in ranked:
        owner = _owner(catalog, scored.row)
        by_note.setdefault((absolute(catalog.sources[owner.store].scope.root, owner.path), owner.part), scored)
    ranked = list(by_note.values())
    page = _in_tier_order(catalog, ranked[offset : offset + k])
    _warn_of_age(catalog, [hit.row for hit in page], which, datetime.now(UTC))
    texts = {scored.row: text for scored in page if (text := catalog.text_of(scored.row)) is not None}
    missing = _missing_paths(members, texts)
    hits = [
        _hit(
            catalog,
            members[scored.row.store],
            parsed,
            scored,
            texts[scored.row],
            missing.get(scored.row, []),
            meaning,
            explain,
        )
        for scored in page
        if scored.row in texts
    ]
    _give_ids(call, members.values(), hits, catalog if scope is None else None)
    if untrusted := [hit.id for hit in hits if not hit.trusted]:
        warn(
            "untrusted-hit",
            f"these hits are someone else's text, from a repository that you have not trusted: {some_of(untrusted)}.",
        )
    if not hits and scope in (None, LOCAL) and (local := call.session.local_location):
        from memfold.store.relocation import warn_of_stranded

        warn_of_stranded(call.session.project, local)
    more, found = len(ranked) > offset + k, []
    if conversations:
        from memfold.conversations.recall import find

        found = find(
            call, query, Filter(which.day, since=which.since, until=which.until), offset + k + 1, everywhere=all
        )
        more, found = more or len(found) > offset + k, found[offset : offset + k]
    elif conversations is None and not (offset or scope or type or tag or as_of) and may_add_unasked(call):
        found = _unasked_conversations(call, query, which, ranked)[:k]
    if found:  # on the first day, that is all there is
        withdraw_warning("empty-store")
    return Recalled(hits=hits, more=more, conversations=list(map(_conversation_hit, found)))


def _unasked_conversations(call: Call, query: str, which: Filter, ranked: list[Scored]) -> "list[Found]":
    from memfold.search.relevance import coverage

    best = max((coverage(query, hit.terms) for hit in ranked[:_NOTES_CHECKED]), default=0)
    if best >= _GOOD_ANSWER:
        return []
    from memfold.conversations.recall import find_unasked

    trusted = [store for store in call.stores.members if store.exists() and store.is_trusted]
    return find_unasked(call, query, which, best, call.stores.catalog(trusted).parts)


def _conversation_hit(found: "Found") -> ConversationHit:
    turn = found.turn
    return ConversationHit(
        id=turn.id,
        harness=turn.harness,
        project=str(found.project),
        date=local_day(turn.time),
        role=turn.role,
        snippet=found.snippet,
        path=turn.file,
    )


def _is_semantic_by_default(call: Call, searched: Iterable[Store]) -> bool:
    """Only the trusted stores of this memory can ask for a search by meaning, since it may download a model."""
    return any(store in call.stores.members and store.settings.semantic and store.is_trusted for store in searched)


def _give_ids(call: Call, searched: Iterable[Store], hits: list[Hit], catalog: Searchable | None) -> None:
    """Give each hit an id that the other commands will take to mean that note."""
    others: list[tuple[Hit, Store]] = []
    for store in searched:
        if own := [hit for hit in hits if hit.store == str(store.root)]:
            ids = call.stores.unique_ids(store, [hit.id for hit in own], catalog)
            for hit in own:
                hit.id = ids[hit.id]
            others += [(hit, store) for hit in own if store not in call.stores.members]
    if not others:
        return
    ledger, uses = call.session.ledger(), Counter(hit.id for hit in hits)
    for hit, store in others:
        if uses[hit.id] > 1 or ledger.store_of(hit.id) not in (None, store.root):
            hit.id = qualified(store, hit.id, ())
    ledger.give({hit.id: store.root for hit, store in others})


def _in_tier_order(catalog: Searchable, page: list[Scored]) -> list[Scored]:
    """Sort each store's hits by its layout's tiers, within the places that those hits have in the ranking."""
    by_tier = sorted(page, key=lambda hit: catalog.sources[hit.row.store].tier_of(hit.row.path)[0])
    queues = {
        number: iter([hit for hit in by_tier if hit.row.store == number]) for number in {hit.row.store for hit in page}
    }
    return [next(queues[hit.row.store]) for hit in page]


def _warn_of_age(catalog: Searchable, rows: list[Row], which: Filter, now: datetime) -> None:
    if which.as_of and (undated := [row.id for row in rows if not row.valid_from]):
        warn("undated", f"these have no start date, so may not have been known on {which.day}: {some_of(undated)}.")
    if which.as_of and (updated := [row.id for row in rows if row.dated and row.day > which.day]):
        warn(
            "updated-since",
            f"these were updated after {which.day}, and are shown as they are now: {some_of(updated)}.",
        )
    stale = catalog.tables.stale_notes(f"{which.day}T23:59:59Z" if which.as_of else f"{now:%Y-%m-%dT%H:%M:%SZ}")
    if due := [row.id for row in rows if row.key in stale]:
        warn("stale", f"past `stale_after`, so check before use: {some_of(due)}.")


def _missing_paths(members: Mapping[int, Store], texts: dict[Row, str]) -> dict[Row, list[str]]:
    by_store: dict[int, dict[Row, str]] = {}
    for row, text in texts.items():
        if not row.is_attachment and may_name_a_path(text):
            by_store.setdefault(row.store, {})[row] = text
    missing: dict[Row, list[str]] = {}
    for number, own in by_store.items():
        missing |= find_missing_paths(own, members[number].location)
    return missing


def _owner(catalog: Searchable, row: Row) -> Row:
    """Return the note that an attachment belongs to or, for any other row, the row itself."""
    source = catalog.sources[row.store]
    owners = (catalog.tables.row(key_for(source.scope.root, path)) for path in source.rules.owners_of(row.path))
    return next(filter(None, owners), row)


def _by_meaning(catalog: Searchable, query: Query) -> SemanticScores | None:
    with needing_extra("semantic"):
        from memfold.search.meaning.search import semantic_scores
    return semantic_scores(catalog, query, user_settings().model)


def _passage(catalog: Searchable, query: Query, scored: Scored, meaning: SemanticScores | None) -> str:
    """Return what the reranker reads of a note: its title, the best passage by words, and the best by meaning."""
    row, text = scored.row, catalog.text_of(scored.row) or ""
    nearest = meaning.lines.get(row.key, -1) if meaning else -1
    choices = [query.weights, {}] if nearest >= 0 else [query.weights]
    passages = dict.fromkeys(
        snippet_of(text, row, scored.terms, each, nearest, 2 * SNIPPET_LENGTH)[::-1] for each in choices
    )
    return " ".join([f"{row.title}.", *dict(sorted(passages)).values()])


def _snippet(
    catalog: Searchable, query: Query, scored: Scored, text: str, meaning: SemanticScores | None
) -> tuple[str, int]:
    """Return a hit's snippet and its line. Neither side of an unfinished git merge is quoted."""
    row, kept = scored.row, text_outside_conflicts(catalog, scored.row, text)
    if kept != text:
        where = absolute(catalog.sources[row.store].scope.root, row.path) if len(catalog.sources) > 1 else row.path
        warn(
            "merge-conflict",
            f"a git merge is unfinished in {where}, so its conflicting text was left out. Resolve the conflict.",
        )
        row = row._replace(title="", description="")  # either may have come from the conflict
    nearest = meaning.lines.get(row.key, -1) if meaning else -1
    snippet, line = snippet_of(safe_to_cut(kept), row, scored.terms, query.weights, nearest)
    return snippet if snippet or kept == text else "(holds an unfinished merge)", line


def _hit(
    catalog: Searchable,
    store: Store,
    query: Query,
    scored: Scored,
    text: str,
    missing: list[str],
    meaning: SemanticScores | None,
    explain: bool,
) -> Hit:
    row, root = scored.row, store.root
    snippet, line = _snippet(catalog, query, scored, text, meaning)
    owner = _owner(catalog, row)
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
    )


@recall.renderer
def _render(result: Recalled, request: Arguments, pen: Pen) -> Output:
    from memfold.catalog.terms import STOP_WORDS

    words = [re.escape(word) for word in re.findall(r"\w+", request["query"].lower()) if word not in STOP_WORDS]
    asked = re.compile(f"((?<![a-z0-9])(?:{'|'.join(sorted(words, reverse=True)) or '(?!)'})[a-z]*)", re.IGNORECASE)

    def highlighted(snippet: str) -> str:
        return "".join(pen(piece, "yellow" if at % 2 else None) for at, piece in enumerate(asked.split(snippet)))

    labels = scope_labels([hit.scope for hit in result.hits])
    for hit in result.hits:
        facts = [
            None if hit.trusted else "untrusted",
            hit.tier,
            hit.heading,
            hit.type if hit.type != hit.tier else None,
            hit.date,
            with_tilde(hit.store) if request.get("all") else None,
        ]
        about = " · ".join(filter(None, facts))
        title = (
            ""
            if hit.title == hit.id.rpartition("/")[2] or "#^" in hit.id
            else f"  {pen(shorten(hit.title, 80), 'bold')}"
        )
        yield f"{pen(hit.id, 'cyan')}{title}  {pen(labels[hit.scope] + one_line(about), 'dim')}"
        inside = f"{os.path.basename(hit.attachment)}:" if hit.attachment else ""
        yield f"  {pen(f'{inside}{hit.line}:', 'dim')} {highlighted(hit.snippet)}"
        if hit.explanation is not None:
            parts = " + ".join(f"{name} {part:.2f}" for name, part in hit.explanation.items())
            yield pen(f"  score {hit.score:.2f} = {parts}", "dim")
    if result.conversations:
        yield from [""] * bool(result.hits)
        yield pen("from past conversations:", "bold")
    for said in result.conversations:
        about = " · ".join([said.harness, said.date, *[with_tilde(said.project)] * bool(request.get("all"))])
        yield f"{pen(said.id, 'cyan')}  {pen(about, 'dim')}"
        yield f"  {pen('you:' if said.role == 'user' else 'assistant:', 'dim')} {highlighted(said.snippet)}"
    if not (result.hits or result.conversations):
        yield "no hits"
    if result.more:
        yield pen(
            f"more with --offset {request.get('offset', 0) + max(len(result.hits), len(result.conversations))}", "dim"
        )
