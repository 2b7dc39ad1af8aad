"""One sync: fetch the remote's head, merge it into each store, and push one commit on top of it.

Each step that changes a base is recorded first, so that after a crash the next sync can tell whether it happened. The
network is never used while a store is locked.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import count, permutations, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.secrets import redacted
from memfold.storage.history import SYNC, new_change_id
from memfold.storage.homes import identity_of
from memfold.storage.purge.notices import PurgeNotice
from memfold.store.discovery import Location
from memfold.store.store import Store
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import write
from memfold.sync.addresses import without_password
from memfold.sync.exchange import Exchange
from memfold.sync.git import GitError
from memfold.sync.merge import Conflict
from memfold.sync.mirror import Mirror
from memfold.sync.removed import removed_texts
from memfold.sync.setup import Setup
from memfold.sync.snapshot import (
    MANIFEST,
    PROJECTS,
    PURGES,
    USER_FOLDER,
    Manifest,
    Snapshot,
    counts_as_note,
    new_manifest,
)
from memfold.sync.state import PendingWrite, StoreState
from memfold.sync.trees import Tree, TreeChanges, changes_between, with_changes

if TYPE_CHECKING:
    from memfold.sync.announcement import Purger
    from memfold.sync.scope_moves import ScopeMove

_MAX_PUSHES = 10
_PURGED = "purged"


class Member(NamedTuple):
    """A store that takes part. `name` is its key in the state, and `prefix` its folder in the remote."""

    name: str
    location: Location
    prefix: str
    # For a project, the file that says which repository it is.
    description: bytes | None = None


class Removal(NamedTuple):
    """How this machine follows what the others have removed."""

    purge: "Purger"
    # Called with the text of each note or entry that a merge is about to delete.
    record: Callable[[list[str]], None]


@dataclass
class Report:
    """What a sync did with one store. `pulled` and `pushed` give what happened to each path or entry."""

    pulled: dict[str, str] = field(default_factory=dict)
    pushed: dict[str, str] = field(default_factory=dict)
    conflicts: list[Conflict] = field(default_factory=list)
    held: list[str] = field(default_factory=list)
    diff: str = ""
    error: MemfoldError | None = None


class _Offer(NamedTuple):
    """What one store has for the remote. `base` is how its base changes once that is pushed."""

    member: Member
    files: Tree
    base: TreeChanges
    notices: list[str]
    exchange: Exchange


class Sync:
    def __init__(
        self, setup: Setup, mirror: Mirror, open_store: Callable[[Location], Store], removal: Removal, *, dry_run: bool
    ) -> None:
        self._setup, self._mirror, self._dry_run = setup, mirror, dry_run
        self._open_store, self._removal = open_store, removal
        self._state, self._repository = mirror.state, mirror.repository
        self._remote = without_password(setup.remote)
        self.snapshot = Snapshot(self._repository, None)
        self.manifest: Manifest | None = None
        self.reports: dict[Member, Report] = {}

    def fetch(self) -> None:
        """Bring `snapshot` up to the remote's head, and work out what that means for the bases."""
        state = self._state
        state.branch, head = self._repository.remote_head(state.branch)
        has_moved = head != state.head
        if head and has_moved:
            head = self._repository.fetch(state.branch)
            state.commit_count += 1
        self.snapshot = Snapshot(self._repository, head)
        self.manifest = self.snapshot.read_manifest(self._remote)
        self._require_same_kind()
        self._settle_pushes(is_final=has_moved)
        self._require_continuity()
        state.must_erase |= self.snapshot.notice_count != state.notice_count
        state.head, state.notice_count = head, self.snapshot.notice_count
        self._trim_sent_notices()
        if has_moved:
            self._mirror.save()

    def use_last_fetched(self) -> None:
        self.snapshot = Snapshot(self._repository, self._state.head)

    def _require_same_kind(self) -> None:
        setup, layout = self._setup, self.manifest and self.manifest.layout
        if not self.manifest or (layout is None if setup.has_scopes else layout == setup.layout):
            return
        carried = f"one store of the {layout} layout" if layout else "a user's scopes"
        advice = "Name such a store with --store" if layout else "Leave out --store"
        problem = f"{self._remote} carries {carried}, so nothing was changed"
        raise MemfoldError("other-remote", f"{problem}. {advice}, or give --remote another repository.")

    def _settle_pushes(self, *, is_final: bool) -> None:
        """Apply the push that the manifest has recorded. Until the head moves, one may still be on its way."""
        counter = str(self.manifest and self.manifest.counters.get(self._state.machine))
        for known in self._state.stores.values():
            has_happened = counter in known.pushes
            if has_happened:
                known.change_base(known.pushes[counter])
            if has_happened or is_final:
                known.pushes = {}

    def _require_continuity(self) -> None:
        """Drop every base if the remote is not a later version of the one that they came from."""
        state, manifest = self._state, self.manifest
        is_same = bool(manifest and manifest.id == state.remote_id)
        is_rolled_back = bool(manifest and is_same and not manifest.covers(state.counters))
        if manifest and (is_rolled_back or self.snapshot.was_emptied(manifest)):
            state.retired_id, is_same = manifest.id, False
        if not is_same:
            if any(known.base for known in state.stores.values()):
                problem = f"{self._remote} was emptied, replaced or rolled back since the last sync"
                warn("remote-reset", f"{problem}. Both sides are merged, and no note is deleted.")
            for known in state.stores.values():
                known.drop_base()
        state.remote_id, state.counters = (manifest.id, manifest.counters) if manifest else ("", {})

    def _trim_sent_notices(self) -> None:
        """Keep only the text of each notice that the remote has. Its paths may now be those of new notes."""
        for known in self._state.stores.values():
            for name in known.notices.keys() - self._mirror.unsent_notices(known, self.snapshot):
                if (notice := PurgeNotice.decode(known.notices[name].encode())).last_paths:
                    known.notices[name] = notice._replace(last_paths=frozenset()).encode().decode()

    def exchange(self, members: Sequence[Member]) -> None:
        """Merge and push. Two clones of one project share a folder in the remote, so they take turns."""
        by_prefix: dict[str, list[Member]] = {}
        for member in members:
            by_prefix.setdefault(member.prefix, []).append(member)
        turns = [list(filter(None, turn)) for turn in zip_longest(*by_prefix.values())]
        again = [[member for member in turn if by_prefix[member.prefix][1:]] for turn in turns[:-1]]
        for number, turn in enumerate([*turns, *([] if self._dry_run else again)] or [[]]):
            if number:
                self.use_last_fetched()
            self._exchange_until_pushed(turn)

    def _exchange_until_pushed(self, members: Sequence[Member]) -> None:
        failures_in_place = 0
        for attempt in count(1):
            parent = self.snapshot.commit
            try:
                self._push(self.pull(members))
                return
            except GitError as error:
                if error.code != "remote-failed":
                    raise
                time.sleep(os.urandom(1)[0] / 5000 * attempt)  # so that two machines do not retry together
                self.fetch()
                # If the head has not moved, another machine held the branch's lock, or the remote refuses this push.
                failures_in_place += self.snapshot.commit == parent
                if attempt == _MAX_PUSHES or failures_in_place == 2:
                    raise

    def pull(self, members: Sequence[Member]) -> list[_Offer]:
        """Merge the snapshot into each store, as one change. A store that fails is left out, and the others go on."""
        for member in members:
            self.reports.setdefault(member, Report()).error = None
        # All purges come first, since one may reach a note that was moved to another of these stores.
        for member in filter(self._has_notes, members):
            with self._opened(member) as store:
                self._apply_purges(store, member)
        offers = self._merge_each(members)
        if changed := self._follow_scope_moves(offers):
            offers = [each for each in offers if each.member not in changed] + self._merge_each(changed)
        return offers

    def _merge_each(self, members: Sequence[Member]) -> list[_Offer]:
        offers, change_id = [], new_change_id("")
        for member in (each for each in members if self._has_notes(each) and not self.reports[each].error):
            with self._opened(member) as store:
                offers.append(self._merge_into(store, member, change_id))
        return offers

    def _follow_scope_moves(self, offers: Sequence[_Offer]) -> list[Member]:
        """Carry each edit to the note that was moved meanwhile. Return the stores that this may have changed."""
        changed: list[Member] = []
        for source, target in permutations(offers, 2):
            if source.exchange.kept_by_edit and USER_FOLDER in (source.member.name, target.member.name):
                from memfold.sync.scope_moves import moves_between  # slow to load, and seldom needed

                for move in moves_between(source.exchange, target.exchange):
                    del source.exchange.kept_by_edit[move.path]
                    self._carry_edit(move, source.member, target.member)
                    changed += [] if self._dry_run else [source.member, target.member]
        return list(dict.fromkeys(changed))

    def _carry_edit(self, move: "ScopeMove", source: Member, target: Member) -> None:
        from memfold.sync.scope_moves import carry_edit

        old, new = source.location.root / redacted(move.path), target.location.root / redacted(move.new_path)
        problem = f"one machine moved {old} to {new} while another edited it"
        if self._dry_run:
            warn("edited-and-moved", f"{problem}. The sync will try to merge the edit into the moved note.")
            return
        try:
            with (
                closing(self._open_store(source.location)) as here,
                closing(self._open_store(target.location)) as there,
            ):
                carry_edit(move, here, there)
        except MemfoldError as error:
            advice = "Make the edit in the moved note too, and then remove the old one with `memfold forget`."
            warn("edited-and-moved", f"{problem}. Both are kept, since {error.message.rstrip('.')}. {advice}")
            return
        if self.reports[source].pulled.pop(move.path, None) != "added":
            self.reports[source].pulled[move.path] = "deleted"
        self.reports[target].pulled.setdefault(move.new_path, "changed")
        warn("edited-and-moved", f"{problem}. The moved note now has the edit.")

    def _has_notes(self, member: Member) -> bool:
        """Whether there is anything to sync. A store that neither side has is not created."""
        return os.path.isdir(member.location.root) or bool(self.snapshot.files_in(member.prefix))

    @contextmanager
    def _opened(self, member: Member) -> Iterator[Store]:
        """Open a store, and keep in its report any error that is not the git data's."""
        try:
            with closing(self._open_store(member.location)) as store:
                yield store
        except GitError:
            raise
        except MemfoldError as error:
            self.reports[member].error = error

    def _state_of(self, member: Member) -> StoreState:
        root, layout = str(member.location.root), member.location.layout.name
        known = self._state.stores.setdefault(member.name, StoreState(root, layout, member.prefix))
        # A folder that was renamed keeps its base. Another folder in its role has none.
        is_another_folder = known.root != root and os.path.isdir(known.root)
        if is_another_folder or (known.prefix, known.layout) != (member.prefix, layout):
            known = self._state.stores[member.name] = StoreState(root, layout, member.prefix)
        known.root = root
        return known

    def _apply_purges(self, store: Store, member: Member) -> None:
        mirror, known = self._mirror, self._state_of(member)
        mirror.settle(store, known)
        if not mirror.new_notices(known, self.snapshot):
            return
        from memfold.sync.purges import NewNotices  # slow to load, and seldom needed

        notices = NewNotices(mirror, store, known, self.snapshot, mirror.stamps_of(member.name))
        reports = {str(each.location.root): report for each, report in self.reports.items()}
        for root, target in notices.targets() if self._dry_run else notices.apply(self._removal.purge):
            if root in reports and not target.change:
                reports[root].pulled[target.id if target.key else target.path] = _PURGED

    def _merge_into(self, store: Store, member: Member, change_id: str) -> _Offer:
        mirror, known, report = self._mirror, self._state_of(member), self.reports[member]
        stamps = mirror.stamps_of(member.name)
        # A dry run has purged nothing, and must not show those files as pushed.
        unpurged = [path for path, action in report.pulled.items() if action == _PURGED and self._dry_run]
        theirs = mirror.remote_files(store, known, self.snapshot)
        identity, started = str(identity_of(store.root) or ""), time.time_ns()
        planned: list[tuple[Exchange, dict[str, str]]] = []

        def plan(tx: Transaction) -> Outcome:
            exchange = Exchange(tx, self._repository, known, theirs, stamps)
            exchange.plan(left_alone=unpurged, is_new_folder=known.identity not in ("", identity))
            edits = tx.change.edits
            planned[:] = [(exchange, {edit.path: _action(edit.expected, edit.content is not None) for edit in edits})]
            known.write = PendingWrite(change_id, changes_between(known.base, exchange.next_base))
            if edits or known.identity != identity:
                known.history = tx.history().file.stem
            if edits:
                mirror.save()
            if not self._dry_run and (removed := list(removed_texts(tx))):
                self._removal.record(removed)
            return Outcome("", "synced")

        done = write(store, SYNC, plan, dry_run=self._dry_run, allow_secret=True, change_id=change_id)
        [(exchange, pulled)] = planned
        known.read_at, known.unsent_versions = started, exchange.unsent_versions
        holds_other_lines, known.held_lines = known.held_lines != exchange.held_lines, exchange.held_lines
        earlier, known.identity = known.identity, identity or str(identity_of(store.root) or "")
        has_news = pulled or (known.write and known.write.base) or known.identity != earlier
        mirror.confirm_write(store, known)
        if has_news or holds_other_lines:
            mirror.save()
        exchange.local.save_cache()
        exchange.warn_of_exceptions()
        report.pulled, report.held, report.diff = pulled | report.pulled, exchange.held, done.diff or ""
        report.conflicts += [each for each in exchange.conflicts if each not in report.conflicts]
        pushed = {path: None if data is None else self._repository.add(data) for path, data in exchange.to_push.items()}
        notices = mirror.unsent_notices(known, self.snapshot)
        return _Offer(member, with_changes(theirs, pushed), pushed, notices, exchange)

    def _push(self, offers: Sequence[_Offer]) -> None:
        state, repository, snapshot = self._state, self._repository, self.snapshot
        changes: TreeChanges = {}
        pushed: dict[Member, dict[str, str]] = {}
        notes = dict(snapshot.note_counts)
        for member, files, _, notices, _ in offers:
            old, known = snapshot.files_in(member.prefix), state.stores[member.name]
            own = changes_between(old, files)
            pushed[member] = {path: _action(old.get(path), bool(blob)) for path, blob in own.items()}
            changes |= {f"{member.prefix}/{path}": blob for path, blob in own.items()}
            changes |= {
                f"{PURGES}/{member.prefix}/{name}": repository.add(known.notices[name].encode()) for name in notices
            }
            notes[member.prefix] = notes.get(member.prefix, 0) + sum(
                bool(blob) - (path in old) for path, blob in own.items() if counts_as_note(path)
            )
            if member.description and (files or notices):
                blob, name = repository.add(member.description), f"{member.prefix.partition('/')[2]}.json"
                if blob != snapshot.files_in(PROJECTS).get(name):
                    changes[f"{PROJECTS}/{name}"] = blob
        manifest = self.manifest
        if not manifest or manifest.id == state.retired_id:
            manifest = new_manifest(None if self._setup.has_scopes else self._setup.layout)
        elif not changes:
            return
        if not self._dry_run:
            self._commit_and_push(offers, changes, manifest._replace(notes=notes))
        for member, actions in pushed.items():
            self.reports[member].pushed |= actions

    def _commit_and_push(self, offers: Sequence[_Offer], changes: TreeChanges, manifest: Manifest) -> None:
        state, repository = self._state, self._repository
        # From the clock, so that no two attempts share a counter, even if the state is restored from a backup.
        counter = max(manifest.counters.get(state.machine, 0) + 1, time.time_ns() // 1000)
        manifest = manifest._replace(counters=manifest.counters | {state.machine: counter})
        commit = repository.commit(self.snapshot.commit, changes | {MANIFEST: repository.add(manifest.encode())})
        for offer in offers:
            state.stores[offer.member.name].pushes[str(counter)] = offer.base
        state.commit_count += 1
        self._mirror.save()
        repository.push(commit, state.branch)
        self.manifest, state.head, state.remote_id, state.counters = manifest, commit, manifest.id, manifest.counters
        self._settle_pushes(is_final=True)
        if any(offer.notices for offer in offers):
            self.use_last_fetched()
            self._trim_sent_notices()
            state.notice_count = self.snapshot.notice_count
        self._mirror.save()


def _action(before: str | None, exists: bool) -> str:
    return "deleted" if not exists else "changed" if before else "added"
