"""The `merge` command."""

import os
from typing import Annotated

from memfold.catalog.tables import Row
from memfold.errors import MemfoldError, UsageError
from memfold.notes.lookup import locate_note, name_beside
from memfold.notes.merge import merge as merge_notes
from memfold.notes.merge import merge_entry
from memfold.notes.scope_links import IncomingLinks
from memfold.notes.sharing import would_unshare
from memfold.store.command import AllowSecret, Argument, DryRun, NoteName, NoteScope, Reason, Tool, command
from memfold.store.note_lookup import find_note, require_one_fact
from memfold.store.session import Call
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView
from memfold.store.writes import Written, require_changeable, write


@command(
    "write",
    'memfold merge kiln projects/shed --into kiln --text "The kiln is in the shed."',
    tool=Tool(
        "Merge two notes that say the same. The first is kept.", {"first": "", "second": "", "text": "The merged text"}
    ),
)
def merge(
    call: Call,
    first: NoteName,
    second: NoteName,
    *,
    into: Annotated[
        str | os.PathLike[str] | None, Argument("Which of the two stays. By default, the first.", "ID")
    ] = None,
    text: Annotated[
        str | None, Argument("The merged text, or - for standard input. By default, both.", stdin=True)
    ] = None,
    scope: NoteScope = None,
    reason: Reason = None,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Written:
    """Merge two notes into one, with the sources, tags and names of both, and update the links to them."""
    if text is not None and not text.strip():
        raise UsageError("empty-text", "--text is empty. Leave it out to keep both texts.")

    found = locate_note(call, first, "write", scope)
    names = [found.name, name_beside(call, found, second)]
    kept_name = None if into is None else name_beside(call, found, into)

    def plan(tx: Transaction) -> Outcome:
        kept, gone = (find_note(tx, name) for name in names)
        chosen = kept if kept_name is None else find_note(tx, kept_name)
        if kept == gone or chosen not in (kept, gone):
            raise UsageError("bad-usage", "name two different notes. If you give --into, it must be one of them.")
        kept, gone = (kept, gone) if chosen == kept else (gone, kept)
        for row in (kept, gone):
            _require_current_fact(tx, row)
        if would_unshare(tx.scope, gone.path, kept.path):
            raise MemfoldError(
                "bad-merge",
                f"other agents share `{gone.id}`, and would lose it. To keep that one, give its id as --into.",
            )
        why = reason or f"merged {gone.id} into {kept.id}"
        if gone.part:
            return merge_entry(tx, kept, gone, text, why)
        if kept.part:
            raise MemfoldError("bad-merge", f"an entry cannot hold a note. To keep `{gone.id}`, give its id as --into.")
        merge_notes(tx, kept.path, gone.path, text, why)
        return Outcome(kept.path, "merged")

    incoming = IncomingLinks(call.stores, found.store, *names)
    done = write(found.store, "merge", plan, dry_run=dry_run, allow_secret=allow_secret)
    incoming.warn_unless_called(done.outcome.path)
    return Written(**done.fields_among(call.stores))


def _require_current_fact(view: StoreView, row: Row) -> None:
    require_changeable(view, row.path)
    require_one_fact(view, row)
    if row.key in view.ended():
        raise MemfoldError("bad-merge", f"`{row.id}` is retired, and merging would make it current. Leave it as it is.")
    if view.planner.is_event(row.path, row.type):
        raise MemfoldError(
            "bad-merge", f"`{row.id}` is an event, and events are not merged. Link them, or `memfold forget` one."
        )
