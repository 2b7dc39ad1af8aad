"""Copies of a store's text that memfold wrote where the user asked, recorded so that a purge can delete them."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.storage import homes
from memfold.storage.change import hash_of
from memfold.storage.folder_identity import identity_of
from memfold.storage.locks import locked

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
def writing(source: Source) -> Iterator[None]:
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
