"""Delete the files derived from a store's notes after a purge: its catalogs, and the DuckDB files that it exported.

A DuckDB file goes wherever the user asks, so each one is recorded in the state folder.
"""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.storage import homes
from memfold.storage.change import hash_of
from memfold.storage.disk import locked, replace_text
from memfold.storage.homes import (
    ALL_STORES,
    USERS_FOLDER,
    WITH_ENGINE,
    catalog_lock,
    identity_of,
    indexed_folders,
    inode_of,
    purge_marker,
    remove_catalog,
)

FORMAT = 1
_FOLDER = "derived"
_LOCK_TIMEOUT = 3600  # the holder may be exporting a large store


class Source(NamedTuple):
    """An exported store: the name of its history, which survives a move, and the folders that it reads."""

    name: str
    folders: Collection[Path]


class _Exports(NamedTuple):
    # The identities of the folders whose notes were copied, and the hashes that each exported file may have.
    folders: list[str]
    files: dict[str, list[str]]


@contextmanager
def lock(source: Source) -> Iterator[None]:
    """Hold this from reading the notes until their copy is in place, so that a purge waits and then deletes it."""
    try:
        homes.private_folder("state", _FOLDER)
    except OSError:
        message = f"{homes.home('state')} is not writable, so a purge could not find this copy of the notes later."
        raise MemfoldError("no-home", f"{message} Set MEMFOLD_HOME to a writable folder.") from None
    with locked(_record_file(source.name).with_suffix(".lock"), _LOCK_TIMEOUT):
        yield


def record(source: Source, file: Path, draft: Path) -> None:
    """Record that `draft` is about to be renamed to `file`. The caller holds `lock`.

    Until the rename, the file is still the previous export, so that hash is kept too.
    """
    known = _load(source.name)
    files = {name: hashes for name, hashes in known.files.items() if os.path.exists(name)}
    files[str(file)] = [*files.get(str(file), [])[-1:], str(hash_of(draft))]
    _save(source.name, _Exports(sorted({*known.folders, *_identities(source.folders)}), files))


def erase_exports(source: Source) -> None:
    """Delete the exported files of this store, and of any other that reads one of its folders.

    A file that has changed since may hold someone's work, so it only gets a warning.
    """
    identities = _identities(source.folders)
    for name in sorted({file.stem for file in _record_file("").parent.glob("*")}):
        try:
            with locked(_record_file(name).with_suffix(".lock"), _LOCK_TIMEOUT):
                folders, files = _load(name)
                if name == source.name or identities.intersection(folders):
                    kept = {file: hashes for file, hashes in files.items() if not _try_to_delete(Path(file), hashes)}
                    _save(name, _Exports(folders, kept))
        except OSError as error:
            exports = "the files of `memfold reindex --duckdb`"
            warn("not-erased", f"{exports} may hold the purged text, and were NOT erased ({error}). Delete them.")


def _identities(folders: Collection[Path]) -> set[str]:
    """Return each folder's identity or, if it has no unique one, its path."""
    found = ((folder, identity_of(folder)) for folder in folders)
    return {str(identity if identity and identity.is_unique else folder) for folder, identity in found}


def _try_to_delete(file: Path, hashes: list[str]) -> bool:
    """Delete an exported file if it is unchanged, and return whether it is gone."""
    try:
        if not file.is_file():
            return True
        if hash_of(file) in hashes and not os.path.lexists(f"{file}.wal"):
            file.unlink()
            advice = "To write it again, run `memfold reindex --duckdb`."
            warn("copy-deleted", f"deleted {file}, which was a copy of the notes. {advice}")
            return True
        cause = "another program has changed it"
    except OSError as error:
        cause = error.strerror or str(error)
    warn("not-erased", f"{file} may hold the purged text, and was NOT erased ({cause}). Delete it yourself.")
    return False


def _record_file(name: str) -> Path:
    return homes.home("state") / _FOLDER / f"{name}.json"


def _load(name: str) -> _Exports:
    try:
        stored = json.loads(_record_file(name).read_bytes())
        if stored["version"] > FORMAT:
            raise ValueError(stored["version"])
        return _Exports(stored["folders"], stored["files"])
    except FileNotFoundError:
        pass
    except (ValueError, TypeError, KeyError):
        effect = "a purge does NOT erase the earlier files of `memfold reindex --duckdb`"
        warn("not-erased", f"{_record_file(name)} is damaged or from a later memfold, so {effect}. Delete them.")
    return _Exports([], {})


def _save(name: str, record: _Exports) -> None:
    file = _record_file(name)
    if record.files:
        replace_text(file, json.dumps({"version": FORMAT, **record._asdict()}))
    else:
        file.unlink(missing_ok=True)


def possible_roots(files: Collection[Path]) -> set[Path]:
    """Return the folders in which a store could read one of these files. The stores above a user's never do."""
    return {parent for file in files for parent in takewhile(lambda each: each.name != USERS_FOLDER, file.parents)}


def erase_catalogs_holding(files: Collection[Path], *, marks_engine: bool = True) -> None:
    """Delete every catalog that may have indexed one of these files. Tantivy keeps deleted terms.

    A catalog is kept only if all the folders that it has indexed are still in place, and none holds such a file.
    With `marks_engine`, a search engine's index is marked to be erased too.
    """
    parents = possible_roots(files)
    keys, inodes = set(map(homes.key_of, parents)), {inode_of(parent): parent for parent in parents}
    # A server's copy of the public notes goes first, so that the catalog of that copy is seen to have lost its folder.
    for catalog in sorted(all_catalogs(), key=lambda catalog: bool(indexed_folders(catalog))):
        indexed = indexed_folders(catalog)
        # The key of the folder that holds the file, which differs from the catalog's after a rename.
        holders = keys & {catalog.name.partition("-")[0]}
        holders = holders or {homes.key_of(inodes[inode]) for _, inode in indexed if inode in inodes}
        if holders or not indexed or any(inode_of(Path(path)) != inode for path, inode in indexed):
            try:
                for key in holders if marks_engine and WITH_ENGINE in catalog.name else ():
                    purge_marker(catalog.with_name(key)).touch()
                with catalog_lock(catalog):
                    remove_catalog(catalog)
            except OSError as error:
                advice = "Close the program that uses it, and delete it."
                warn("not-erased", f"{catalog} may hold the note, and was NOT erased ({error}). {advice}")


def read_only_catalogs(root: Path) -> list[Path]:
    own = (catalog for catalog in all_catalogs() if catalog.name.startswith(homes.key_of(root)))
    return [catalog for catalog in own if not os.access(catalog, os.W_OK) or not os.access(catalog.parent, os.W_OK)]


def all_catalogs() -> list[Path]:
    found = (*(homes.home("cache") / "catalogs").glob("*"), *homes.temporary_catalogs_folder().glob("*"))
    return [each for each in found if re.match(rf"(?:{ALL_STORES}|[0-9a-f]{{20}})-", each.name) and each.is_dir()]
