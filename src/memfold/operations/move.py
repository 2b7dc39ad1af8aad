from typing import Annotated

from memfold.layouts import moving
from memfold.layouts.outcome import Outcome
from memfold.layouts.planner import Planner
from memfold.operations.declaration import Argument, DryRun, IfHash, NoteName, Reason, operation
from memfold.operations.finding import find_note
from memfold.operations.store import Store
from memfold.operations.writing import Written, require_hash, write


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
        note = planner.change.note(find_note(store, planner.tables, id).path)
        require_hash(note, if_hash)
        return moving.move(planner, note, new, store.own_catalog().sweep_of(store.root).files, reason)

    return Written(**write(store, "move", plan, dry_run=dry_run).report)
