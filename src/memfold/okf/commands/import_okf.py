"""The `import-okf` command."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Annotated

from memfold.errors import MemfoldError
from memfold.health.diagnostics import Diagnostic
from memfold.layout import naming
from memfold.notices import counted, some_of, warn
from memfold.storage.scope import absolute
from memfold.storage.settings import STORE_FILE, real_path
from memfold.store.command import AllowSecret, Argument, Arguments, DryRun, Tool, WriteResult, command
from memfold.store.discovery import layouts
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import render_changes, write
from memfold.terminal import Output, Pen, render_items


@dataclass(kw_only=True)
class Imported(WriteResult):
    """`diagnostics` are the errors in the bundle's files. The `fixable` ones were repaired during the import."""

    path: str
    action: str
    note_count: int = 0
    unchanged_count: int = 0
    diagnostics: list[Diagnostic] = field(default_factory=list)


@command("admin", "memfold import-okf bundle.zip --into imported", route=None, tool=Tool(is_idempotent=True))
def import_okf(
    call: Call,
    path: Annotated[str | os.PathLike[str], Argument("The bundle: a folder or a zip file.")],
    *,
    into: Annotated[str | None, Argument("Put the bundle's files in a folder with this name.", "FOLDER")] = None,
    force: Annotated[bool, Argument("Replace existing notes that differ from the bundle's.")] = False,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Imported:
    """Import an OKF bundle into the store, converting it to the store's layout. One `undo` reverts the import."""
    from memfold.okf.importer.contents import read_bundle
    from memfold.okf.importer.plan import ImportSummary, plan_import
    from memfold.okf.importer.unpack import open_bundle

    if not os.fspath(path):
        raise MemfoldError("not-found", "the bundle's path is empty. Name a folder or a zip file.")
    source, folder = real_path(path), "" if into is None else naming.checked_id(into.rstrip("/"))
    summary = ImportSummary()
    store = call.store

    def plan(tx: Transaction) -> Outcome:
        nonlocal summary
        summary = plan_import(tx, bundle, into=folder, force=force)
        _keep_layout(store, tx)
        return Outcome("", "imported" if tx.change.edits else "unchanged")

    with open_bundle(source) as files:
        bundle = read_bundle(files)
        if not (bundle.concepts or bundle.reserved or bundle.errors):
            raise MemfoldError(
                "not-a-bundle", f"{source} has no Markdown files. Name the root folder of an OKF bundle."
            )
        done = write(store, "import-okf", plan, dry_run=dry_run, allow_secret=allow_secret)
    _warn_by_reason(summary.left_out)
    diagnostics = [
        Diagnostic(
            level="error",
            code=error.code,
            path=absolute(source, error.path),
            line=error.line,
            message=f"{error.problem}. {error.advice}",
            advice=error.advice,
            fixable=error.is_repaired,
        )
        for error in bundle.errors
    ]
    return Imported(
        **done.change_fields,
        path=done.path,
        action=done.outcome.action,
        note_count=summary.notes,
        unchanged_count=summary.unchanged,
        diagnostics=diagnostics,
    )


def _keep_layout(store: Store, tx: Transaction) -> None:
    """Save the layout's name if an imported folder, such as `memorbs`, would make another layout be detected."""
    own = store.layout
    names = {edit.path.partition("/")[0] for edit in tx.change.edits} - set(own.marker_names)
    preferred = (layout for layout in layouts().values() if layout.precedence < own.precedence)
    markers = {
        name
        for other in preferred
        for name in other.marker_names or other.root_for(store.root).parts[len(store.root.parts) :]
    }
    if names & markers and not store.settings.layout and tx.planner.may_change(STORE_FILE):
        settings = tx.change.text(STORE_FILE) or ""
        tx.change.write(STORE_FILE, f'layout = "{own.name}"\n' + settings.removeprefix("\ufeff"))


def _warn_by_reason(left_out: list[tuple[str, str]], limit: int = 10) -> None:
    """Give one warning for each reason, listing the files that it applies to."""
    paths = defaultdict(list)
    for path, reason in left_out:
        paths[reason].append(path)
    for reason in list(paths)[:limit]:
        warn("import-changed", f"{some_of(paths[reason])}: {reason}.")
    if rest := [path for reason in list(paths)[limit:] for path in paths[reason]]:
        warn("import-changed", f"{some_of(rest)}: these were also changed or left out.")


@import_okf.renderer
def _render(result: Imported, request: Arguments, pen: Pen) -> Output:
    unchanged = f", {result.unchanged_count:,} already there" * bool(result.unchanged_count)
    yield from render_changes(
        f"{pen(result.action, 'green')}: {counted(result.note_count, 'note')}{unchanged}", result, pen
    )
    if result.diagnostics:
        yield pen("errors in the bundle:", "yellow")
        yield from render_items([f"{each.path}:{each.line}  {each.message}" for each in result.diagnostics], pen)
