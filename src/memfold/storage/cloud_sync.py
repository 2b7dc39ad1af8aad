"""Whether a sync service carries a folder, and whether for an employer. Names and markers are only signs."""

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

# How a folder's path ends, the service that this shows, and whether it shows an employer. The first match counts.
_NAMES = (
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
_MARKERS = {
    ".849C9593-D756-4E56-8D6E-42412F2A707B": "OneDrive or SharePoint",
    ".dropbox.cache": "Dropbox",
    ".shortcut-targets-by-id": "Google Drive",
}


class Sync(NamedTuple):
    service: str
    folder: Path
    is_employers: bool


def sync_service_of(root: Path) -> Sync | None:
    """A sign of an employer outweighs any other."""
    return max(_signs(real_path(root)), key=lambda sign: sign.is_employers, default=None)


def is_declared_personal(settings: StoreSettings) -> bool:
    return settings.personal or settings.options.get("personal") is True


def personal_store_advice(root: Path) -> str:
    return f"Move it to personal storage or, if the account is your own, put `personal = true` in {root / STORE_FILE}."


def require_personal(root: Path, settings: StoreSettings) -> None:
    if not is_declared_personal(settings) and (sync := sync_service_of(root)) and sync.is_employers:
        problem = f"this store is personal, and {sync.folder} looks like an employer's {sync.service}"
        raise MemfoldError("employer-synced", f"{problem}. {personal_store_advice(root)}")


def _signs(root: Path) -> Iterator[Sync]:
    accounts = [*_dropbox_accounts(), *_onedrive_accounts()]
    yield from (account for account in accounts if root.is_relative_to(account.folder))
    # What the service itself says of a folder is better than a guess from its name.
    told = {account.folder for account in accounts}
    for folder in (each for each in (root, *root.parents) if each not in told):
        # The first test spares most writes the compiling of the patterns.
        if any(word in folder.name.lower() for word in ("drive", "box", "mobile")) and (sign := _by_name(folder)):
            yield sign
        for marker, service in _MARKERS.items():
            if os.path.lexists(f"{folder}/{marker}"):
                yield Sync(service, folder, False)


def _by_name(folder: Path) -> Sync | None:
    if folder == real_path("~") / "Box":
        return Sync("Box", folder, False)
    fitting = (each for each in _NAMES if re.search(f"(?:{each[0]})$", folder.as_posix()))
    return next((Sync(service, folder, is_employers) for _, service, is_employers in fitting), None)


def _dropbox_accounts() -> Iterator[Sync]:
    windows = (f"{os.environ[name]}/Dropbox" for name in ("LOCALAPPDATA", "APPDATA") if name in os.environ)
    for folder in (os.path.expanduser("~/.dropbox"), *windows):
        if os.path.isfile(file := Path(folder, "info.json")):
            import json

            with suppress(OSError, ValueError, AttributeError, KeyError, TypeError):  # not as Dropbox writes it
                for kind, account in json.loads(file.read_bytes()).items():
                    if os.path.isabs(account["path"]):
                        yield Sync("Dropbox", real_path(account["path"]), kind == "business")


def _onedrive_accounts() -> Iterator[Sync]:
    if folder := os.environ.get("OneDriveCommercial"):  # noqa: SIM112
        yield Sync("OneDrive", real_path(folder), True)
    if sys.platform == "win32":
        import winreg

        providers = r"Software\SyncEngines\Providers\OneDrive"
        # The listing ends with an error.
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, providers) as libraries:
            for name in (winreg.EnumKey(libraries, number) for number in count()):
                with suppress(OSError), winreg.OpenKey(libraries, name) as library:
                    mount, kind = (winreg.QueryValueEx(library, key)[0] for key in ("MountPoint", "LibraryType"))
                    if os.path.isabs(mount):
                        yield Sync("OneDrive or SharePoint", real_path(mount), kind.lower() != "personal")
