"""`migrate --to`: a private export of one store, imported into a new store of another layout."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from memfold.errors import MemfoldError, UsageError
from memfold.layout.planner import Planner
from memfold.okf.legacy import upgrade
from memfold.okf.survey import READING
from memfold.storage import disk
from memfold.storage.settings import STORE_FILE, real_path
from memfold.store import discovery
from memfold.store.command import Argument, DryRun, WriteResult, operation
from memfold.store.discovery import layout_named
from memfold.store.planning import planner_for
from memfold.store.store import Store
from memfold.store.transaction import Outcome
from memfold.store.writing import write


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


def convert(store: Store, layout: str, output: str | os.PathLike[str], *, dry_run: bool) -> Migrated:
    from memfold.okf.conversion import only_read, plan_conversion
    from memfold.okf.importing.plan import Tally

    chosen, folder = layout_named(layout), real_path(output)
    _require_free(store, folder)
    new = Store.at(discovery.Location(real_path(chosen.root_for(folder)), chosen, ""), registers=store.registers)
    if not new.root.is_relative_to(folder):
        raise MemfoldError("bad-name", f"{folder} would be a part of a {layout} store, not its root. Choose another.")
    source, tally, beside = planner_for(store, reading=True), Tally(), list[str]()

    def plan(planner: Planner) -> Outcome:
        nonlocal tally
        tally = plan_conversion(source, planner, store.location.layout.name, chosen.name)
        beside[:] = only_read(source, planner)
        return Outcome("", "converted")

    made = [each for each in (folder, *folder.parents) if not each.exists()]
    written: list[str] = []
    try:
        report = write(new, "migrate", plan, dry_run=dry_run, allow_secret=True).report
        if not dry_run:
            written = report["changed"]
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
    del report["id"]
    omitted = [Omission(path=store.path_of(path), reason=reason) for path, reason in dict.fromkeys(tally.left_out)]
    return Migrated(**report, layout=chosen.name, note_count=tally.notes + tally.unchanged, omitted=omitted)


def _require_free(store: Store, folder: Path) -> None:
    if store.source.scope.reaches(folder):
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


@operation("admin", "memfold migrate --to okf --output converted")
def migrate(
    store: Store,
    *,
    to: Annotated[str | None, Argument("Convert a copy to this layout, and leave the store alone.", "LAYOUT")] = None,
    output: Annotated[str | os.PathLike[str] | None, Argument("A new or empty folder for that copy.", "DIR")] = None,
    dry_run: DryRun = False,
) -> Migrated:
    """Upgrade legacy project memory to an OKF bundle in place, or convert a store to another layout."""
    if to and output:
        return convert(store, to, Path(output), dry_run=dry_run)
    if to is not None or output is not None:
        raise UsageError("bad-usage", "--to LAYOUT and --output DIR go together. Give neither to upgrade in place.")
    report = write(store, "migrate", upgrade, dry_run=dry_run, allow_secret=True).report
    return Migrated(
        path=str(store.root),
        layout="okf",
        note_count=sum(not READING.is_reserved(row.path) for row in store.catalog().tables.notes()),
        **{key: report[key] for key in ("action", "changed", "dry_run", "diff")},
    )
