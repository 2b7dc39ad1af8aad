"""Whether conversations may be read, and where their index is kept."""

import json
import os
import re
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.storage import homes
from memfold.storage.settings import user_settings

# Part of the index's folder name. Raise it when the schema changes, or the same logs would give other rows.
_VERSION = 3
_FOLDER = "conversation-index"
ID_PREFIX = "conversation:"


def turn_ids_in(text: str) -> list[str]:
    return re.findall(rf"{ID_PREFIX}[0-9a-f]+", text)


def is_turned_off() -> bool:
    """Whether the user's settings turn conversations off. If so, whatever was indexed is deleted."""
    if user_settings().conversations:
        return False
    delete_index()
    return True


def require_turned_on() -> None:
    if is_turned_off():
        file = homes.home("config") / "config.toml"
        raise MemfoldError(
            "conversations-off", f"{file} turns conversations off. Remove `conversations = false` there."
        )


def is_announced() -> bool:
    """Whether `install` has told the user that conversations are read. Until then they are read only on request."""
    return os.path.exists(_announcement())


def announce() -> None:
    homes.home("config").mkdir(mode=0o700, parents=True, exist_ok=True)
    _announcement().write_text(json.dumps({"version": 1}), encoding="ascii")


def withdraw() -> None:
    """Go back to reading conversations only on request, and delete what was indexed."""
    _announcement().unlink(missing_ok=True)
    delete_index()


def _announcement() -> Path:
    return homes.home("config") / "conversations-announced.json"


def index_folder() -> Path:
    folder = homes.catalogs_folder() / f"{_FOLDER}-{_VERSION}"
    if not folder.is_dir():
        # Another version's index would keep the text of logs that are deleted later.
        delete_index(other_than=folder.name)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def existing_index_folders() -> list[Path]:
    """List the indexes in the cache, and in the temporary folder that stands in for it in a sandbox."""
    places = (homes.home("cache") / "catalogs", homes.temporary_catalogs_folder())
    return [folder for place in places for folder in place.glob(f"{_FOLDER}-*")]


def existing_index_files() -> list[Path]:
    """List the index of each project."""
    return [file for folder in existing_index_folders() for file in folder.glob("*-index.sqlite")]


def delete_index(other_than: str = "") -> None:
    for folder in (each for each in existing_index_folders() if each.name != other_than):
        import shutil

        shutil.rmtree(folder, ignore_errors=True)
