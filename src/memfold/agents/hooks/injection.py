"""What the agent is told at the start of a conversation, and with a prompt."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from memfold.agents.hooks.call import HookCall
from memfold.agents.hooks.conversation import Conversation
from memfold.agents.hooks.dialects import Dialect
from memfold.catalog.catalog import DAMAGE_ERRORS, Catalog
from memfold.catalog.tables import Row
from memfold.errors import MemfoldError
from memfold.health.missing_paths import find_missing_paths
from memfold.markdown.text import one_line, shorten
from memfold.notices import collecting_warnings, counted, some_of
from memfold.storage.disk import LockedError
from memfold.store.discovery import Location, own_memory_beside
from memfold.store.freshness import NoWait
from memfold.store.store import Store

if TYPE_CHECKING:
    from memfold.search.ranking import Scored

_SNIPPET = 360
_START = "session-start"
_OCCASIONS = {
    "compaction": "This conversation was compacted. If you learned anything lasting that is not saved yet",
    "failure": "Something failed earlier in this conversation. If it taught anything lasting",
}


def inject(call: HookCall, location: Location, conversation: Conversation) -> str:
    is_prompt = call.event == "prompt"
    if not is_prompt and conversation.is_repeat(call.event, call.dialect.echo):
        return ""
    if not is_prompt and call.dialect.opens_at_prompt and call.conversation:
        return _postpone(call, location, conversation)
    is_start = not is_prompt or _START in conversation.untold
    # Where no start follows a compaction, the next prompt stands in for one.
    was_compacted = call.source == "compact" or "compaction" in conversation.untold
    if was_compacted or call.source == "clear":
        conversation.forget_what_was_seen()
    occasions = {*conversation.untold, "compaction"} if was_compacted else set(conversation.untold)
    conversation.untold = []
    opening, offers = "", list[str]()
    unmerged: set[str] = set()
    own = own_memory_beside(location)
    advice = [_how_to_use(location, own)] if is_start or was_compacted else []

    def gather(place: Location, cap: int) -> Catalog | None:
        nonlocal opening
        with _opened(place, call.dialect) as (store, catalog):
            if catalog and (is_start or was_compacted):
                text, found, unlisted = _opening(store, catalog, call.dialect._replace(cap=cap), conversation)
                opening += text
                unmerged.update(found)
                advice.extend([_index_is_full(place, unlisted)] if unlisted else [])
            if catalog and is_prompt and not offers:
                offers.extend(_offers(store, catalog, call.prompt, conversation, unmerged))
        return catalog

    if own and own.root.is_dir():
        with suppress(MemfoldError):  # a fault in one store must not hide the other
            gather(own, call.dialect.cap * 2 // 3)
    catalog = gather(location, call.dialect.cap - len(opening.encode(errors="replace")))
    if is_start and (not catalog or catalog.unindexed):
        advice += ["It is still being indexed, so there may be more than you were given: `context` has it."]
    advice += [_merge_is_unfinished(unmerged)] if unmerged else []
    advice += [_ask_to_save(location, occasion) for occasion in _OCCASIONS if occasion in occasions]
    memory = "".join(offers) + opening  # offers first, so that no cut takes them
    return _message(memory, "".join(f"{line}\n" for line in advice), call.dialect)


def _postpone(call: HookCall, location: Location, conversation: Conversation) -> str:
    """Leave the start's text to the first prompt, and have the store indexed meanwhile."""
    if call.source == "clear":
        conversation.forget_what_was_seen()
    conversation.untold.append(_START)
    with _opened(location, call.dialect):
        return ""


@contextmanager
def _opened(location: Location, dialect: Dialect) -> Iterator[tuple[Store, Catalog | None]]:
    store = Store(location, NoWait())
    try:
        yield store, _catalog(store, dialect)
    except DAMAGE_ERRORS as damage:
        _leave("rebuild", store, dialect)
        raise MemfoldError("catalog-failed", f"the catalog was damaged ({damage}), and is being rebuilt.") from None
    finally:
        store.close()


def _message(memory: str, advice: str, dialect: Dialect) -> str:
    if not memory.strip():
        return advice
    from memfold.agents.hooks.wrapper import wrapped

    return wrapped(memory, dialect.cap - len(advice.encode(errors="replace"))) + advice


def _catalog(store: Store, dialect: Dialect) -> Catalog | None:
    """As far as it is current. The rest is left to another process."""
    try:
        catalog = store.catalog()
    except LockedError:  # it is being made
        return None
    if catalog.unindexed:
        _leave("refresh", store, dialect)
    return catalog


def _leave(job: str, store: Store, dialect: Dialect) -> None:
    from memfold.agents.hooks import background

    background.start(job, store.location, dialect)


def _version_of(path: str, store: Store, catalog: Catalog) -> str:
    return f"{path}\0{catalog.sweep_of(store.root).stamps.get(path)}"


def _opening(
    store: Store, catalog: Catalog, dialect: Dialect, conversation: Conversation
) -> tuple[str, list[str], int]:
    from memfold.agents.hooks.opening import opening_for

    opening = opening_for(store, catalog, dialect)
    for path in opening.whole:
        conversation.see(_version_of(path, store, catalog))
    return opening.text, opening.unmerged, opening.unlisted


def _offers(
    store: Store, catalog: Catalog, prompt: str, conversation: Conversation, unmerged: set[str]
) -> Iterator[str]:
    """Yield the notes that bear on a prompt, and add to `unmerged` those that hold a conflict."""
    from memfold.search.relevance import relevant_notes

    hits, weights = relevant_notes(prompt, catalog, store.today.isoformat())
    for hit in hits:
        row, name = hit.row, hit.row.id
        is_known = conversation.has_seen(name) or conversation.has_seen(_version_of(row.path, store, catalog))
        # A note that has changed since it was indexed may have been retired, or be about something else.
        if is_known or row.path in catalog.unindexed or (text := catalog.text_of(row)) is None:
            continue
        from memfold.agents.hooks.unmerged import disputed_labels
        from memfold.search.snippets import text_outside_conflicts

        settled, disputed = text_outside_conflicts(catalog, row, text), disputed_labels(catalog, row)
        if settled != text or any(label and label in disputed for label in (row.title, row.description)):
            hit = hit._replace(row=row._replace(title="", description=""))
        # A note with a conflict is offered once more when its file changes, which may be to resolve it.
        shown_as = name if settled == text else f"{name} {_version_of(row.path, store, catalog)}"
        if conversation.has_seen(shown_as):
            continue
        conversation.see(shown_as)
        if settled != text:
            unmerged.add(row.path)
        if settled == text or (settled if row.part else row.below_header(settled)).strip():
            yield _offer(name, hit, settled, weights, _doubts(store, row, settled))


def _doubts(store: Store, row: Row, text: str) -> list[str]:
    """The warning that `recall` gives if a note names files that its project no longer has."""
    with collecting_warnings() as doubts:
        find_missing_paths({row: text}, store.location)
    return list(doubts)


def _offer(name: str, hit: "Scored", text: str, weights: Mapping[str, float], doubts: list[str]) -> str:
    from memfold.agents.hooks.wrapper import screened
    from memfold.search.snippets import snippet_of

    row, safe = hit.row, screened(text)
    # Secrets go before anything is shortened: half of one cannot be recognised. The catalog's labels are shortened.
    if safe.count("[redacted ") > text.count("[redacted "):
        row = row._replace(title="", description="")
    body = one_line(re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", row.below_header(safe)[: 4 * _SNIPPET]))
    passage = body if 0 < len(body) <= _SNIPPET else snippet_of(safe, row, hit.terms, weights, length=_SNIPPET)[0]
    label = shorten(row.description or row.title, 160)
    # A description that was taken from the first sentence has lost its markup.
    heading = "" if re.sub(r"[\W_]", "", label) in re.sub(r"[\W_]", "", passage) else f": {label}"
    return screened("\n  ".join([f"- {one_line(name)} ({row.day}){heading}", passage, *doubts]) + "\n")


def _how_to_use(location: Location, own: Location | None) -> str:
    roots = one_line(f"{own.root}, with project memory in {location.root}" if own else str(location.root))
    return (
        f"Your long-term memory is the memfold store {roots}. With memfold's tools or commands,"
        " search it (`recall`), read a note (`show`), and save what a later conversation will need (`remember`)."
    )


def _index_is_full(location: Location, unlisted: int) -> str:
    from memfold.notes.advice import shell_line, store_flags

    return (
        f"{location.layout.reading.index_name} is full, and has no line for {counted(unlisted, 'note')}."
        " `recall` still finds every note. To make room, run `review`, `merge` or `forget` what is stale,"
        f" and then run `{one_line(shell_line(['lint', '--fix'], store_flags(location)))}`."
    )


def _merge_is_unfinished(paths: set[str]) -> str:
    from memfold.agents.hooks.wrapper import screened

    return (
        f"A git merge is unfinished in {screened(one_line(some_of(sorted(paths), 3)))}. The text between its conflict"
        " markers is not memory, so rely on neither side. Tell the user that it needs resolving."
    )


def _ask_to_save(location: Location, occasion: str) -> str:
    verb = f"checkpoint --trigger {occasion}" if "checkpoint" in location.layout.extra_commands else "remember"
    return f"{_OCCASIONS[occasion]}, save it now with memfold's `{verb}`."
