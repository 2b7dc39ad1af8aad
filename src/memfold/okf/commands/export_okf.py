"""The `export-okf` command."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from memfold.errors import MemfoldError, UsageError
from memfold.markdown.names import is_markdown
from memfold.notices import counted
from memfold.okf.exporter.bundle import build_bundle, is_concept
from memfold.okf.exporter.output import check_files, require_free, write_bundle
from memfold.okf.exporter.privacy import Privacy, PublicOptions
from memfold.storage.settings import real_path
from memfold.store.command import Argument, Arguments, Result, Tool, command, listed
from memfold.store.session import Call
from memfold.terminal import Output, Pen, render_items, with_tilde

OneOrMany = str | Sequence[str]


@dataclass(kw_only=True)
class Exported(Result):
    """`files` are paths in the bundle. `omitted_count` counts the private notes that a public export left out."""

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
    visibility: Annotated[
        str | None, Argument("Export only the public notes (public), or every note (private).", "public|private")
    ] = None,
    output: Annotated[
        str | os.PathLike[str] | None, Argument("A new folder or .zip file. Default: okf-export-VISIBILITY.", "PATH")
    ] = None,
    public_if: Annotated[OneOrMany, Argument("Also treat notes with this header field as public.", "KEY=VALUE")] = (),
    public_path: Annotated[OneOrMany, Argument("Also treat notes whose path matches as public.", "GLOB")] = (),
    allow: Annotated[OneOrMany, Argument("Let this name of a private note appear in public text.", "TEXT")] = (),
    dry_run: Annotated[bool, Argument("Check and list the files without writing them.")] = False,
) -> Exported:
    """Write the store as an Open Knowledge Format bundle that other tools can read.

    A note is private unless it is marked `visibility: public` or you select it here. A private mark always wins.
    A public export fails if it would contain a private note's name or a local path. The error gives the file and line.
    """
    visibility = (visibility or "").lower()
    options = PublicOptions(listed(public_if), listed(public_path), listed(allow))
    if visibility not in ("public", "private"):
        raise UsageError(
            "bad-usage", "an export must be either public or private. Pass --visibility public or private."
        )
    if visibility == "private" and any(options):
        raise UsageError("bad-usage", "--public-if, --public-path and --allow apply only to a public export.")
    target = real_path(output or f"okf-export-{visibility}")
    store = call.store
    require_free(target, store.root)
    view = store.view()
    if not (total := len(view.tables.notes())):
        if store.location.belongs_to_a_user:
            raise MemfoldError("empty-store", "this user has no notes to export.")
        raise MemfoldError("empty-store", f"{store.root} has no notes to export. Name another store with --store.")
    privacy = Privacy(view, options) if visibility == "public" else None
    files = check_files(build_bundle(view, privacy), view, privacy.scanner if privacy else None)
    paths = sorted([file.path for file in files] if dry_run else write_bundle(files, target))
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
