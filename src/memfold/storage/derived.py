"""Copies of a store's text that memfold wrote where the user asked, recorded so that a purge can delete them."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.storage import homes
from memfold.storage.change import hash_of
from memfold.storage.lock import locked

_FOLDER = "derived"
_PATIENCE = 3600  # the holder may be writing out a large store


@contextmanager
def writing(root: Path) -> Iterator[None]:
    """Hold this from reading the notes until their copy is in place. A purge in between waits, and then deletes it."""
    try:
        homes.private_folder("state", _FOLDER)
    except OSError:
        message = f"{homes.home('state')} is not writable, so a purge could not find this copy of the notes later."
        raise MemfoldError("no-home", f"{message} Set MEMFOLD_HOME to a writable folder.") from None
    with locked(_lock_of(root), _PATIENCE):
        yield


def record(root: Path, file: Path, draft: Path) -> None:
    """Note that `draft` is about to become `file`. Call it within `writing`.

    Until that rename the file is still the one written last time, so that one's hash is kept too.
    """
    recorded = {name: hashes for name, hashes in _recorded(root).items() if os.path.exists(name)}
    recorded[str(file)] = [*recorded.get(str(file), [])[-1:], str(hash_of(draft))]
    _save(root, recorded)


def erase(root: Path) -> None:
    """Delete this store's recorded files. One that has changed since may hold someone's work, and is only named."""
    if not _record_of(root).exists() and not _lock_of(root).exists():
        return
    with locked(_lock_of(root), _PATIENCE):
        _save(root, {name: hashes for name, hashes in _recorded(root).items() if not _erased(Path(name), hashes)})


def _erased(file: Path, hashes: list[str]) -> bool:
    try:
        if not file.is_file():
            return True
        if hash_of(file) in hashes and not os.path.lexists(f"{file}.wal"):
            file.unlink()
            warn(f"deleted {file}, which was a copy of the notes. To write it again, run `reindex --duckdb`.")
            return True
        cause = "another program has changed it"
    except OSError as error:
        cause = error.strerror or str(error)
    warn(f"{file} may hold the purged text, and was NOT erased ({cause}). Delete it yourself.")
    return False


def _record_of(root: Path) -> Path:
    return homes.home("state") / _FOLDER / f"{homes.key_of(root)}.json"


def _lock_of(root: Path) -> Path:
    return _record_of(root).with_suffix(".lock")


def _recorded(root: Path) -> dict[str, list[str]]:
    """The hashes that each file may have, by its path."""
    file = _record_of(root)
    try:
        return dict(json.loads(file.read_bytes()))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError):
        warn(f"{file} is damaged, so a purge does NOT erase the files of earlier `reindex --duckdb` runs. Delete them.")
        return {}


def _save(root: Path, recorded: dict[str, list[str]]) -> None:
    file = _record_of(root)
    if recorded:
        draft = file.with_suffix(".draft")
        draft.write_text(json.dumps(recorded), encoding="ascii")
        draft.replace(file)
    else:
        file.unlink(missing_ok=True)
