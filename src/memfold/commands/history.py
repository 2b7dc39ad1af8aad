from dataclasses import dataclass
from typing import Annotated

from memfold.notes.past import find_past_or_present, namesakes_of
from memfold.notices import counted, some_of, warn
from memfold.storage import patch
from memfold.storage.history import ChangeRecord, History
from memfold.storage.lineage import Lineage
from memfold.store.command import Argument, Arguments, Result, Tool, command
from memfold.store.filters import Offset, check_page
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.terminal import Output, Pen, render_diff

_MOST_DIFF_LINES = 14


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
    """List memfold's writes to the store, newest first, each with its diff."""
    check_page(k, offset)
    store = call.store if id is None else call.stores.holding(id)
    past = store.history()
    records = past.records()
    if id is not None:
        changes = _changes_to(store, Lineage(past), id)
        records = [record for record in records if record.number in changes]
    return Changes(changes=[_past_change(store, past, record) for record in records[offset:][:k]], total=len(records))


def _changes_to(store: Store, lineage: Lineage, name: str) -> set[int]:
    store.catalog()
    target = find_past_or_present(store, lineage, name)
    parts = target.notes_in(lineage, store.source.scope.read(target.path) or b"")
    if earlier := [f"`{note.reference}`" for note in namesakes_of(lineage, target.path, parts)]:
        warn("earlier-namesake", f"another note had this id before, and has a history of its own: {some_of(earlier)}.")
    return {state.change for note in parts for state in note.states}


def _past_change(store: Store, past: History, record: ChangeRecord) -> PastChange:
    files = past.files(record.number)
    return PastChange(
        change=record.number,
        time=record.time,
        operation=record.operation,
        id=record.note or None,
        changed=[store.path_of(file.path) for file in files],
        diff=patch.render(
            [patch.FileDiff(f.path, bool(f.before), bool(f.after), f.moved_from, f.hunks) for f in files]
        ),
        undoes=record.undoes,
        undone_by=record.undone_by,
    )


@history.renderer
def _render(result: Changes, request: Arguments, pen: Pen) -> Output:
    for past in result.changes:
        what = " ".join(filter(None, [past.operation, f"of {past.undoes}:" * bool(past.undoes), past.id]))
        undone = pen(f"  (undone by {past.undone_by})", "dim") if past.undone_by else ""
        yield f"{pen(str(past.change), 'cyan')}  {pen(past.time, 'dim')}  {pen(what, 'bold')}{undone}"
        diff = [*render_diff(past.diff, pen)]
        shown = diff if len(result.changes) == 1 else diff[:_MOST_DIFF_LINES]
        yield from (f"    {line}" for line in shown)
        if len(shown) < len(diff):
            yield pen(f"    and {counted(len(diff) - len(shown), 'more line')}; -k 1 shows a change whole", "dim")
    reached = request.get("offset", 0) + len(result.changes)
    yield pen(counted(result.total, "change") + (f"; more with --offset {reached}" * (reached < result.total)), "dim")
