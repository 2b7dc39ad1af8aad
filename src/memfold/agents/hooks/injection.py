"""What the agent is told at the start of a conversation, and with a prompt."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from memfold.agents.hooks.conversation import Conversation, version_of
from memfold.agents.hooks.dialects import Dialect
from memfold.agents.hooks.offer_log import Offer
from memfold.agents.hooks.request import HookCall
from memfold.catalog.catalog import DAMAGE_ERRORS, Catalog
from memfold.errors import MemfoldError
from memfold.markdown.text import one_line
from memfold.notices import collecting_warnings, counted, some_of
from memfold.search.meaning.presence import present_embedder
from memfold.storage import homes
from memfold.storage.disk import LockedError
from memfold.store.session import Session
from memfold.store.store import Store
from memfold.store.store_set import StoreSet, heading_of, share_budget

_START = "session-start"
# A share is rounded down to this many bytes, so that a small change in one store leaves the others' texts valid.
_SHARE_STEP = 100
_REMINDERS = {
    "compaction": "This conversation was compacted. If you learned anything lasting that is not saved yet",
    "failure": "Something failed earlier in this conversation. If it taught anything lasting",
}


def inject(call: HookCall, session: Session, conversation: Conversation, *, uses_conversations: bool) -> str:
    is_prompt, dialect = call.event == "prompt", call.dialect
    if not is_prompt and conversation.is_repeat(call.event, dialect.repeat_seconds):
        return ""
    trusted = [store for store in session.stores.members if store.exists() and store.is_trusted]
    if not is_prompt and dialect.starts_at_prompt and call.conversation:
        # The start's text is left to the first prompt, and the stores are indexed meanwhile.
        if call.source == "clear":
            conversation.clear_seen()
        conversation.pending.append(_START)
        _catalogs(session.stores, trusted, dialect)
        return ""
    is_start = not is_prompt or _START in conversation.pending
    # Where no start follows a compaction, the next prompt stands in for one.
    was_compacted = call.source == "compact" or "compaction" in conversation.pending
    if was_compacted or call.source == "clear":
        conversation.clear_seen()
    reminders = {*conversation.pending, "compaction"} if was_compacted else set(conversation.pending)
    conversation.pending = []
    catalogs = _catalogs(session.stores, trusted, dialect)
    memory, advice, unmerged = "", list[str](), set[str]()
    try:
        if is_start or was_compacted:
            advice += [_how_to_use(session, trusted)] if trusted else []
            memory = _startup_text(catalogs, len(trusted) > 1, dialect, conversation, advice, unmerged)
        if not is_prompt and catalogs and present_embedder():
            from memfold.agents.hooks.prompt import semantic_search

            semantic_search(session.stores, list(catalogs)).skip()  # so that the first prompt finds the notes embedded
        if is_prompt and (catalogs or uses_conversations):
            from memfold.agents.hooks.prompt import notes_for_prompt, said_earlier

            offers = "".join(notes_for_prompt(catalogs, session.stores, call.prompt, conversation, unmerged))
            # A note that is not indexed yet may have replaced what was said.
            has_all_notes = all(store in catalogs and not catalogs[store].unindexed for store in trusted)
            if uses_conversations and has_all_notes and not offers:
                offers = said_earlier(call, session, list(catalogs.values()), conversation)
            memory = offers + memory  # these come first, so that they are never cut
    except DAMAGE_ERRORS as damage:
        raise _start_rebuild(list(catalogs), dialect, damage) from None
    broken = {store: error for store, error in session.stores.failures.items() if not isinstance(error, LockedError)}
    is_missing = any(store not in catalogs and store not in broken for store in trusted)
    if is_start and (is_missing or any(each.unindexed for each in catalogs.values())):
        advice += ["It is still being indexed, so there may be more than you were given: `context` has it."]
    advice += [_store_is_unreadable(store) for store in broken if is_start and store.is_trusted]
    advice += _about_the_project(session, dialect) if is_start else []
    advice += [_merge_is_unfinished(unmerged)] if unmerged else []
    advice += [_remind_to_save(trusted, event) for event in _REMINDERS if event in reminders and trusted]
    advice += (
        [_ask_to_save_statement(session)] if is_prompt and _states_something_lasting(call.prompt, conversation) else []
    )
    return _message(memory, "".join(f"{line}\n" for line in advice), dialect)


def _catalogs(stores: StoreSet, trusted: Sequence[Store], dialect: Dialect) -> dict[Store, Catalog]:
    """Return each store's catalog as far as it is current, and leave the rest to another process."""
    catalogs = {}
    for store in trusted:
        try:
            catalog = stores.catalog_of(store)
        except LockedError:  # it is being made
            continue
        except DAMAGE_ERRORS as damage:
            error = _start_rebuild([store], dialect, damage)
            if len(trusted) == 1:
                raise error from None
            continue
        if catalog:
            catalogs[store] = catalog
            if catalog.unindexed:
                _in_background("refresh", store, dialect)
    return catalogs


def _start_rebuild(stores: Sequence[Store], dialect: Dialect, damage: BaseException) -> MemfoldError:
    """Start to rebuild the catalogs, and return the error that says so."""
    for store in stores:
        _in_background("rebuild", store, dialect)
    return MemfoldError("catalog-failed", f"the catalog was damaged ({damage}), and is being rebuilt.")


def _in_background(job: str, store: Store, dialect: Dialect) -> None:
    from memfold.agents.hooks import background

    background.start(job, store.location, dialect)


def _startup_text(
    catalogs: Mapping[Store, Catalog],
    has_headings: bool,
    dialect: Dialect,
    conversation: Conversation,
    advice: list[str],
    unmerged: set[str],
) -> str:
    """Return the stores' start-up texts, each within its share. Add to `advice` and `unmerged` what they show."""
    from memfold.agents.hooks.startup import RESERVED_BYTES, Startup, startup_of

    @cache
    def startup_within(store: Store, room: int) -> tuple[str, Startup]:
        heading = heading_of(store) if has_headings else ""
        size = None if room == budget else max((room - len(heading.encode())) // _SHARE_STEP * _SHARE_STEP, 1)
        startup = startup_of(store, catalogs[store], dialect, size)
        return heading + startup.text if startup.text else "", startup

    budget = dialect.cap - RESERVED_BYTES
    rooms = dict.fromkeys(catalogs, budget)
    if len(catalogs) > 1:
        rooms = share_budget(
            list(catalogs), budget, lambda *each: len(startup_within(*each)[0].encode(errors="replace"))
        )
    texts = []
    for store, room in rooms.items():
        text, startup = startup_within(store, room)
        texts.append(text)
        conversation.offers += [Offer(str(store.root), id, "start") for id in startup.included]
        for path in startup.whole:
            conversation.see(version_of(path, store, catalogs[store]))
        unmerged.update(startup.unmerged)
        advice += [_index_is_full(store, startup.unlisted)] if startup.unlisted else []
    return "".join(texts)


def _message(memory: str, advice: str, dialect: Dialect) -> str:
    if not memory.strip():
        return advice
    from memfold.agents.hooks.wrapper import wrapped

    return wrapped(memory, dialect.cap - len(advice.encode(errors="replace"))) + advice


def _how_to_use(session: Session, stores: Sequence[Store]) -> str:
    where = f"the memfold store {one_line(str(stores[0].root))}" if len(stores) == 1 else "kept by memfold"
    scopes = (
        " Give `remember` the scope `user` for what holds in every project, and `project` only for what the whole"
        " team should have."
    )
    return (
        f"Your long-term memory is {where}. With memfold's tools or commands, search it (`recall`), read a note"
        f" (`show`), and save what a later conversation will need (`remember`).{scopes * bool(session.scopes)}"
    )


def _about_the_project(session: Session, dialect: Dialect) -> Iterator[str]:
    """Yield what only the user can act on. The names of untrusted folders are someone else's text, and are left out."""
    with collecting_warnings() as notices:
        session.stores.warn_of_setup()
    yield from (f"Tell the user: {one_line(each)}" for each, code in notices.items() if code == "memory-left-behind")
    untrusted = [store for store in session.stores.existing() if not store.is_trusted]
    if [store for store in untrusted if _is_first_mention(store, dialect)]:
        yield (
            "This repository comes with memory that the user has not trusted, so none of it is given to you."
            " Tell the user that they can read it and then run `memfold trust` here. Do not run that yourself."
        )


def _is_first_mention(store: Store, dialect: Dialect) -> bool:
    name = f"{homes.key_of(store.root)}-{homes.inode_of(store.root)}-{dialect.name}"
    try:
        (homes.private_folder("state", "untrusted-mentioned") / name).touch(exist_ok=False)
    except OSError as error:
        return not isinstance(error, FileExistsError)  # in a read-only home, each conversation is told
    return True


def _store_is_unreadable(store: Store) -> str:
    return f"The {store.scope} memory in {one_line(str(store.root))} cannot be read. `memfold doctor` says why."


def _index_is_full(store: Store, unlisted: int) -> str:
    from memfold.notes.advice import shell_line, store_flags

    return (
        f"{store.layout.reading.index_name} is full, and has no line for {counted(unlisted, 'note')}."
        " `recall` still finds every note. To make room, run `review`, `merge` or `forget` what is stale,"
        f" and then run `{one_line(shell_line(['lint', '--fix'], store_flags(store.location)))}`."
    )


def _merge_is_unfinished(paths: set[str]) -> str:
    from memfold.agents.hooks.wrapper import screened

    return (
        f"A git merge is unfinished in {screened(one_line(some_of(sorted(paths), 3)))}. The text between its conflict"
        " markers is not memory, so rely on neither side. Tell the user that it needs resolving."
    )


def _states_something_lasting(prompt: str, conversation: Conversation) -> bool:
    """Whether the prompt has a preference, correction or decision that this conversation has not had before."""
    from memfold.conversations.private import without_private
    from memfold.conversations.statements import lasting_statements

    new = [each for each in lasting_statements(without_private(prompt)) if not conversation.has_seen(f"stated {each}")]
    for statement in new:
        conversation.see(f"stated {statement}")
    return bool(new)


def _ask_to_save_statement(session: Session) -> str:
    scope = ", in the scope `user` if it holds in every project" * bool(session.scopes)
    return (
        "The user may have just stated a lasting preference, correction or decision. If so, and memory lacks it,"
        f" save it with memfold's `remember`{scope}."
    )


def _remind_to_save(stores: Sequence[Store], event: str) -> str:
    has_checkpoints = any("checkpoint" in store.layout.extra_commands for store in stores)
    command = f"checkpoint --trigger {event}" if has_checkpoints else "remember"
    return f"{_REMINDERS[event]}, save it now with memfold's `{command}`."
