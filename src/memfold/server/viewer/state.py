"""The `state` command, which the page asks every few seconds in order to follow changes."""

import hashlib
import os
from dataclasses import dataclass

from memfold.catalog.tables import key_for
from memfold.conversations.settings import is_turned_off
from memfold.server.local_paths import store_key
from memfold.server.viewer.offers import files_for
from memfold.storage.history import PURGE
from memfold.store.command import Result, command
from memfold.store.session import Call


@dataclass(kw_only=True)
class State(Result):
    """`version` changes with any note, setting, history entry or offer. `last_purge` changes with each purge.

    `project` is the project's name, or None for one named store. `members` are the keys of the stores that are read
    together, and `types` the types of note that their layouts suggest. `is_local` means `view`, and not `serve`.
    """

    version: str
    last_purge: str
    project: str | None
    members: list[str]
    types: list[str]
    has_conversations: bool
    is_local: bool


@command("read", "")
def state(call: Call) -> State:
    """Describe the memory, and tell whether it has changed."""
    stores = [store for store in call.stores.members if store.exists()]
    catalogs = {store: catalog for store in stores if (catalog := call.stores.catalog_of(store))}
    changes = [each.record for each in call.session.history().changes]
    parts = (
        [
            (each.tables.store_state(key_for(store.root)), store.settings, store.is_trusted)
            for store, each in catalogs.items()
        ],
        [each.id for each in changes[:1]],
        [os.path.getmtime(file) for file in files_for(call) if os.path.exists(file)],
    )
    planners = (store.layout.planner() for store in call.stores.members)
    return State(
        version=_digest(parts),
        last_purge=next((_digest(each.id) for each in changes if each.operation == PURGE), ""),
        project=call.session.project.root.name if call.session.scopes else None,
        members=[store_key(store.root) for store in call.stores.members],
        types=list(dict.fromkeys(type for each in planners for type in each.types or each.suggested_types)),
        has_conversations=not (call.caller.is_remote or is_turned_off()),
        is_local=not call.caller.is_hosted,
    )


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
