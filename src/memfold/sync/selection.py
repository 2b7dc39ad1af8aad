"""Finding the set-up that a `sync` command is about, or making a new one."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from memfold.errors import MemfoldError, UsageError
from memfold.storage import homes
from memfold.storage.homes import SYNCED_SCOPES
from memfold.storage.projects import Project
from memfold.storage.settings import real_path
from memfold.store.discovery import USER, Location, layout_named
from memfold.store.session import Session
from memfold.sync import projects
from memfold.sync.addresses import without_password
from memfold.sync.git import Repository, remove_folder
from memfold.sync.setup import Setup, all_setups, load_setup, remote_lock
from memfold.sync.snapshot import Snapshot


def existing_setup(session: Session, *, is_setting_up: bool) -> Setup | None:
    """Return the set-up of the named store, even if that is missing. Otherwise return that of the scopes."""
    stores = {Path(each.store): each for each in all_setups() if not each.has_scopes}
    if (folder := session.named_folder) is not None:
        return next((each for root, each in stores.items() if root in (folder, _root_in(folder, each))), None)
    if not session.named_layout and ((setup := load_setup(SYNCED_SCOPES)) or is_setting_up):
        return setup
    with suppress(MemfoldError):
        return stores.get(session.stores.main.root)
    return None


def _root_in(folder: Path, setup: Setup) -> Path:
    return real_path(layout_named(setup.layout).root_for(folder))


def new_setup(session: Session, remote: str) -> Setup:
    if session.named_folder is None and not session.named_layout:
        user = user_store(session)
        setup = Setup(remote, True, str(user.root), user.layout.name)
        for project, local in projects.projects_with_notes():
            projects.join(setup, project.id, projects.entry_for(project, local))
        return setup
    location = _store_for(session, remote)
    if (scopes := load_setup(SYNCED_SCOPES)) and location.root in scopes.roots:
        problem = f"{location.root} is already synced with your scopes, and a store has one remote"
        raise MemfoldError("already-synced", f"{problem}. First run `memfold sync` with --exclude or --stop.")
    return Setup(remote, False, str(location.root), location.layout.name)


def user_store(session: Session) -> Location:
    assert session.scopes
    return session.scopes.for_new_fact(USER)


def _store_for(session: Session, remote: str) -> Location:
    """Return the store to set up. A folder that is missing or empty gets the layout of the remote's store."""
    folder = session.named_folder
    is_blank = folder is not None and not (os.listdir(folder) if os.path.isdir(folder) else os.path.lexists(folder))
    if folder and is_blank and (name := session.named_layout or _layout_carried_by(remote)):
        layout = layout_named(name)
        return Location(real_path(layout.root_for(folder)), layout, "it was named")
    return session.stores.main.location


def _layout_carried_by(remote: str) -> str | None:
    """Return the layout of the one store that a remote carries, if it does."""
    folder = homes.private_folder("state", "sync") / "first-look"
    with remote_lock(folder.name):
        try:
            folder.mkdir(exist_ok=True)
            repository = Repository(folder / "git", remote, may_prompt=sys.stdin.isatty())
            repository.prepare()
            branch, head = repository.remote_head("")
            manifest = Snapshot(repository, head and repository.fetch(branch)).read_manifest(without_password(remote))
        finally:
            remove_folder(folder)
    return manifest.layout if manifest else None


def require_remote_outside(setup: Setup) -> None:
    """Refuse a remote in a synced store, whose own files would be synced and make it grow with every sync."""
    if root := next(filter(Path(setup.remote).is_relative_to, setup.roots), None):
        raise UsageError("bad-remote", f"that repository is inside the store {root}. Give --remote one elsewhere.")


def require_enabled(setup: Setup) -> None:
    """Refuse to sync a single store that is the memory of a project for which memory is off."""
    root = Path(setup.store)
    project = None if setup.has_scopes else Location(root, layout_named(setup.layout), "").project()
    if project and (folder := Project(project).disabled_at):
        raise MemfoldError("disabled", f"memory is turned off for {folder}. Run `memfold enable` there to turn it on.")
