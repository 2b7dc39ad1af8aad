from typing import Annotated

from memfold.errors import MemfoldError
from memfold.layout.planner import Planner
from memfold.markdown.names import name_key, stem_of
from memfold.markdown.note import Note, editable_text
from memfold.notes.forget import remove_mentions
from memfold.notes.past import find_for_purge, only_elsewhere
from memfold.notices import some_of, warn
from memfold.secrets import secrets_in
from memfold.storage.history import PURGE
from memfold.storage.lineage import Lineage
from memfold.storage.purge.copies import Target, require_erasable, require_writable_notices
from memfold.storage.purge.erasure import EntryVersions
from memfold.storage.purge.mentions import Mentions
from memfold.store.command import Argument, DryRun, IfHash, NoteName, Reason, operation
from memfold.store.finding import find_note
from memfold.store.store import Store
from memfold.store.transaction import Outcome
from memfold.store.writing import Written, require_hash, require_own, write


@operation("write", 'memfold forget staging-port --reason "staging was shut down"')
def forget(
    store: Store,
    id: NoteName,
    *,
    purge: Annotated[bool, Argument("For a secret: also erase its log entries, history and catalogs.")] = False,
    if_hash: IfHash = None,
    reason: Reason = None,
    dry_run: DryRun = False,
) -> Written:
    """Delete a note and its index lines, or archive it where the layout does.

    `undo` brings it back, unless it was purged.
    """

    def plan(planner: Planner) -> Outcome:
        lineage = Lineage(store.history()) if purge else None
        if lineage:
            require_writable_notices(store.replica_folder)
            try:
                target = find_for_purge(store, lineage, id)
            except MemfoldError as error:
                if error.code != "not-found" or if_hash or not (unknown := only_elsewhere(store, id)):
                    raise
                return _request_purge(planner, lineage, unknown)
        else:
            row = find_note(store, planner.tables, id)
            target = Target(row.path, row.part)
        require_own(planner, target.path)
        if if_hash is not None:
            require_hash(planner, planner.change.note(target.path), if_hash)
        outcome = _purge(planner, lineage, target) if lineage else _forget(planner, target, reason or "forgotten")
        is_gone = not target.key and not planner.change.exists(outcome.path)
        if is_gone and (linking := _still_linking(planner, target.path)):
            warn(f"links to `{stem_of(target.path)}` remain in {some_of(linking)}.")
        if purge and not dry_run and (store.is_served or store.is_set_up_for_replicas):
            store.replica_folder.create()
        return outcome

    report = write(store, PURGE if purge else "forget", plan, dry_run=dry_run, allow_secret=purge).report
    if purge:
        warn("a purge cannot be undone. Git, backups and sync tools keep their own copies, so revoke the secret too.")
    return Written(**report)


def _forget(planner: Planner, target: Target, reason: str) -> Outcome:
    if target.key:
        return planner.forget_entry(_file_of_entries(planner, target.path), target.key, reason)
    note = planner.change.note(target.path)
    outcome = planner.forget(note, reason)
    logs = [edit.path for edit in planner.change.edits if planner.reading.is_log(edit.path)]
    if secrets_in(note.text):
        warn("it held a secret, which stays in the history. Erase that with `forget --purge`, and revoke it.")
    elif logs and outcome.action == "deleted":
        warn(f"{some_of(logs)} is append-only, and keeps the note's title. `forget --purge` erases that too.")
    return outcome


def _purge(planner: Planner, lineage: Lineage, target: Target) -> Outcome:
    """A note that was already forgotten is still in the history, and can still be purged."""
    require_erasable(lineage.history)
    if target.key:
        versions = EntryVersions(target.path, target.key)
        versions.follow(lineage, target.change)
        together = (lineage.history.files(record.number) for record in lineage.history.records([target.path]))
        touched = {file.path for files in together for file in files}
        note = _file_of_entries(planner, target.path)
        is_another = target.change is not None and planner.tables.entry(target.path, target.key)
        planner.purge_entry(note, None if is_another else target.key, versions.texts, touched)
    else:
        parts = target.parts_in(lineage, planner.change.read(target.path) or b"")
        if target.change is None or not planner.change.exists(target.path):  # else another note has its path now
            planner.purge(target.path)
        remove_mentions(planner, Mentions(lineage, parts, target.path))
    return Outcome(target.path, "purged", undoes=target.change, entry=target.key)


def _request_purge(planner: Planner, lineage: Lineage, target: Target) -> Outcome:
    """Change no file, and leave only a notice for the replica whose history may have the note."""
    require_own(planner, target.path)
    require_erasable(lineage.history)
    cause = f"`{target.id}` is not in the store, or in this replica's history"
    warn(f"{cause}. Any other replica that forgot a note with exactly this id erases it. Check the spelling.")
    return Outcome(target.path, "requested", entry=target.key)


def _file_of_entries(planner: Planner, path: str) -> Note:
    return Note(path, editable_text(path, planner.change.read(path) or b"").encode())


def _still_linking(planner: Planner, path: str) -> list[str]:
    name = name_key(stem_of(path))
    indexes = filter(planner.reading.is_index, planner.tables.reserved())
    paths = [*(row.path for row in planner.tables.linking_to(name)), *indexes]
    others = (Note(other, planner.change.read(other) or b"") for other in paths)
    return [other.id for other in others if any(name_key(stem_of(link.target)) == name for link in other.links)]
