from memfold.layouts.planner import Outcome, Planner
from memfold.markdown.folding import stem_of
from memfold.notices import some_of, warn
from memfold.operations.declaration import DryRun, IfHash, NoteName, Reason, operation
from memfold.operations.finding import find_note
from memfold.operations.store import Store
from memfold.operations.writing import Written, require_hash, write


@operation("write", 'memfold forget staging-port --reason "staging was shut down"')
def forget(
    store: Store, id: NoteName, *, if_hash: IfHash = None, reason: Reason = None, dry_run: DryRun = False
) -> Written:
    """Delete a note and its index lines."""

    def plan(planner: Planner) -> Outcome:
        note = planner.change.note(find_note(store, planner.tables, id).path)
        require_hash(note, if_hash)
        planner.forget(note, reason or "forgotten")
        if linking := [row.id for row in planner.tables.linking_to(stem_of(note.path)) if row.path != note.path]:
            warn(f"links to `{note.stem}` remain in {some_of(linking)}.")
        return Outcome(note.path, "deleted")

    return Written(**write(store, "forget", plan, dry_run=dry_run).report)
