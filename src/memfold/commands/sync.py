"""The `sync` command."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from memfold.errors import MemfoldError, UsageError
from memfold.notices import counted, some_of, warn
from memfold.secrets import redacted
from memfold.storage.homes import sync_setup_file
from memfold.store.command import Argument, Arguments, Permission, Result, command, listed
from memfold.store.session import Call, Session
from memfold.store.store import Store
from memfold.sync import projects, selection
from memfold.sync.addresses import checked_remote, without_password
from memfold.sync.engine import Member, Removal, Report
from memfold.sync.git import remove_folder
from memfold.sync.mirror import count_unsent_notices
from memfold.sync.runner import SyncOptions, receive_offline, run_sync
from memfold.sync.setup import Setup, load_setup, remote_lock
from memfold.terminal import Output, Pen, render_diff, render_items, with_tilde

if TYPE_CHECKING:
    from memfold.storage.purge.copies import Target
    from memfold.sync.announcement import Announcement


@dataclass(kw_only=True)
class SyncedStore:
    """`name` is `user`, `store` or a project's. `status` is synced, excluded, disabled, missing or failed."""

    name: str
    path: str
    status: str


@dataclass(kw_only=True)
class SyncedFile:
    """`path` is relative to the store of that name. `action` is added, changed, deleted or purged."""

    store: str
    path: str
    action: str


@dataclass(kw_only=True)
class SyncConflict:
    """The ids of two versions that were both kept."""

    store: str
    id: str
    other: str


@dataclass(kw_only=True)
class SyncResult(Result):
    """`action` is set-up, synced, shown or stopped. `errors` counts the stores that could not be synced."""

    action: str
    remote: str
    stores: list[SyncedStore]
    pulled: list[SyncedFile] = field(default_factory=list)
    pushed: list[SyncedFile] = field(default_factory=list)
    conflicts: list[SyncConflict] = field(default_factory=list)
    held: list[SyncedFile] = field(default_factory=list)
    last_sync: str | None = None
    last_failure: str | None = None
    errors: int = 0
    dry_run: bool = False
    diff: str | None = None


@command("admin", "memfold sync --remote git@example.org:me/memory.git", is_local=True)
def sync(
    call: Call,
    *,
    remote: Annotated[
        str | os.PathLike[str] | None,
        Argument("Set up, with this private git repository.", "URL", needs=Permission.NETWORK),
    ] = None,
    exclude: Annotated[str | Sequence[str], Argument("Leave out a project, by name or path.", "PROJECT")] = (),
    include: Annotated[str | Sequence[str], Argument("Take in a project that was left out.", "PROJECT")] = (),
    status: Annotated[bool, Argument("Only show the set-up and the last sync.")] = False,
    stop: Annotated[bool, Argument("Stop syncing on this machine. The notes and the remote stay.")] = False,
    dry_run: Annotated[bool, Argument("Show what would be pulled and pushed, and change nothing.")] = False,
) -> SyncResult:
    """Merge your memory with a git remote, so that all your machines have the same.

    The remote carries the user scope and each project's local scope or, with --store, that one store.
    """
    session, choices = call.session, dict.fromkeys(listed(include), False) | dict.fromkeys(listed(exclude), True)
    if (status or stop) and (remote is not None or choices or (status and stop)):
        raise UsageError("bad-usage", "--status and --stop go with no other option. Run them on their own.")
    address = None if remote is None else checked_remote(os.fspath(remote))
    found = selection.existing_setup(session, is_setting_up=bool(address))
    setup = found or (address and selection.new_setup(session, address))
    if not setup:
        advice = "Make an empty, private git repository, and pass --remote with its address."
        raise MemfoldError("no-remote", f"syncing is not set up here. {advice}")
    if status:
        return _status(setup)
    with remote_lock(setup.name):
        setup = load_setup(setup.name) or setup  # another process may have changed it meanwhile
        if stop:
            return _stop(setup, dry_run=dry_run)
        _choose(session, setup, choices, saves=bool(found) and not dry_run)
        is_new, setup.remote = not found or address not in (None, setup.remote), address or setup.remote
        selection.require_remote_outside(setup)
        options = SyncOptions(is_by_hand=True, may_prompt=_has_terminal(), dry_run=dry_run)
        if is_new and options.may_prompt and not dry_run:
            options = options._replace(approve=partial(_ask_to_send, setup))
        earlier = set(setup.projects)
        reports = run_sync(session, setup, _REMOVAL, options)
    if not is_new:
        _warn_of_joined(setup, [each for each in reports if each.name not in earlier], dry_run=dry_run)
    if setup.has_scopes and not choices:
        projects.warn_if_left_out(setup, session.project)
    if not setup.has_scopes and (error := next(iter(reports.values())).error):
        raise error
    return _result("set-up" if is_new else "synced", setup, reports, dry_run=dry_run)


def _choose(session: Session, setup: Setup, choices: Mapping[str, bool], *, saves: bool) -> None:
    """Apply the user's choices. An exclusion holds even if the remote then turns out to be down."""
    if choices and not setup.has_scopes:
        raise UsageError("bad-usage", "one store has no projects to choose from. Leave out --exclude and --include.")
    if setup.has_scopes:
        setup.store = str(selection.user_store(session).root)
        if (project := session.project).id not in setup.projects and project.root.name in choices:
            projects.track_project(setup, project, {}, always_joins=True)
    for name, is_excluded in choices.items():
        was_synced = projects.set_excluded(setup, name, excluded=is_excluded)
        if is_excluded and was_synced:
            warn("remote-has-text", f"the remote keeps the notes of `{name}` that it already has.")
    if choices and saves:
        setup.save()


def _warn_of_joined(setup: Setup, members: Sequence[Member], *, dry_run: bool) -> None:
    for name in (Path(setup.projects[each.name].path).name for each in members if each.name in setup.projects):
        joins = "would join the sync, and its notes would go" if dry_run else "has joined the sync, and its notes go"
        advice = f"To leave it out, run `{shlex.join(['memfold', 'sync', '--exclude', name])}`."
        warn("project-joined", f"the project `{name}` {joins} to {without_password(setup.remote)}. {advice}")


def _has_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def _ask_to_send(setup: Setup, members: Sequence[Member]) -> None:
    if not (paths := [setup.projects[each.name].path for each in members if each.name in setup.projects]):
        return
    pen = Pen(sys.stderr)
    names = "".join(f"  {pen(with_tilde(path))}\n" for path in paths)
    sys.stderr.write(f"Your notes on these projects will go to {without_password(setup.remote)}:\n{names}Go on? [y/N] ")
    sys.stderr.flush()
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise MemfoldError("declined", "nothing was sent. To leave a project out, pass --exclude with its name.")


def _status(setup: Setup) -> SyncResult:
    result, stores = _result("shown", setup, {}), _stores_of(setup)
    for name, paths in setup.last_sync().held.items():
        result.held += [
            SyncedFile(store=stores[name].name, path=path, action="held") for path in paths if name in stores
        ]
    return result


def _stop(setup: Setup, *, dry_run: bool) -> SyncResult:
    result = _result("stopped", setup, {}, dry_run=dry_run)
    with suppress(MemfoldError):  # a damaged state must not keep anyone from stopping
        if unsent := count_unsent_notices(setup):
            problem = (
                f"the remote has not been told of {counted(unsent, 'purge')}, so your other machines keep that text"
            )
            advice = "Run `memfold sync` first." if dry_run else "Repeat each `memfold forget --purge` on one of them."
            warn("not-erased", f"{problem}. {advice}")
    if not dry_run:
        sync_setup_file(setup.name).unlink()
        remove_folder(setup.folder)
    return result


def _purge(store: Store, target: "Target", announcement: "Announcement") -> None:
    from memfold.commands.forget import purge_target  # slow to load, and seldom needed

    purge_target(store, target, announcement)


def _record_removed(texts: list[str]) -> None:
    from memfold.conversations.purge import keep_from_being_offered

    keep_from_being_offered(texts)


_REMOVAL = Removal(_purge, _record_removed)


def sync_in_background(session: Session, name: str) -> None:
    """Sync for a hook. No project joins that the remote lacks, and a failure is kept for `doctor`."""
    with remote_lock(name):
        if setup := load_setup(name):
            run_sync(session, setup, _REMOVAL, SyncOptions())


def receive_waiting_notes(session: Session, name: str) -> None:
    """Give the project at hand the notes that are waiting for it, unless a sync is running."""
    with remote_lock(name, wait=False):
        setup = load_setup(name)
        if (report := setup and receive_offline(session, setup, _REMOVAL)) and report.error:
            raise report.error
    if report and report.pulled:
        arrived = counted(len(report.pulled), "file")
        warn("notes-arrived", f"this project has notes from your other machines, and is now synced: {arrived} arrived.")


def _result(action: str, setup: Setup, reports: Mapping[Member, Report], *, dry_run: bool = False) -> SyncResult:
    stores = _stores_of(setup)
    last = setup.last_sync()
    result = SyncResult(
        action=action,
        remote=without_password(setup.remote),
        stores=list(stores.values()),
        last_sync=last.time,
        last_failure=last.failure,
        dry_run=dry_run,
        diff="".join(report.diff for report in reports.values()) if dry_run else None,
    )
    for member, report in reports.items():
        name = stores[member.name].name
        for files, actions in ((result.pulled, report.pulled), (result.pushed, report.pushed)):
            files += [SyncedFile(store=name, path=path, action=done) for path, done in sorted(actions.items())]
        result.held += [SyncedFile(store=name, path=path, action="held") for path in report.held]
        result.conflicts += [SyncConflict(store=name, id=each.id, other=each.other) for each in report.conflicts]
        if report.conflicts:
            ids = some_of([f"`{redacted(each.id)}`" for each in report.conflicts])
            problem = f"two machines changed {ids} in {member.location.root}, so both versions are kept"
            warn("sync-conflict", f"{problem}. `memfold review` gives the commands that settle it.")
        if report.error:
            stores[member.name].status, result.errors = "failed", result.errors + 1
            warn("skipped-store", f"did not sync {member.location.root}: {report.error}")
    return result


def _stores_of(setup: Setup) -> dict[str, SyncedStore]:
    """Return the stores of a set-up, by their names as members."""
    own = "user" if setup.has_scopes else "store"
    return {own: SyncedStore(name=own, path=setup.store, status="synced")} | {
        id: SyncedStore(name=Path(entry.path).name, path=entry.store, status=projects.status_of(id, entry))
        for id, entry in setup.projects.items()
    }


@sync.renderer
def _render(result: SyncResult, request: Arguments, pen: Pen) -> Output:
    remote, prefix = pen(with_tilde(result.remote), "bold"), "dry run, nothing changed: " * result.dry_run
    if result.action == "stopped":
        yield f"{prefix}{pen('stopped', 'green')} syncing with {remote}. Your notes and the remote are as they were."
        return
    if result.action != "synced" or request.get("exclude") or request.get("include"):
        yield from _render_stores(result, pen)
    yield from render_diff(result.diff or "", pen)
    labels = {each.name: f"[{each.name}] " * (len(result.stores) > 1) for each in result.stores}
    if result.action == "shown":
        yield f"remote {remote}, last synced {result.last_sync or 'never'}"
        if result.last_failure:
            yield f"{pen('the last sync failed:', 'red')} {pen(result.last_failure)}"
        if result.held:
            yield f"{pen('held back', 'yellow')} all or part of {counted(len(result.held), 'file')} with a secret"
            yield from render_items([f"{labels[each.store]}{each.path}" for each in result.held], pen)
        return
    for verb, files in (("pull", result.pulled), ("push", result.pushed)):
        if files:
            yield f"{pen(f'would {verb}' if result.dry_run else f'{verb}ed', 'green')} {counted(len(files), 'file')}"
            yield from render_items([f"{each.action:8}{labels[each.store]}{each.path}" for each in files], pen)
    if result.conflicts:
        yield f"{pen('kept both versions', 'yellow')} of {counted(len(result.conflicts), 'note')}"
        yield from render_items([f"{labels[each.store]}{each.id} and {each.other}" for each in result.conflicts], pen)
    has_news = result.pulled or result.pushed or result.held or result.errors
    outcome = "compared" if result.dry_run else "synced" if has_news else "up to date"
    yield f"{prefix}{pen(outcome, 'green')} with {remote}"


def _render_stores(result: SyncResult, pen: Pen) -> Output:
    width = max(len(each.name) for each in result.stores)
    synced = "would sync" if result.dry_run else "synced"
    for each in result.stores:
        label = synced if each.status == "synced" else each.status
        colour = "green" if each.status == "synced" else "yellow"
        status, name = pen(label.ljust(max(len(synced), 8)), colour), pen(each.name.ljust(width), "bold")
        yield f"{status} {name}  {pen(with_tilde(each.path), 'dim')}"
    if result.action == "set-up" and result.stores[1:]:
        yield pen("To leave a project out, run `memfold sync --exclude NAME`.", "dim")
