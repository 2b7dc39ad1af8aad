"""The `undo` command."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from memfold.commands.reversal import Reversal, original_write
from memfold.errors import MemfoldError
from memfold.markdown.names import note_path
from memfold.notes.past_moves import other_part
from memfold.notices import warn
from memfold.storage.history import PURGE, SYNC, ChangeRecord, new_change_id
from memfold.storage.repository import checkout_of
from memfold.storage.settings import STORE_FILE
from memfold.store.command import Argument, Arguments, DryRun, Tool, command
from memfold.store.joint_history import JointChange, JointHistory, adds_a_note
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import INSTRUCTION_FILE, SYNC_DOCS, Committed, Written, joined, render_changes, write
from memfold.terminal import Output, Pen


@dataclass(kw_only=True)
class Undone(Written):
    """`change` and `operation` are those of the write that was undone."""

    change: int
    operation: str


@command(
    "write",
    "memfold undo 12",
    tool=Tool("Undo the latest write to this memory, whoever made it.", {"dry_run": "Only show which write that is"}),
)
def undo(
    call: Call,
    change: Annotated[int | None, Argument("Its number in `history`. By default, the latest.", "CHANGE")] = None,
    *,
    dry_run: DryRun = False,
) -> Undone:
    """Undo a write, if its notes have not changed since.

    Its index and log lines are removed wherever they are now. Undoing an undo redoes the write.
    Without a number, neither a sync nor a write that was made from another project is chosen.
    """
    past = call.session.history()
    chosen = _with_every_part(call, _choose(past, change))
    if len(chosen.parts) == 1:
        # Another process may write first, and then a bare `undo` means that write.
        done, chosen = _undo_in_one_store(call, chosen, change, dry_run=dry_run)
    else:
        done = _undo_in_each_store(chosen, dry_run=dry_run)
    if chosen.record.operation == SYNC:
        warn("undo-travels", "the next sync takes this undo to your other machines, like any other change.")
    call.stores.forget_refreshes()
    return Undone(**done.fields_among(call.stores), change=chosen.number, operation=chosen.record.operation)


def _choose(past: JointHistory, number: int | None) -> JointChange:
    if number is None:
        own = (each for each in past.changes if past.was_made_here(each) and each.record.operation != SYNC)
        change = next((each for each in own if not each.record.undoes and not each.is_undone), None)
        if not change:
            has_others = any(each.record.is_active_write and each.record.operation != SYNC for each in past.changes)
            problem = "there is no write to undo" + (" that was made from this project" if has_others else "")
            raise MemfoldError("nothing-to-undo", f"{problem}. `memfold history` lists those that are kept.")
    elif not (change := next((each for each in past.changes if each.number == number), None)):
        raise MemfoldError("not-found", f"there is no change {number}; it may have expired. Run `memfold history`.")
    elif change.is_undone:
        undoing = past.number_of(change.parts[0].store, change.record.undone_by)
        raise MemfoldError("already-undone", f"change {number} is already undone. To redo it, undo {undoing}.")
    if change.record.operation == PURGE:
        problem = f"change {change.number} was a purge, which cannot be undone"
        raise MemfoldError("purged", f"{problem}. To undo an earlier write, give its number from `memfold history`.")
    return change


def _with_every_part(call: Call, change: JointChange) -> JointChange:
    """Add the other part of a move, where that is in the store of another project or worktree."""
    store, record = change.parts[0]
    if call.session.scopes and not change.parts[1:] and record.operation in ("move", "undo"):
        with suppress(MemfoldError):  # then only this part is undone, with a warning
            if other := other_part(call, store, record.id):
                return change._replace(parts=[*change.parts, other])
    return change


def _undo_in_one_store(
    call: Call, expected: JointChange, number: int | None, *, dry_run: bool
) -> tuple[Committed, JointChange]:
    store, chosen = expected.parts[0].store, [expected]
    past = store.history()

    def plan(tx: Transaction) -> Outcome:
        latest = _choose(call.session.history(), number)
        if [part.store for part in latest.parts] != [store]:
            raise MemfoldError("conflict", "another write came first, so nothing was undone. Check `memfold history`.")
        chosen[:] = [latest]
        return _reverse(tx, store, latest.record)

    original = original_write(past.records(), expected.record)
    files = past.files(expected.record.number)
    if original.operation == "move" and not any(file.moved_from for file in files) and adds_a_note(files):
        problem = "this change brought a note from another store, and only this store's part is undone"
        warn("half-of-a-move", f"{problem}. To have the note back, undo the move there too, or undo this undo.")
    extra_folder = checkout_of(store.root) if original.operation == SYNC_DOCS else None
    if original.operation in ("init", "dismiss") and any(file.path in (INSTRUCTION_FILE, STORE_FILE) for file in files):
        extra_folder = store.root
    store.is_write_requested = True  # the change was the user's own
    return write(store, "undo", plan, dry_run=dry_run, allow_secret=True, extra_folder=extra_folder), chosen[0]


def _undo_in_each_store(change: JointChange, *, dry_run: bool) -> Committed:
    """Undo a sync, or a move between stores. A note is restored before it is removed, so a crash loses nothing."""
    parts = [part for part in change.parts if not part.record.undone_by]
    parts.sort(key=lambda part: adds_a_note(part.store.history().files(part.record.number)))
    change_id = new_change_id(parts[0].store.origin())

    def undo_each(*, dry_run: bool) -> list[Committed]:
        done = []
        for store, record in parts:
            store.is_write_requested = True
            plan = partial(_reverse, store=store, record=record)
            done.append(write(store, "undo", plan, dry_run=dry_run, allow_secret=True, change_id=change_id))
        return done

    done = undo_each(dry_run=True)  # so that a refusal comes before anything is written
    return joined(done if dry_run else undo_each(dry_run=False))


def _reverse(tx: Transaction, store: Store, record: ChangeRecord) -> Outcome:
    Reversal(tx, store.history(), record).plan()
    id, _, key = record.note.partition("#^")
    return Outcome(id and note_path(id), "undone", undoes=record.number, entry=key)


@undo.renderer
def _render(result: Undone, request: Arguments, pen: Pen) -> Output:
    what = f"{result.operation} {result.id}".strip()
    yield from render_changes(f"{pen('undid', 'green')} change {result.change}: {pen(what, 'bold')}", result, pen)
