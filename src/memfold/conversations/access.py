"""Which conversations a caller may read."""

from memfold.conversations import settings
from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.store.audience import is_for_a_model
from memfold.store.session import Call


def require_allowed(call: Call) -> None:
    if call.caller.is_remote or (is_for_a_model() and call.session.names_a_store):
        raise MemfoldError("forbidden", "this server is for one store, and never reads conversations.")
    call.session.require_enabled()
    settings.require_turned_on()


def may_add_unasked(call: Call) -> bool:
    """Whether conversations may be searched though the caller has not asked for them."""
    return _is_for_this_project(call) and settings.is_announced() and not settings.is_turned_off()


def warn_if_unsearched(call: Call) -> None:
    """Before `install`, tell a person whose search found nothing that there are conversations to search."""
    if is_for_a_model() or not _is_for_this_project(call) or settings.is_announced() or settings.is_turned_off():
        return
    from memfold.conversations.readers import readers

    if any(next(reader.files(), None) for reader in readers().values()):
        advice = "Pass --conversations, or run `memfold install` to have them searched by default."
        warn("conversations-not-searched", f"your agents' past conversations were not searched. {advice}")


def _is_for_this_project(call: Call) -> bool:
    return bool(call.session.scopes) and not call.session.named_layout and not call.caller.is_remote
