"""Merging two sets of changes to a store, with knowledge of what its files mean."""

from collections.abc import Mapping

from memfold.store.transaction import Transaction
from memfold.sync.merge.changes import Conflict, Incoming, Outgoing

__all__ = ["Conflict", "Incoming", "merge_changes"]


def merge_changes(tx: Transaction, incoming: Mapping[str, Incoming], outgoing: Outgoing) -> list[Conflict]:
    """Plan the merge, and return what had to be kept twice.

    With nothing incoming, it only repairs the indexes, which a harness may have rewritten from an old copy.
    """
    if not incoming and not tx.reading.index_name:
        return []
    from memfold.sync.merge.plan import plan_merge  # slow to load, and a sync that only sends can do without it

    return plan_merge(tx, incoming, outgoing)
