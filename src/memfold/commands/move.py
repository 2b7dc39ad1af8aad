from typing import Annotated

from memfold.errors import MemfoldError
from memfold.notes.verbs import verbs_of
from memfold.store.command import Argument, DryRun, IfHash, NoteName, Reason, command
from memfold.store.finding import find_note
from memfold.store.session import Call
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writing import Written, require_hash, require_own, write


@command("write", "memfold move kiln workshop/furnace")
def move(
    call: Call,
    id: NoteName,
    new: Annotated[str, Argument("Its new id, or a folder ending in / to keep its name.")],
    *,
    if_hash: IfHash = None,
    reason: Reason = None,
    dry_run: DryRun = False,
) -> Written:
    """Rename or move a note, and rewrite every link to it and from it."""

    def plan(tx: Transaction) -> Outcome:
        row = find_note(tx, id)
        if row.part:
            raise MemfoldError(
                "many-facts",
                f"`{row.id}` is an entry, not a file. `memfold remember` it elsewhere, then `memfold forget` it.",
            )
        note = tx.change.note(row.path)
        require_own(tx, note.path)
        require_hash(tx, note, if_hash)
        return verbs_of(tx).move(note, new, reason)

    store = call.stores.holding(id, for_writing=True)
    return Written(**write(store, "move", plan, dry_run=dry_run).fields)
