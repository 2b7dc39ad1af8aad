"""The `move` command."""

from typing import Annotated

from memfold.errors import MemfoldError, UsageError
from memfold.notes.lookup import locate_note
from memfold.notes.scope_links import IncomingLinks
from memfold.notes.verbs import verbs_of
from memfold.store.command import Argument, Arguments, DryRun, IfHash, NoteName, Reason, command
from memfold.store.discovery import PROJECT
from memfold.store.note_lookup import find_note
from memfold.store.secret_guard import refuse_secrets_in
from memfold.store.session import Call
from memfold.store.store_set import checked_scope
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import Written, render_changes, render_sharing, require_changeable, require_hash, write
from memfold.terminal import Output, Pen


@command("write", "memfold move kiln workshop/furnace")
def move(
    call: Call,
    id: NoteName,
    new: Annotated[str | None, Argument("Its new id, or a folder ending in / to keep its name.")] = None,
    *,
    scope: Annotated[str | None, Argument("Move it to this scope.", "user|local|project")] = None,
    if_hash: IfHash = None,
    reason: Reason = None,
    dry_run: DryRun = False,
) -> Written:
    """Rename a note and rewrite every link to it and from it, or move a fact to another scope.

    A secret, or text that is marked private, is never moved to the project scope.
    """
    if new is None and scope is None:
        raise UsageError("bad-usage", "say where to move it: give a new id, or --scope.")
    refuse_secrets_in(new or "", "the new id")  # a slug made from one would no longer be recognised
    store, name = locate_note(call, id, "write")
    incoming = IncomingLinks(call.stores, store, name)
    if scope is not None:
        if not call.session.scopes:
            raise UsageError("bad-usage", "a named store is used alone, and has no scope. Leave out --scope.")
        scope = checked_scope(scope)
        target = store if store.scope == scope else call.session.open(call.session.scopes.for_new_fact(scope))
        target.is_write_requested = scope == PROJECT
        if target is not store:
            from memfold.notes.transfer import move_to_store

            done = move_to_store(store, name, target, new, if_hash, reason, dry_run=dry_run)
            call.stores.forget_refreshes()
            incoming.warn_unless_called(done.outcome.path)
            return Written(**done.fields_among(call.stores))

    def plan(tx: Transaction) -> Outcome:
        row = find_note(tx, name)
        if new is None:
            return Outcome(row.path, "unchanged", entry=row.part)
        if row.part:
            advice = "Save it again with `memfold remember`, and then remove this one with `memfold forget`."
            raise MemfoldError("many-facts", f"`{row.id}` is an entry, not a file. {advice}")
        note = tx.change.note(row.path)
        require_changeable(tx, note.path)
        require_hash(tx, note, if_hash)
        return verbs_of(tx).move(note, new, reason)

    done = write(store, "move", plan, dry_run=dry_run)
    incoming.warn_unless_called(done.outcome.path)
    return Written(**done.fields_among(call.stores))


@move.renderer
def _render(result: Written, request: Arguments, pen: Pen) -> Output:
    where = f", in the {result.scope} scope" if request.get("scope") else ""
    yield from render_changes(f"{pen(result.action, 'green')} {pen(result.id, 'bold')}{where}", result, pen)
    yield from render_sharing(result, request, pen)
