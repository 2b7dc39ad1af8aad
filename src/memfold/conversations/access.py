"""Which conversations a caller may read."""

from memfold.conversations import settings
from memfold.errors import MemfoldError
from memfold.store.audience import is_for_a_model
from memfold.store.session import Call


def require_allowed(call: Call) -> None:
    if call.caller.is_remote or (is_for_a_model() and call.session.names_a_store):
        raise MemfoldError("forbidden", "this server is for one store, and never reads conversations.")
    call.session.require_enabled()
    settings.require_turned_on()


def may_add_unasked(call: Call) -> bool:
    """Whether conversations may be searched though the caller has not asked for them."""
    is_for_this_project = bool(call.session.scopes) and not call.session.named_layout and not call.caller.is_remote
    return is_for_this_project and settings.is_announced() and not settings.is_turned_off()
