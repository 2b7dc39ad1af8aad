from typing import Annotated

from memfold.errors import MemfoldError
from memfold.layout.planner import Planner
from memfold.store.command import Argument, DryRun, IfHash, NoteName, Reason, operation
from memfold.store.finding import find_note
from memfold.store.store import Store
from memfold.store.transaction import Outcome
from memfold.store.writing import Written, require_hash, require_own, write


@operation("write", "memfold move kiln workshop/furnace")
def move(
    store: Store,
    id: NoteName,
    new: Annotated[str, Argument("Its new id, or a folder ending in / to keep its name.")],
    *,
    if_hash: IfHash = None,
    reason: Reason = None,
    dry_run: DryRun = False,
) -> Written:
    """Rename or move a note, and rewrite every link to it and from it."""

    def plan(planner: Planner) -> Outcome:
        row = find_note(store, planner.tables, id)
        if row.part:
            raise MemfoldError(
                "many-facts", f"`{row.id}` is an entry, not a file. `remember` it elsewhere, then `forget` it."
            )
        note = planner.change.note(row.path)
        require_own(planner, note.path)
        require_hash(planner, note, if_hash)
        return planner.move(note, new, reason)

    return Written(**write(store, "move", plan, dry_run=dry_run).report)
