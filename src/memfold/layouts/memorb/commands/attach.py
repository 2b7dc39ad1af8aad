import os
from pathlib import Path
from typing import Annotated

from memfold.layouts.memorb import bundles, wording
from memfold.layouts.memorb.pages import say
from memfold.store.command import AllowSecret, Argument, DryRun, NoteName, Tool, command
from memfold.store.finding import find_note
from memfold.store.session import Call
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writing import Written, require_layout, require_own, write


@command(
    "write",
    "memfold orb attach 2031-03-04-0915-Kiln-call call.txt --recording '~/audio/call.m4a, 42 min'",
    route=None,
    tool=Tool("keep a document with an orb", {"id": "", "file": ""}, only_adds=True),
)
def orb_attach(
    call: Call,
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

    def plan(tx: Transaction) -> Outcome:
        orb = tx.change.note(find_note(tx, id).path)
        require_own(tx, orb.path)
        is_transcript = recording and source.suffix.lower() in (".txt", ".md")
        called = name or (f"{say(tx, wording.TRANSCRIPT)}.md" if is_transcript else source.name)
        path = bundles.attach(tx, orb, source, called if Path(called).suffix else called + source.suffix, recording)
        return Outcome(path, "attached" if tx.change.edits else "unchanged")

    store = call.store
    return Written(
        **write(
            require_layout(store, "memorb", "orb attach"),
            "orb attach",
            plan,
            dry_run=dry_run,
            allow_secret=allow_secret,
        ).fields
    )
