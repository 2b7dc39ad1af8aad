import os
from typing import Annotated

from memfold.catalog.rows import Row
from memfold.errors import MemfoldError, UsageError
from memfold.layout.planner import Planner
from memfold.notes import merge as combining
from memfold.notes.sharing import takes_from_others
from memfold.store.command import AllowSecret, Argument, DryRun, NoteName, Reason, operation
from memfold.store.finding import find_note, require_one_fact
from memfold.store.store import Store
from memfold.store.transaction import Outcome
from memfold.store.writing import Written, require_own, write


@operation("write", 'memfold merge kiln projects/shed --into kiln --text "The kiln is in the shed."')
def merge(
    store: Store,
    first: NoteName,
    second: NoteName,
    *,
    into: Annotated[
        str | os.PathLike[str] | None, Argument("Which of the two stays. By default, the first.", "ID")
    ] = None,
    text: Annotated[
        str | None, Argument("The merged text, or - for standard input. By default, both.", stdin=True)
    ] = None,
    reason: Reason = None,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Written:
    """Make two notes one, with the sources, tags and names of both, and repoint the links."""
    if text is not None and not text.strip():
        raise UsageError("empty-text", "--text is empty. Leave it out to keep both texts.")

    def plan(planner: Planner) -> Outcome:
        kept, gone = (find_note(store, planner.tables, name) for name in (first, second))
        chosen = kept if into is None else find_note(store, planner.tables, into)
        if kept == gone or chosen not in (kept, gone):
            raise UsageError("bad-usage", "name two different notes, and one of them as --into.")
        kept, gone = (kept, gone) if chosen == kept else (gone, kept)
        for row in (kept, gone):
            _require_current_fact(planner, row)
        if takes_from_others(planner.change.scope, gone.path, kept.path):
            raise MemfoldError(
                "bad-merge", f"other agents share `{gone.id}`, and would lose it. Pass --into {gone.id}."
            )
        why = reason or f"merged {gone.id} into {kept.id}"
        if gone.part:
            return combining.merge_entry(planner, kept, gone, text, why)
        if kept.part:
            raise MemfoldError("bad-merge", f"an entry cannot hold a note. Pass --into {gone.id}.")
        combining.merge(planner, kept.path, gone.path, text, why)
        return Outcome(kept.path, "merged")

    return Written(**write(store, "merge", plan, dry_run=dry_run, allow_secret=allow_secret).report)


def _require_current_fact(planner: Planner, row: Row) -> None:
    require_own(planner, row.path)
    require_one_fact(planner, row)
    if row.key in planner.ended():
        raise MemfoldError("bad-merge", f"`{row.id}` is retired, and merging would make it current. Leave it be.")
    if planner.is_event(row.path, row.type):
        raise MemfoldError(
            "bad-merge", f"`{row.id}` is an event, and each stays on its own. Link them, or `forget` one."
        )
