"""The `history` command."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from memfold.notes.lookup import Named, locate_note
from memfold.notes.past import find_past_or_present, namesakes_of
from memfold.notes.past_moves import copies_in_other_stores
from memfold.notices import collecting_warnings, counted, some_of, warn
from memfold.storage import patch
from memfold.storage.history import History
from memfold.storage.lineage import Lineage
from memfold.store.command import Argument, Arguments, Result, Tool, command
from memfold.store.filters import Offset, check_page
from memfold.store.joint_history import JointChange, JointHistory, adds_a_note
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.terminal import Output, Pen, render_diff, scope_labels

_MAX_DIFF_LINES = 14


@dataclass(kw_only=True)
class PastChange:
    """`change` is the number that `undo` takes, and `id` the note that it was about. `time` is UTC."""

    change: int
    time: str
    operation: str
    id: str | None
    changed: list[str]
    diff: str
    undoes: int | None
    undone_by: int | None
    scope: str | None


@dataclass(kw_only=True)
class Changes(Result):
    changes: list[PastChange]
    total: int


@command("read", "memfold history staging-port -k 3", tool=Tool(paged=("changes",)))
def history(
    call: Call,
    id: Annotated[str | None, Argument("Only the changes to this note, which may be forgotten.", "ID")] = None,
    *,
    k: Annotated[int, Argument("How many changes.", "N")] = 20,
    offset: Offset = 0,
) -> Changes:
    """List memfold's writes to all scopes, newest first, each with its diff."""
    check_page(k, offset)
    past = call.session.history()
    changes = past.changes
    if id is not None:
        found = locate_note(call, id, "history")
        own = _changes_to(found)
        with collecting_warnings():  # they are worded for a purge
            for copy in copies_in_other_stores(call, found):
                own |= _changes_to(copy)
        changes = [each for each in changes if any((part.store, part.record.number) in own for part in each.parts)]
    page = changes[offset:][:k]
    histories = {store: store.history() for store in {part.store for change in page for part in change.parts}}
    return Changes(changes=[_described(call, past, histories, change) for change in page], total=len(changes))


def _changes_to(found: Named) -> set[tuple[Store, int]]:
    store, name = found
    store.catalog()
    lineage = Lineage(store.history())
    target = find_past_or_present(store, lineage, name)
    notes = target.notes_in(lineage, store.source.scope.read(target.path) or b"")
    if earlier := [f"`{lineage.reference_to(note)}`" for note in namesakes_of(lineage, target.path, notes)]:
        warn("earlier-namesake", f"another note had this id before, and has a history of its own: {some_of(earlier)}.")
    return {(store, state.change) for note in notes for state in note.states}


def _described(call: Call, past: JointHistory, histories: Mapping[Store, History], change: JointChange) -> PastChange:
    by_part = {part.store: histories[part.store].files(part.record.number) for part in change.parts}
    # A move between stores is shown as a change to the store that the note went to.
    parts = sorted(change.parts, key=lambda part: not adds_a_note(by_part[part.store]))
    store, record = parts[0]
    files = [(part.store, file) for part in parts for file in by_part[part.store]]
    return PastChange(
        change=change.number,
        time=record.time,
        operation=record.operation,
        id=call.stores.id_in(store, record.note) or None,
        changed=[each.path_of(file.path) for each, file in files],
        diff=patch.render(
            [patch.FileDiff(f.path, bool(f.before), bool(f.after), f.moved_from, f.hunks) for _, f in files]
        ),
        undoes=past.number_of(store, record.undoes),
        undone_by=past.number_of(store, record.undone_by),
        scope=store.scope,
    )


@history.renderer
def _render(result: Changes, request: Arguments, pen: Pen) -> Output:
    labels = scope_labels([past.scope for past in result.changes])
    for past in result.changes:
        what = " ".join(filter(None, [past.operation, f"of {past.undoes}:" * bool(past.undoes), past.id]))
        what = labels[past.scope] + what
        undone = pen(f"  (undone by {past.undone_by})", "dim") if past.undone_by else ""
        yield f"{pen(str(past.change), 'cyan')}  {pen(past.time, 'dim')}  {pen(what, 'bold')}{undone}"
        diff = [*render_diff(past.diff, pen)]
        shown = diff if len(result.changes) == 1 else diff[:_MAX_DIFF_LINES]
        yield from (f"    {line}" for line in shown)
        if len(shown) < len(diff):
            yield pen(f"    and {counted(len(diff) - len(shown), 'more line')}; -k 1 shows all of a change", "dim")
    reached = request.get("offset", 0) + len(result.changes)
    yield pen(counted(result.total, "change") + (f"; more with --offset {reached}" * (reached < result.total)), "dim")
