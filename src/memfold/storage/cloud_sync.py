"""Detect whether a cloud service syncs a folder, and whether the account is an employer's. This is a heuristic."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.storage.settings import STORE_FILE, StoreSettings, real_path

# A pattern for the end of a folder's path, its service, and whether it means an employer. The first match wins.
_FOLDER_NAMES = (
    (r"/OneDrive(?: ?- ?Personal\b[^/]*)?", "OneDrive", False),
    (r"/OneDrive-SharedLibraries-[^/]+", "SharePoint", True),
    (r"/OneDrive ?- ?[^/]+", "OneDrive", True),
    (r"/GoogleDrive-[^/@]+@(?i:g(?:oogle)?mail\.com)(?: [^/]*)?|/My Drive|/Google Drive", "Google Drive", False),
    (r"/GoogleDrive-[^/@]+@[^/]+|/Shared [Dd]rives", "Google Drive", True),
    (r"/(?:My |Old |Personal )?Dropbox(?:-Personal| \(Personal\))?", "Dropbox", False),
    (r"/CloudStorage/Dropbox-[^/]+|/Dropbox \([^/]+\)|/[^/]+ Dropbox", "Dropbox", True),
    (r"/Box-Box|/Box Sync", "Box", False),
    (r"/Library/Mobile Documents|/iCloudDrive", "iCloud Drive", False),
)
# Files that services put at the top of a synced folder.
_MARKER_FILES = {
    ".849C9593-D756-4E56-8D6E-42412F2A707B": "OneDrive or SharePoint",
    ".dropbox.cache": "Dropbox",
    ".shortcut-targets-by-id": "Google Drive",
}


class SyncedFolder(NamedTuple):
    service: str
    folder: Path
    is_employers: bool


def sync_service_of(root: Path) -> SyncedFolder | None:
    """Return the service that syncs this folder, if any. Evidence of an employer outweighs any other."""
    return max(_evidence(real_path(root)), key=lambda found: found.is_employers, default=None)


def is_declared_personal(settings: StoreSettings) -> bool:
    # A line that is added at the end of the file falls inside its `[options]` table.
    return settings.personal or settings.options.get("personal") is True


def personal_store_advice(root: Path) -> str:
    return f"Move it to personal storage or, if the account is your own, put `personal = true` in {root / STORE_FILE}."


def require_personal(root: Path, settings: StoreSettings) -> None:
    """Refuse a personal store that is in an employer's synced folder."""
    if not is_declared_personal(settings) and (sync := sync_service_of(root)) and sync.is_employers:
        problem = f"this store is personal, and {sync.folder} looks like an employer's {sync.service}"
        raise MemfoldError("employer-synced", f"{problem}. {personal_store_advice(root)}")


def _evidence(root: Path) -> Iterator[SyncedFolder]:
    accounts = [*_dropbox_accounts(), *_onedrive_accounts()]
    yield from (account for account in accounts if root.is_relative_to(account.folder))
    # A service's own settings are more reliable than a guess from the folder's name.
    configured = {account.folder for account in accounts}
    for folder in (each for each in (root, *root.parents) if each not in configured):
        # The first test saves most writes from compiling the patterns.
        if any(word in folder.name.lower() for word in ("drive", "box", "mobile")) and (found := _by_name(folder)):
            yield found
        for marker, service in _MARKER_FILES.items():
            if os.path.lexists(f"{folder}/{marker}"):
                yield SyncedFolder(service, folder, False)


def _by_name(folder: Path) -> SyncedFolder | None:
    if folder == real_path("~") / "Box":
        return SyncedFolder("Box", folder, False)
    matches = (each for each in _FOLDER_NAMES if re.search(f"(?:{each[0]})$", folder.as_posix()))
    return next((SyncedFolder(service, folder, is_employers) for _, service, is_employers in matches), None)


def _dropbox_accounts() -> Iterator[SyncedFolder]:
    windows = (f"{os.environ[name]}/Dropbox" for name in ("LOCALAPPDATA", "APPDATA") if name in os.environ)
    for folder in (os.path.expanduser("~/.dropbox"), *windows):
        if os.path.isfile(file := Path(folder, "info.json")):
            import json

            with suppress(OSError, ValueError, AttributeError, KeyError, TypeError):  # an unexpected format
                for kind, account in json.loads(file.read_bytes()).items():
                    if os.path.isabs(account["path"]):
                        yield SyncedFolder("Dropbox", real_path(account["path"]), kind == "business")


def _onedrive_accounts() -> Iterator[SyncedFolder]:
    if folder := os.environ.get("OneDriveCommercial"):  # noqa: SIM112
        yield SyncedFolder("OneDrive", real_path(folder), True)
    if sys.platform == "win32":
        import winreg

        providers = r"Software\SyncEngines\Providers\OneDrive"
        # `EnumKey` raises `OSError` after the last key.
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, providers) as libraries:
            for name in (winreg.EnumKey(libraries, number) for number in count()):
                with suppress(OSError), winreg.OpenKey(libraries, name) as library:
                    mount, kind = (winreg.QueryValueEx(library, key)[0] for key in ("MountPoint", "LibraryType"))
                    if os.path.isabs(mount):
                        yield SyncedFolder("OneDrive or SharePoint", real_path(mount), kind.lower() != "personal")
