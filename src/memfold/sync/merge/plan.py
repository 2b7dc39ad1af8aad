"""Plan the edits that make a store the merge of this side and the other."""

from collections.abc import Mapping
from contextlib import suppress

from memfold.errors import MemfoldError
from memfold.markdown.names import fold_case, folder_of, is_markdown, note_id
from memfold.store.transaction import Transaction
from memfold.sync.merge.changes import Conflict, File, Incoming, Outgoing, Versions
from memfold.sync.merge.contents import merge_contents
from memfold.sync.merge.copies import EntryKeeper, keep_both
from memfold.sync.merge.indexes import ChangedIndex, StoreIndexes
from memfold.sync.merge.links import SideLinks
from memfold.sync.merge.old_copies import discount_old_copy
from memfold.sync.merge.paths import choose_paths, match_versions, owns_folder, unblocked_path
from memfold.sync.merge.rivals import rival_successors, settled_both_ways


def plan_merge(tx: Transaction, incoming: Mapping[str, Incoming], outgoing: Outgoing) -> list[Conflict]:
    """Plan the edits that make the store the merge of both sides, and return what had to be kept twice."""
    matched = match_versions(tx, incoming, outgoing)
    reopened = settled_both_ways(tx, matched)
    choose_paths(tx, matched, must_stay={each for pair in reopened for each in pair})
    conflicts = _Merge(tx, matched).plan()
    conflicts += [
        Conflict(note_id(one.path), note_id(other.path)) for one, other in reopened if one.path and other.path
    ]
    return list(dict.fromkeys([*conflicts, *rival_successors(tx, matched)]))


class _Merge:
    def __init__(self, tx: Transaction, matched: list[Versions]) -> None:
        self._tx, self._matched = tx, matched
        self._conflicts: list[Conflict] = []
        self._copies: dict[str, str] = {}
        self._indexes: list[ChangedIndex] = []
        self._avoid_obstacles()
        self._base_links = SideLinks(tx, matched, [each.base for each in matched])
        self._our_links = SideLinks(tx, matched, [each.ours for each in matched])
        self._their_links = SideLinks(tx, matched, [each.theirs for each in matched])

    def plan(self) -> list[Conflict]:
        tx = self._tx
        # Removals come first, since on some disks a new name is the same as a removed one.
        for versions in sorted(self._matched, key=lambda each: each.path is not None):
            if versions.path:
                self._merge_file(versions, versions.path)
            elif versions.ours:
                tx.change.delete(versions.ours.path)
            if versions.ours and versions.ours.path != versions.path and owns_folder(tx, versions.ours.path):
                tx.change.vacated_folders.append(folder_of(versions.ours.path))
        if tx.reading.index_name:
            StoreIndexes(tx, self._matched, self._copies).merge(self._indexes)
        for path, copy in self._copies.items():
            with suppress(MemfoldError):  # a log that is not UTF-8 cannot be edited
                tx.log("Create", copy, tx.title_of(tx.change.note(copy)), f"conflicts with {note_id(path)}")
        return self._conflicts

    def _avoid_obstacles(self) -> None:
        """Choose another path for each new file that a file or folder of this side is in the way of."""
        vacated = {fold_case(each.ours.path) for each in self._matched if each.ours and each.ours.path != each.path}
        for each in self._matched:
            is_new_here = not each.ours or each.ours.path != each.path
            if each.path and is_new_here and (free := unblocked_path(self._tx, each.path, vacated)) != each.path:
                self._conflicts.append(Conflict(note_id(each.path), note_id(free)))
                each.path = free

    def _merge_file(self, versions: Versions, path: str) -> None:
        tx = self._tx
        if tx.reading.is_index(path):
            discount_old_copy(tx, versions)
            self._move(versions, path)
            self._indexes.append(ChangedIndex(path, *self._contents(versions)))
            return
        base, ours, theirs = self._contents(versions)
        if base in (ours, theirs) or (ours == theirs and not self._may_count_reads(versions)):
            ours = theirs = theirs if ours == base else ours
        else:
            keeper = EntryKeeper() if tx.reading.has_entries(path) else None
            ours, theirs = merge_contents(tx.layout, path, base, ours, theirs, keeper)
            for key, copy in keeper.keys if keeper and not tx.reading.is_archived(path) else ():
                self._conflicts.append(Conflict(f"{note_id(path)}#^{key}", f"{note_id(path)}#^{copy}"))
        if ours == theirs:
            self._move(versions, path)
            self._write(File(path, ours))
        else:
            self._keep_both(versions, path, ours, theirs)

    def _contents(self, versions: Versions) -> tuple[bytes | None, bytes, bytes]:
        """Return the three versions with their links updated. A file that only one side has stands for both."""
        base, ours, theirs = versions.base, versions.ours, versions.theirs
        mine = self._our_links.updated(ours) if ours else None
        other = self._their_links.updated(theirs) if theirs else None
        if mine is None or other is None:
            return None, mine or other or b"", mine or other or b""
        if base and base in (ours, theirs):
            return mine if ours == base else other, mine, other
        return self._base_links.updated(base) if base else None, mine, other

    def _may_count_reads(self, versions: Versions) -> bool:
        """Tell whether two equal versions may each have counted a read."""
        note = versions.ours.as_note() if versions.base and versions.ours and versions.theirs else None
        return bool(note and self._tx.planner.counters_of(note))

    def _keep_both(self, versions: Versions, path: str, ours: bytes, theirs: bytes) -> None:
        original, copy = keep_both(self._tx, path, ours, theirs)
        self._move(versions, path)
        self._write(original)
        mode = self._tx.scope.locate(versions.ours.path).stat().st_mode & 0o7777 if versions.ours else None
        self._tx.change.write(*copy, mode=mode)
        self._conflicts.append(Conflict(note_id(path), note_id(copy.path)))
        if is_markdown(path):
            self._copies[path] = copy.path

    def _move(self, versions: Versions, path: str) -> None:
        if versions.ours and versions.ours.path != path:
            self._tx.change.move(versions.ours.path, path)

    def _write(self, file: File) -> None:
        reading = self._tx.reading
        self._tx.change.write(*file, shared=reading.is_reserved(file.path) or reading.has_entries(file.path))
