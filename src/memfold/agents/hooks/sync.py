"""What a hook does for a user who syncs. It never waits for the network."""

from memfold.agents.hooks import background
from memfold.agents.hooks.request import HookCall
from memfold.commands.waiting_notes import bring_waiting_notes
from memfold.storage.homes import SYNCED_SCOPES, key_of, sync_setup_file
from memfold.store.session import Session


def keep_in_sync(call: HookCall, session: Session) -> None:
    """Bring a new clone its notes, and at a session's start and end, sync its stores in the background."""
    if session.scopes:
        bring_waiting_notes(session)
    if call.event in ("session-start", "session-end"):
        names = [key_of(store.root) for store in session.stores.members]
        for name in [SYNCED_SCOPES, *names] if session.scopes else names:
            if sync_setup_file(name).exists():
                background.sync(name)
