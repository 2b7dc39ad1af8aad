"""The commands that record the user's choices about a project: `trust`, `disable`, `enable` and `adopt`."""

import os
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from memfold.conversations.settings import existing_index_folders
from memfold.errors import MemfoldError, UsageError
from memfold.notices import counted, warn
from memfold.storage import homes
from memfold.storage.projects import Project
from memfold.storage.repository import checkout_at, main_worktree
from memfold.storage.settings import real_path
from memfold.store import discovery
from memfold.store.command import Argument, Arguments, DryRun, Result, WriteResult, command
from memfold.store.discovery import PROJECT, Location
from memfold.store.relocation import adopt_command, rename_store
from memfold.store.session import Call, Session
from memfold.store.trust import end_trust, grant_trust, is_trusted
from memfold.terminal import Output, Pen, with_tilde


@dataclass(kw_only=True)
class Trusted(Result):
    """`stores` are the project's stores that the choice applies to now."""

    project: str
    trusted: bool
    stores: list[str]


@command("admin", "memfold trust", is_local=True)
def trust(call: Call, *, remove: Annotated[bool, Argument("Stop trusting it.")] = False) -> Trusted:
    """Trust the memory that is committed in this project, so that hooks and `context` give it to your agents.

    Read it first: whoever can commit to the repository can then give text to your agents.
    """
    session = _in_project(call)
    project = session.project
    stores = [store.location for store in session.stores.members if store.scope == PROJECT and store.exists()]
    if not stores and not project.is_repository:
        warn("no-project", f"{project.root} is not in a git repository, so there is nothing to trust.")
    if remove:
        _stop_trusting(project, stores)
    else:
        grant_trust(project, stores)
        for location in stores:
            homes.register_store(location.root)
    return Trusted(project=str(project.root), trusted=not remove, stores=[str(each.root) for each in stores])


def _stop_trusting(project: Project, stores: list[Location]) -> None:
    def is_in_project(location: Location) -> bool:
        checkout = checkout_at(location.root)
        return location.way == "registered" and checkout is not None and main_worktree(checkout) == project.root

    # Those of other folders and worktrees are not found from here, but `recall --all` searches them.
    stores = list({each.root: each for each in (*filter(is_in_project, discovery.all_stores()), *stores)}.values())
    end_trust(project, stores)
    for location in stores:
        if is_trusted(location):
            problem = f"{location.root} is still used as your own"
            warn("still-trusted", f"{problem}, since it is not tracked in a repository that has a remote.")
        else:
            homes.unregister_store(location.root)


@trust.renderer
def _render_trust(result: Trusted, request: Arguments, pen: Pen) -> Output:
    action = "trusted" if result.trusted else "stopped trusting"
    yield f"{pen(action, 'green')} the memory in {pen(with_tilde(result.project), 'bold')}"
    yield from (pen(f"  {with_tilde(store)}", "dim") for store in result.stores)
    if not result.stores:
        yield pen("  it has none yet", "dim")


@dataclass(kw_only=True)
class Switched(Result):
    project: str
    disabled: bool


@command("admin", "memfold disable", is_local=True)
def disable(call: Call) -> Switched:
    """Turn memory off for this project: hooks are silent, and tools say that it is off. No note is changed."""
    project = _in_project(call).project
    project.choose(disabled=True)
    if existing_index_folders():
        from memfold.conversations.archive import with_archive

        with_archive(lambda archive: archive.delete_project(project))
    warn(
        "harness-still-loads",
        "Claude Code's own loading of its memory is a separate setting. To turn that off too,"
        ' set "autoMemoryEnabled": false in .claude/settings.local.json.',
    )
    return Switched(project=str(project.root), disabled=True)


@command("admin", "memfold enable", is_local=True)
def enable(call: Call) -> Switched:
    """Turn memory on again for this project."""
    project = _in_project(call).project
    while folder := project.disabled_at:
        (project if folder == project.root else Project(folder)).choose(disabled=False)
    return Switched(project=str(project.root), disabled=False)


@disable.renderer
@enable.renderer
def _render_switch(result: Switched, request: Arguments, pen: Pen) -> Output:
    state = "off" if result.disabled else "on"
    yield f"memory is {pen(state, 'green')} for {pen(with_tilde(result.project), 'bold')}"


@dataclass(kw_only=True)
class Adopted(WriteResult):
    """`path` is this project's local store, which now has the notes of `former_path`.

    If no folder was given, `stranded` lists those that could be adopted.
    """

    path: str
    former_path: str | None = None
    note_count: int = 0
    stranded: list[str] = field(default_factory=list)


@command("admin", "memfold adopt", is_local=True)
def adopt(
    call: Call,
    folder: Annotated[
        str | os.PathLike[str] | None, Argument("The project's former memory folder. Without it, list the candidates.")
    ] = None,
    *,
    dry_run: DryRun = False,
) -> Adopted:
    """Take over the local memory that this project had at a former path, so that Claude Code loads it again."""
    from memfold.notes.adoption import merge_stores

    session = _in_project(call)
    if not (local := session.local_location):
        raise MemfoldError("no-store", "this project has no local store. Run `memfold where`.")
    candidates = _adoptable_folders(session, local)
    if folder is None:
        return Adopted(path=str(local.root), stranded=list(map(str, candidates.values())), dry_run=dry_run)
    old = real_path(folder)
    old = real_path(old / "memory") if os.path.isdir(old / "memory") else old
    if old not in candidates:
        problem = f"{old} is not the memory of a project whose folder is gone"
        raise MemfoldError("not-stranded", f"{problem}. `memfold adopt` lists those that are.")
    source, target = session.open(local._replace(root=old)), session.open(local)
    result = Adopted(path=str(local.root), former_path=str(old), dry_run=dry_run)
    with closing(source), closing(target):
        result.note_count = len(source.catalog().tables.notes())
        if not dry_run and rename_store(candidates[old], local.root):
            result.changed = [str(candidates[old]), str(local.root)]
        else:
            done, result.note_count = merge_stores(source, target, dry_run=dry_run)
            result.changed, result.diff = done.changed, done.diff
    return result


def _adoptable_folders(session: Session, local: Location) -> dict[Path, Path]:
    """Return the folders by their real paths. One may be a link, which is renamed without its target."""
    left_behind = [store.root for store in session.stores.members if store.scope == local.scope]
    folders = {real_path(each): each for each in (*left_behind, *local.layout.stranded_stores(session.project.root))}
    return {real: folder for real, folder in folders.items() if real != local.root}


@adopt.renderer
def _render_adopt(result: Adopted, request: Arguments, pen: Pen) -> Output:
    from memfold.store.writes import render_changes

    if result.former_path is None:
        yield from (pen(adopt_command(Path(each))) for each in result.stranded)
        yield pen(f"{counted(len(result.stranded), 'memory folder')} without a project", "dim")
        return
    notes = counted(result.note_count, "note")
    yield from render_changes(
        f"{pen('adopted', 'green')} {notes} from {pen(with_tilde(result.former_path))}", result, pen
    )


def _in_project(call: Call) -> Session:
    """Return a session for the working directory's scopes, also where a store is named in the environment."""
    session = call.session
    if session.named_path is not None:
        raise UsageError("bad-usage", "this is about the project that you are in. Run it there, without --store.")
    return session if session.scopes and not session.named_layout else Session.for_working_directory()
