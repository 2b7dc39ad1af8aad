import os
from pathlib import Path
from typing import Annotated

from memfold.errors import UsageError
from memfold.layouts.okf.bundle import READING
from memfold.layouts.okf.legacy import upgrade
from memfold.operations.converting import Migrated, convert
from memfold.operations.declaration import Argument, DryRun, operation
from memfold.operations.store import Store
from memfold.operations.writing import write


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
