"""Catalog folders on disk: their lock, which folders they have read, and their removal."""

import json
import os
import re
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from memfold.notices import warn
from memfold.storage import homes
from memfold.storage.locks import locked

# A catalog's name starts with this, or with its store's key.
ALL_STORES = "all"
# Made last and removed first: a catalog that has this file is whole.
TABLES = "tables.sqlite"
# In the name of a catalog whose text index is in a search engine.
WITH_ENGINE = "+engine"
# In a store that has replicas. It is named here so that other stores need not import the code that reads it.
REPLICA_FOLDER = ".memfold-replicas"

# The path and inode number of each folder whose notes a catalog has ever held.
_FOLDERS_READ = "folders.json"
_PATIENCE = 3600  # the holder may be indexing a large store for the first time


def catalog_lock(folder: Path, *, wait: bool = True) -> AbstractContextManager[None]:
    return locked(folder.with_name(f"{folder.name}.lock"), _PATIENCE * wait)


def remove_catalog(folder: Path) -> None:
    """With its lock held."""
    import shutil

    from memfold.storage.disk import retry_while_busy

    with suppress(OSError):
        (folder / TABLES).unlink()
    if folder.is_dir():
        retry_while_busy(lambda: shutil.rmtree(folder), folder)
    else:
        folder.unlink(missing_ok=True)


def purge_mark(catalog: Path) -> Path:
    """A file that outlives an erased catalog, until its index in the search engine is erased too."""
    return catalog.with_name(f"{catalog.name.partition('-')[0]}.purged")


def note_folders_read(catalog: Path, folders: Iterable[Path]) -> None:
    """Record these folders before their notes are indexed, so that a purge can tell whether the catalog is affected."""
    known = _folders_read(catalog)
    current = {(str(folder), inode) for folder in folders if (inode := _inode(folder)) is not None}
    if not current <= known:
        (catalog / _FOLDERS_READ).write_text(json.dumps(sorted(known | current)), encoding="ascii")


def erase_catalogs_holding(files: Collection[Path], *, marks_engine: bool = True) -> None:
    """Delete every catalog that may have indexed one of these files. Tantivy keeps deleted terms, so no less will do.

    A catalog is spared only if all the folders that it has read are still in place, and none holds such a file.
    """
    parents = {parent for file in files for parent in file.parents}
    keys, inodes = set(map(homes.key_of, parents)), {_inode(parent): parent for parent in parents}
    # A copy of the public notes goes first, and then its own catalog is seen to have lost its folder.
    for catalog in sorted(_catalogs(), key=lambda catalog: bool(_folders_read(catalog))):
        read = _folders_read(catalog)
        # The key of the folder that holds the file, which is no longer the catalog's own after a rename.
        holders = keys & {catalog.name.partition("-")[0]} or {homes.key_of(inodes[n]) for _, n in read if n in inodes}
        if holders or not read or any(_inode(Path(path)) != inode for path, inode in read):
            try:
                for key in holders if marks_engine and WITH_ENGINE in catalog.name else ():
                    purge_mark(catalog.with_name(key)).touch()
                with catalog_lock(catalog):
                    remove_catalog(catalog)
            except OSError as error:
                warn(
                    "not-erased",
                    f"{catalog} may hold the note, and was NOT erased ({error}). Close what uses it, and delete it.",
                )


def read_only_catalogs(root: Path) -> list[Path]:
    own = (catalog for catalog in _catalogs() if catalog.name.startswith(homes.key_of(root)))
    return [catalog for catalog in own if not os.access(catalog, os.W_OK) or not os.access(catalog.parent, os.W_OK)]


def _catalogs() -> list[Path]:
    found = (*(homes.home("cache") / "catalogs").glob("*"), *homes.temporary_catalogs_folder().glob("*"))
    return [each for each in found if re.match(rf"(?:{ALL_STORES}|[0-9a-f]{{20}})-", each.name) and each.is_dir()]


def _folders_read(catalog: Path) -> set[tuple[str, int]]:
    try:
        return {(path, inode) for path, inode in json.loads((catalog / _FOLDERS_READ).read_bytes())}
    except (OSError, ValueError, TypeError):
        return set()


def _inode(folder: Path) -> int | None:
    try:
        return os.stat(folder).st_ino
    except OSError:
        return None
