"""Running a sync under its remote's lock: by hand, in the background, as a dry run, or from the local git data."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.storage import sweep
from memfold.storage.homes import sync_setup_file
from memfold.storage.settings import STORE_FILE
from memfold.store import discovery
from memfold.store.session import Session
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import write
from memfold.sync.engine import Member, Removal, Report, Sync
from memfold.sync.git import remove_folder
from memfold.sync.members import members_of
from memfold.sync.mirror import Mirror, trial_folder
from memfold.sync.projects import Description, read_descriptions, track_project
from memfold.sync.selection import require_enabled
from memfold.sync.setup import Setup
from memfold.sync.snapshot import PROJECTS
from memfold.sync.waiting import save_descriptions


class SyncOptions(NamedTuple):
    # Whether the user ran it, so that the project at hand joins even if the remote lacks it.
    is_by_hand: bool = False
    # Whether git may ask for a password.
    may_prompt: bool = False
    dry_run: bool = False
    # Called with the stores that take part, before any is changed or sent. It raises an error to stop.
    approve: Callable[[Sequence[Member]], None] = lambda members: None


def run_sync(session: Session, setup: Setup, removal: Removal, options: SyncOptions) -> dict[Member, Report]:
    """Sync, and save the set-up once its remote has been accepted. The caller holds the remote's lock."""
    require_enabled(setup)
    was_set_up = sync_setup_file(setup.name).exists()
    if not was_set_up and not options.dry_run:
        remove_folder(setup.folder)  # left by an interrupted `--stop`
    try:
        with _mirror_for(setup, options) as mirror:
            sync = Sync(setup, mirror, session.new_store, removal, dry_run=options.dry_run)
            sync.fetch()
            members = _members(session, setup, sync, options)
            options.approve(members)
            if not options.dry_run:
                setup.save()
            sync.exchange(members)
            if setup.has_scopes:
                save_descriptions(mirror.folder, _described(sync) | _described_by(members))
    except (MemfoldError, OSError) as error:
        if not options.dry_run and sync_setup_file(setup.name).exists():
            setup.record_sync(str(error), {})
        elif not options.dry_run:
            remove_folder(setup.folder)
        raise
    if not options.dry_run:
        failure = next((str(report.error) for report in sync.reports.values() if report.error), None)
        setup.record_sync(failure, {member.name: report.held for member, report in sync.reports.items() if report.held})
        if not setup.has_scopes and any(report.pulled for report in sync.reports.values()):
            _mark_layout(session, members[0].location)
    return sync.reports


def receive_offline(session: Session, setup: Setup, removal: Removal) -> Report | None:
    """Give the project at hand its notes from the last commit that was fetched. The caller holds the remote's lock."""
    with _mirror_for(setup, SyncOptions()) as mirror:
        sync = Sync(setup, mirror, session.new_store, removal, dry_run=False)
        sync.use_last_fetched()
        members = [each for each in _members(session, setup, sync, SyncOptions()) if each.name == session.project.id]
        sync.pull(members)
        setup.save()
    sweep.discard_early()
    return sync.reports[members[0]] if members else None


@contextmanager
def _mirror_for(setup: Setup, options: SyncOptions) -> Iterator[Mirror]:
    """Open the mirror or, for a dry run, a copy of it."""
    trial = trial_folder(setup.folder)
    remove_folder(trial)
    if options.dry_run and setup.folder.exists():
        shutil.copytree(setup.folder, trial)
    mirror = None
    try:
        yield (mirror := Mirror(setup, trial if options.dry_run else setup.folder, may_prompt=options.may_prompt))
    finally:
        if options.dry_run:
            remove_folder(trial)
        elif mirror and mirror.repository.exists:
            mirror.prune()


def _members(session: Session, setup: Setup, sync: Sync, options: SyncOptions) -> list[Member]:
    if not setup.has_scopes:
        return list(members_of(setup, {}, None))
    described = _described(sync)
    if session.project.former_roots:
        session.stores.existing()  # opening the stores moves the project's memory to its new folder
    track_project(setup, session.project, described, always_joins=options.is_by_hand)
    return list(members_of(setup, described, session.project))


def _described(sync: Sync) -> dict[str, Description]:
    return read_descriptions(sync.snapshot.read_records(sync.snapshot.files_in(PROJECTS)))


def _described_by(members: Sequence[Member]) -> dict[str, Description]:
    return read_descriptions({each.prefix.partition("/")[2]: each.description for each in members if each.description})


def _mark_layout(session: Session, location: discovery.Location) -> None:
    """Name the layout in the store's settings, if the files that have arrived would be taken for another."""
    root, layout = location.root, location.layout
    if os.path.lexists(root / STORE_FILE) or discovery.at(Path(root), None, "").layout is layout:
        return

    def plan(tx: Transaction) -> Outcome:
        tx.change.write(STORE_FILE, f'layout = "{layout.name}"\n')
        return Outcome("", "created")

    with closing(session.new_store(location)) as store:
        write(store, "init", plan, dry_run=False)
