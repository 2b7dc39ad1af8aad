"""Planning one store's part in a sync: what it takes from the remote, and what it gives."""

import sys
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from memfold.markdown.dates import utc_stamp
from memfold.markdown.names import fold_case, is_markdown, with_parents
from memfold.notices import counted, some_of, warn
from memfold.secrets import redacted
from memfold.storage.purge.notices import PurgeNotice
from memfold.store.transaction import Transaction
from memfold.sync.files import TOO_LARGE, LocalFiles, is_safe_path, is_too_large
from memfold.sync.git import Repository
from memfold.sync.held import HeldFiles
from memfold.sync.lines import statements_of
from memfold.sync.losses import EMPTY_BLOB, Losses
from memfold.sync.merge import Conflict, Incoming, merge_changes
from memfold.sync.state import StoreState, version_hash
from memfold.sync.trees import IRREGULAR, Tree, TreeChanges, blob_id, differing, with_changes

_PURGED_EARLIER = "it was purged, and seems to have come back with a backup. Purge it again"


class Exchange:
    """Plans the merge in a transaction. The store is locked meanwhile, so what it gives is of one moment."""

    def __init__(self, tx: Transaction, repository: Repository, known: StoreState, theirs: Tree, cache: Path) -> None:
        self._tx, self._repository, self._known, self._base, self._theirs = tx, repository, known, known.base, theirs
        self.local = LocalFiles(tx, cache)
        self._held = HeldFiles(tx, self.local.secrets, known.held_lines)
        # The files that stay as they are on both sides, and keep their base until they can be merged.
        self._frozen: set[str] = set()
        self._skipped = dict(self.local.skipped)
        self._restored = 0
        self._put_back: set[str] = set()
        self.conflicts: list[Conflict] = []
        # The base of each note that one side removed, and that stays because the other side edited it.
        self.kept_by_edit: dict[str, bytes] = {}
        # The base once the transaction is committed, and the new content of each file to push.
        self.next_base: Tree = {}
        self.to_push: dict[str, bytes | None] = {}
        # The hashes of the merged store's versions that the remote lacks.
        self.unsent_versions: list[str] = []

    @property
    def held(self) -> list[str]:
        return sorted(map(redacted, self._held.reasons))

    @property
    def held_lines(self) -> list[str]:
        return sorted(self._held.line_hashes)

    def new_notes(self) -> dict[str, bytes]:
        """Return the merged notes that either side has added since the last sync."""
        paths = filter(
            self._is_note, (self.local.blobs.keys() | self._theirs.keys()) - self._base.keys() - self._frozen
        )
        return {path: content for path in paths if (content := self._tx.change.read(path))}

    def plan(self, *, left_alone: Collection[str], is_new_folder: bool) -> None:
        """`is_new_folder` says that the store's folder has been replaced since the last sync, as by a backup."""
        ours, theirs = self.local.blobs, self._theirs
        changed = differing(self._base, ours) | differing(self._base, theirs)
        self._skipped |= dict.fromkeys(self._purged_earlier(changed & ours.keys() - theirs.keys()), _PURGED_EARLIER)
        self._frozen = {*left_alone, *self._skipped, *self._unusable(changed)}
        self._restore_if_lost(is_new_folder)
        changed |= differing(self._base, theirs) if self._restored else set()
        self._frozen |= self._with_secrets(changed - self._frozen)
        self._merge(changed - self._frozen)
        self.next_base = with_changes(theirs, {path: self._base.get(path) for path in self._frozen})
        self._choose_what_to_push()

    def _purged_earlier(self, unsent: set[str]) -> Iterator[str]:
        """Yield the purged notes that a backup has brought back. One that was saved again has a later time."""
        if not (unsent and self._known.notices):
            return
        from memfold.sync.notices import Purged  # slow to load, and seldom needed

        for notice in (PurgeNotice.decode(text.encode()) for text in self._known.notices.values()):
            purged = Purged(notice)
            for path in filter(purged.had_path, filter(self._is_note, unsent)):
                saved = utc_stamp(datetime.fromtimestamp((self._tx.root / path).stat().st_mtime, UTC))
                if saved < notice.time and purged.is_text_of(self._tx.change.original(path, limited=False) or b""):
                    yield path

    def _unusable(self, changed: set[str]) -> set[str]:
        """Return the files that cannot be written here, or that only seem to be deleted."""
        ours, theirs = self.local.blobs, self._theirs
        arriving = {theirs[path] for path in changed if path in theirs and theirs[path] != self._base.get(path)}
        sizes = self._repository.sizes(arriving - {IRREGULAR})
        taken: set[str] = set()
        for path in sorted(changed - self._skipped.keys()):
            if theirs.get(path) == IRREGULAR:
                self._skipped[path] = "in the remote it is not a regular file"
            elif is_too_large(path, sizes.get(theirs.get(path, ""), 0)):
                self._skipped[path] = TOO_LARGE
            elif path in ours or path not in theirs:
                continue
            elif not (is_safe_path(path) and self.local.is_owned(path)):
                self._skipped[path] = "this store takes no file at that path"
            elif self.local.is_obstructed(path) or fold_case(path) in taken:
                self._skipped[path] = "a link, a folder or another file is in its place here"
            elif sys.platform != "linux":  # the disk may ignore letter case; the next sync finds out
                taken.add(fold_case(path))
        # A push of a file would replace the remote's folder of that name, and the other way round.
        folders = with_parents(self._skipped)
        in_the_way = (
            path for path in changed if path in folders or not self._skipped.keys().isdisjoint(with_parents([path]))
        )
        return {*self._skipped, *(in_the_way if self._skipped else ())}

    def _restore_if_lost(self, is_new_folder: bool) -> None:
        """Change the base so that no loss here counts as a removal or an edit."""
        ours = self.local.blobs
        losses = Losses(self._tx, self._repository, self._known, ours, is_new_folder=is_new_folder)
        if lost := losses.find(self._frozen):
            # An index or a log that was begun again must not remove the lines of the old one.
            dropped: TreeChanges = dict.fromkeys([*lost, *filter(self._is_shared, self._base)])
            # An empty or earlier version has nothing to merge, so it counts as unchanged and takes the remote's.
            outdated = {path: ours[path] for path in lost if ours.get(path) == EMPTY_BLOB or path in losses.put_back}
            self._base, self._restored = with_changes(self._base, dropped | outdated), len(lost)
            self._put_back = losses.put_back

    def _is_shared(self, path: str) -> bool:
        return self._tx.reading.is_reserved(path) or self._tx.reading.has_entries(path)

    def _is_note(self, path: str) -> bool:
        return is_markdown(path) and not self._is_shared(path)

    def _with_secrets(self, changed: set[str]) -> set[str]:
        """Return the changed notes and attachments that have a secret, and the files that they were moved from."""
        base, ours, read = self._base, self.local.blobs, partial(self._tx.change.original, limited=False)
        unsent = (path for path in changed & ours.keys() if ours[path] not in (base.get(path), self._theirs.get(path)))
        held = {path for path in unsent if not self._is_shared(path) and self._held.check(path, ours[path], read)}
        gone = {path: base[path] for path in changed if path in base and path not in ours}
        if not (gone and (new := held - base.keys())):
            return held
        lines = {line for path in new for line in statements_of(read(path) or b"")}
        contents = self._repository.read(gone.values())
        return held | {path for path, blob in gone.items() if lines & statements_of(contents.get(blob, b""))}

    def _merge(self, changed: set[str]) -> None:
        base, ours, theirs = self._base, self.local.blobs, self._theirs
        # A file that both sides added alike needs no merge. One that both changed alike may have a counter to add up.
        changed = {path for path in changed if path in base or ours.get(path) != theirs.get(path)}
        arriving = {path for path in changed if theirs.get(path) != base.get(path)}
        leaving = {path for path in changed if ours.get(path) != base.get(path)}
        blobs = {*(base[path] for path in changed & base.keys()), *(theirs[path] for path in arriving & theirs.keys())}
        contents = self._repository.read(blobs)

        def before(path: str) -> bytes | None:
            """Return a file's base. If the git data was lost, an unchanged file here still has it."""
            if path in base and base[path] not in contents and path not in leaving:
                return self._tx.change.original(path, limited=False)
            return contents.get(base.get(path, ""))

        incoming = {
            path: Incoming(before(path), contents[theirs[path]] if path in theirs else None) for path in arriving
        }
        self.conflicts = merge_changes(self._tx, incoming, {path: before(path) for path in leaving})
        for path in filter(self._is_note, arriving & leaving):
            if (path in ours) != (path in theirs) and self._tx.change.exists(path) and (old := before(path)):
                self.kept_by_edit[path] = old

    def _choose_what_to_push(self) -> None:
        change, reading, theirs = self._tx.change, self._tx.reading, self._theirs
        edited: TreeChanges = {}
        for edit in change.edits:
            if is_safe_path(edit.path) and self.local.is_owned(edit.path):
                edited[edit.path] = None if (content := change.read(edit.path)) is None else blob_id(content)
        merged = with_changes(self.local.blobs, edited)
        unsent = differing(merged, theirs)
        self.unsent_versions = [version_hash(path, merged[path]) for path in (unsent | self._frozen) & merged.keys()]
        paths = unsent - self._frozen
        contents = {
            path: change.read(path) if path in edited else change.original(path, limited=False) for path in paths
        }
        lists = {path: content for path, content in contents.items() if content and reading.is_reserved(path)}
        for path, content in contents.items():
            if path not in lists and (content is None or not self._held.check(path, blob_id(content), contents.get)):
                self.to_push[path] = content
        held = {*self._held.reasons, *self._frozen}
        free = merged.keys() - held
        remote = self._repository.read([theirs[path] for path in lists.keys() & theirs.keys()])
        for path, content in lists.items():
            old = remote.get(theirs.get(path, ""), b"")
            if (part := self._held.part_to_send(path, content, old, held, free)) not in (None, old):
                self.to_push[path] = part

    def warn_of_exceptions(self) -> None:
        root = self._tx.root
        if self._put_back:
            older = some_of(sorted(map(redacted, self._put_back)))
            problem = f"{root} seems to be restored from a backup, since it has an earlier version of {older}"
            result = f"Nothing was taken back elsewhere, and the remote gives back {counted(self._restored, 'file')}"
            advice = "To go back on every machine, run `memfold undo` with this sync's number from `memfold history`."
            warn("store-restored", f"{problem}. {result}. {advice}")
        elif self._restored:
            problem = f"{root} was replaced or had lost nearly all its notes, so nothing was deleted elsewhere"
            advice = "To remove a note from every machine, use `memfold forget`."
            warn("store-restored", f"{problem}, and the remote gives back {counted(self._restored, 'file')}. {advice}")
        for path, reason in sorted(self._held.reasons.items()):
            file = root / redacted(path)
            if path in self._held.in_part:
                warn("held-back", f"held back part of {file}: {reason}. Only its lines without a secret are synced.")
            else:
                warn("held-back", f"held back {file}: {reason}. It is synced once the secret is taken out.")
        for reason in sorted(set(self._skipped.values())):
            paths = sorted(
                ascii(path) if not path.isprintable() else redacted(path)
                for path, each in self._skipped.items()
                if each == reason
            )
            warn("not-synced", f"in {root}, did not sync {some_of(paths)}: {reason}.")
