import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from memfold.errors import MemfoldError, UsageError
from memfold.markdown.names import is_markdown
from memfold.notices import counted
from memfold.okf.exporter import output as publishing
from memfold.okf.exporter.bundle import bundle_of, is_concept
from memfold.okf.exporter.privacy import Choice, Privacy
from memfold.storage.settings import real_path
from memfold.store.command import Argument, Arguments, Result, Tool, command, listed
from memfold.store.session import Call
from memfold.terminal import Output, Pen, render_items, with_tilde

Repeated = str | Sequence[str]


@dataclass(kw_only=True)
class Exported(Result):
    """`files` are paths in the bundle. `omitted_count` is of the private notes that a public one leaves out."""

    path: str
    visibility: str
    note_count: int
    attachment_count: int
    omitted_count: int
    files: list[str]
    dry_run: bool


@command("admin", "memfold export-okf --visibility private --output memory.zip", route=None, tool=Tool(only_adds=True))
def export_okf(
    call: Call,
    *,
    visibility: Annotated[str | None, Argument("Only the public notes, or all.", "public|private")] = None,
    output: Annotated[
        str | os.PathLike[str] | None, Argument("A new folder or .zip. By default, okf-export-VISIBILITY.", "PATH")
    ] = None,
    public_if: Annotated[Repeated, Argument("Also count notes with this field as public.", "KEY=VALUE")] = (),
    public_path: Annotated[Repeated, Argument("Also count notes at this pattern as public.", "GLOB")] = (),
    allow: Annotated[Repeated, Argument("A private note's name that public text may hold.", "TEXT")] = (),
    dry_run: Annotated[bool, Argument("Check and list the files, and write none.")] = False,
) -> Exported:
    """Write the store as an Open Knowledge Format bundle that other tools can read.

    A note is private unless it is marked `visibility: public` or chosen here, and a private mark always wins.
    A public export fails, naming the file and line, if a private name or a local path would show in it.
    """
    visibility, choice = (visibility or "").lower(), Choice(listed(public_if), listed(public_path), listed(allow))
    if visibility not in ("public", "private"):
        raise UsageError("bad-usage", "say who the bundle is for: --visibility public, or --visibility private.")
    if visibility == "private" and any(choice):
        raise UsageError("bad-usage", "--public-if, --public-path and --allow are for --visibility public.")
    target = real_path(output or f"okf-export-{visibility}")
    store = call.store
    publishing.require_free(target, store.root)
    view = store.view()
    if not (total := len(view.tables.notes())):
        raise MemfoldError("empty-store", f"{store.root} holds no notes to export. Name another store with --store.")
    privacy = Privacy(view, choice) if visibility == "public" else None
    files = publishing.checked(bundle_of(view, privacy), view, privacy.scanner if privacy else None)
    paths = sorted([file.path for file in files] if dry_run else publishing.publish(files, target))
    notes = sum(map(is_concept, paths))
    return Exported(
        path=str(target),
        visibility=visibility,
        note_count=notes,
        attachment_count=len(paths) - sum(map(is_markdown, paths)),
        omitted_count=total - notes if privacy else 0,
        files=paths,
        dry_run=dry_run,
    )


@export_okf.renderer
def _render(result: Exported, request: Arguments, pen: Pen) -> Output:
    notes = counted(result.note_count, f"{result.visibility} note")
    what = f"{notes} and {counted(result.attachment_count, 'attachment')}"
    done = "dry run, nothing written: would export" if result.dry_run else pen("exported", "green")
    yield f"{done} {what} to {pen(with_tilde(result.path), 'bold')}"
    if result.dry_run:
        yield from render_items(result.files, pen, 200)
    if result.omitted_count:
        yield pen(f"left out {counted(result.omitted_count, 'private note')}", "dim")
