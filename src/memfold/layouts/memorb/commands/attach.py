import os
from pathlib import Path
from typing import Annotated

from memfold.layouts.memorb import bundles, wording
from memfold.layouts.memorb.planner import MemorbPlanner
from memfold.store.command import AllowSecret, Argument, DryRun, NoteName, operation
from memfold.store.finding import find_note
from memfold.store.store import Store
from memfold.store.transaction import Outcome
from memfold.store.writing import Written, own_verb, require_own


@operation("write", "memfold orb attach 2031-03-04-0915-Kiln-call call.txt --recording '~/audio/call.m4a, 42 min'")
def orb_attach(
    store: Store,
    id: NoteName,
    file: Annotated[str | os.PathLike[str], Argument("A text, PDF or image file. It is copied.")],
    *,
    name: Annotated[str | None, Argument("What to call the copy.")] = None,
    recording: Annotated[
        str | None, Argument("Where the recording is. FILE is then kept as the transcript.", "TEXT")
    ] = None,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Written:
    """Keep a document with an orb, which becomes a bundle. Audio and video stay outside."""
    source = Path(os.path.abspath(os.path.expanduser(file)))

    def plan(planner: MemorbPlanner) -> Outcome:
        orb = planner.change.note(find_note(store, planner.tables, id).path)
        require_own(planner, orb.path)
        is_transcript = recording and source.suffix.lower() in (".txt", ".md")
        called = name or (f"{planner.say(wording.TRANSCRIPT)}.md" if is_transcript else source.name)
        path = bundles.attach(
            planner, orb, source, called if Path(called).suffix else called + source.suffix, recording
        )
        return Outcome(path, "attached" if planner.change.edits else "unchanged")

    return Written(
        **own_verb(store, "orb attach", MemorbPlanner).write(plan, dry_run=dry_run, allow_secret=allow_secret)
    )
