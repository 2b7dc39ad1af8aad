"""Choose the scope that a new fact goes to, where no store is named."""

from memfold.layout.planner import Fact
from memfold.notes.lookup import Named, other_store_error
from memfold.notices import warn
from memfold.storage.repository import is_project_memory
from memfold.store.discovery import LOCAL, PROJECT, SCOPES, TIERS, Location
from memfold.store.scopes import Scopes, is_read_by_team
from memfold.store.session import Session
from memfold.store.store import Store
from memfold.store.trust import is_own


def default_location(scopes: Scopes) -> Location:
    """Return where a fact goes when no scope is given. Trusting a store never makes it the default."""
    enclosing = scopes.enclosing_store()
    if enclosing and (is_own(enclosing) or not (scopes.default or scopes.failures)):
        return enclosing
    return scopes.default_store()


def place_fact(
    session: Session, scopes: Scopes, fact: Fact, text: str, older: Named | None
) -> tuple[Store, str | None]:
    """Return the store for a new fact, and the tier within it if the fact's scope names one.

    `text` is the fact as it was given, and `older` the note that it supersedes.
    """
    store, tier = _choose(session, scopes, fact, older)
    if older and older.store is not store:
        raise other_store_error(older.name, "the new fact")
    store.is_write_requested = fact.scope == PROJECT
    if store.scope == PROJECT and not tier and _is_for_team(store, fact):
        from memfold.store.team_guard import require_new_fact_fit_for_team

        require_new_fact_fit_for_team(fact, text)
    return store, tier


def _choose(session: Session, scopes: Scopes, fact: Fact, older: Named | None) -> tuple[Store, str | None]:
    scope = fact.scope
    if scope in TIERS and scopes.enclosing and scopes.enclosing.layout.planner().has_scopes:
        tiered = session.open(scopes.enclosing)
        if scope != LOCAL or tiered.is_trusted:
            return tiered, scope
    if older and scope in (None, older.store.scope):
        return older.store, None
    if scope in (None, PROJECT) and scopes.nearest and _is_for_project_memory(fact, scopes.nearest):
        return session.stores.main, None
    if scope in SCOPES:
        return session.open(scopes.for_new_fact(str(scope))), None
    store = session.open(default_location(scopes))
    if (around := scopes.enclosing) and around.root != store.root and not session.open(around).is_trusted:
        problem = f"{around.root} came with a repository, so this went to the {store.scope} scope"
        warn("untrusted-store", f"{problem}. If that store is your own, run `memfold init` in it.")
    return store, scope


def _is_for_project_memory(fact: Fact, location: Location) -> bool:
    return "issue" in fact.extra and is_project_memory(location.root)


def _is_for_team(store: Store, fact: Fact) -> bool:
    if _is_for_project_memory(fact, store.location):
        return False
    return fact.scope == PROJECT or is_read_by_team(store.location)
