"""The `forget` command."""

import re
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated

from memfold.conversations.purge import forget_turn, index_latest_turns, keep_from_returning, warn_of_logs_holding
from memfold.conversations.settings import turn_ids_in
from memfold.errors import MemfoldError
from memfold.markdown.entries import entries_of
from memfold.markdown.kept_versions import originals_of
from memfold.markdown.names import name_key, stem_of
from memfold.markdown.note import Note, editable_text
from memfold.markdown.text import readable_text
from memfold.notes.forget import remove_mentions
from memfold.notes.lookup import Named, locate_note
from memfold.notes.past import find_for_purge, target_on_other_replica
from memfold.notes.past_moves import copies_in_other_stores
from memfold.notes.verbs import verbs_of
from memfold.notices import collecting_warnings, some_of, warn
from memfold.secrets import secrets_in
from memfold.storage.history import PURGE, History
from memfold.storage.lineage import Lineage
from memfold.storage.purge.copies import Target, require_erasable, require_writable_notices
from memfold.storage.purge.erasure import EntryVersions
from memfold.storage.purge.mentions import Mentions
from memfold.store.audience import is_for_a_model
from memfold.store.command import Argument, DryRun, IfHash, NoteName, NoteScope, Permission, Reason, Tool, command
from memfold.store.note_lookup import find_note
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView
from memfold.store.writes import Committed, Written, joined, require_changeable, require_hash, write

if TYPE_CHECKING:
    from memfold.sync.announcement import Announcement


@command(
    "write",
    'memfold forget staging-port --reason "staging was shut down"',
    route="DELETE /notes/{id}",
    tool=Tool(
        "Remove a note that is wrong or no longer of use, or that the user asks you to forget. The user can undo it.",
        {"id": "", "reason": ""},
    ),
)
def forget(
    call: Call,
    id: NoteName,
    *,
    purge: Annotated[
        bool, Argument("For a secret: also erase its log entries, history and catalogs.", needs=Permission.ERASURE)
    ] = False,
    scope: NoteScope = None,
    if_hash: IfHash = None,
    reason: Reason = None,
    dry_run: DryRun = False,
) -> Written:
    """Delete a note and its index lines, or archive it where the layout does.

    `undo` brings it back, unless it was purged. The id of a turn in a past conversation erases that turn, the
    replies to it and the later turns that repeat it from memfold's index for good.
    """
    if turn_ids_in(turn := str(id).strip()) == [turn] and not call.session.is_for_a_user:
        log = forget_turn(call, turn, dry_run=dry_run)
        return Written(id=turn, path=log, action="purged", dry_run=dry_run)
    found = locate_note(call, id, "purge" if purge else "write", scope)
    if purge:
        call.session.close_merged_catalogs()  # Windows deletes no catalog that is open
    remove = partial(_remove, call, purge=purge, reason=reason)
    copies = [*_conflict_copies(found), *copies_in_other_stores(call, found)] if purge else []
    if copies:  # so that a refusal comes before anything is erased
        with collecting_warnings():
            remove(found, if_hash=if_hash, dry_run=True)
            for copy in copies:
                remove(copy, if_hash=None, dry_run=True)
    # The named note goes last, since it is what leads to the others if this is interrupted.
    others = [remove(copy, if_hash=None, dry_run=dry_run) for copy in copies]
    done = remove(found, if_hash=if_hash, dry_run=dry_run)
    if purge:
        warn(
            "purge-is-final",
            "a purge cannot be undone. Git, backups and sync tools keep their own copies, so revoke the secret too.",
        )
    return Written(**joined([done, *others]).fields_among(call.stores))


def _remove(
    call: Call, found: Named, *, purge: bool, if_hash: str | None, reason: str | None, dry_run: bool
) -> Committed:
    store, id = found
    texts: list[str] = []

    def plan(tx: Transaction) -> Outcome:
        lineage = Lineage(store.history()) if purge else None
        if lineage:
            require_writable_notices(store.replica_folder)
            try:
                target = find_for_purge(store, lineage, id)
            except MemfoldError as error:
                if error.code != "not-found" or if_hash or not (unknown := target_on_other_replica(store, id)):
                    raise
                return _request_purge(tx, lineage, unknown)
        else:
            row = find_note(tx, id)
            target = Target(row.path, row.part)
        require_changeable(tx, target.path)
        if if_hash is not None:
            require_hash(tx, tx.change.note(target.path), if_hash)
        texts[:] = _texts_of(tx, lineage or _lineage_if_edited(store.history(), target.path), target)
        outcome = _purge(tx, lineage, target, announcement) if lineage else _forget(tx, target, reason or "forgotten")
        is_gone = not target.key and not tx.change.exists(outcome.path)
        if is_gone and (linking := _still_linking(tx, target.path)):
            warn("links-remain", f"links to `{stem_of(target.path)}` remain in {some_of(linking)}.")
        if purge and not dry_run and (call.caller.is_hosted or store.is_set_up_for_replicas):
            store.replica_folder.create()
        return outcome

    with _announcing(call, store) if purge and not dry_run else nullcontext() as announcement:
        change_id = announcement.change_id if announcement else None
        done = write(
            store, PURGE if purge else "forget", plan, dry_run=dry_run, allow_secret=purge, change_id=change_id
        )
    if texts and not dry_run and not store.location.belongs_to_a_user:  # the machine's conversations are not a user's
        text = "\n\n".join(texts)
        if purge:
            index_latest_turns(call)
        logs = keep_from_returning(text, erases=purge)
        if purge and not call.caller.is_remote:
            warn_of_logs_holding(text, logs, names_them=not is_for_a_model())
    return done


def _lineage_if_edited(history: History, path: str) -> Lineage | None:
    """Return the lineage if the file has earlier versions. Working it out reads the whole history."""
    files = (file for record in history.records([path]) for file in history.files(record.number, path))
    return Lineage(history) if any(file.before for file in files) else None


def _announcing(call: Call, store: Store) -> "AbstractContextManager[Announcement | None]":
    from memfold.sync.announcement import announcing

    return announcing(store, names_remote=not call.caller.is_remote)


def purge_target(store: Store, target: Target, announcement: "Announcement") -> None:
    """Purge what `sync` has found to be purged on another machine."""
    texts: list[str] = []

    def plan(tx: Transaction) -> Outcome:
        lineage = Lineage(store.history())
        texts[:] = _texts_of(tx, lineage, target)
        return _purge(tx, lineage, target, announcement)

    write(store, PURGE, plan, dry_run=False, allow_secret=True, change_id=announcement.change_id)
    text = "\n\n".join(texts)
    warn_of_logs_holding(text, keep_from_returning(text, erases=True), names_them=not is_for_a_model())


def _conflict_copies(found: Named) -> list[Named]:
    """List the second versions that a sync kept of a note or entry."""
    store, name = found
    with suppress(MemfoldError), collecting_warnings():  # the purge itself will report a name that is not found
        id = find_note(view := store.view(), name).id
        return [Named(store, row.id) for row in view.tables.notes() if id in originals_of(row.id)]
    return []


def _texts_of(tx: Transaction, lineage: Lineage | None, target: Target) -> list[str]:
    """Return the text and the source of the note or entry that is removed and, given a lineage, its past."""
    data = tx.change.read(target.path) or b""
    note = Note(target.path, readable_text(data).encode())
    if target.key:
        present = [] if target.change else [each.source for each in entries_of(note) if each.key == target.key]
        versions = EntryVersions(target.path, target.key)
        if lineage:
            versions.follow(lineage, target.change)
        return [*present, *versions.texts]
    texts = [] if target.change else [note.body, note.field("description") or "", note.field("source") or ""]
    past = lineage.text_of(target.notes_in(lineage, data)) if lineage else ""
    # A header's other lines are the same in many notes.
    return [*texts, re.sub(r"(?m)^\s*(?!source:)[a-z_]+:.*$", "", past)]


def _forget(tx: Transaction, target: Target, reason: str) -> Outcome:
    if target.key:
        return verbs_of(tx).forget_entry(_file_of_entries(tx, target.path), target.key, reason)
    note = tx.change.note(target.path)
    outcome = verbs_of(tx).forget(note, reason)
    logs = [edit.path for edit in tx.change.edits if tx.reading.is_log(edit.path)]
    if secrets_in(note.text):
        warn(
            "secret-remains",
            "it held a secret, which stays in the history. Erase that with `memfold forget --purge`, and revoke it.",
        )
    elif logs and outcome.action == "deleted":
        warn(
            "title-remains",
            f"{some_of(logs)} is append-only, and keeps the note's title. `memfold forget --purge` erases that too.",
        )
    return outcome


def _purge(tx: Transaction, lineage: Lineage, target: Target, announcement: "Announcement | None") -> Outcome:
    """Plan a purge. A note that was already forgotten is still in the history, and can be purged from there."""
    require_erasable(lineage.history)
    if target.key:
        versions = EntryVersions(target.path, target.key)
        versions.follow(lineage, target.change)
        together = (lineage.history.files(record.number) for record in lineage.history.records([target.path]))
        touched = {file.path for files in together for file in files}
        note = _file_of_entries(tx, target.path)
        is_another = target.change is not None and tx.tables.entry(target.path, target.key)
        verbs_of(tx).purge_entry(note, None if is_another else target.key, versions.texts, touched)
    else:
        parts = target.notes_in(lineage, tx.change.read(target.path) or b"")
        if target.change is None or not tx.change.exists(target.path):  # else another note has its path now
            verbs_of(tx).purge(target.path)
        remove_mentions(tx, Mentions(lineage, parts, target.path))
    if announcement:
        announcement.record(tx, lineage, target)
    return Outcome(target.path, "purged", undoes=target.change, entry=target.key)


def _request_purge(view: StoreView, lineage: Lineage, target: Target) -> Outcome:
    """Change no file, and leave only a notice for the replica whose history may have the note."""
    require_changeable(view, target.path)
    require_erasable(lineage.history)
    cause = f"`{target.id}` is not in the store, or in this replica's history"
    warn(
        "purge-requested",
        f"{cause}. Any other replica that forgot a note with exactly this id erases it. Check the spelling.",
    )
    return Outcome(target.path, "requested", entry=target.key)


def _file_of_entries(view: StoreView, path: str) -> Note:
    return Note(path, editable_text(path, view.files.read(path) or b"").encode())


def _still_linking(view: StoreView, path: str) -> list[str]:
    names = {
        name_key(stem_of(name)) for name in (path, *(name for name, holder in view.link_names() if holder == path))
    }
    indexes = filter(view.reading.is_index, view.tables.reserved_paths())
    paths = [*sorted({row.path for name in names for row in view.tables.linking_to(name)}), *indexes]
    others = (Note(other, view.files.read(other) or b"", view.reading.syntax) for other in paths)
    return [other.id for other in others if any(name_key(stem_of(link.target)) in names for link in other.links)]
