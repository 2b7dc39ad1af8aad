"""Catalog folders on disk: their lock, and their removal. What is in them is the catalog's business."""

from contextlib import AbstractContextManager, suppress
from pathlib import Path

from memfold.storage import homes
from memfold.storage.lock import locked

# A catalog's name starts with this, or with its store's key.
ALL_STORES = "all"
# Made last and removed first: a catalog that has this file is whole.
TABLES = "tables.sqlite"
# In the name of a catalog whose text index is in a search engine.
WITH_ENGINE = "+engine"

_PATIENCE = 3600  # the holder may be indexing a large store for the first time


def catalog_lock(folder: Path, *, wait: bool = True) -> AbstractContextManager[None]:
    return locked(folder.with_name(f"{folder.name}.lock"), _PATIENCE * wait)


def remove_catalog(folder: Path) -> None:
    """With its lock held."""
    import shutil

    with suppress(OSError):
        (folder / TABLES).unlink()
    if folder.is_dir():
        shutil.rmtree(folder)
    else:
        folder.unlink(missing_ok=True)


def purge_mark(catalog: Path) -> Path:
    """A file that outlives an erased catalog, until its index in the search engine is erased too."""
    return catalog.with_name(f"{catalog.name.partition('-')[0]}.purged")


def erase_catalogs_holding(file: Path, *, everywhere: bool) -> None:
    """Delete every catalog that may have indexed `file`. Tantivy keeps deleted terms, so nothing less will do.

    A file in a folder that stores share may be in any of their catalogs, and is erased `everywhere`.
    """
    names = {ALL_STORES, *map(homes.key_of, file.parents)}
    for home in (homes.home("cache") / "catalogs", homes.temporary_catalogs_folder()):
        for folder in home.glob("*"):
            if (everywhere or folder.name.partition("-")[0] in names) and folder.is_dir():
                if WITH_ENGINE in folder.name:
                    purge_mark(folder).touch()
                with catalog_lock(folder):
                    remove_catalog(folder)
