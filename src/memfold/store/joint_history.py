"""The changes of several stores as one history, with numbers that are unique among them."""

import heapq
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.storage.history import ChangeRecord, FileRecord
from memfold.store.discovery import USER
from memfold.store.ledger import Ledger
from memfold.store.store import Store


class Part(NamedTuple):
    """What one change did in one store."""

    store: Store
    record: ChangeRecord


class JointChange(NamedTuple):
    """A move between stores has a part in each. Any other change has one."""

    number: int
    parts: list[Part]

    @property
    def record(self) -> ChangeRecord:
        return self.parts[0].record

    @property
    def is_undone(self) -> bool:
        return all(part.record.undone_by for part in self.parts)


class JointHistory:
    """`changes` are newest first. Without a `ledger` there is one store, and its own numbers are used."""

    def __init__(self, stores: Sequence[Store], ledger: Ledger | None = None, project: str | None = None) -> None:
        self._project = project
        by_store = [list(self._parts_in(store, may_skip=len(stores) > 1)) for store in stores]
        parts = list(heapq.merge(*by_store, key=lambda part: part.record.order, reverse=True))
        records = [part.record for part in reversed(parts)]
        numbers = ledger.numbers_for(records) if ledger else {each.id: each.number for each in records}
        by_id: dict[str, JointChange] = {}
        self._by_store: dict[Store, dict[int, int]] = {}
        for part in parts:
            number = numbers[part.record.id]
            by_id.setdefault(part.record.id, JointChange(number, [])).parts.append(part)
            self._by_store.setdefault(part.store, {})[part.record.number] = number
        self.changes = list(by_id.values())

    def _parts_in(self, store: Store, *, may_skip: bool) -> Iterable[Part]:
        try:
            records = store.history().records()
        except MemfoldError as error:
            if not may_skip:
                raise
            warn("skipped-store", f"skipped the history of {store.root}: {error}")
            return ()
        is_member = store.scope or not self._project
        return (Part(store, record) for record in records if is_member or record.origin == self._project)

    def numbers_in(self, store: Store) -> dict[int, int]:
        """Map a store's own numbers to those of this history."""
        return self._by_store.get(store, {})

    def number_of(self, store: Store, own: int | None) -> int | None:
        return own and self.numbers_in(store).get(own, own)

    def was_made_here(self, change: JointChange) -> bool:
        """Tell whether a change was made from this project.

        If its origin is unknown, or is a folder that may be no project, it counts unless it is in the user scope.
        """
        origin = change.record.origin
        if not self._project or origin.removesuffix("?") == self._project:
            return True
        return (not origin or origin.endswith("?")) and all(part.store.scope != USER for part in change.parts)


def adds_a_note(files: Sequence[FileRecord]) -> bool:
    """Tell whether this is the part of a move between stores in which the note arrived."""
    if any(not file.after and not file.shared for file in files):
        return False
    hunks = [hunk for file in files for hunk in file.hunks]
    return sum(len(hunk.added) - len(hunk.removed) for hunk in hunks) > 0
