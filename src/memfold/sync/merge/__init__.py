"""Merging two sets of changes to a store, with knowledge of what its files mean."""

from memfold.sync.merge.changes import Conflict, Incoming
from memfold.sync.merge.plan import merge_changes

__all__ = ["Conflict", "Incoming", "merge_changes"]
