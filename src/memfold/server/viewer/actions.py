"""The `preview` and `apply` commands, through which the page makes every write.

Both run an ordinary command. Applying does what was previewed or else nothing, and gives the number that undoes it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from memfold.commands import table
from memfold.commands.history import PastChange, history
from memfold.commands.requests import parameters_of, read_request
from memfold.commands.undo import undo
from memfold.errors import MemfoldError, UsageError
from memfold.secrets import redacted
from memfold.server.access import refuse_outside_paths, undo_leaves_store
from memfold.server.local_paths import store_key
from memfold.server.viewer.dismiss import dismiss
from memfold.server.viewer.fingerprint import changed_lines, current_times, fingerprint_of
from memfold.server.viewer.fix_path import fix_path
from memfold.server.viewer.keep_copy import keep_copy
from memfold.server.viewer.save import save
from memfold.store.command import Argument, Command, Permission, Result, WriteResult, command, repeat_warnings
from memfold.store.session import Call

COMMANDS: dict[str, Command[..., Any]] = {
    **{name: table.load(name) for name in ("remember", "edit", "move", "merge", "forget", "undo", "lint")},
    **{name: table.load(name) for name in ("orb relink", "orb entity")},
    "save": save,
    "fix_path": fix_path,
    "keep_copy": keep_copy,
    "dismiss": dismiss,
}
# What a `write` token is granted.
_GRANTED = Permission.WRITES | Permission.SECRETS
# Other processes may write while a command runs, so its change need not be the latest.
_CHANGES_SEARCHED = 20

CommandName = Annotated[str, Argument("The command to run.", "|".join(COMMANDS))]
CommandArguments = Annotated[Mapping[str, Any], Argument("Its arguments.")]
Within = Annotated[str | None, Argument("For a command that works on one store: the key of that store.")]


@dataclass(kw_only=True)
class Acted(Result):
    """`result` is the command's. If it is a dry run, pass `preview` to `apply`. Otherwise `change` undoes it."""

    result: WriteResult
    preview: str | None = None
    change: int | None = None


@command("write", "")
def preview(call: Call, command: CommandName, arguments: CommandArguments, *, within: Within = None) -> Acted:
    """Show what a command would change."""
    return _previewed(_prepared(call, command, arguments, within))


@command("write", "")
def apply(
    call: Call,
    command: CommandName,
    arguments: CommandArguments,
    *,
    within: Within = None,
    preview: Annotated[str | None, Argument("Make only this change. If it differs now, give a new preview.")] = None,
) -> Acted:
    """Run a command."""
    run = _prepared(call, command, arguments, within)
    fingerprint, *previewed_at = (preview or "").split(" ")
    times = {*previewed_at, *current_times()}
    planned = (run(dry_run=True).diff or "") if preview else ""
    if preview and fingerprint_of(planned, times) != fingerprint:
        return _previewed(run)
    earlier = {each.number for each in call.session.history().changes}
    times.update(current_times())
    result = run(dry_run=False)
    made = _change_made(call, result, earlier)
    # Another program can save a file between the dry run and the write.
    if preview and made and changed_lines(redacted(made.diff), times) - changed_lines(planned, times):
        undo(call, made.change)
        return _previewed(run)
    repeat_warnings(result)
    return Acted(result=result, change=made.change if made else None)


def _prepared(call: Call, name: str, given: Mapping[str, Any], within: str | None) -> Callable[..., WriteResult]:
    """Check a request as its own route would, and return a function that runs it."""
    if name not in COMMANDS or not isinstance(given, Mapping):
        raise UsageError("bad-usage", f"give one of the commands {', '.join(COMMANDS)}, and an object of arguments.")
    allowed = {key: each for key, each in parameters_of(COMMANDS[name]).items() if each.needs in _GRANTED}
    request = read_request({key: each for key, each in allowed.items() if key != "dry_run"}, given)
    refuse_outside_paths(request)
    if name == "undo" and call.caller.is_hosted and undo_leaves_store(call, request.get("change")):
        raise MemfoldError("forbidden", "that change is to files outside the store. An `admin` can run `memfold undo`.")
    if within:
        if not (store := next((each for each in call.stores.members if store_key(each.root) == within), None)):
            raise MemfoldError("not-found", "that store is no longer part of this memory. Reload the page.")
        call = call.on(store)

    def run(*, dry_run: bool) -> WriteResult:
        call.stores.forget_refreshes()
        result: WriteResult = COMMANDS[name](call, **request, dry_run=dry_run)
        return result

    return run


def _previewed(run: Callable[..., WriteResult]) -> Acted:
    times = current_times()
    repeat_warnings(result := run(dry_run=True))
    return Acted(result=result, preview=" ".join([fingerprint_of(result.diff or "", times), *times]))


def _change_made(call: Call, result: WriteResult, earlier: set[int]) -> PastChange | None:
    call.stores.forget_refreshes()
    count = sum(each.number not in earlier for each in call.session.history().changes)
    new = history(call, k=min(count, _CHANGES_SEARCHED)).changes if count and result.changed else []
    return next((each for each in new if set(each.changed) == set(result.changed)), None)
