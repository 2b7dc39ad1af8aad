"""Identify a store in a search engine, whatever name the user gave its index.

A store is identified by its random id and by the inode number of the folder that holds that id. Both stay the same at
every mount point and after a rename, while a copy of the store gets another inode number.
"""

import os
from contextlib import suppress
from pathlib import Path

from memfold.storage import homes
from memfold.storage.homes import identity_of
from memfold.storage.purge.notices import ReplicaFolder, salted


class IndexOwner:
    """The store that an index belongs to. `area` is the folder that holds memfold's own files in that store."""

    def __init__(self, root: Path, area: Path) -> None:
        self._root, self._folder = root, ReplicaFolder(area)

    @property
    def name(self) -> str:
        return _name_in(self._folder) or self._name_without_id

    @property
    def _name_without_id(self) -> str:
        """The name of a store that has no id, as when it is read-only."""
        identity = identity_of(self._root)
        return salted("folder", str(identity) if identity and identity.is_unique else f"{identity}{self._root}")

    @property
    def purges(self) -> str:
        """A checksum of the store's purge notices, which changes with each purge."""
        return salted("purges", " ".join(sorted(self._folder.notice_names())))

    def claim(self) -> None:
        """Give the store an id if it has none, and record its name and location in memfold's state folder."""
        self._folder.create()
        with suppress(OSError):
            (homes.private_folder("state", "index-owners") / self.name).write_bytes(
                os.fsencode(self._folder.path.parent)
            )

    def all_names(self) -> set[str]:
        """Return the store's name, and those that it had before it got an id, moved to another disk or was restored."""
        names, id = {self.name, self._name_without_id}, self._folder.store_id
        for record in (homes.home("state") / "index-owners").glob(f"{id}-*") if id else ():
            if _name_in(ReplicaFolder(Path(os.fsdecode(record.read_bytes())))) != record.name:
                names.add(record.name)
        return names

    def first_key(self) -> str:
        """Return the hash of the path at which the store's history began. It named the index before stores had ids."""
        from memfold.storage.history_lookup import history_of
        from memfold.storage.settings import user_settings

        history = history_of(self._root, self._folder.path.parent, user_settings())
        return history.file.stem.partition("-")[0]


def _name_in(folder: ReplicaFolder) -> str | None:
    id = folder.store_id
    return id and f"{id}-{folder.path.stat().st_ino:x}"
