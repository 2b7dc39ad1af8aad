"""Copies of a store's text that memfold wrote where the user asked, recorded so that a purge can delete them."""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.storage import homes
from memfold.storage.change import hash_of
from memfold.storage.disk import locked
from memfold.storage.homes import (
    ALL_STORES,
    WITH_ENGINE,
    catalog_lock,
    identity_of,
    indexed_folders,
    inode_of,
    purge_marker,
    remove_catalog,
)

_FOLDER = "derived"
_PATIENCE = 3600  # the holder may be writing out a large store


class Source(NamedTuple):
    """A store, by the name of its history, which follows it when it moves. `folders` are those that it reads."""

    name: str
    folders: Collection[Path]


class _Record(NamedTuple):
    # The identities of the folders whose notes were copied, and the hashes that each copy may have.
    folders: list[str]
    files: dict[str, list[str]]


@contextmanager
def lock(source: Source) -> Iterator[None]:
    """Hold this from reading the notes until their copy is in place. A purge in between waits, and then deletes it."""
    try:
        homes.private_folder("state", _FOLDER)
    except OSError:
        message = f"{homes.home('state')} is not writable, so a purge could not find this copy of the notes later."
        raise MemfoldError("no-home", f"{message} Set MEMFOLD_HOME to a writable folder.") from None
    with locked(_file_of(source.name).with_suffix(".lock"), _PATIENCE):
        yield


def record(source: Source, file: Path, draft: Path) -> None:
    """Note that `draft` is about to become `file`. Call it within `writing`.

    Until that rename the file is still the one written last time, so that one's hash is kept too.
    """
    known = _load(source.name)
    files = {name: hashes for name, hashes in known.files.items() if os.path.exists(name)}
    files[str(file)] = [*files.get(str(file), [])[-1:], str(hash_of(draft))]
    _save(source.name, _Record(sorted({*known.folders, *_identities(source.folders)}), files))


def erase(source: Source) -> None:
    """Delete the copies of this store, and of any other that reads one of its folders.

    A file that has changed since may hold someone's work, and is only named.
    """
    identities = _identities(source.folders)
    for name in sorted({file.stem for file in _file_of("").parent.glob("*")}):
        try:
            with locked(_file_of(name).with_suffix(".lock"), _PATIENCE):
                folders, files = _load(name)
                if name == source.name or identities.intersection(folders):
                    kept = {file: hashes for file, hashes in files.items() if not _erased(Path(file), hashes)}
                    _save(name, _Record(folders, kept))
        except OSError as error:
            warn(
                "not-erased",
                f"the files of `reindex --duckdb` may hold the purged text, and were NOT erased ({error}).",
            )


def _identities(folders: Collection[Path]) -> set[str]:
    """A folder that has no unique identity is known by its path."""
    found = ((folder, identity_of(folder)) for folder in folders)
    return {str(identity if identity and identity.is_unique else folder) for folder, identity in found}


def _erased(file: Path, hashes: list[str]) -> bool:
    try:
        if not file.is_file():
            return True
        if hash_of(file) in hashes and not os.path.lexists(f"{file}.wal"):
            file.unlink()
            warn(
                "copy-deleted",
                f"deleted {file}, which was a copy of the notes. To write it again, run `reindex --duckdb`.",
            )
            return True
        cause = "another program has changed it"
    except OSError as error:
        cause = error.strerror or str(error)
    warn("not-erased", f"{file} may hold the purged text, and was NOT erased ({cause}). Delete it yourself.")
    return False


def _file_of(name: str) -> Path:
    return homes.home("state") / _FOLDER / f"{name}.json"


def _load(name: str) -> _Record:
    try:
        return _Record(**json.loads(_file_of(name).read_bytes()))
    except FileNotFoundError:
        pass
    except (ValueError, TypeError):
        warn(
            "not-erased",
            f"{_file_of(name)} is damaged, so a purge does NOT erase earlier `reindex --duckdb` files. Delete them.",
        )
    return _Record([], {})


def _save(name: str, record: _Record) -> None:
    file = _file_of(name)
    if record.files:
        draft = file.with_suffix(".draft")
        draft.write_text(json.dumps(record._asdict()), encoding="ascii")
        draft.replace(file)
    else:
        file.unlink(missing_ok=True)


def erase_catalogs_holding(files: Collection[Path], *, marks_engine: bool = True) -> None:
    """Delete every catalog that may have indexed one of these files. Tantivy keeps deleted terms, so no less will do.

    A catalog is spared only if all the folders that it has read are still in place, and none holds such a file.
    """
    parents = {parent for file in files for parent in file.parents}
    keys, inodes = set(map(homes.key_of, parents)), {inode_of(parent): parent for parent in parents}
    # A copy of the public notes goes first, and then its own catalog is seen to have lost its folder.
    for catalog in sorted(_catalogs(), key=lambda catalog: bool(indexed_folders(catalog))):
        read = indexed_folders(catalog)
        # The key of the folder that holds the file, which is no longer the catalog's own after a rename.
        holders = keys & {catalog.name.partition("-")[0]} or {homes.key_of(inodes[n]) for _, n in read if n in inodes}
        if holders or not read or any(inode_of(Path(path)) != inode for path, inode in read):
            try:
                for key in holders if marks_engine and WITH_ENGINE in catalog.name else ():
                    purge_marker(catalog.with_name(key)).touch()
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
