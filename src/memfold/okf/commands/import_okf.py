import os
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Annotated

from memfold.errors import MemfoldError
from memfold.health.diagnostics import Diagnostic
from memfold.layout import naming
from memfold.layout.planner import Planner
from memfold.notices import some_of, warn
from memfold.storage.scope import absolute
from memfold.storage.settings import STORE_FILE, real_path
from memfold.store.command import AllowSecret, Argument, DryRun, WriteResult, operation
from memfold.store.discovery import layouts
from memfold.store.store import Store
from memfold.store.transaction import Outcome
from memfold.store.writing import write


@dataclass(kw_only=True)
class Imported(WriteResult):
    """`diagnostics` are about the bundle's files. Those that are `fixable` were mended on the way in."""

    path: str
    action: str
    note_count: int = 0
    unchanged_count: int = 0
    diagnostics: list[Diagnostic] = field(default_factory=list)


@operation("admin", "memfold import-okf bundle.zip --into imported")
def import_okf(
    store: Store,
    path: Annotated[str | os.PathLike[str], Argument("The bundle: a folder or a zip file.")],
    *,
    into: Annotated[str | None, Argument("Keep the bundle's files apart, in a folder of this name.", "FOLDER")] = None,
    force: Annotated[bool, Argument("Replace notes that differ from the bundle's.")] = False,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Imported:
    """Bring an OKF bundle into the store, in the store's own layout, as one change that `undo` takes back."""
    from memfold.okf.importing.contents import admitted
    from memfold.okf.importing.plan import Tally, plan_import
    from memfold.okf.importing.unpack import unpacked

    if not os.fspath(path):
        raise MemfoldError("not-found", "the bundle's path is empty. Name a folder or a zip file.")
    source, folder = real_path(path), "" if into is None else naming.checked_id(into.rstrip("/"))
    tally = Tally()

    def plan(planner: Planner) -> Outcome:
        nonlocal tally
        tally = plan_import(planner, bundle, into=folder, force=force)
        _keep_layout(store, planner)
        return Outcome("", "imported" if planner.change.edits else "unchanged")

    with unpacked(source) as files:
        bundle = admitted(files)
        if not (bundle.concepts or bundle.listings or bundle.flaws):
            raise MemfoldError("not-a-bundle", f"{source} holds no Markdown file. Name the root of an OKF bundle.")
        report = write(store, "import-okf", plan, dry_run=dry_run, allow_secret=allow_secret).report
    del report["id"]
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
    return Imported(**report, note_count=tally.notes, unchanged_count=tally.unchanged, diagnostics=diagnostics)


def _keep_layout(store: Store, planner: Planner) -> None:
    """A new folder called `memorbs`, say, must not make the store pass for one of another layout."""
    own = store.location.layout
    names = {edit.path.partition("/")[0] for edit in planner.change.edits} - set(own.marker_names)
    rivals = (layout for layout in layouts().values() if layout.precedence < own.precedence)
    markers = {
        name
        for rival in rivals
        for name in rival.marker_names or rival.root_for(store.root).parts[len(store.root.parts) :]
    }
    if names & markers and not store.settings.layout and planner.may_change(STORE_FILE):
        settings = planner.change.text(STORE_FILE) or ""
        planner.change.write(STORE_FILE, f'layout = "{own.name}"\n' + settings.removeprefix("\ufeff"))


def _warn_by_reason(left_out: list[tuple[str, str]], most: int = 10) -> None:
    paths = defaultdict(list)
    for path, reason in left_out:
        paths[reason].append(path)
    for reason in list(paths)[:most]:
        warn(f"{some_of(paths[reason])}: {reason}.")
    if rest := [path for reason in list(paths)[most:] for path in paths[reason]]:
        warn(f"{some_of(rest)}: these too lost a type, a line or their place.")
