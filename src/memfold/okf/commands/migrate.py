"""The `migrate` command: upgrade legacy project memory in place, or copy a store into another layout."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from memfold.errors import MemfoldError, UsageError
from memfold.notices import counted
from memfold.okf import READING
from memfold.okf.upgrade import upgrade
from memfold.storage import disk
from memfold.storage.settings import STORE_FILE, real_path
from memfold.store import discovery
from memfold.store.command import Argument, Arguments, DryRun, Permission, Tool, WriteResult, command
from memfold.store.discovery import layout_named
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import render_changes, write
from memfold.terminal import Output, Pen, render_items, with_tilde


@dataclass(kw_only=True)
class Omission:
    path: str
    reason: str


@dataclass(kw_only=True)
class Migrated(WriteResult):
    """`path` and `layout` describe the resulting store. `omitted` lists what could not be carried over."""

    path: str
    layout: str
    action: str
    note_count: int = 0
    omitted: list[Omission] = field(default_factory=list)


def _convert(call: Call, layout: str, folder: Path, *, dry_run: bool) -> Migrated:
    """Create a store of this layout at `folder`, with a converted copy of every note."""
    from memfold.okf.conversion import plan_conversion, read_only_files
    from memfold.okf.importer.plan import ImportSummary

    store, chosen = call.store, layout_named(layout)
    _require_free(store, folder)
    new = call.session.new_store(discovery.Location(real_path(chosen.root_for(folder)), chosen, ""))
    if not new.root.is_relative_to(folder):
        raise MemfoldError("bad-name", f"{folder} would be a subfolder of a {layout} store. Choose another folder.")
    source, summary, read_only = store.view(), ImportSummary(), list[str]()

    def plan(tx: Transaction) -> Outcome:
        nonlocal summary
        summary = plan_conversion(source, tx)
        read_only[:] = read_only_files(source, tx)
        return Outcome("", "converted")

    new_folders = [each for each in (folder, *folder.parents) if not each.exists()]
    written: list[str] = []
    try:
        done = write(new, "migrate", plan, dry_run=dry_run, allow_secret=True)
        if not dry_run:
            written = done.changed
            for path in read_only:
                (new.root / path).parent.mkdir(parents=True, exist_ok=True)
                written.append(new.path_of(path))
                disk.write_durably(new.root / path, store.root / path)
            written += _record_layout(new, folder)
            new.register()
    except BaseException:
        _clean_up(folder, written, new_folders)
        raise
    finally:
        new.close()
    omitted = [Omission(path=store.path_of(path), reason=reason) for path, reason in dict.fromkeys(summary.left_out)]
    return Migrated(
        **done.change_fields,
        path=done.path,
        action=done.outcome.action,
        layout=chosen.name,
        note_count=summary.notes + summary.unchanged,
        omitted=omitted,
    )


def _require_free(store: Store, folder: Path) -> None:
    if store.source.scope.can_access(folder):
        raise MemfoldError("bad-output", f"{folder} is inside the store being converted. Choose a folder outside it.")
    if os.path.lexists(folder) and not (folder.is_dir() and not os.listdir(folder)):
        raise MemfoldError("exists", f"{folder} is not an empty folder. Choose a new one.")


def _record_layout(new: Store, folder: Path) -> list[str]:
    """Save the layout's name unless it can be detected from the files. Return the paths written."""
    layout = new.location.layout
    if not layout.is_fallback and discovery.at(folder, None, "").layout is layout:
        return []
    disk.write_durably(new.root / STORE_FILE, f'layout = "{layout.name}"\n'.encode())
    return [new.path_of(STORE_FILE)]


def _clean_up(folder: Path, written: list[str], new_folders: list[Path]) -> None:
    """Remove only the files and folders that this command created. A failed write has already removed its own."""
    for file in written:
        Path(file).unlink(missing_ok=True)
    for parent, _, _ in os.walk(folder, topdown=False):
        if Path(parent) != folder:
            disk.remove_if_empty(Path(parent))
    for each in new_folders:
        disk.remove_if_empty(each)


@command("admin", "memfold migrate --to okf --output converted", tool=Tool(is_idempotent=True))
def migrate(
    call: Call,
    *,
    to: Annotated[
        str | None,
        Argument("Write a copy in this layout. The store is not changed.", "LAYOUT", needs=Permission.FILES),
    ] = None,
    output: Annotated[str | os.PathLike[str] | None, Argument("A new or empty folder for the copy.", "DIR")] = None,
    dry_run: DryRun = False,
) -> Migrated:
    """Upgrade legacy project memory to an OKF bundle in place, or convert a store to another layout."""
    store = call.store
    if to and output:
        return _convert(call, to, real_path(output), dry_run=dry_run)
    if to is not None or output is not None:
        raise UsageError("bad-usage", "--to and --output must be given together. To upgrade in place, pass neither.")
    done = write(store, "migrate", upgrade, dry_run=dry_run, allow_secret=True)
    return Migrated(
        path=str(store.root),
        layout="okf",
        note_count=sum(not READING.is_reserved(row.path) for row in store.catalog().tables.notes()),
        action=done.outcome.action,
        **done.change_fields,
    )


@migrate.renderer
def _render(result: Migrated, request: Arguments, pen: Pen) -> Output:
    place = f"the {result.layout} store {pen(with_tilde(result.path), 'bold')}"
    yield from render_changes(
        f"{pen(result.action, 'green')}: {counted(result.note_count, 'note')} in {place}", result, pen
    )
    if result.omitted:
        yield pen("not carried over:", "yellow")
        yield from render_items([f"{each.path}  {each.reason}" for each in result.omitted], pen)
