"""What every writing operation shares: plan under the lock, then commit, or show the diff."""

import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar, cast

from memfold.errors import MemfoldError
from memfold.layout.planner import Planner
from memfold.markdown.conflicts import require_conflicts_kept
from memfold.markdown.names import is_markdown
from memfold.markdown.note import Note
from memfold.markdown.text import readable_text
from memfold.secrets import redacted
from memfold.storage import disk, patch
from memfold.storage.change import Change
from memfold.storage.commit import About, commit, writing
from memfold.storage.history import PURGE
from memfold.storage.journal import ConflictError
from memfold.storage.locks import area_of
from memfold.store.command import WriteResult
from memfold.store.discovery import layouts
from memfold.store.planning import planner_for
from memfold.store.secret_guard import refuse_new_secrets
from memfold.store.store import Store
from memfold.store.transaction import Outcome

_ATTEMPTS = 3
# The one operation that writes in the checkout, beyond its store. Only its undo may go there too.
SYNC_DOCS = "sync-docs"


@dataclass(kw_only=True)
class Written(WriteResult):
    id: str
    path: str
    action: str


@dataclass(kw_only=True)
class MaybeWritten(WriteResult):
    """The result of a verb that either reads or writes. Where it only read, `action` is None or "found"."""

    id: str | None = None
    path: str | None = None
    action: str | None = None


class Done(NamedTuple):
    outcome: Outcome
    # The fields of a `Written`.
    report: dict[str, Any]


Plan = Callable[[Planner], Outcome]
Kind = TypeVar("Kind", bound=Planner)


@dataclass
class OwnVerb(Generic[Kind]):
    """A verb that only one layout's planner can plan."""

    store: Store
    name: str

    def planner(self) -> Kind:
        return cast("Kind", planner_for(self.store, reading=True))

    def write(self, plan: Callable[[Kind], Outcome], *, dry_run: bool, allow_secret: bool = False) -> dict[str, Any]:
        return write(self.store, self.name, cast("Plan", plan), dry_run=dry_run, allow_secret=allow_secret).report


def own_verb(store: Store, name: str, kind: type[Kind]) -> OwnVerb[Kind]:
    if not issubclass(store.location.layout.planner(), kind):
        wanted = " or ".join(each.name for each in layouts().values() if issubclass(each.planner(), kind))
        message = f"`{name}` is for the {wanted} layout, and {store.root} is {store.location.layout.name}."
        raise MemfoldError("other-layout", f"{message} Name another with --store, or run `init --layout {wanted}`.")
    return OwnVerb(store, name)


def _areas(store: Store, beyond: Path | None) -> list[Path]:
    return list(dict.fromkeys([*store.areas, beyond])) if beyond else store.areas


def _planned(store: Store, plan: Plan, beyond: Path | None) -> tuple[Outcome, Planner]:
    planner = planner_for(store, beyond=beyond)
    outcome = plan(planner)
    for edit in planner.change.edits:
        require_own(planner, edit.path)
    return outcome, planner


def checksum_of_notes(planner: Planner, paths: Iterable[str]) -> int:
    """Return a number that stands for the notes among these paths, and is 0 if there are none."""
    notes = (path for path in paths if is_markdown(path) and not planner.reading.is_reserved(path))
    return sum(zlib.crc32(path.encode()) + 1 for path in notes)


def _outside_conflicts(plan: Plan, operation: str, planner: Planner) -> Outcome:
    outcome, change = plan(planner), planner.change
    for edit in change.edits:
        if is_markdown(edit.path) and isinstance(edit.content, bytes) and (edit.expected or edit.moved_from):
            old = readable_text(change.original(edit.moved_from or edit.path, limited=False) or b"")
            # memfold itself picks the lines to change in a shared file, and must not take a marker with them.
            may_resolve = operation == "edit" or not edit.shared
            require_conflicts_kept(edit.path, old, readable_text(edit.content), may_resolve=may_resolve)
    return outcome


def _without_secrets(plan: Plan, planner: Planner) -> Outcome:
    outcome = plan(planner)
    # A change that is not about one note has to say which file it means.
    refuse_new_secrets(planner.change, names_new_files=not outcome.path)
    return outcome


def require_own(planner: Planner, path: str) -> None:
    if not planner.may_change(path):
        message = f"{path} is yours: this layout reads it, and never writes it. Change it with an editor."
        raise MemfoldError("outside-store", message)


def write(
    store: Store, operation: str, plan: Plan, *, dry_run: bool, allow_secret: bool = False, beyond: Path | None = None
) -> Done:
    """`beyond` is one more folder that this change may touch.

    An operation that only rearranges the store's own text, or has redacted what it brings, passes `allow_secret`.
    """
    if store.location.layout.is_personal:
        from memfold.storage.synced import require_personal

        require_personal(store.root, store.settings)
    if operation not in (PURGE, "undo"):
        plan = partial(_outside_conflicts, plan, operation)
    if not allow_secret:
        plan = partial(_without_secrets, plan)
    if dry_run:
        outcome, planner = _planned(store, plan, beyond)
        change, areas = planner.change, _areas(store, beyond)
        for edit in change.edits:  # refused as the commit would refuse it
            area_of(change.scope.locate(edit.path), areas)
        return _done(store, outcome, change, _diff(change))
    store.exists()
    made = [folder for folder in (store.areas[0], *store.areas[0].parents) if not folder.exists()]
    if not made and not store.own_catalog().is_built:
        store.catalog(for_writing=True)  # a first index is slow, and need not keep other writers waiting
    try:
        store.areas[0].mkdir(parents=True, exist_ok=True)
        outcome, change = _commit(store, operation, plan, beyond)
    except MemfoldError:
        for folder in made:
            disk.remove_if_empty(folder)
        store.existed &= not made
        raise
    if change.edits:
        store.index([edit.path for edit in change.edits])
    return _done(store, outcome, change, None)


def _commit(store: Store, operation: str, plan: Plan, beyond: Path | None) -> tuple[Outcome, Change]:
    history, areas = store.history(for_writing=True), _areas(store, beyond)

    def attempt() -> tuple[Outcome, Change]:
        outcome, planner = _planned(store, plan, beyond)
        about = About(operation, outcome.id, outcome.undoes)
        made = [edit.path for edit in planner.change.edits if not edit.expected]
        if operation == "init" or planner.reading.index_name in made:
            about = about._replace(earlier_notes=checksum_of_notes(planner, planner.sweep.files))
        if operation == PURGE:
            store.close()  # Windows deletes no catalog that is open
        commit(planner.change, areas, history, about)
        return outcome, planner.change

    with writing(areas, history):
        for _ in range(_ATTEMPTS - 1):
            with suppress(ConflictError):  # an editor saved in between: plan again, on what it saved
                return attempt()
        return attempt()


def _done(store: Store, outcome: Outcome, change: Change, diff: str | None) -> Done:
    report = {"id": outcome.id, "path": store.path_of(outcome.path), "action": outcome.action}
    changed = [store.path_of(edit.path) for edit in change.edits]
    return Done(outcome, {**report, "changed": changed, "dry_run": diff is not None, "diff": diff})


def _diff(change: Change) -> str:
    files = []
    for edit in change.edits:
        before = change.original(edit.path, limited=False) if edit.expected else None
        hunks = patch.hunks_between(before, change.read(edit.path))
        files.append(patch.FileDiff(edit.path, before is not None, edit.content is not None, edit.moved_from, hunks))
    return redacted(patch.render(files))


def require_hash(planner: Planner, note: Note, expected: str | None) -> None:
    if expected is not None and expected.strip().lower() != planner.hash_of(note):
        message = f"`{note.id}` has changed since that hash was taken. Run `show` again, and redo the edit."
        raise MemfoldError("stale-hash", message)
