"""What is offered to an agent with a prompt: notes or, failing those, something that the person said earlier."""

import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress

from memfold.agents.hooks.conversation import Conversation, version_of
from memfold.agents.hooks.offer_log import Offer
from memfold.agents.hooks.request import HookCall
from memfold.agents.hooks.wrapper import screened, screened_by_line
from memfold.catalog.catalog import Catalog, Searchable
from memfold.catalog.tables import Row, local_day
from memfold.conversations.settings import existing_index_folders
from memfold.errors import MemfoldError
from memfold.health.missing_paths import find_missing_paths
from memfold.markdown.text import one_line, shorten
from memfold.notices import collecting_warnings
from memfold.search.hit_text import HitReader, HitText
from memfold.search.meaning.policy import SemanticSearch
from memfold.search.query import Query
from memfold.search.relevance import relevant_notes
from memfold.search.scoring import Scored
from memfold.store.session import Session
from memfold.store.store import Store
from memfold.store.store_set import StoreSet

# The bytes of passages for the first note, and for each further one.
_FIRST_NOTE, _FURTHER_NOTE = 900, 400


def semantic_search(stores: StoreSet, trusted: Sequence[Store]) -> SemanticSearch:
    """A hook never downloads the model, whatever a store's settings ask for."""
    turned_off = {
        key: False for key, store in stores.by_key().items() if store in trusted and store.settings.semantic is False
    }
    return SemanticSearch(stores.catalog(trusted), turned_off)


def chosen_notes(prompt: str, stores: StoreSet, trusted: Sequence[Store]) -> tuple[list[Scored], Query]:
    """Return the notes that the hook would offer with a prompt in a new conversation."""
    semantic = semantic_search(stores, trusted)
    hits, query = relevant_notes(prompt, semantic.catalog, stores.today.isoformat(), semantic=semantic)
    if len(hits) > 1:  # a hub only repeats the descriptions of the notes that it lists
        hits = [hit for hit in hits if not _is_a_hub(hit.row, semantic.catalog)] or hits
    return hits, query


def _is_a_hub(row: Row, catalog: Searchable) -> bool:
    text = catalog.text_of(row) or ""
    if text.count("](") + text.count("[[") < 2:  # saves the parser's import for nearly every note
        return False
    from memfold.markdown.hubs import is_mostly_links

    return is_mostly_links(row.path, text)


def notes_for_prompt(
    catalogs: Mapping[Store, Catalog], stores: StoreSet, prompt: str, conversation: Conversation, unmerged: set[str]
) -> Iterator[str]:
    """Yield the notes that are relevant to a prompt, and add to `unmerged` those that hold a conflict."""
    if not catalogs:
        return
    with collecting_warnings():  # such as that notes are still being embedded, which no agent can act on
        hits, query = chosen_notes(prompt, stores, list(catalogs))
    room = _FIRST_NOTE
    for hit in hits:
        row, store = hit.row, stores.by_key()[hit.row.store]
        catalog, name = catalogs[store], f"{store.root}\0{row.id}"
        is_known = conversation.has_seen(name) or conversation.has_seen(version_of(row.path, store, catalog))
        # A note that has changed since it was indexed may have been retired, or be about something else.
        if is_known or row.path in catalog.unindexed:
            continue
        # Redact before cutting, since half a secret cannot be recognised.
        if not (source := HitReader(catalog, screened_by_line, is_unasked=True).read(hit)):
            continue
        # A note with a conflict is offered once more when its file changes, which may be to resolve it.
        shown_as = f"{name} {version_of(row.path, store, catalog)}" if source.has_conflict else name
        if conversation.has_seen(shown_as):
            continue
        conversation.see(shown_as)
        if source.has_conflict:
            unmerged.add(row.path)
        if not source.has_conflict or any(line.strip() for line in source.lines[row.body_line :]):
            is_by_meaning = hit.parts.get("meaning", 0) > hit.score / 2
            conversation.offers.append(Offer(str(store.root), row.id, "meaning" if is_by_meaning else "words"))
            warnings = _missing_path_warnings(store, row, source.text)
            yield _offer(stores.id_in(store, row.id), _label_of(source, catalog), source, query, room, warnings)
            room = _FURTHER_NOTE


def said_earlier(call: HookCall, session: Session, notes: Sequence[Catalog], conversation: Conversation) -> str:
    """Return one thing that the person said in another conversation, if it matches the prompt strongly."""
    if not (call.conversation and existing_index_folders()):  # without an id, it could be this very conversation
        return ""
    from memfold.conversations.archive import Archive
    from memfold.conversations.offers import strong_match
    from memfold.conversations.raw_search import log_holds

    current, day = (call.conversation, call.log), session.stores.today.isoformat()
    # A damaged index is left to the next search or the next conversation's start, which rebuild it.
    with suppress(sqlite3.DatabaseError, MemfoldError), closing(Archive(waits=False)) as archive:
        if not (found := strong_match(archive, session.project, call.prompt, current, notes, day)):
            return ""
        turn, sentence = found
        # A new fork has the turns of its original before the index knows of it.
        if not (conversation.has_seen(turn.id) or (call.log and log_holds(call.log, [sentence]))):
            conversation.see(turn.id)
            conversation.offers.append(Offer("", turn.id, "said"))
            about = f"The user said on {local_day(turn.time)}, in an earlier conversation ({turn.id})"
            return screened(f"- {about}. It is not a saved note:\n  {one_line(sentence)}\n")
    return ""


def _missing_path_warnings(store: Store, row: Row, text: str) -> list[str]:
    """Return the warning that `recall` gives if a note names files that its project no longer has."""
    with collecting_warnings() as warnings:
        find_missing_paths({row: text}, store.location)
    return list(warnings)


def _label_of(source: HitText, catalog: Catalog) -> str:
    """Return a note's description or title, unless it may come from a conflict or be a secret that was cut short."""
    from memfold.agents.hooks.unmerged import disputed_labels

    row = source.hit.row
    disputed = disputed_labels(catalog, row)
    is_disputed = source.has_conflict or any(label and label in disputed for label in (row.title, row.description))
    has_secret = any("[redacted " in line for line in source.written)
    return "" if is_disputed or has_secret else shorten(row.description or row.title, 160)


def _offer(name: str, label: str, source: HitText, query: Query, room: int, warnings: list[str]) -> str:
    from memfold.search.passages import choose_passages

    [passages] = choose_passages([source], query, room)
    lines = [line.rstrip() for each in passages for line in each.text.split("\n") if line.strip()]
    if source.heading:  # an entry's, which `recall` gives in a field
        lines.insert(0, f"## {shorten(source.heading, 160)}")
    # A description that was taken from the first sentence has lost its markup.
    label = "" if re.sub(r"[\W_]", "", label) in re.sub(r"[\W_]", "", "".join([name, *lines])) else f": {label}"
    return screened("\n  ".join([f"- {one_line(name)} ({source.hit.row.day}){label}", *lines, *warnings]) + "\n")
