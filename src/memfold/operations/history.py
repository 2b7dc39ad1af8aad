import os
from dataclasses import dataclass
from typing import Annotated

from memfold.errors import MemfoldError
from memfold.markdown.folding import name_key, note_id, stem_of
from memfold.operations.declaration import Argument, NoteName, Result, operation
from memfold.operations.filters import Offset, check_page
from memfold.operations.finding import find_note
from memfold.operations.store import Store
from memfold.storage import patch
from memfold.storage.history import History, Record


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


@operation("read", "memfold history staging-port -k 3")
def history(
    store: Store,
    id: Annotated[str | None, Argument("Only the changes to this note, which may be forgotten.", "ID")] = None,
    *,
    k: Annotated[int, Argument("How many changes.", "N")] = 20,
    offset: Offset = 0,
) -> Changes:
    """List memfold's writes to the store, newest first, each with its diff."""
    check_page(k, offset)
    past = History(store.root, store.user)
    if id is not None:
        store.catalog()
    records = past.records(None if id is None else past.former_paths([place_of(store, past, id)[0]]))
    return Changes(changes=[_past_change(store, past, record) for record in records[offset:][:k]], total=len(records))


def place_of(store: Store, past: History | None, name: NoteName) -> tuple[str, str | None]:
    """The path, and any entry's key, of what is there or, given the `past`, once was."""
    try:
        row = find_note(store, store.own_catalog().tables, name)
        return row.path, row.part
    except MemfoldError as error:
        if not past:
            raise
        # Its title is gone with it, but its file was most likely named for that.
        asked = name_key(note_id(os.fspath(name)))
        notes = {record.note for record in past.records()}
        gone = {
            note
            for note in notes
            if asked in (name_key(note), name_key(stem_of(note)), name_key(note.partition("#^")[2]))
        }
        gone = gone or {
            note for note in notes if name_key(note).endswith(f" {asked}") and not store.source.scope.read(f"{note}.md")
        }
        if error.code == "not-found" and len(gone) != 1:
            raise MemfoldError(error.code, f"{error} If it was forgotten, `history` gives its id.") from None
        if error.code not in ("not-found", "moved") or len(gone) != 1:
            raise
        id, _, key = gone.pop().partition("#^")
        return f"{id}.md", key or None


def _past_change(store: Store, past: History, record: Record) -> PastChange:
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
