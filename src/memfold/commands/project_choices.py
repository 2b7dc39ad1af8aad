"""The commands that record the user's choices about a project: `trust`, `disable` and `enable`."""

from dataclasses import dataclass
from typing import Annotated

from memfold.conversations.settings import existing_index_folders
from memfold.notices import warn
from memfold.storage import homes
from memfold.storage.projects import Project
from memfold.storage.repository import checkout_at, main_worktree
from memfold.store import discovery
from memfold.store.command import Argument, Arguments, Result, command
from memfold.store.discovery import PROJECT, Location
from memfold.store.session import Call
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
    session = call.session.for_project()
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
    if "no-project" in result.warning_codes:
        return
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
    project = call.session.for_project().project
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
    project = call.session.for_project().project
    while folder := project.disabled_at:
        (project if folder == project.root else Project(folder)).choose(disabled=False)
    return Switched(project=str(project.root), disabled=False)


@disable.renderer
@enable.renderer
def _render_switch(result: Switched, request: Arguments, pen: Pen) -> Output:
    state = "off" if result.disabled else "on"
    yield f"memory is {pen(state, 'green')} for {pen(with_tilde(result.project), 'bold')}"
