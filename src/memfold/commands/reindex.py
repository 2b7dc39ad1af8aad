"""The `reindex` command."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from memfold.errors import needing_extra
from memfold.notices import counted, warn
from memfold.storage.purge import derived_files
from memfold.store.command import Argument, Arguments, Result, Tool, command
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.terminal import Output, Pen, with_tilde


@dataclass(kw_only=True)
class Reindexed(Result):
    """`duckdb` is the database that was written, if one was asked for."""

    store: str
    note_count: int
    duckdb: str | None = None


@command("admin", "memfold reindex", tool=Tool(only_adds=True, is_idempotent=True))
def reindex(
    call: Call,
    *,
    from_okf: Annotated[bool, Argument("Rebuild from the OKF bundle alone, and warn if the store is not one.")] = False,
    duckdb: Annotated[
        str | os.PathLike[str] | None, Argument("Also write the tables of `sql` to this DuckDB file.", "FILE")
    ] = None,
) -> Reindexed:
    """Rebuild the catalog from the files. Every command keeps it up to date, so this is rarely needed.

    With --index-url, the index in the engine is replaced too. Replicas may keep running.
    """
    file = None if duckdb is None else Path(os.path.realpath(os.path.expanduser(duckdb)))
    if file:
        with needing_extra("sql"):
            from memfold.sql.database import require_writable, write_database
            from memfold.sql.schema import Documents
        require_writable(file)
    store = call.store
    # A catalog holds nothing but what the files say, so a bundle needs no other kind of rebuild.
    if from_okf and not _is_bundle(store):
        warn(
            "not-a-bundle",
            "this store is not an OKF bundle, so the catalog was rebuilt from its own files."
            " `memfold export-okf` makes one.",
        )
    store.own_catalog().rebuild()
    catalog = store.catalog()
    if catalog.shared:
        catalog.shared.rebuild()
    if file:
        source = derived_files.Source(store.history(for_writing=True).file.stem, catalog.folders)
        with derived_files.lock(source):
            write_database(file, Documents(store.catalog(), store.source, store.today), source)
    return Reindexed(store=str(store.root), note_count=len(catalog.tables.notes()), duckdb=str(file) if file else None)


def _is_bundle(store: Store) -> bool:
    """Tell whether its layout reserves the two files that OKF does."""
    return store.source.rules.is_index("index.md") and store.source.rules.is_log("log.md")


@reindex.renderer
def _render(result: Reindexed, request: Arguments, pen: Pen) -> Output:
    yield f"indexed {counted(result.note_count, 'note')} in {pen(with_tilde(result.store))}"
    if result.duckdb:
        yield f"wrote {pen(with_tilde(result.duckdb))}"
