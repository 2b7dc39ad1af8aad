from dataclasses import dataclass
from typing import Annotated

from memfold.notes.past import find_past_or_present, namesakes_of
from memfold.notices import some_of, warn
from memfold.storage import patch
from memfold.storage.history import ChangeRecord, History
from memfold.storage.lineage import Lineage
from memfold.store.call import Call
from memfold.store.command import Argument, Result, command
from memfold.store.filters import Offset, check_page
from memfold.store.store import Store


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


@command("read", "memfold history staging-port -k 3")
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
