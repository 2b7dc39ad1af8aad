"""Applying to a store the purges that other machines have made."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memfold.markdown.names import note_path
from memfold.notices import warn
from memfold.storage.history import SYNC, ChangeRecord, History
from memfold.storage.history_lookup import all_histories
from memfold.storage.lineage import Lineage
from memfold.storage.purge.copies import Target
from memfold.storage.purge.notices import PurgeNotice
from memfold.store.store import Store
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import write
from memfold.sync.announcement import Announcement, Purger
from memfold.sync.files import LocalFiles
from memfold.sync.lines import without_entries, without_items
from memfold.sync.mirror import Mirror, opened
from memfold.sync.notices import Purged, without_files
from memfold.sync.purged_copies import PurgedCopies, base_files
from memfold.sync.snapshot import Snapshot
from memfold.sync.state import StoreState
from memfold.sync.trees import changes_between


class StoreTarget(NamedTuple):
    """A note or entry to purge, and the folder of its store."""

    root: str
    target: Target


def _move_that_removed(history: History, target: Target) -> ChangeRecord | None:
    records = history.records() if target.change else ()
    return next((each for each in records if (each.number, each.operation) == (target.change, "move")), None)


def _remove_listings(purged: Purged, tx: Transaction) -> Outcome:
    """Remove the note's index and log lines, which are still here if no note was purged with them."""
    for path in filter(tx.planner.may_change, tx.tables.reserved_paths()):
        if content := tx.change.read(path):
            tx.change.write(path, without_items(tx, path, content, purged.is_listing), shared=True)
    return Outcome("", "purged")


class NewNotices:
    """The notices in the remote that one store has yet to apply."""

    def __init__(self, mirror: Mirror, store: Store, known: StoreState, snapshot: Snapshot, stamps: Path) -> None:
        self._mirror, self._store, self._known, self._stamps = mirror, store, known, stamps
        self._is_first_sync = not (known.base or known.former_paths)
        self._theirs = snapshot.files_in(known.prefix)
        self._notices: dict[str, Purged] = {}
        for name, data in snapshot.read_records(mirror.new_notices(known, snapshot)).items():
            try:
                self._notices[name] = Purged(PurgeNotice.decode(data))
            except ValueError as error:
                warn("not-erased", f"skipped a purge notice in the remote: {error}. Repeat that purge here.")

    def targets(self) -> list[StoreTarget]:
        """List what `apply` would purge."""
        own = [target for purged in self._notices.values() for target in self._copies(purged).targets()]
        moved = (each for target in own for each in self._moved_copies(self._store.history(), target))
        return [
            *(StoreTarget(self._known.root, each) for each in own),
            *(StoreTarget(known.root, copy) for known, copy in moved),
        ]

    def apply(self, purge: Purger) -> list[StoreTarget]:
        """Purge what each notice describes, and return that."""
        done = []
        for name, purged in sorted(self._notices.items(), key=lambda item: item[1].notice.time):
            if self._store.exists():
                done += self._apply(purged, purge)
            # Should the remote lose this notice, it is sent again, to match by text alone.
            by_text = purged.notice._replace(last_paths=frozenset())
            if self._known.base:
                self._mirror.remove_from_base(self._store.view(), self._known, by_text)
            self._known.notices[name] = by_text.encode().decode()
            self._mirror.save()
        return done

    def _apply(self, purged: Purged, purge: Purger) -> list[StoreTarget]:
        moved: list[StoreTarget] = []
        base, done = base_files(self._mirror.repository, purged, self._known.base), list[Target]()
        # One purge may take several of the targets with it, so they are looked for again after each.
        while targets := [*islice((each for each in self._copies(purged, base).targets() if each not in done), 1)]:
            moved += self._purge_moved_copies(targets[0], purge)
            announcement = Announcement(self._mirror, self._store, self._known, purged.notice)
            purge(self._store, targets[0], announcement)
            announcement.confirm()
            done += targets
        if not purged.notice.entry_ids:
            write(self._store, SYNC, partial(_remove_listings, purged), dry_run=False, allow_secret=True)
        copies = self._copies(purged, base)
        self._keep_new_namesakes(purged, copies)
        copies.erase_from_history()
        self._store.close()
        return [*(StoreTarget(self._known.root, each) for each in done), *moved]

    def _moved_copies(self, history: History, target: Target) -> Iterator[tuple[StoreState, Target]]:
        """Yield the note in each synced store that this machine moved it to. Warn of one in any other store."""
        if not (move := _move_that_removed(history, target)):
            return
        synced = {known.root: known for known in self._mirror.state.stores.values()}
        for other, _ in all_histories(self._store.user_settings):
            if other.file == history.file or not (number := other.number_of(move.id)):
                continue
            lineage = Lineage(other)
            if not (note := lineage.in_change(number, note_path(lineage.records[number].note))):
                continue
            copy = Target(note.path, None, None if lineage.is_present(note) else note.states[-1].change)
            yield from list(self._moved_copies(other, copy))  # it may have been moved on from there
            if known := synced.get(str(other.root)):
                yield known, copy
            elif not copy.change:
                problem = f"another machine purged a note that was moved here to {other.root / note.path}"
                advice = "Purge it there with `memfold forget --purge`."
                warn("not-erased", f"{problem}. That store is not part of this sync, so the file stays. {advice}")

    def _purge_moved_copies(self, target: Target, purge: Purger) -> list[StoreTarget]:
        copies = [each for each in self._moved_copies(self._store.history(), target) if each[0] is not self._known]
        for known, copy in copies:
            with opened(known) as store:
                self._mirror.settle(store, known)
                announcement = Announcement(self._mirror, store, known)
                purge(store, copy, announcement)
                announcement.confirm()
        return [StoreTarget(known.root, copy) for known, copy in copies]

    def _copies(self, purged: Purged, base: dict[str, bytes] | None = None) -> PurgedCopies:
        view = self._store.view(self._store.catalog_for_writing())
        base = base_files(self._mirror.repository, purged, self._known.base) if base is None else base
        local = LocalFiles(view, self._stamps)
        local.save_cache()
        return PurgedCopies(view, local, purged, None if self._is_first_sync else base, self._theirs)

    def _keep_new_namesakes(self, purged: Purged, copies: PurgedCopies) -> None:
        """Drop the base of what was saved here as new, and that the purging machine took for an edit."""
        repository, old = self._mirror.repository, self._known.base
        if purged.notice.entry_ids:
            kept = old | {
                path: repository.add(without_entries(path, content, partial(copies.is_new_namesake, path)))
                for path, content in base_files(repository, purged, old).items()
            }
        else:
            taken = [path for path in old if purged.was_taken_from(path) and copies.was_made_here(path)]
            kept = without_files(self._store.view(), repository, old, taken, lambda line: False) if taken else old
        self._known.change_base(changes_between(old, kept))
