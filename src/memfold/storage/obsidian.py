"""The settings of the Obsidian vault that a folder is in."""

import os
from pathlib import Path
from typing import Any

from memfold.storage.disk import first_bytes, nearest_with

SETTINGS = ".obsidian/app.json"


def vault_at(folder: Path) -> Path | None:
    return nearest_with(".obsidian", folder, os.path.isdir)


def setting(vault: Path, key: str) -> Any:
    """Return a setting, or None if it is not set. Raises `ValueError` if the file that has it is damaged."""
    if key.encode() not in (data := first_bytes(vault / SETTINGS)):
        return None
    import json

    try:
        return json.loads(data).get(key)
    except (AttributeError, RecursionError) as error:
        raise ValueError(error) from None
