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
from memfold.store.writing import render_changes, write
from memfold.terminal import Output, Pen, render_items


@dataclass(kw_only=True)
class Imported(WriteResult):
    """`diagnostics` are about the bundle's files. Those that are `fixable` were mended on the way in."""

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
    into: Annotated[str | None, Argument("Keep the bundle's files apart, in a folder of this name.", "FOLDER")] = None,
    force: Annotated[bool, Argument("Replace notes that differ from the bundle's.")] = False,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Imported:
    """Bring an OKF bundle into the store, in the store's own layout, as one change that `undo` takes back."""
    from memfold.okf.importer.contents import admitted
    from memfold.okf.importer.plan import Tally, plan_import
    from memfold.okf.importer.unpack import unpacked

    if not os.fspath(path):
        raise MemfoldError("not-found", "the bundle's path is empty. Name a folder or a zip file.")
    source, folder = real_path(path), "" if into is None else naming.checked_id(into.rstrip("/"))
    tally = Tally()
    store = call.store

    def plan(tx: Transaction) -> Outcome:
        nonlocal tally
        tally = plan_import(tx, bundle, into=folder, force=force)
        _keep_layout(store, tx)
        return Outcome("", "imported" if tx.change.edits else "unchanged")

    with unpacked(source) as files:
        bundle = admitted(files)
        if not (bundle.concepts or bundle.listings or bundle.flaws):
            raise MemfoldError("not-a-bundle", f"{source} holds no Markdown file. Name the root of an OKF bundle.")
        done = write(store, "import-okf", plan, dry_run=dry_run, allow_secret=allow_secret)
    _warn_by_reason(tally.left_out)
    diagnostics = [
        Diagnostic(
            level="error",
            code=flaw.code,
            path=absolute(source, flaw.path),
            line=flaw.line,
            message=f"{flaw.problem}. {flaw.advice}",
            advice=flaw.advice,
            fixable=flaw.mended,
        )
        for flaw in bundle.flaws
    ]
    return Imported(
        **done.change_fields,
        path=done.path,
        action=done.outcome.action,
        note_count=tally.notes,
        unchanged_count=tally.unchanged,
        diagnostics=diagnostics,
    )


def _keep_layout(store: Store, tx: Transaction) -> None:
    """A new folder called `memorbs`, say, must not make the store pass for one of another layout."""
    own = store.layout
    names = {edit.path.partition("/")[0] for edit in tx.change.edits} - set(own.marker_names)
    rivals = (layout for layout in layouts().values() if layout.precedence < own.precedence)
    markers = {
        name
        for rival in rivals
        for name in rival.marker_names or rival.root_for(store.root).parts[len(store.root.parts) :]
    }
    if names & markers and not store.settings.layout and tx.planner.may_change(STORE_FILE):
        settings = tx.change.text(STORE_FILE) or ""
        tx.change.write(STORE_FILE, f'layout = "{own.name}"\n' + settings.removeprefix("\ufeff"))


def _warn_by_reason(left_out: list[tuple[str, str]], most: int = 10) -> None:
    paths = defaultdict(list)
    for path, reason in left_out:
        paths[reason].append(path)
    for reason in list(paths)[:most]:
        warn("import-changed", f"{some_of(paths[reason])}: {reason}.")
    if rest := [path for reason in list(paths)[most:] for path in paths[reason]]:
        warn("import-changed", f"{some_of(rest)}: these too lost a type, a line or their place.")


@import_okf.renderer
def _render(result: Imported, request: Arguments, pen: Pen) -> Output:
    same = f", {result.unchanged_count:,} already there" * bool(result.unchanged_count)
    yield from render_changes(f"{pen(result.action, 'green')}: {counted(result.note_count, 'note')}{same}", result, pen)
    if result.diagnostics:
        yield pen("did not conform:", "yellow")
        yield from render_items([f"{each.path}:{each.line}  {each.message}" for each in result.diagnostics], pen)
