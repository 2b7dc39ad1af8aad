"""Telling the other machines of a purge in a synced store, and erasing its text from the git data."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.storage.history import new_change_id
from memfold.storage.lineage import Lineage
from memfold.storage.purge.copies import Target
from memfold.storage.purge.notices import PurgeNotice
from memfold.store.store import Store
from memfold.store.transaction import Transaction
from memfold.sync.addresses import without_password
from memfold.sync.mirror import Mirror
from memfold.sync.notices import describe
from memfold.sync.setup import Setup, all_setups, remote_lock
from memfold.sync.state import PendingWrite, State, StoreState, load_state


class Announcement:
    """Records a purge for the other machines before it is written, under the id that the write must have."""

    def __init__(self, mirror: Mirror, store: Store, known: StoreState, received: PurgeNotice | None = None) -> None:
        """`received` is the notice that caused this purge, if another machine began it."""
        self._mirror, self._store, self._known, self._received = mirror, store, known, received
        self.change_id = new_change_id(store.origin())
        self.was_synced = False

    def record(self, tx: Transaction, lineage: Lineage, target: Target) -> None:
        """Describe the purge that `tx` has planned."""
        found = describe(tx, lineage, target, self._synced_versions)
        self.was_synced = any(map(self._known.was_synced, found.paths)) and bool(found.lines or found.versions)
        news = found.beyond(self._received) if self._received else found
        notice = news.notice().encode().decode() if news and self.was_synced else None
        self._known.write = PendingWrite(self.change_id, purged=found.notice().encode().decode(), notice=notice)
        self._mirror.state.must_erase = True
        self._mirror.save()

    def _synced_versions(self, path: str) -> list[bytes]:
        blobs = (tree.get(path) for tree in self._known.possible_bases)
        return list(self._mirror.repository.read(set(filter(None, blobs))).values())

    def confirm(self) -> None:
        if self._known.write:
            self._mirror.confirm_write(self._store, self._known)
            self._mirror.save()


# Purges a note or an entry from a store and from all that this machine derives from it.
Purger = Callable[[Store, Target, Announcement], None]


@contextmanager
def announcing(store: Store, *, names_remote: bool) -> Iterator[Announcement | None]:
    """Around a purge: give its announcement if the store is synced, and afterwards erase the git data."""
    history = store.history().file.stem

    def state_in(state: State) -> StoreState | None:
        """Find the store by its path or, if it was renamed since the last sync, by its history."""
        found = (each for each in state.stores.values() if each.root == str(store.root) or each.history == history)
        return next(found, None)

    setup = next((each for each in all_setups() if store.root in each.roots or state_in(load_state(each.folder))), None)
    if not setup:
        yield None
        return
    with remote_lock(setup.name):
        mirror = Mirror(setup, setup.folder)
        if not (known := state_in(mirror.state)):
            yield None
            return
        known.root = str(store.root)
        mirror.settle(store, known)
        yield (announcement := Announcement(mirror, store, known))
        try:
            announcement.confirm()
            setup.drop_missing_held_files()
            mirror.prune()
        except (OSError, MemfoldError) as error:
            warn("not-erased", f"the git data in {setup.folder} was NOT erased ({error}). Run `memfold sync` to retry.")
    if announcement.was_synced:
        _warn_of_remote(setup, mirror.state.branch, names_remote=names_remote)


def _warn_of_remote(setup: Setup, branch: str, *, names_remote: bool) -> None:
    remote, sync = "URL", "memfold sync"
    if names_remote:
        remote = shlex.quote(without_password(setup.remote))
        sync += "" if setup.has_scopes else f" --store {shlex.quote(setup.store)}"
    git = "git -C rewrite.git"
    commit = f"$({git} commit-tree -m Rewritten 'HEAD^{{tree}}')"
    source = f"--branch {shlex.quote(branch.removeprefix('refs/heads/'))} {remote}"
    warn(
        "remote-has-text",
        f"the remote still has the text, and keeps it in its history. Run `{sync}` to purge it on your other machines."
        f" Then drop that history with `git clone --bare {source} rewrite.git &&"
        f' {git} push --force origin "{commit}":{shlex.quote(branch)} && rm -rf rewrite.git`,'
        " and run `git gc --prune=now` in the remote, or ask its host to."
        " The conversation logs on those machines may have the text too.",
    )
