"""`migrate --to`: a private export of one store, imported into a new store of another layout."""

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
from memfold.store.writing import render_changes, write
from memfold.terminal import Output, Pen, render_items, with_tilde


@dataclass(kw_only=True)
class Omission:
    path: str
    reason: str


@dataclass(kw_only=True)
class Migrated(WriteResult):
    """`path` and `layout` are those of the resulting store. `omitted` is what had no place in it."""

    path: str
    layout: str
    action: str
    note_count: int = 0
    omitted: list[Omission] = field(default_factory=list)


def convert(call: Call, layout: str, output: str | os.PathLike[str], *, dry_run: bool) -> Migrated:
    from memfold.okf.conversion import only_read, plan_conversion
    from memfold.okf.importer.plan import Tally

    store = call.store
    chosen, folder = layout_named(layout), real_path(output)
    _require_free(store, folder)
    new = call.session.new_store(discovery.Location(real_path(chosen.root_for(folder)), chosen, ""))
    if not new.root.is_relative_to(folder):
        raise MemfoldError("bad-name", f"{folder} would be a part of a {layout} store, not its root. Choose another.")
    source, tally, beside = store.view(), Tally(), list[str]()

    def plan(tx: Transaction) -> Outcome:
        nonlocal tally
        tally = plan_conversion(source, tx)
        beside[:] = only_read(source, tx)
        return Outcome("", "converted")

    made = [each for each in (folder, *folder.parents) if not each.exists()]
    written: list[str] = []
    try:
        done = write(new, "migrate", plan, dry_run=dry_run, allow_secret=True)
        if not dry_run:
            written = done.changed
            for path in beside:
                (new.root / path).parent.mkdir(parents=True, exist_ok=True)
                written.append(new.path_of(path))
                disk.write_durably(new.root / path, store.root / path)
            written += _mark(new, folder)
            new.register()
    except BaseException:
        _clear(folder, written, made)
        raise
    finally:
        new.close()
    omitted = [Omission(path=store.path_of(path), reason=reason) for path, reason in dict.fromkeys(tally.left_out)]
    return Migrated(
        **done.change_fields,
        path=done.path,
        action=done.outcome.action,
        layout=chosen.name,
        note_count=tally.notes + tally.unchanged,
        omitted=omitted,
    )


def _require_free(store: Store, folder: Path) -> None:
    if store.source.scope.can_access(folder):
        raise MemfoldError("bad-output", f"{folder} is inside the store, which must stay as it is. Choose another.")
    if os.path.lexists(folder) and not (folder.is_dir() and not os.listdir(folder)):
        raise MemfoldError("exists", f"{folder} is not an empty folder. Choose a new one.")


def _mark(new: Store, folder: Path) -> list[str]:
    """Name the layout where the files alone would not show it, or would show another."""
    layout = new.location.layout
    if not layout.is_fallback and discovery.at(folder, None, "").layout is layout:
        return []
    disk.write_durably(new.root / STORE_FILE, f'layout = "{layout.name}"\n'.encode())
    return [new.path_of(STORE_FILE)]


def _clear(folder: Path, written: list[str], made: list[Path]) -> None:
    """Only what this command made goes. A write that failed has taken its own files back."""
    for file in written:
        Path(file).unlink(missing_ok=True)
    for parent, _, _ in os.walk(folder, topdown=False):
        if Path(parent) != folder:
            disk.remove_if_empty(Path(parent))
    for each in made:
        disk.remove_if_empty(each)


@command("admin", "memfold migrate --to okf --output converted", tool=Tool(is_idempotent=True))
def migrate(
    call: Call,
    *,
    to: Annotated[
        str | None,
        Argument("Convert a copy to this layout, and leave the store alone.", "LAYOUT", needs=Permission.FILES),
    ] = None,
    output: Annotated[str | os.PathLike[str] | None, Argument("A new or empty folder for that copy.", "DIR")] = None,
    dry_run: DryRun = False,
) -> Migrated:
    """Upgrade legacy project memory to an OKF bundle in place, or convert a store to another layout."""
    store = call.store
    if to and output:
        return convert(call, to, Path(output), dry_run=dry_run)
    if to is not None or output is not None:
        raise UsageError("bad-usage", "--to LAYOUT and --output DIR go together. Give neither to upgrade in place.")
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
        yield pen("had no place:", "yellow")
        yield from render_items([f"{each.path}  {each.reason}" for each in result.omitted], pen)
