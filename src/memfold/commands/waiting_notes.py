"""Bringing a project its synced notes when memfold is first used in a clone of it."""

from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.storage.disk import LockedError
from memfold.storage.homes import SYNCED_SCOPES
from memfold.store.session import Session
from memfold.sync.waiting import has_waiting_notes


def bring_waiting_notes(session: Session) -> None:
    """Take them from the local git data, without the network."""
    try:
        if not session.named_layout and has_waiting_notes(session.project):
            from memfold.commands.sync import receive_waiting_notes

            receive_waiting_notes(session, SYNCED_SCOPES)
    except LockedError:
        warn("not-synced", "this project has notes from your other machines. They appear once the running sync ends.")
    except (MemfoldError, OSError) as error:
        warn("not-synced", f"any notes that your other machines have for this project are not here yet: {error}")
