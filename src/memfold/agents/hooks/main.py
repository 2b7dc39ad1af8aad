"""Running one hook. This is its error boundary: whatever happens, the status is 0 and the agent goes on."""

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from memfold.agents.hooks.call import Command, HookCall, read_call, read_command
from memfold.agents.hooks.conversation import conversation_of
from memfold.errors import MemfoldError, UsageError
from memfold.storage.disk import LockedError
from memfold.storage.repository import in_project
from memfold.store import discovery
from memfold.store.discovery import Location
from memfold.store.early_sweep import sweep_early

# Nothing here waits on purpose, but a network disk can stop answering.
_DEADLINE = 8


def run(words: Sequence[str]) -> int:
    """`words` are those after `hook`."""
    command = Command()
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
    _complain(message)
    hook_log.record(event, harness, message)


def _answer(command: Command, call: HookCall) -> str:
    injects = command.hook != "checkpoint"
    if call.is_false_alarm or (injects and not (call.is_private and command.hook in call.dialect.hears)):
        return ""
    location = _locate(command, call.folders)
    if not location.root.is_dir():  # the usual state of a new project, and no failure
        _complain(f"{location.root} holds no memory yet. `memfold remember` makes it.")
        return ""
    if injects:
        sweep_early(str(location.root), location.layout.name)
    # Whoever holds a conversation's lock is a second copy of this hook, and answers for both.
    with _deadline(command), suppress(LockedError), conversation_of(call, location.root) as conversation:
        if injects:
            from memfold.agents.hooks.injection import inject

            return inject(call, location, conversation)
        from memfold.agents.hooks.checkpoint import note_checkpoint

        note_checkpoint(call, location, conversation)
    return ""


def _locate(command: Command, folders: Sequence[str]) -> Location:
    """The first folder's store, unless it has none of its own and a later one does. Moves to that folder."""
    existing = [os.path.abspath(folder) for folder in folders if os.path.isdir(folder)]
    is_named = command.store is not None or (os.environ.get("MEMFOLD_STORE") and not command.project_store)
    if folders and not existing and not is_named:
        raise MemfoldError("no-store", f"the agent's folder {folders[0]} does not exist. Name a store with --store.")

    def from_folder(folder: str) -> Location:
        os.chdir(folder)
        store = in_project(command.project_store) if command.project_store else command.store
        return discovery.locate(store, command.layout)

    if command.project_store:  # an editor's other folders are other projects
        existing.sort(key=lambda folder: not in_project(command.project_store or "", folder).is_dir())
    if len(existing) > 1:
        for location in map(from_folder, existing):
            if not location.is_default:
                return location
    return from_folder(existing[0] if existing else ".")


@contextmanager
def _deadline(command: Command) -> Iterator[None]:
    def give_up() -> None:
        message = f"gave up after {_DEADLINE} s. Check that the store's disk answers, with `memfold list`."
        report(command.hook, command.harness, MemfoldError("too-slow", message))
        os._exit(0)  # a catalog survives being left at any point

    timer = threading.Timer(_DEADLINE, give_up)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _complain(message: str) -> None:
    _write(2, f"memfold hook: {message}\n")


def _write(descriptor: int, text: str) -> None:
    """Not through `sys.stdout`: if the harness has gone, its last flush would fail and change the status."""
    with suppress(OSError), open(descriptor, "wb", closefd=False) as stream:
        stream.write(text.encode(errors="replace"))
