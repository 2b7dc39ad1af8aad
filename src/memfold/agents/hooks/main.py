"""Running one hook. This is its error boundary: whatever happens, the status is 0 and the agent goes on."""

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial

from memfold.agents.hooks.conversation import conversation_of
from memfold.agents.hooks.request import HookCall, HookCommand, read_call, read_command
from memfold.conversations.settings import is_announced, is_turned_off
from memfold.errors import MemfoldError, UsageError
from memfold.notices import collecting_warnings
from memfold.storage.disk import LockedError
from memfold.storage.homes import SYNCED_SCOPES, sync_setup_file
from memfold.storage.repository import in_project
from memfold.storage.settings import real_path
from memfold.store.discovery import PROJECT
from memfold.store.early_sweep import sweep_early
from memfold.store.scopes import scopes_at

# In seconds. Nothing here waits on purpose, but a network disk can stop answering.
_DEADLINE = 8


def run(words: Sequence[str]) -> int:
    """Run a hook. `words` are the arguments after `hook`."""
    command = HookCommand()
    try:
        command = read_command(words)
        if sys.stdin.isatty():
            raise UsageError("bad-input", "a harness sends a hook its JSON on standard input. See `memfold install`.")
        call = read_call(command, sys.stdin.buffer.read())
        _write(1, call.dialect.reply(command.hook, _answer(command, call)))
    except BaseException as error:  # a panic in the text index is no `Exception`
        report(command.hook, command.harness, error)
    return 0


def report(event: str, harness: str, error: BaseException) -> None:
    from memfold.secrets import redacted
    from memfold.storage import hook_log

    cause = error.message if isinstance(error, MemfoldError) else f"{type(error).__name__}: {error}"
    message = " ".join(redacted(cause).split())[:500]
    _print_error(message)
    hook_log.record(event, harness, message)


def _answer(command: HookCommand, call: HookCall) -> str:
    injects = command.hook != "checkpoint"
    if call.is_false_alarm or call.is_automatic_prompt:
        return ""
    if injects and not (call.is_private and command.hook in call.dialect.reply_events):
        return ""
    _change_to_agents_folder(command, call.folders)
    path = str(in_project(command.project_store)) if command.project_store else command.store
    if injects:
        sweep_early(path, command.layout)
    from memfold.store.session import Session

    workspace = real_path(".") if call.dialect.has_workspace else None
    with _deadline(command), closing(Session(path, command.layout, waits=False, workspace=workspace)) as session:
        if session.project.disabled_at:
            return ""
        with collecting_warnings() as warnings:
            members = session.stores.members
            if os.path.isdir(sync_setup_file(SYNCED_SCOPES).parent):
                from memfold.agents.hooks.sync import keep_in_sync

                keep_in_sync(call, session)
            stores = [store for store in members if store.exists()]
        # Claude Code may have looked for its index before it was there.
        if not {"memory-moved", "notes-arrived"}.isdisjoint(warnings.values()):
            call = call._replace(dialect=call.dialect._replace(has_auto_memory=False))
        uses_conversations = bool(session.scopes) and is_announced() and not is_turned_off()
        if uses_conversations and call.event in ("session-start", "session-end"):
            from memfold.agents.hooks import background

            background.index_conversations(session.project.root)
        if not stores and command.hook != "prompt":  # the usual state of a new project, and no failure
            _print_error(f"{session.stores.main.root} holds no memory yet. `memfold remember` makes it.")
            return ""
        # If the conversation is locked, a second copy of this hook is running, and answers for both.
        place = session.project.root if session.scopes else stores[0].root
        with suppress(LockedError), conversation_of(call, place) as conversation:
            if injects:
                from memfold.agents.hooks.injection import inject
                from memfold.agents.hooks.resume import without_repeats

                reply = partial(inject, call, session, conversation, uses_conversations=uses_conversations)
                return without_repeats(call, conversation, reply)
            from memfold.agents.hooks.checkpoint import record_checkpoint

            record_checkpoint(call, stores, conversation)
    return ""


def _change_to_agents_folder(command: HookCommand, folders: Sequence[str]) -> None:
    """Of an editor's several folders, take the first that has a store in it, or else the first."""
    existing = [os.path.abspath(folder) for folder in folders if os.path.isdir(folder)]
    is_named = command.store is not None or (os.environ.get("MEMFOLD_STORE") and not command.project_store)
    if folders and not existing and not is_named:
        raise MemfoldError("no-store", f"the agent's folder {folders[0]} does not exist. Name a store with --store.")

    def has_a_store(folder: str) -> bool:
        if command.project_store:
            return in_project(command.project_store, folder).is_dir()
        return not is_named and any(each.scope == PROJECT for each in scopes_at(real_path(folder)).locations)

    if existing:
        os.chdir(next(filter(has_a_store, existing), existing[0]) if existing[1:] else existing[0])


@contextmanager
def _deadline(command: HookCommand) -> Iterator[None]:
    def give_up() -> None:
        message = f"gave up after {_DEADLINE} s. Check that the store's disk answers, with `memfold list`."
        report(command.hook, command.harness, MemfoldError("too-slow", message))
        os._exit(0)  # a catalog is not harmed by being left at any point

    timer = threading.Timer(_DEADLINE, give_up)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _print_error(message: str) -> None:
    _write(2, f"memfold hook: {message}\n")


def _write(descriptor: int, text: str) -> None:
    """Write without `sys.stdout`: if the harness has gone, its last flush would fail and change the status."""
    with suppress(OSError), open(descriptor, "wb", closefd=False) as stream:
        stream.write(text.encode(errors="replace"))
