"""The `orb attach` command."""

import os
from pathlib import Path
from typing import Annotated

from memfold.layouts.memorb import bundles, wording
from memfold.layouts.memorb.pages import localise
from memfold.store.command import AllowSecret, Argument, DryRun, NoteName, Tool, command
from memfold.store.note_lookup import find_note
from memfold.store.session import Call
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import Written, require_changeable, require_layout, write


@command(
    "write",
    "memfold orb attach 2031-03-04-0915-Kiln-call call.txt --recording '~/audio/call.m4a, 42 min'",
    route=None,
    tool=Tool("attach a document to an orb", {"id": "", "file": ""}, only_adds=True),
)
def orb_attach(
    call: Call,
    id: NoteName,
    file: Annotated[str | os.PathLike[str], Argument("A text, PDF or image file. It is copied.")],
    *,
    name: Annotated[str | None, Argument("The name of the copy.")] = None,
    recording: Annotated[
        str | None, Argument("Where the recording is. FILE is then saved as its transcript.", "TEXT")
    ] = None,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Written:
    """Attach a document to an orb, which becomes a bundle. Audio and video are refused."""
    store = require_layout(call.store, "memorb", "orb attach")
    source = Path(os.path.abspath(os.path.expanduser(file)))

    def plan(tx: Transaction) -> Outcome:
        orb = tx.change.note(find_note(tx, id).path)
        require_changeable(tx, orb.path)
        is_transcript = recording and source.suffix.lower() in (".txt", ".md")
        filename = name or (f"{localise(tx, wording.TRANSCRIPT)}.md" if is_transcript else source.name)
        filename += "" if Path(filename).suffix else source.suffix
        path = bundles.attach(tx, orb, source, filename, recording)
        return Outcome(path, "attached" if tx.change.edits else "unchanged")

    return Written(**write(store, "orb attach", plan, dry_run=dry_run, allow_secret=allow_secret).fields)
