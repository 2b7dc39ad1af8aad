"""Run a write: plan it with the store locked, check it, and then commit it or show its diff."""

import os
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypedDict

from memfold.errors import MemfoldError
from memfold.markdown.conflicts import require_conflicts_kept
from memfold.markdown.names import is_markdown
from memfold.markdown.note import Note
from memfold.markdown.text import readable_text
from memfold.notices import warn
from memfold.records import record
from memfold.secrets import redacted
from memfold.storage import disk, patch
from memfold.storage.change import Change
from memfold.storage.commit import ChangeInfo, ConflictError, commit, write_lock
from memfold.storage.exclusions import TO_INCLUDE, Exclusions
from memfold.storage.history import PURGE, SYNC, new_change_id
from memfold.storage.scope import area_of
from memfold.store.command import Arguments, WriteResult
from memfold.store.discovery import PROJECT, layout_named
from memfold.store.secret_guard import refuse_new_secrets
from memfold.store.store import Store
from memfold.store.store_set import StoreSet
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView
from memfold.terminal import Output, Pen, render_diff, with_tilde

_ATTEMPTS = 3
_MAX_PRINTED = 20
# The only command that writes to the checkout outside its store. Its undo may write there too.
SYNC_DOCS = "sync-docs"
# These restore what a store already had, or keep their private files out of git themselves.
_MAY_BRING_PRIVATE_TEXT = (PURGE, SYNC, "undo", "capture")
# `init` adds to this file on request, even in a layout that otherwise leaves the store's root alone.
INSTRUCTION_FILE = "CLAUDE.md"


@record
class Written(WriteResult):
    id: str
    path: str
    action: str
    scope: str | None = None


@record
class MaybeWritten(WriteResult):
    """The result of a command that either reads or writes. Where it only read, `action` is None or "found"."""

    id: str | None = None
    path: str | None = None
    action: str | None = None
    scope: str | None = None


class ChangeFields(TypedDict):
    changed: list[str]
    dry_run: bool
    diff: str | None


class WrittenFields(ChangeFields):
    id: str
    path: str
    action: str
    scope: str | None


class Committed(NamedTuple):
    """What a write did or, after a dry run, would do. Paths are absolute."""

    store: Store
    outcome: Outcome
    path: str
    changed: list[str]
    # Only after a dry run.
    diff: str | None

    @property
    def change_fields(self) -> ChangeFields:
        """The fields of a `WriteResult`."""
        return {"changed": self.changed, "dry_run": self.diff is not None, "diff": self.diff}

    @property
    def fields(self) -> WrittenFields:
        """The fields of a `Written`."""
        id, action = self.outcome.id, self.outcome.action
        return {"id": id, "path": self.path, "action": action, "scope": self.store.scope, **self.change_fields}

    def fields_among(self, stores: StoreSet) -> WrittenFields:
        """Return `fields`, with an id that means this note alone among these stores."""
        return {**self.fields, "id": stores.id_in(self.store, self.outcome.id)}


def joined(parts: Sequence[Committed]) -> Committed:
    """Report writes to several stores as one, which is about the first one's note."""
    diff = None if parts[0].diff is None else "".join(each.diff or "" for each in parts)
    return parts[0]._replace(changed=[path for each in parts for path in each.changed], diff=diff)


# A function, since it is called again if another program saves a file in the meantime.
Plan = Callable[[Transaction], Outcome]


def require_layout(store: Store, layout: str, command: str) -> Store:
    """Return the store, if it has the layout that a command is for."""
    if not isinstance(store.layout, type(layout_named(layout))):
        message = f"`{command}` is for the {layout} layout, and {store.root} is {store.layout.name}."
        raise MemfoldError(
            "other-layout", f"{message} Name another with --store, or run `memfold init --layout {layout}`."
        )
    return store


def _areas(store: Store, extra_folder: Path | None) -> list[Path]:
    return list(dict.fromkeys([*store.areas, extra_folder])) if extra_folder else store.areas


def _run_plan(store: Store, plan: Plan, extra_folder: Path | None) -> tuple[Outcome, Transaction]:
    tx = store.transaction(extra_folder)
    outcome = plan(tx)
    for edit in tx.change.edits:
        if (extra_folder, edit.path) != (store.root, INSTRUCTION_FILE):
            require_changeable(tx, edit.path)
    _warn_if_unsearched(tx)
    for path in (edit.path for edit in tx.change.edits if edit.content is None):
        if tx.planner.is_read_by_name(path):
            warn("core-page-removed", f"the folder's own tool reads {path} by that name, and will no longer find it.")
    return outcome, tx


def _warn_if_unsearched(tx: Transaction) -> None:
    exclusions = Exclusions(tx.scope)
    made = (edit.path for edit in tx.change.edits if not edit.expected and is_markdown(edit.path))
    if path := next(filter(exclusions.cause, made), None):
        warn(
            "ignored",
            f"{path} is left out by {exclusions.cause(path)}, so `memfold recall` will not find it. {TO_INCLUDE}",
        )


def checksum_of_notes(view: StoreView, paths: Iterable[str]) -> int:
    """Return a checksum of the notes' paths among these, which is 0 if there are none."""
    notes = (path for path in paths if is_markdown(path) and not view.reading.is_reserved(path))
    return sum(zlib.crc32(path.encode()) + 1 for path in notes)


def _checked(plan: Plan, command: str, tx: Transaction, *, allow_secret: bool) -> Outcome:
    """Run a plan, and refuse edits that touch a git conflict, give a team private text or add a secret."""
    outcome = plan(tx)
    if command not in (PURGE, SYNC, "undo"):
        _refuse_edits_in_conflicts(tx, command)
    if tx.location.scope == PROJECT and command not in _MAY_BRING_PRIVATE_TEXT:
        _refuse_private_text_for_team(tx)
    if not allow_secret:
        # A change that is not about one note has to say which file it means.
        refuse_new_secrets(tx.change, names_new_files=not outcome.path)
    return outcome


def _refuse_edits_in_conflicts(tx: Transaction, command: str) -> None:
    for edit in tx.change.edits:
        if is_markdown(edit.path) and isinstance(edit.content, bytes) and (edit.expected or edit.moved_from):
            old = readable_text(tx.change.original(edit.moved_from or edit.path, limited=False) or b"")
            # memfold itself picks the lines to change in a shared file, and must not take a marker with them.
            may_resolve = command == "edit" or not edit.shared
            new, is_repairable = readable_text(edit.content), tx.reading.is_reserved(edit.path)
            require_conflicts_kept(edit.path, old, new, may_resolve=may_resolve, is_repairable=is_repairable)


def _refuse_private_text_for_team(tx: Transaction) -> None:
    from memfold.store.scopes import is_read_by_team

    if is_read_by_team(tx.location):
        from memfold.store.team_guard import refuse_new_private_text

        refuse_new_private_text(tx)


def require_changeable(view: StoreView, path: str) -> None:
    if not view.planner.may_change(path):
        message = f"{path} is read-only in this layout. {view.planner.read_only_advice}"
        raise MemfoldError("outside-store", message)


def write(
    store: Store,
    command: str,
    plan: Plan,
    *,
    dry_run: bool,
    allow_secret: bool = False,
    extra_folder: Path | None = None,
    change_id: str | None = None,
) -> Committed:
    """Plan a change with the store locked, check it, and commit it.

    allow_secret: for a command that only rearranges the store's own text, or has redacted what it brings.
    extra_folder: one more folder that the change may touch.
    change_id: the id to record, for the parts of one change to several stores.
    """
    _require_allowed(store, command)
    plan = partial(_checked, plan, command, allow_secret=allow_secret)
    if dry_run:
        outcome, tx = _run_plan(store, plan, extra_folder)
        change, areas = tx.change, _areas(store, extra_folder)
        for edit in change.edits:  # refused as the commit would refuse it
            area_of(change.scope.locate(edit.path), areas)
        return _committed(store, outcome, change, _diff(change))
    store.exists()  # refuses a named store that has been removed, and updates `existed`
    made = [folder for folder in (store.areas[0], *store.areas[0].parents) if not folder.exists()]
    if not made and not store.own_catalog().is_built:
        store.catalog_for_writing()  # a first index is slow, and need not keep other writers waiting
    is_new = not store.existed or (store.location.way == "found" and not os.listdir(store.root))
    try:
        store.areas[0].mkdir(parents=True, exist_ok=True)
        outcome, change = _commit(store, command, plan, extra_folder, change_id)
    except MemfoldError:
        for folder in made:
            disk.remove_if_empty(folder)
        store.existed &= not made
        raise
    if change.edits:
        if is_new and command != "undo":
            _record_if_created(store)
        store.index([edit.path for edit in change.edits])
    return _committed(store, outcome, change, None)


def _require_allowed(store: Store, command: str) -> None:
    if not (store.is_write_requested or store.is_trusted):
        from memfold.store.trust import untrusted_error

        takes_scope = store.scope and command in ("remember", "edit", "forget", "merge", PURGE)
        raise untrusted_error(store.root, "pass --scope project" if takes_scope else "name the store with --store")
    if store.layout.is_personal:
        from memfold.storage.cloud_sync import require_personal

        require_personal(store.root, store.settings)


def _record_if_created(store: Store) -> None:
    """Record a store whose folder was missing or empty, unless git tracks files in it, which may be anyone's."""
    if not store.location.is_default:
        from memfold.store.trust import is_tracked

        if not is_tracked(store.root):
            record_as_own(store)


def record_as_own(store: Store) -> None:
    """Record that the user made or adopted this store."""
    from memfold.store.trust import record_own

    try:
        record_own(store.root)
    except OSError as error:
        problem = f"it could not be recorded that {store.root} is yours ({error})"
        warn("not-recorded", f"{problem}. If you commit it, run `memfold trust` in its project.")


def _commit(
    store: Store, command: str, plan: Plan, extra_folder: Path | None, change_id: str | None
) -> tuple[Outcome, Change]:
    history, areas = store.history(for_writing=True), _areas(store, extra_folder)

    def attempt() -> tuple[Outcome, Change]:
        outcome, tx = _run_plan(store, plan, extra_folder)
        about = ChangeInfo(change_id or new_change_id(store.origin()), command, outcome.id, outcome.undoes)
        made = [edit.path for edit in tx.change.edits if not edit.expected]
        if command == "init" or tx.reading.index_name in made:
            about = about._replace(earlier_notes=checksum_of_notes(tx, tx.sweep.files))
        if command == PURGE:
            store.close()  # Windows deletes no catalog that is open
        commit(tx.change, areas, history, about)
        return outcome, tx.change

    with write_lock(areas, history, makes_areas=store.location.belongs_to_a_user):  # the user may be erased meanwhile
        for _ in range(_ATTEMPTS - 1):
            with suppress(ConflictError):  # an editor saved in between: plan again, on what it saved
                return attempt()
        return attempt()


def _committed(store: Store, outcome: Outcome, change: Change, diff: str | None) -> Committed:
    return Committed(
        store, outcome, store.path_of(outcome.path), [store.path_of(edit.path) for edit in change.edits], diff
    )


def _diff(change: Change) -> str:
    files = []
    for edit in change.edits:
        before = change.original(edit.path, limited=False) if edit.expected else None
        hunks = patch.hunks_between(before, change.read(edit.path))
        files.append(patch.FileDiff(edit.path, before is not None, edit.content is not None, edit.moved_from, hunks))
    return redacted(patch.render(files))


def require_hash(view: StoreView, note: Note, expected: str | None) -> None:
    if expected is not None and expected.strip().lower() != view.planner.hash_of(note):
        message = f"`{note.id}` has changed since that hash was taken. Run `memfold show` again, and redo the edit."
        raise MemfoldError("stale-hash", message)


def render_changes(headline: str, result: WriteResult, pen: Pen) -> Output:
    yield from render_diff(result.diff or "", pen)
    yield f"dry run, nothing written: {headline}" if result.dry_run else headline
    yield from (pen(f"  {with_tilde(path)}", "dim") for path in result.changed[:_MAX_PRINTED])
    if result.changed[_MAX_PRINTED:]:
        yield pen(f"  and {len(result.changed) - _MAX_PRINTED:,} more", "dim")


def render_written(result: Written | MaybeWritten, request: Arguments, pen: Pen) -> Output:
    """Print what was done to which note. This is the renderer of a command that declares none."""
    if result.action:
        yield from render_changes(f"{pen(result.action, 'green')} {pen(result.id or '', 'bold')}", result, pen)
        yield from render_sharing(result, request, pen)


def render_sharing(result: Written | MaybeWritten, request: Arguments, pen: Pen) -> Output:
    """Say how a write that asked for the project scope reaches anyone else, since `sync` does not carry it."""
    if request.get("scope") and result.scope == PROJECT and result.changed and not result.dry_run:
        yield pen("Your team and your other machines get this once you commit and push it.", "dim")
