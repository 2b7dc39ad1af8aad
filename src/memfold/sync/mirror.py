"""This machine's side of one remote: its git data, and the state that says what that data means."""

from contextlib import closing
from pathlib import Path

from memfold.storage.commit import write_lock
from memfold.storage.purge.notices import PurgeNotice, notice_name
from memfold.store.store import Store
from memfold.store.view import StoreView
from memfold.sync.files import is_safe_path
from memfold.sync.git import Repository, remove_folder
from memfold.sync.setup import Setup
from memfold.sync.snapshot import PURGES, Snapshot
from memfold.sync.state import StoreState, load_state
from memfold.sync.trees import IRREGULAR, Tree, changes_between, with_changes

# The git data is pruned when it has this many commits, since only the last is of use.
_MAX_COMMITS = 50


class Mirror:
    """The caller holds the remote's lock."""

    def __init__(self, setup: Setup, folder: Path, *, may_prompt: bool = False) -> None:
        self.folder = folder
        self._stamps = folder / "stamps"
        self._stamps.mkdir(parents=True, exist_ok=True)
        self.state = load_state(folder)
        self.repository = Repository(folder / "git", setup.remote, may_prompt=may_prompt)
        if self.repository.prepare():
            self.state.head = None

    def save(self) -> None:
        self.repository.flush()
        self.state.save()

    def stamps_of(self, name: str) -> Path:
        return self._stamps / f"{name}.json"

    def settle(self, store: Store, known: StoreState) -> None:
        """Find out whether the write that was last begun has happened, and bring the base into line."""
        if not known.write:
            return
        history = store.history()
        if store.main_area.is_dir():
            with write_lock(store.areas, history):  # this finishes or rolls back an interrupted write
                pass
        if history.number_of(known.write.change):
            self.confirm_write(store, known)
        known.write = None

    def confirm_write(self, store: Store, known: StoreState) -> None:
        assert known.write
        write, known.write = known.write, None
        known.change_base(write.base)
        if write.purged:
            self.remove_from_base(store.view(), known, PurgeNotice.decode(write.purged.encode()))
        if write.notice:
            known.notices[notice_name(write.change)] = write.notice

    def remove_from_base(self, view: StoreView, known: StoreState, notice: PurgeNotice) -> None:
        """Take purged text out of a base, and out of those that it may yet turn out to be."""
        from memfold.sync.notices import Purged, without_purged

        old, purged = known.base, Purged(notice)
        known.change_base(changes_between(old, without_purged(view, self.repository, purged, old, old)))
        for counter, changes in known.pushes.items():
            pushed = without_purged(view, self.repository, purged, with_changes(old, changes), old)
            known.pushes[counter] = changes_between(known.base, pushed)
        self.state.must_erase = True

    def new_notices(self, known: StoreState, snapshot: Snapshot) -> Tree:
        """Return the notices in the remote that a store has yet to apply."""
        files = snapshot.files_in(f"{PURGES}/{known.prefix}")
        return {name: blob for name, blob in files.items() if name not in known.notices}

    def unsent_notices(self, known: StoreState, snapshot: Snapshot) -> list[str]:
        """List the notices that the remote lacks: new ones, or any that it lost when it was rolled back."""
        return sorted(known.notices.keys() - snapshot.files_in(f"{PURGES}/{known.prefix}").keys())

    def remote_files(self, store: Store, known: StoreState, snapshot: Snapshot) -> Tree:
        """Return a store's files in the remote, without those that the unsent notices describe."""
        files = snapshot.files_in(known.prefix)
        for name in self.unsent_notices(known, snapshot):
            from memfold.sync.notices import Purged, without_purged  # slow to load, and seldom needed

            purged = Purged(PurgeNotice.decode(known.notices[name].encode()))
            kept = without_purged(store.view(), self.repository, purged, files, known.base)
            # The machine that saved one of them as a new note sees that it was taken, and sends it again.
            known.notices[name] = purged.also_taken_from(files.keys() - kept.keys()).encode().decode()
            files, self.state.must_erase = kept, True
        return files

    def prune(self) -> None:
        """Erase from the git data all that no base needs, if it may hold purged text or has grown."""
        state = self.state
        if not state.must_erase and state.commit_count < _MAX_COMMITS:
            return
        if state.head:
            state.head = self._head_without_purged(Snapshot(self.repository, state.head))
        self.save()
        trees = (tree for known in state.stores.values() for tree in known.possible_bases)
        self.repository.keep_only(state.head, {blob for tree in trees for blob in tree.values() if blob})
        if state.must_erase:
            remove_folder(self._stamps)  # they have the names of the files
            remove_folder(trial_folder(self.folder))
            self._stamps.mkdir()
        state.must_erase, state.commit_count = False, 0
        self.save()

    def _head_without_purged(self, snapshot: Snapshot) -> str | None:
        """Return a commit that has the waiting notes of other projects, and no purged text."""
        assert snapshot.commit
        removals: dict[str, str | None] = {}
        for known in self.state.stores.values():
            if self.unsent_notices(known, snapshot):
                with opened(known) as store:
                    changes = changes_between(
                        snapshot.files_in(known.prefix), self.remote_files(store, known, snapshot)
                    )
                removals |= {f"{known.prefix}/{path}": blob for path, blob in changes.items()}
        if not removals:
            return snapshot.commit
        files = with_changes(self.repository.files(snapshot.commit), removals)
        regular = {path: blob for path, blob in files.items() if blob != IRREGULAR and is_safe_path(path)}
        return self.repository.commit(None, regular)


def count_unsent_notices(setup: Setup) -> int:
    """Count the purges that the remote has not been told of. The caller holds the remote's lock."""
    if not any(known.notices for known in load_state(setup.folder).stores.values()):
        return 0
    mirror = Mirror(setup, setup.folder)
    snapshot = Snapshot(mirror.repository, mirror.state.head)
    return sum(len(mirror.unsent_notices(known, snapshot)) for known in mirror.state.stores.values())


def opened(known: StoreState) -> closing[Store]:
    return closing(Store(known.location, registers=False))


def trial_folder(folder: Path) -> Path:
    """Return where a dry run keeps its copy of a mirror."""
    return folder.with_suffix(".trial")
