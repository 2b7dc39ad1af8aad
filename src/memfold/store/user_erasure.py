"""Erase a user: their folder, and all that was derived from it on this machine, on replicas and in a search engine."""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from memfold.notices import warn
from memfold.storage import disk, homes, users
from memfold.storage.purge import derived_files
from memfold.storage.purge.notices import ReplicaFolder, delete_handled_lists, salted
from memfold.storage.scope import LOCK, REPLICA_FOLDER
from memfold.store.store import Store

_LOCK_TIMEOUT = 120
# In the folder of users, a line for each erasure. It tells other replicas to delete their catalogs of that user.
NOTICES = ".erased"


def erase_user(store: Store, users_folder: Path, *, tells_replicas: bool) -> None:
    """If this is interrupted, the user is still listed, and erasing them again finishes it."""
    root = store.root
    if store.exists():
        areas = sorted(store.layout.write_areas(root))
        with ExitStack() as locks:
            for area in areas:
                locks.enter_context(disk.locked(area / LOCK, _LOCK_TIMEOUT, makes_folder=True))
            _erase_while_locked(store)
        # These held the locks. They stay if a writer that was waiting has begun a new memory.
        for folder in (*reversed(areas), root):
            disk.remove_if_empty(folder)
        if (link := users_folder / root.name).is_symlink() and not link.exists():
            link.unlink()
    _erase_local_copies([root])  # those of a folder that was deleted by hand, or that a reader has just made
    if tells_replicas and users_folder.is_dir():
        with open(users_folder / NOTICES, "a", encoding="ascii") as notices:
            notices.write(f"{_notice_of(root)}\n")


def _erase_while_locked(store: Store) -> None:
    root = store.root
    _erase_shared_index(store)  # first, so that an outage refuses the erasure before anything is gone
    derived_files.erase_exports(derived_files.Source(users.digest_in(root), [root]))
    _delete_files(root, kept={LOCK, users.RECORD, REPLICA_FOLDER})
    if store.engine:  # a search may have filled it again
        _erase_shared_index(store)
    if id := ReplicaFolder(store.main_area).store_id:
        for record in (homes.home("state") / "index-owners").glob(f"{id}-*"):
            record.unlink(missing_ok=True)
    _erase_local_copies([root])
    _delete_files(root, kept={LOCK})
    for folder, _, _ in os.walk(root, topdown=False):
        disk.remove_if_empty(Path(folder))


def _erase_shared_index(store: Store) -> None:
    if store.engine:
        from memfold.opensearch.engine import TransientError

        try:
            store.engine.erase()
        except TransientError as error:
            raise store.engine.fail(str(error)) from None
    elif any(homes.WITH_ENGINE in catalog.name for catalog in _catalogs_of([store.root])):
        indexes = f"memfold.*.{ReplicaFolder(store.main_area).store_id}-*"
        problem = "the user's search terms were NOT erased from the search engine, which was not named"
        warn("not-erased", f"{problem}. Delete the indexes `{indexes}` there.")


def _delete_files(root: Path, kept: Collection[str]) -> None:
    """Delete the files and links under a folder, apart from those with a kept name or in a folder with one."""
    for parent, folders, files in os.walk(root, onerror=_raise):
        folders[:] = set(folders).difference(kept)
        links = (name for name in folders if os.path.islink(Path(parent, name)))
        for file in [Path(parent, name) for name in (*files, *links) if name not in kept]:
            disk.retry_while_busy(file.unlink, file)
        folders[:] = (name for name in folders if os.path.isdir(Path(parent, name)))


def _raise(error: OSError) -> None:
    raise error


def _erase_local_copies(roots: Collection[Path]) -> None:
    for catalog in _catalogs_of(roots):
        with homes.catalog_lock(catalog):
            homes.remove_catalog(catalog)
    for root in roots:
        delete_handled_lists(root, users.digest_in(root))
        homes.purge_marker(homes.home("cache") / "catalogs" / homes.key_of(root)).unlink(missing_ok=True)


def _catalogs_of(roots: Collection[Path]) -> Iterator[Path]:
    """Yield the users' catalogs and vectors, including those from before the store above them was moved."""
    keys, names = set(map(homes.key_of, roots)), {root.name for root in roots}
    for catalog in derived_files.all_catalogs():
        indexed = (path for path, _ in homes.indexed_folders(catalog) if os.path.basename(path) in names)
        if catalog.name.partition("-")[0] in keys or not all(map(os.path.isdir, indexed)):
            yield catalog


def _notice_of(root: Path) -> str:
    return salted("user", root.name)


class ErasureNotices:
    """The erasures that other replicas have made among one store's users."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._bytes_read = folder, 0

    def apply_new(self) -> None:
        """Delete this machine's catalogs of those users."""
        with suppress(FileNotFoundError), open(self._folder / NOTICES, "rb") as file:
            file.seek(self._bytes_read)
            lines = file.read().rpartition(b"\n")[0]
            if notices := set(lines.decode(errors="replace").split()):
                folder, catalogs = Path(os.path.realpath(self._folder)), derived_files.all_catalogs()
                indexed = {Path(path) for each in catalogs for path, _ in homes.indexed_folders(each)}
                # A user whose folder was a link was indexed elsewhere.
                ours = (each for each in indexed if each.parent == folder or not os.path.isdir(each))
                _erase_local_copies([each for each in ours if _notice_of(each) in notices])
                self._bytes_read += len(lines) + 1
