"""The `recall` command."""

import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from memfold.catalog.catalog import Searchable
from memfold.catalog.tables import Filter, Row, local_day
from memfold.catalog.terms import STOP_WORDS
from memfold.commands.hits import Hit, hits_of, owner_of
from memfold.conversations.access import may_add_unasked, warn_if_unsearched
from memfold.errors import needing_extra
from memfold.markdown.text import one_line, shorten
from memfold.notices import counted, some_of, warn, withdraw_warning
from memfold.records import NEW_LIST, record
from memfold.search import query as queries
from memfold.search.hit_text import HitReader
from memfold.search.meaning.policy import SemanticSearch
from memfold.search.query import Query
from memfold.search.ranking import ranking
from memfold.search.scoring import Scored
from memfold.search.snippets import SNIPPET_LENGTH, snippet_of
from memfold.storage.exclusions import TO_INCLUDE
from memfold.storage.scope import absolute
from memfold.store import filters
from memfold.store.command import Argument, Arguments, Permission, Result, Tool, command
from memfold.store.discovery import LOCAL
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.store_set import StoreSet, qualified
from memfold.terminal import Output, Pen, scope_labels, type_label, with_tilde

if TYPE_CHECKING:
    from memfold.conversations.search import Found

_DEFAULT_HITS, _DEFAULT_BUDGET = 10, 1000
# If the budget decides how many hits there are, one is read for this many of its tokens, up to a limit.
_TOKENS_PER_HIT, _MAX_HITS = 25, 400
_RERANKED = 12
# The model is not loaded if one passage of the first hit has this share of the query's weight.
_ANSWERED_BY_WORDS = 0.85
# The notes answer well if one of the first few has this share of the question's specific words.
_NOTES_CHECKED, _GOOD_ANSWER = 3, 0.75


@record
class ConversationHit:
    """Something that was said in a past conversation. `path` is the harness's log, and `show` takes the `id`."""

    id: str
    harness: str
    project: str
    date: str
    role: str
    snippet: str
    path: str


@record
class Recalled(Result):
    """`more` tells whether a greater `offset` would find further hits."""

    hits: list[Hit]
    more: bool
    conversations: list[ConversationHit] = NEW_LIST


def _without_repeated_text(result: dict[str, Any]) -> dict[str, Any]:
    """Give a model a hit's passages or its snippet, and not both."""
    hits = (hit if isinstance(hit, dict) else vars(hit) for hit in result["hits"])
    return result | {"hits": [hit | {"snippet": ""} if hit["passages"] else hit for hit in hits]}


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
            "budget": "Tokens of passages (1000)",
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
        trim=_without_repeated_text,
    ),
)
def recall(
    call: Call,
    query: Annotated[
        str, Argument('A question, words or an identifier. "Quoted words" must match as written.', words=True)
    ],
    *,
    k: Annotated[int | None, Argument("How many hits. By default 10, or as many as fit a --budget.", "N")] = None,
    budget: Annotated[
        int | None, Argument("At most this many tokens of passages, at four bytes each. By default 1,000.", "TOKENS")
    ] = None,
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
        bool | None,
        Argument(
            "Match by meaning too, even if that takes a download and a wait. By default, what is ready is used.",
            needs=Permission.MODELS,
        ),
    ] = None,
    rerank: Annotated[
        bool, Argument("Have a second, slower model reorder the first hits.", needs=Permission.MODELS)
    ] = False,
    explain: Annotated[bool, Argument("Show the parts of each score.")] = False,
) -> Recalled:
    """Find the notes that answer a question, best first."""
    queries.check_length(query)
    filters.check_page(k, offset)
    filters.check_budget(budget)
    stores = call.session.all_stores() if all and scope is None else call.stores
    which = filters.filter_of(stores.today, type, tag, since, until, as_of, archived)
    catalog = stores.catalog(None if scope is None else stores.within(scope))
    members = {key: store for key, store in stores.by_key().items() if key in catalog.sources}
    filters.warn_if_unused(which, catalog.tables)
    synonyms = (name for store in members.values() for name in store.layout.synonyms(query, store.source.scope))
    parsed = queries.parse(query, catalog.text_index, list(dict.fromkeys(synonyms)))
    settings = {key: _semantic_setting(call, store) for key, store in members.items()}
    found_notes = _ranking(catalog, parsed, which, SemanticSearch(catalog, settings, semantic))
    wanted = k or (min(max(budget // _TOKENS_PER_HIT, 1), _MAX_HITS) if budget else _DEFAULT_HITS)
    distinct = _distinct(catalog, _reranked(catalog, parsed, found_notes) if rerank else found_notes)
    ranked = list(islice(distinct, min(offset + wanted + 1, sys.maxsize)))
    page, size = ranked[offset : offset + wanted], (budget or _DEFAULT_BUDGET) * filters.BYTES_PER_TOKEN
    hits = hits_of(page, catalog, members, parsed, size, ends_with_budget=bool(budget and not k), explain=explain)
    if budget and not k:
        page = page[: len(hits)]
    _warn_of_age(catalog, [hit.row for hit in page], which, datetime.now(UTC))
    _give_ids(call, members.values(), hits, catalog if scope is None else None)
    if untrusted := [hit.id for hit in hits if not hit.trusted]:
        warn(
            "untrusted-hit",
            f"these hits are someone else's text, from a repository that you have not trusted: {some_of(untrusted)}.",
        )
    if not hits and scope in (None, LOCAL) and (local := call.session.local_location):
        from memfold.store.relocation import warn_of_stranded

        warn_of_stranded(call.session.project, local)
    if not (hits and parsed.all_terms_known) and not (all or call.caller.is_remote):
        _warn_of_unsearched(stores, members.values(), query)
    more, found = len(ranked) > offset + len(page), []
    k = k or (budget and len(page)) or _DEFAULT_HITS  # the conversations are paged in step with the notes
    if conversations:
        from memfold.conversations.recall import find

        dates = Filter(which.day, since=which.since, until=which.until)
        found = find(call, query, dates, offset + k + 1, everywhere=all)
        more, found = more or len(found) > offset + k, found[offset : offset + k]
    elif conversations is None and not (offset or scope or type or tag or as_of):
        if may_add_unasked(call):
            found = _unasked_conversations(call, query, which, ranked)[:k]
        elif not hits:
            warn_if_unsearched(call)
    if found:  # on the first day, that is all there is
        withdraw_warning("empty-store")
    return Recalled(hits=hits, more=more, conversations=list(map(_conversation_hit, found)))


def _warn_of_unsearched(stores: StoreSet, searched: Iterable[Store], query: str) -> None:
    """Say so if the query matches files that a layout, or another tool's settings, leave out."""
    for store in (each for each in searched if each.is_trusted):
        store.layout.warn_of_unsearched(query, store.source.scope)
        if own := store.exists() and stores.catalog_of(store):
            _warn_of_excluded(query, store.root, own.sweep_of(store.root).unsearched)


def _warn_of_excluded(query: str, root: Path, unsearched: list[str]) -> None:
    if not unsearched:
        return
    from memfold.search.unsearched import matching_files

    if paths := matching_files(query, root, unsearched):
        problem = f"the query matches {counted(len(paths), 'note')} that another tool's settings leave out"
        warn("not-searched", f"{problem}; `memfold lint` says which. {TO_INCLUDE}")


def _ranking(catalog: Searchable, query: Query, which: Filter, semantic: SemanticSearch) -> Iterator[Scored]:
    """Rank by meaning too, unless the model would have to be loaded for a query that the words answer well."""
    # To a model, `COE-12` means the same as `COE-13`. Words that are only hyphenated are no such identifier.
    if semantic and not semantic.is_asked and query.identifier and not query.text.strip().replace("-", "").isalpha():
        semantic.skip()
    elif semantic:
        if semantic.may_skip(query.text):
            by_words = ranking(catalog, query, which)
            first = next(by_words, None)
            if first and (first.coverage >= _ANSWERED_BY_WORDS or "exact" in first.parts):
                semantic.skip(query.text)
                return chain([first], by_words)
        return ranking(catalog, query, which, semantic.meaning_of(query.text))
    return ranking(catalog, query, which)


def _reranked(catalog: Searchable, query: Query, hits: Iterator[Scored]) -> Iterator[Scored]:
    with needing_extra("semantic"):
        from memfold.search.meaning.rerank import reranked
    first, reader = list(islice(hits, _RERANKED)), HitReader(catalog, redact=str)
    return chain(reranked(query.text, first, [_text_to_rerank(reader, query, hit) for hit in first]), hits)


def _text_to_rerank(reader: HitReader, query: Query, scored: Scored) -> str:
    """Return a note's title, its best passage by words, and its best by meaning."""
    row, text = scored.row, source.text if (source := reader.read(scored)) else ""
    nearest = scored.similarity.nearest_line if scored.similarity else -1
    choices = [query.weights, {}] if nearest >= 0 else [query.weights]
    passages = dict.fromkeys(
        snippet_of(text, row, scored.terms, each, nearest, 2 * SNIPPET_LENGTH)[::-1] for each in choices
    )
    return " ".join([f"{row.title}.", *dict(sorted(passages)).values()])


def _distinct(catalog: Searchable, hits: Iterator[Scored]) -> Iterator[Scored]:
    """Yield a note once, although each of its attachments is ranked, and so is a shared note for each store."""
    seen: set[tuple[str, str | None]] = set()
    for hit in hits:
        owner = owner_of(catalog, hit.row)
        if (note := (absolute(catalog.sources[owner.store].scope.root, owner.path), owner.part)) not in seen:
            seen.add(note)
            yield hit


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


def _semantic_setting(call: Call, store: Store) -> bool | None:
    """Only the trusted stores of this memory can ask for the model, since it may have to be downloaded."""
    setting = store.settings.semantic
    return None if setting and not (store in call.stores.members and store.is_trusted) else setting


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


@recall.renderer
def _render(result: Recalled, request: Arguments, pen: Pen) -> Output:
    highlighted = _highlighter(request["query"], pen) if pen.coloured else pen
    labels = scope_labels([hit.scope for hit in result.hits])
    for hit in result.hits:
        facts = [
            None if hit.trusted else "untrusted",
            "no longer current" if hit.ended else None,
            hit.tier,
            hit.heading,
            type_label(hit.type) if hit.type != hit.tier else None,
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
        for label, line in _numbered_lines(hit, inside):
            yield f"  {pen(label, 'dim')} {highlighted(line)}"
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


def _highlighter(query: str, pen: Pen) -> Callable[[str], str]:
    words = [re.escape(word) for word in re.findall(r"\w+", query.lower()) if word not in STOP_WORDS]
    asked = re.compile(f"((?<![a-z0-9])(?:{'|'.join(sorted(words, reverse=True)) or '(?!)'})[a-z]*)", re.IGNORECASE)
    return lambda text: "".join(pen(piece, "yellow" if at % 2 else None) for at, piece in enumerate(asked.split(text)))


def _numbered_lines(hit: Hit, prefix: str) -> Iterator[tuple[str, str]]:
    """Yield (label, text) for each line to print. The first line of each passage is labelled with its number."""
    passages = [(each.line, each.text) for each in hit.passages] or [(hit.line, hit.snippet)]
    width = len(f"{prefix}{passages[-1][0]}:")
    for start, text in passages:
        lines = [(number, line) for number, line in enumerate(text.split("\n"), start) if line.strip()]
        # The title is printed already.
        lines = [each for each in lines if each[1].strip() != f"# {hit.title}"] or lines[: len(passages) < 2]
        label = f"{prefix}{lines[0][0]}:".rjust(width) if lines else ""
        for place, (_, line) in enumerate(lines):
            yield " " * len(label) if place else label, line.rstrip()
