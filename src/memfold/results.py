"""The types of the API's results, for annotations. Their attributes are the keys of each command's JSON."""

from memfold.operations.context import Context
from memfold.operations.history import Changes, PastChange
from memfold.operations.init import Initialized
from memfold.operations.links import Incoming, Links, Outgoing
from memfold.operations.lint import Diagnostic, Linted
from memfold.operations.list import Listed, ListedNote
from memfold.operations.recall import Hit, Recalled
from memfold.operations.reindex import Reindexed
from memfold.operations.related import Neighbour, Related
from memfold.operations.remember import Remembered, Similar
from memfold.operations.show import Shown
from memfold.operations.stores import KnownStore, Stores
from memfold.operations.undo import Undone
from memfold.operations.where import Located
from memfold.operations.writing import Written

__all__ = [
    "Changes", "Context", "Diagnostic", "Hit", "Incoming", "Initialized", "KnownStore", "Links", "Linted", "Listed",
    "ListedNote", "Located", "Neighbour", "Outgoing", "PastChange", "Recalled", "Reindexed", "Related", "Remembered",
    "Shown", "Similar", "Stores", "Undone", "Written",
]  # fmt: skip
