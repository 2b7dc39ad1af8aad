from typing import Annotated

from memfold.layouts.outcome import Outcome
from memfold.layouts.planner import Planner
from memfold.markdown.folding import name_key, stem_of
from memfold.markdown.note import Note, editable_text
from memfold.notices import some_of, warn
from memfold.operations.declaration import Argument, DryRun, IfHash, NoteName, Reason, operation
from memfold.operations.history import place_of
from memfold.operations.store import Store
from memfold.operations.writing import Written, require_hash, require_own, write
from memfold.secrets import secrets_in
from memfold.storage.commit import PURGE
from memfold.storage.history import History
from memfold.storage.purging import names_of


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
        past = History(store.root, store.user)
        # A secret that was already forgotten is still in the history, and can still be purged.
        path, key = place_of(store, past if purge else None, id)
        require_own(planner, path)
        if if_hash is not None:
            require_hash(planner, planner.change.note(path), if_hash)
        if key:
            note = Note(path, editable_text(path, planner.change.read(path) or b"").encode())
            if not purge:
                return planner.forget_entry(note, key, reason or "forgotten")
            planner.purge_entry(note, key, *_past_of_entry(past, f"{note.id}#^{key}", path))
            return Outcome(path, "purged", entry=key)
        outcome = Outcome(path, "purged")
        if purge:
            planner.purge(path, names_of(past, path, planner.change.read(path) or b""))
        else:
            if secrets_in(planner.change.note(path).text):
                warn("it held a secret, which stays in the history. Erase that with `forget --purge`, and revoke it.")
            outcome = planner.forget(planner.change.note(path), reason or "forgotten")
        if outcome.path == path and (linking := _still_linking(planner, path)):
            warn(f"links to `{stem_of(path)}` remain in {some_of(linking)}.")
        return outcome

    report = write(store, PURGE if purge else "forget", plan, dry_run=dry_run, allow_secret=purge).report
    if purge:
        warn("a purge cannot be undone. Git, backups and sync tools keep their own copies, so revoke the secret too.")
    return Written(**report)


def _past_of_entry(past: History, id: str, path: str) -> tuple[list[str], set[str]]:
    """What its own changes wrote or removed in its file, and every file that was written along with that one."""
    changes = [(record, past.files(record.number)) for record in past.records([path])]
    own = (file for record, files in changes if record.note == id for file in files if file.path == path)
    texts = ["".join(lines) for file in own for hunk in file.hunks for lines in (hunk.removed, hunk.added)]
    return texts, {file.path for _, files in changes for file in files}


def _still_linking(planner: Planner, path: str) -> list[str]:
    name = name_key(stem_of(path))
    indexes = filter(planner.reading.is_index, planner.tables.reserved())
    paths = [*(row.path for row in planner.tables.linking_to(name)), *indexes]
    others = (Note(other, planner.change.read(other) or b"") for other in paths)
    return [other.id for other in others if any(name_key(stem_of(link.target)) == name for link in other.links)]
