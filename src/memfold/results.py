"""The types of the API's results, for annotations. Their attributes are the keys of each command's JSON."""

from memfold.operations.capture import Capsule, Captures
from memfold.operations.checkpoint import Checkpointed, Saved
from memfold.operations.context import Context
from memfold.operations.converting import Migrated, Omission
from memfold.operations.diagnosing import Diagnostic
from memfold.operations.doctor import Examined
from memfold.operations.export_okf import Exported
from memfold.operations.history import Changes, PastChange
from memfold.operations.import_okf import Imported
from memfold.operations.init import Initialized
from memfold.operations.install import Installed
from memfold.operations.links import Incoming, Links, Outgoing
from memfold.operations.lint import Linted
from memfold.operations.list import Listed, ListedNote
from memfold.operations.orb.dream import Dreamed, JournalEvent, Page
from memfold.operations.orb.entity import Entity, Person
from memfold.operations.orb.glossary import Definition, Glossary
from memfold.operations.orb.island import Island, Islands
from memfold.operations.orb.triage import Triaged, Waiting
from memfold.operations.recall import Hit, Recalled
from memfold.operations.reindex import Reindexed
from memfold.operations.related import Neighbour, Related
from memfold.operations.remember import Remembered
from memfold.operations.review import Reviewed
from memfold.operations.show import Shown
from memfold.operations.similar import Similar
from memfold.operations.sql import Table
from memfold.operations.stores import KnownStore, Stores
from memfold.operations.sync_docs import Doc, Synced
from memfold.operations.token.create import NewToken
from memfold.operations.token.list import ListedToken, ListedTokens
from memfold.operations.token.revoke import Revoked
from memfold.operations.undo import Undone
from memfold.operations.weekly import Topic, WeekEntry, Weekly
from memfold.operations.where import Located
from memfold.operations.writing import Written

__all__ = [
    "Capsule",
    "Captures",
    "Changes",
    "Checkpointed",
    "Context",
    "Definition",
    "Diagnostic",
    "Doc",
    "Dreamed",
    "Entity",
    "Examined",
    "Exported",
    "Glossary",
    "Hit",
    "Imported",
    "Incoming",
    "Initialized",
    "Installed",
    "Island",
    "Islands",
    "JournalEvent",
    "KnownStore",
    "Links",
    "Linted",
    "Listed",
    "ListedNote",
    "ListedToken",
    "ListedTokens",
    "Located",
    "Migrated",
    "Neighbour",
    "NewToken",
    "Omission",
    "Outgoing",
    "Page",
    "PastChange",
    "Person",
    "Recalled",
    "Reindexed",
    "Related",
    "Remembered",
    "Reviewed",
    "Revoked",
    "Saved",
    "Shown",
    "Similar",
    "Stores",
    "Synced",
    "Table",
    "Topic",
    "Triaged",
    "Undone",
    "Waiting",
    "WeekEntry",
    "Weekly",
    "Written",
]
