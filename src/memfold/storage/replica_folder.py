"""The folder through which the replicas of a store learn of each other's purges. Other stores do not have it.

.memfold-replicas/
    id              random: it salts the notices, and names the store's index in a search engine
    CHANGE.json     one purge notice, which appears whole and never changes
    .gitignore
"""

import os
import re
import stat
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.storage import disk
from memfold.storage.areas import require_writable
from memfold.storage.caches import REPLICA_FOLDER
from memfold.storage.purge_notice import MAX_BYTES, PurgeNotice, salted

_NOTICE_NAME = re.compile(r"[0-9a-f]{16}\.json")
_SECONDS_KEPT = 366 * 24 * 3600
_MOST_KEPT = 5000


class ReplicaFolder:
    """It may arrive in a cloned store, so no link in it is followed, and what is read from it is bounded."""

    def __init__(self, area: Path) -> None:
        self.path = area / REPLICA_FOLDER

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.path) and not os.path.islink(self.path)

    def create(self) -> None:
        """Make it, if it is missing and the store can be written. Of several replicas that try at once, one wins."""
        if os.path.lexists(self.path):
            return
        import shutil

        draft = self.path.with_name(f"{REPLICA_FOLDER}.{os.urandom(4).hex()}")
        with suppress(OSError, MemfoldError):
            require_writable(self.path.parent)
            draft.mkdir()
            disk.write_durably(draft / ".gitignore", b"*\n")
            disk.write_durably(draft / "id", f"{os.urandom(16).hex()}\n".encode())
            draft.rename(self.path)
        shutil.rmtree(draft, ignore_errors=True)

    @property
    def store_id(self) -> str | None:
        """Sixteen hex digits that copies of the store have too. None if there is no id to read."""
        try:
            return salted("id", self._read("id").strip().hex()) if self.exists else None
        except OSError:
            return None

    def notice_names(self) -> set[str]:
        if not self.exists:
            return set()
        with os.scandir(self.path) as entries:
            named = (entry for entry in islice(entries, 2 * _MOST_KEPT) if _NOTICE_NAME.fullmatch(entry.name))
            return {entry.name for entry in named if entry.is_file(follow_symlinks=False)}

    def notice(self, name: str) -> PurgeNotice:
        return PurgeNotice.decode(self._read(name))

    def written_at(self, name: str) -> float:
        """Return a time by the store's own disk, which compares with those of the notes whatever the clocks say."""
        return (self.path / name).lstat().st_mtime

    def add(self, change_id: str, notice: PurgeNotice) -> str:
        """Save the notice of a change, once however often that is recovered, and return its name.

        The caller holds the store's lock.
        """
        name, draft = f"{salted('change', change_id)}.json", self.path / "draft"
        if not os.path.lexists(self.path / name):
            self._prune()
            draft.unlink(missing_ok=True)
            disk.write_durably(draft, notice.encode())
            draft.replace(self.path / name)
            disk.sync_folder(self.path)
        return name

    def _prune(self) -> None:
        newest_first = sorted(((self.written_at(name), name) for name in self.notice_names()), reverse=True)
        for place, (written, name) in enumerate(newest_first, 1):
            if place >= _MOST_KEPT or written < time.time() - _SECONDS_KEPT:
                (self.path / name).unlink()

    def _read(self, name: str) -> bytes:
        if not stat.S_ISREG((self.path / name).lstat().st_mode):
            return b""
        with open(self.path / name, "rb") as file:
            return file.read(MAX_BYTES)
