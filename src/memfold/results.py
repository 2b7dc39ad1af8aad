"""The types of the API's results, for annotations. Their attributes are the keys of each command's JSON."""

# `make docs` writes this file from the command table.

from memfold.commands.adopt import Adopted
from memfold.commands.context import Context
from memfold.commands.doctor import Examined
from memfold.commands.history import Changes, PastChange
from memfold.commands.hits import Hit
from memfold.commands.init import Initialized
from memfold.commands.install import HarnessOutcome, Installed
from memfold.commands.links import Incoming, Links, Outgoing
from memfold.commands.lint import Linted
from memfold.commands.list import Listed, ListedNote
from memfold.commands.project_choices import Switched, Trusted
from memfold.commands.recall import ConversationHit, Recalled
from memfold.commands.reindex import Reindexed
from memfold.commands.related import Neighbour, Related
from memfold.commands.remember import Remembered
from memfold.commands.show import Shown
from memfold.commands.stores import KnownStore, Stores
from memfold.commands.sync import SyncConflict, SyncedFile, SyncedStore, SyncResult
from memfold.commands.token import ListedToken, ListedTokens, NewToken, Revoked
from memfold.commands.undo import Undone
from memfold.commands.users import ListedUsers, User
from memfold.commands.where import Located, ScopeStore
from memfold.conversations.commands import Suggested, Suggestion
from memfold.conversations.summary import LogsRead
from memfold.health.commands import Reviewed
from memfold.health.diagnostics import Diagnostic, QuotedClaim
from memfold.layouts.memorb.commands.dream import Dreamed, JournalEvent, Page
from memfold.layouts.memorb.commands.entity import Entity, Person
from memfold.layouts.memorb.commands.glossary import Definition, Glossary
from memfold.layouts.memorb.commands.island import Island, Islands
from memfold.layouts.memorb.commands.triage import Triaged, Waiting
from memfold.layouts.tiered.commands.checkpoint import Checkpointed, Saved
from memfold.layouts.tiered.commands.weekly import Topic, WeekEntry, Weekly
from memfold.notes.checks import Similar
from memfold.okf.commands.export_okf import Exported
from memfold.okf.commands.import_okf import Imported
from memfold.okf.commands.migrate import Migrated, Omission
from memfold.project.commands.capture import Capsule, Captures
from memfold.project.commands.sync_docs import Doc, Synced
from memfold.search.passages import Passage
from memfold.sql.commands import Table
from memfold.store.writes import Written

__all__ = [
    "Adopted",
    "Capsule",
    "Captures",
    "Changes",
    "Checkpointed",
    "Context",
    "ConversationHit",
    "Definition",
    "Diagnostic",
    "Doc",
    "Dreamed",
    "Entity",
    "Examined",
    "Exported",
    "Glossary",
    "HarnessOutcome",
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
    "ListedUsers",
    "Located",
    "LogsRead",
    "Migrated",
    "Neighbour",
    "NewToken",
    "Omission",
    "Outgoing",
    "Page",
    "Passage",
    "PastChange",
    "Person",
    "QuotedClaim",
    "Recalled",
    "Reindexed",
    "Related",
    "Remembered",
    "Reviewed",
    "Revoked",
    "Saved",
    "ScopeStore",
    "Shown",
    "Similar",
    "Stores",
    "Suggested",
    "Suggestion",
    "Switched",
    "SyncConflict",
    "SyncResult",
    "Synced",
    "SyncedFile",
    "SyncedStore",
    "Table",
    "Topic",
    "Triaged",
    "Trusted",
    "Undone",
    "User",
    "Waiting",
    "WeekEntry",
    "Weekly",
    "Written",
]
