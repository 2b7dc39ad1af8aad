"""The `fix_path` command, which corrects every mention of a renamed file in one note."""

from functools import partial
from typing import Annotated

from memfold.health.mentions import with_path_renamed
from memfold.markdown.note import Note
from memfold.notes.lookup import locate_note
from memfold.server.viewer.rewriting import rewrite
from memfold.store.command import Argument, DryRun, NoteName, command
from memfold.store.session import Call
from memfold.store.writes import Written, write


@command("write", "")
def fix_path(
    call: Call,
    id: NoteName,
    old: Annotated[str, Argument("The path as the note gives it.")],
    new: Annotated[str, Argument("The file's present path.")],
    *,
    dry_run: DryRun = False,
) -> Written:
    """Replace a path in a note's text and description."""
    store, name = locate_note(call, id, "write")
    plan = partial(rewrite, name=name, reword=lambda text: with_path_renamed(Note("", text.encode()), old, new))
    return Written(**write(store, "edit", plan, dry_run=dry_run).fields_among(call.stores))
