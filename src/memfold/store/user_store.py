"""The store of one of an application's users, which shares nothing with the store above it or with other users."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.errors import MemfoldError, UsageError
from memfold.notices import collecting_warnings, warn
from memfold.storage import disk, homes, users
from memfold.storage.history import History
from memfold.storage.homes import USERS_FOLDER
from memfold.storage.scope import FALLBACK_FOLDER
from memfold.storage.settings import StoreSettings, UserSettings, store_settings
from memfold.store import discovery
from memfold.store.discovery import Location
from memfold.store.store import Store


class Users(NamedTuple):
    """The users of one store, and the folder that holds theirs."""

    parent: Location
    folder: Path

    @classmethod
    def of(cls, parent: Location, named: Path | None) -> "Users":
        """`named` is the folder by which the store was named, if it was."""
        if parent.belongs_to_a_user:
            raise UsageError("bad-usage", "this store is one user's, and has no users. Name the store above it.")
        # A folder that is given a layout later may get its root in a subfolder, and must not lose its users by that.
        is_in_named = named and (os.path.isdir(named / USERS_FOLDER) or not os.path.isdir(parent.root))
        top = named if named and is_in_named else parent.root
        return cls(parent, top / USERS_FOLDER)

    def has(self, id: str) -> bool:
        return os.path.isdir(self.folder / users.folder_name(id))

    def root_of(self, id: str) -> Path:
        """Scopes compare real paths, and a link may put the users, or one of them, on another disk."""
        root = self.folder / users.folder_name(id)
        real = Path(os.path.realpath(root))
        if real.parts[-2:] != root.parts[-2:]:
            message = f"{root} leads to {real}, which could be anyone's."
            raise UsageError("outside-store", f"{message} A link must lead to a folder of the same name.")
        return real

    def location_of(self, id: str) -> Location:
        """A user keeps the layout of their first write, which is that of the store above at the time."""
        real = self.root_of(id)
        record = users.read_record(real)
        layout = discovery.layout_named(record.layout) if record else self.parent.layout
        return Location(real, layout, "it is this user's", "default")


class UserStore(Store):
    """Its history is inside its folder, so that the two are moved and erased together."""

    # Only a store that was opened by the user's id can write the record of it.
    user_id: str | None = None
    # The root of the store above, which need not hold the user's folder if that is a link.
    above: Path | None = None
    # A server asks whether the request's token is still valid, so that a write cannot bring back an erased user.
    may_be_created: Callable[[], bool] | None = None
    _empty_catalog: "_TemporaryCatalog | None" = None
    _may_be_left_empty = False

    @cached_property
    def settings(self) -> StoreSettings:
        if not self.exists():
            return StoreSettings(semantic=False)  # or a search would start to embed a user who has no notes
        own = store_settings(self.root)
        with collecting_warnings():  # they would quote a file that is not this user's
            above = store_settings(self.above or self.root.parent.parent)
        return own._replace(
            dismiss=(*above.dismiss, *own.dismiss),
            semantic=above.semantic if own.semantic is None else own.semantic,
            personal=above.personal or own.personal,
        )

    def exists(self) -> bool:
        """A user who has been erased is a new one, and no error."""
        self.existed = os.path.isdir(self.root)
        return self.existed

    def register(self) -> None:
        pass

    def history(self, *, for_writing: bool = False) -> History:
        self._apply_remote_purges()
        self._may_be_left_empty |= for_writing
        return _UserHistory(self.root, self.main_area, self.user_settings, self._record_user)

    def _record_user(self) -> None:
        if self.user_id is None or os.path.exists(self.root / users.RECORD):
            return
        if self.may_be_created and not self.may_be_created():
            raise MemfoldError("unauthorized", "the token was revoked while the request ran. Send a current one.")
        users.write_record(self.root, users.UserRecord(self.user_id, self.layout.name))

    def own_catalog(self) -> Catalog:
        if self.exists():
            return super().own_catalog()
        if not self._empty_catalog:
            self._empty_catalog = _TemporaryCatalog()
        return self._empty_catalog

    def _warn_of_no_memory(self) -> None:
        warn("empty-store", "this user has no memory yet. The first write makes it.")

    def tidy_up(self) -> None:
        """Leave nothing of a user who has no folder: one who is unknown, or was erased while the store was open."""
        if self._empty_catalog:
            self._empty_catalog.delete()
            self._empty_catalog = None
        if self._may_be_left_empty:
            self._may_be_left_empty = False
            for folder in (self.main_area, self.root):
                disk.remove_if_empty(folder)
        if self._catalog and not self.exists():
            self._unindexed.clear()
            catalog, self._catalog = self._catalog, None
            catalog.close()
            with homes.catalog_lock(catalog.folder):
                homes.remove_catalog(catalog.folder)


class _TemporaryCatalog(Catalog):
    """Lets any command read a user who has no folder, without leaving anything in the cache."""

    def __init__(self) -> None:
        super().__init__(name="empty")
        self._temporary = TemporaryDirectory(prefix="memfold-")

    @property
    def folder(self) -> Path:
        return Path(self._temporary.name, "catalog")

    def delete(self) -> None:
        self.close()
        self._temporary.cleanup()


class _UserHistory(History):
    """Its first change makes the user's record, so that a write that is refused leaves no user behind."""

    def __init__(self, root: Path, area: Path, settings: UserSettings, record_user: Callable[[], None]) -> None:
        super().__init__(root, area / FALLBACK_FOLDER / f"{users.digest_in(root)}.sqlite", settings)
        self._record_user = record_user

    def record(self, *arguments: Any, **options: Any) -> None:
        self._record_user()
        if not self.file.exists():
            self.file.parent.mkdir(exist_ok=True)
            self.file.touch()
        super().record(*arguments, **options)
