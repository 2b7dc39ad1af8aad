"""What every writing operation shares: plan under the lock, then commit, or show the diff."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from memfold.errors import MemfoldError
from memfold.layouts.outcome import Outcome
from memfold.layouts.planner import Planner
from memfold.markdown.folding import note_id
from memfold.markdown.note import Note
from memfold.operations.declaration import Result
from memfold.operations.store import Store
from memfold.storage import disk, patch
from memfold.storage.areas import area_of
from memfold.storage.change import Change, hash_of
from memfold.storage.commit import PURGE, commit, writing
from memfold.storage.history import History
from memfold.storage.journal import ConflictError

_ATTEMPTS = 3


@dataclass(kw_only=True)
class Written(Result):
    """`changed` holds absolute paths. After a dry run they are what would change, and `diff` shows how."""

    id: str
    path: str
    action: str
    changed: list[str] = field(default_factory=list)
    dry_run: bool = False
    diff: str | None = None


class Done(NamedTuple):
    outcome: Outcome
    # The fields of a `Written`.
    report: dict[str, Any]


Plan = Callable[[Planner], Outcome]


def planner_for(store: Store, *, reading: bool = False) -> Planner:
    layout = store.location.layout
    tables = store.catalog(for_writing=not reading).tables
    return layout.planner()(Change(store.source.scope), layout.reading, tables, store.settings.options)


def write(store: Store, operation: str, plan: Plan, *, dry_run: bool) -> Done:
    if dry_run:
        planner = planner_for(store)
        outcome = plan(planner)
        for edit in planner.change.edits:
            area_of(planner.change.scope.locate(edit.path), store.areas)
        return _done(store, outcome, planner.change, _diff(planner.change))
    made = [] if store.exists() else [folder for folder in (store.root, *store.root.parents) if not folder.exists()]
    if not made and not store.own_catalog().is_built:
        store.catalog(for_writing=True)  # a first index is slow, and need not keep other writers waiting
    try:
        store.root.mkdir(parents=True, exist_ok=True)
        outcome, change = _commit(store, operation, plan)
    except MemfoldError:
        for folder in made:
            disk.remove_if_empty(folder)
        raise
    if change.edits:
        store.own_catalog().catch_up(store.source, [edit.path for edit in change.edits])
    return _done(store, outcome, change, None)


def _commit(store: Store, operation: str, plan: Plan) -> tuple[Outcome, Change]:
    history = History(store.root, store.user)

    def attempt() -> tuple[Outcome, Change]:
        planner = planner_for(store)
        outcome = plan(planner)
        if operation == PURGE:
            store.close()  # Windows deletes no catalog that is open
        commit(planner.change, store.areas, history, operation, note_id(outcome.path), outcome.undoes)
        return outcome, planner.change

    with writing(store.areas, history):
        for _ in range(_ATTEMPTS - 1):
            with suppress(ConflictError):  # an editor saved in between: plan again, on what it saved
                return attempt()
        return attempt()


def _done(store: Store, outcome: Outcome, change: Change, diff: str | None) -> Done:
    report = {"id": note_id(outcome.path), "path": str(store.root / outcome.path), "action": outcome.action}
    changed = [str(store.root / edit.path) for edit in change.edits]
    return Done(outcome, {**report, "changed": changed, "dry_run": diff is not None, "diff": diff})


def _diff(change: Change) -> str:
    files = []
    for edit in change.edits:
        before = change.original(edit.path, limited=False) if edit.expected else None
        hunks = patch.hunks_between(before, change.read(edit.path))
        files.append(patch.FileDiff(edit.path, before is not None, edit.content is not None, edit.moved_from, hunks))
    return patch.render(files)


def require_hash(note: Note, expected: str | None) -> None:
    if expected is not None and expected.strip().lower() != hash_of(note.data):
        message = f"`{note.id}` has changed since that hash was taken. Run `show` again, and redo the edit."
        raise MemfoldError("stale-hash", message)
