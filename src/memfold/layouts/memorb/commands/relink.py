"""The `orb relink` command."""

from typing import Annotated

from memfold.layouts.memorb import link_repair
from memfold.store.command import Argument, DryRun, Tool, command
from memfold.store.note_lookup import find_note
from memfold.store.session import Call
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import Written, require_layout, write


@command(
    "write",
    "memfold orb relink memorbs/Long-Term/Orgs/AcmeKilns AcmeKilns-North",
    tool=Tool("repair broken links", {"old": "", "new": ""}),
)
def orb_relink(
    call: Call,
    old: Annotated[str, Argument("The target that no longer exists, as the links write it.")],
    new: Annotated[str, Argument("The page that they should lead to.")],
    *,
    dry_run: DryRun = False,
) -> Written:
    """Repair the links to a page that was moved or renamed by hand. `lint` proposes this command."""
    store = require_layout(call.store, "memorb", "orb relink")

    def plan(tx: Transaction) -> Outcome:
        return link_repair.relink(tx, old.strip(), find_note(tx, new).path)

    return Written(**write(store, "orb relink", plan, dry_run=dry_run).fields)
