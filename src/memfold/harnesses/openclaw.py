"""Reading the user's OpenClaw settings, for `install` and the `tiered` layout."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from memfold.errors import MemfoldError
from memfold.harnesses import folders
from memfold.harnesses.draft import Draft, Settings
from memfold.harnesses.json_editor import JSON5
from memfold.storage.settings import real_path


def settings_file() -> Path:
    return folders.named_path("OPENCLAW_CONFIG_PATH", folders.openclaw() / "openclaw.json")


def setting(kind: type, *keys: str) -> Any:
    """Return a setting, or None if it is absent, unreadable or not of type `kind`."""
    with suppress(MemfoldError, OSError):  # reported when the file is edited
        return Settings(Draft(settings_file()), JSON5).get(keys, kind)
    return None


def main_workspace() -> Path:
    """Return the workspace of the only agent or the main one, or else the agents' default workspace."""
    agents = list(setting(dict, "agents", "entries") or ())
    agent = agents[0] if len(agents) == 1 else "main"
    for keys in (("entries", agent), ("defaults",)):
        if named := setting(str, "agents", *keys, "workspace"):
            return Path(os.path.expanduser(named)).absolute()
    return folders.named_path("OPENCLAW_WORKSPACE_DIR", folders.openclaw() / "workspace")


def is_a_workspace(folder: Path) -> bool:
    """Whether the user's OpenClaw gives this folder to one of its agents."""
    agents = [("defaults",), *(("entries", name) for name in setting(dict, "agents", "entries") or ())]
    named = [setting(str, "agents", *keys, "workspace") for keys in agents]
    named += [each.get("workspace") for each in setting(list, "agents", "list") or () if isinstance(each, dict)]
    usual = [*folders.openclaw().glob("workspace*"), *Path.home().glob(".openclaw*/workspace*")]
    candidates = (os.environ.get("OPENCLAW_WORKSPACE_DIR"), *named, *usual)
    return folder in (real_path(each) for each in candidates if isinstance(each, str | Path) and each)
