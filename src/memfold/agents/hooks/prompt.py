"""What is offered to an agent with a prompt: notes or, failing those, something that the person said earlier."""

import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress

from memfold.agents.hooks.conversation import Conversation, version_of
from memfold.agents.hooks.offer_log import Offer
from memfold.agents.hooks.request import HookCall
from memfold.catalog.catalog import Catalog
from memfold.catalog.tables import Row, local_day
from memfold.conversations.settings import existing_index_folders
from memfold.errors import MemfoldError
from memfold.health.missing_paths import find_missing_paths
from memfold.markdown.text import one_line, shorten
from memfold.notices import collecting_warnings
from memfold.search.meaning.policy import SemanticSearch
from memfold.search.query import Query
from memfold.search.ranking import Scored
from memfold.search.relevance import relevant_notes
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
    return relevant_notes(prompt, semantic.catalog, stores.today.isoformat(), semantic=semantic)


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
        if is_known or row.path in catalog.unindexed or (text := catalog.text_of(row)) is None:
            continue
        from memfold.agents.hooks.unmerged import disputed_labels
        from memfold.search.snippets import text_outside_conflicts

        settled, disputed = text_outside_conflicts(catalog, row, text), disputed_labels(catalog, row)
        if settled != text or any(label and label in disputed for label in (row.title, row.description)):
            hit = hit._replace(row=row._replace(title="", description=""))
        # A note with a conflict is offered once more when its file changes, which may be to resolve it.
        shown_as = name if settled == text else f"{name} {version_of(row.path, store, catalog)}"
        if conversation.has_seen(shown_as):
            continue
        conversation.see(shown_as)
        if settled != text:
            unmerged.add(row.path)
        if settled == text or (settled if row.part else row.below_header(settled)).strip():
            is_by_meaning = hit.parts.get("meaning", 0) > hit.score / 2
            conversation.offers.append(Offer(str(store.root), row.id, "meaning" if is_by_meaning else "words"))
            warnings = _missing_path_warnings(store, row, settled)
            yield _offer(stores.id_in(store, row.id), hit, settled, query, room, warnings)
            room = _FURTHER_NOTE


def said_earlier(call: HookCall, session: Session, notes: Sequence[Catalog], conversation: Conversation) -> str:
    """Return one thing that the person said in another conversation, if it matches the prompt strongly."""
    if not (call.conversation and existing_index_folders()):  # without an id, it could be this very conversation
        return ""
    from memfold.agents.hooks.wrapper import screened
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


def _offer(name: str, hit: Scored, text: str, query: Query, room: int, warnings: list[str]) -> str:
    from memfold.agents.hooks.wrapper import screened, screened_by_line
    from memfold.search.passages import HitText, choose_passages

    # Redact before cutting, since half a secret cannot be recognised. The catalog's labels are already shortened.
    row, safe = hit.row, screened_by_line(text)
    if safe.count("[redacted ") > text.count("[redacted "):
        row = row._replace(title="", description="")
    safe = re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), safe)
    [passages] = choose_passages([HitText(hit, safe, safe)], query, room)
    lines = [line.rstrip() for each in passages for line in each.text.split("\n") if line.strip()]
    label = shorten(row.description or row.title, 160)
    # A description that was taken from the first sentence has lost its markup.
    heading = "" if re.sub(r"[\W_]", "", label) in re.sub(r"[\W_]", "", "".join([name, *lines])) else f": {label}"
    return screened("\n  ".join([f"- {one_line(name)} ({row.day}){heading}", *lines, *warnings]) + "\n")
