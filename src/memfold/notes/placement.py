"""Choosing the scope that a new fact goes to, and comparing it with what the other scopes hold."""

from memfold.catalog.tables import Row
from memfold.errors import UsageError
from memfold.layout.planner import Fact
from memfold.notes.advice import flags_for, forget_command, shell_line
from memfold.notes.checks import Similar, adds_nothing, evidence_for
from memfold.notes.lookup import Named, other_store_error
from memfold.search.repeats.similar import SimilarFact, similar_facts
from memfold.secrets import redacted
from memfold.storage.repository import is_project_memory
from memfold.store.scopes import LOCAL, PROJECT, SCOPES
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.store_set import reaches_readers_of
from memfold.store.transaction import Outcome
from memfold.store.trust import default_location

# What --scope means within a tiered store.
_TIERS = ("local", "shared", "both")


def choose_store(
    call: Call, scope: str | None, older: Named | None, *, is_about_an_issue: bool
) -> tuple[Store, str | None]:
    """Return the store for a new fact, and the tier within it if `scope` names one."""
    scope = scope and scope.strip().lower()
    if scope is not None and scope not in (*SCOPES, *_TIERS):
        raise UsageError(
            "bad-usage", f"--scope is user, local or project (in a tiered store, local, shared or both), not `{scope}`."
        )
    if not (scopes := call.session.scopes):
        store = older.store if older else call.store
        if scope and not (scope in _TIERS and store.layout.planner().has_scopes):
            raise UsageError(
                "bad-usage", f"a named store is used alone, and has no scope `{scope}`. Leave out --scope."
            )
        return store, scope
    enclosing = scopes.enclosing and call.session.open(scopes.enclosing)
    is_tiered = enclosing and enclosing.layout.planner().has_scopes
    tier = None
    if enclosing and is_tiered and scope in _TIERS and (scope != LOCAL or enclosing.is_trusted):
        store, tier = enclosing, scope
    elif older and scope in (None, older.store.scope):
        store = older.store
    elif is_about_an_issue and scope in (None, PROJECT) and scopes.nearest and is_project_memory(scopes.nearest.root):
        store = call.store
    elif scope in SCOPES:
        store = call.session.open(scopes.for_new_fact(str(scope)))
    else:
        store, tier = call.session.open(default_location(scopes)), scope
    if older and older.store is not store:
        raise other_store_error(older.name, "the new fact")
    store.is_write_requested = scope == PROJECT
    return store, tier


def similar_in_other_scopes(call: Call, own: Store, fact: Fact) -> list[tuple[Store, SimilarFact]]:
    """List the facts of the other trusted stores that a new one may repeat or contradict."""
    found = []
    for store in call.stores.members:
        if store is not own and store.exists() and store.is_trusted and (catalog := call.stores.catalog_of(store)):
            view = store.view(catalog)
            similar = similar_facts(catalog, fact.text, fact.title, view.today.isoformat(), view.planner.is_fact)
            is_event = view.planner.is_event(None, fact.type)
            found += [(store, each) for each in similar if each.kind == "update" or not is_event]
    return found


def known_more_widely(
    call: Call, own: Store, fact: Fact, similar: list[tuple[Store, SimilarFact]]
) -> tuple[Store, Row] | None:
    """Return the same fact, if it is already in a scope that applies wherever `own` does."""
    for store, each in similar:
        is_known = each.kind == "same" and reaches_readers_of(store, own)
        if is_known and adds_nothing(store.view(call.stores.catalog_of(store)), each.row, fact):
            return store, each.row
    return None


def similar_across(call: Call, own: Store, new: Outcome, text: str, store: Store, other: SimilarFact) -> Similar:
    """Describe a similar fact in another store. Those cannot be merged, so the advice is to forget one."""
    view = store.view(call.stores.catalog_of(store))
    if other.kind != "update" and not reaches_readers_of(own, store):
        command = shell_line(("forget", new.id), flags_for(call, own))
    else:
        command = shell_line(forget_command(view, other.row), flags_for(call, store))
    return Similar(
        id=call.stores.id_in(store, other.row.id),
        title=redacted(other.row.title),
        kind="update" if other.kind == "update" else "repeat",
        evidence=evidence_for(view.catalog, other, text),
        command=command,
        scope=store.scope,
    )
