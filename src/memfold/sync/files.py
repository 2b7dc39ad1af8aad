"""Which of a store's files are synced, and the blob id of each."""

import json
import os
import re
import stat
import sys
from contextlib import suppress
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.markdown.names import fold_case, folder_of, is_markdown, with_parents
from memfold.storage.homes import home
from memfold.storage.scope import MAX_NOTE_BYTES, is_ignored_by_default
from memfold.storage.settings import real_path
from memfold.storage.sweep import stamp_of
from memfold.store.view import StoreView
from memfold.sync.trees import Tree, blob_id
from memfold.version import __version__

TOO_LARGE = "the limit is 10 MB for a note, and 50 MB for another file"
_MAX_ATTACHMENT_BYTES = 50 * 1024 * 1024
_MAX_NAME_BYTES, _MAX_PATH_LENGTH = 255, 1000
# A backslash separates folders on Windows, where `aux.md` is a device and `git~1` is `.git`.
_UNSAFE_NAME = re.compile(
    r"[\\\x00-\x1f\x7f\ud800-\udfff]|^(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)|^(?:git|memfol)~\d"
    + (r'|[<>:"|?*]|[. ]$' if sys.platform == "win32" else ""),
    re.IGNORECASE,
)


def is_too_large(path: str, size: int) -> bool:
    return size > (MAX_NOTE_BYTES if is_markdown(path) else _MAX_ATTACHMENT_BYTES)


def is_safe_path(path: str) -> bool:
    """Whether a path stays inside its folder on every system, and names no hidden file."""
    return len(path) <= _MAX_PATH_LENGTH and all(
        name
        and not (is_ignored_by_default(name) or _UNSAFE_NAME.search(name))
        and len(name.encode()) <= _MAX_NAME_BYTES
        for name in path.split("/")
    )


def _own_folders_in(root: Path) -> tuple[str, ...]:
    """Return the case-folded prefix of each folder in a store that has memfold's settings, history or caches."""
    folders = map(real_path, (home("config"), home("state"), home("cache")))
    inside = (folder.relative_to(root) for folder in folders if folder.is_relative_to(root))
    return tuple(fold_case("".join(f"{name}/" for name in folder.parts)) for folder in inside)


class LocalFiles:
    """A store's files that can be synced. Each one's stamp is kept in `cache`, so that only changed files are read."""

    def __init__(self, view: StoreView, cache: Path) -> None:
        self._view, self._cache = view, cache
        # Why each file that belongs to the store cannot be synced.
        self.skipped: dict[str, str] = {}
        self._real_folders, self._own_folders = {"": True}, _own_folders_in(view.root)
        # `secrets` says where the secret is in each blob that is known to have one.
        self._stamps, self.blobs, self.secrets = self._load_cache()
        self._has_changed = False
        self._refresh()

    def is_owned(self, path: str) -> bool:
        """Whether the store's layout writes such a file. A shared folder, or one of memfold's, is not its own."""
        if self._own_folders and fold_case(path).startswith(self._own_folders):
            return False
        scope = self._view.scope
        is_shared = scope.reach.shared is not None and path.startswith(scope.reach.shared)
        return not is_shared and self._view.planner.may_change(path) and scope.includes(path)

    def is_obstructed(self, path: str) -> bool:
        """Whether something else is at a path that is not among `blobs`, or its folder is a link or unreadable."""
        return not self._is_real_folder(folder_of(path)) or os.path.lexists(self._view.root / path)

    def _is_real_folder(self, folder: str) -> bool:
        if folder not in self._real_folders:
            place = self._view.root / folder
            is_usable = os.path.isdir(place) and not os.path.islink(place) and os.access(place, os.R_OK | os.X_OK)
            is_free = not os.path.lexists(place)
            self._real_folders[folder] = self._is_real_folder(folder_of(folder)) and (is_usable or is_free)
        return self._real_folders[folder]

    def _refresh(self) -> None:
        sweep = self._view.sweep
        if reason := sweep.skipped.get("."):
            raise MemfoldError("unreadable", f"{self._view.root} is {reason}. Check its permissions.")
        stamps = sweep.stamps | self._stamps_of_attachments()
        if links := set(sweep.followed):
            stamps = {path: stamp for path, stamp in stamps.items() if links.isdisjoint(with_parents([path]))}
        for path in {path for path, _ in stamps.items() ^ self._stamps.items()}:
            self._has_changed |= self._stamps.pop(path, None) is not None
            self.blobs.pop(path, None)
            if path in stamps and self.is_owned(path) and (content := self._read(path)) is not None:
                self._stamps[path], self.blobs[path], self._has_changed = stamps[path], blob_id(content), True

    def _stamps_of_attachments(self) -> dict[str, int]:
        stamps = {}
        for path in filter(self.is_owned, self._view.sweep.attachments):
            with suppress(OSError):
                if stat.S_ISREG((status := os.lstat(self._view.root / path)).st_mode):
                    stamps[path] = stamp_of(status)
        return stamps

    def _read(self, path: str) -> bytes | None:
        if not is_safe_path(path):
            self.skipped[path] = "its name is hidden, or not valid on every system"
            return None
        try:
            if not is_too_large(path, os.path.getsize(self._view.root / path)):
                return self._view.files.original(path, limited=False)
            self.skipped[path] = TOO_LARGE
        except (MemfoldError, OSError):
            self.skipped[path] = "it cannot be read"
        return None

    def _load_cache(self) -> tuple[dict[str, int], Tree, dict[str, str]]:
        """Another version of memfold may have other rules for secrets, so it starts afresh."""
        with suppress(OSError, ValueError, TypeError):
            version, paths, stamps, blobs, secrets = json.loads(self._cache.read_bytes())
            if version == __version__:
                return dict(zip(paths, stamps, strict=True)), dict(zip(paths, blobs, strict=True)), dict(secrets)
        return {}, {}, {}

    def save_cache(self) -> None:
        """Keep what was found for the next sync. A file that was cut short by a crash reads as no cache."""
        if self._has_changed:
            present = set(self.blobs.values()) if self.secrets else set()
            secrets = {blob: place for blob, place in self.secrets.items() if blob in present}
            columns = [*self._stamps], [*self._stamps.values()], [*self.blobs.values()]
            self._cache.write_text(json.dumps([__version__, *columns, secrets]), encoding="ascii")
