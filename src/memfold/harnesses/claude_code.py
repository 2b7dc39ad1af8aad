"""Claude Code's own rules for what a project is and which settings apply to it.

The `claude` layout, the hooks and `install` all follow them.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

from memfold.layout.base import read_start
from memfold.notices import warn
from memfold.storage.repository import checkout_at, main_worktree

_POLICY_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}


def profile_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def state_file() -> Path:
    """Return the file that records trusted folders, and the MCP servers that are not shared with a team."""
    return (profile_folder() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"


def managed_settings() -> Path:
    return Path(_POLICY_FOLDERS.get(sys.platform, "/etc/claude-code"), "managed-settings.json")


def read_json(file: Path) -> dict[str, Any]:
    try:
        content = json.loads(read_start(file, -1) or "{}")
    except ValueError:
        warn("bad-settings", f"{file} is not valid JSON and was ignored.")
        return {}
    return content if isinstance(content, dict) else {}


def loads_memory(folder: Path) -> bool:
    """Whether Claude Code itself loads `MEMORY.md` into a session that starts in this folder."""
    disabled = os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "").strip().lower()
    if disabled in ("0", "1", "true", "yes", "on"):
        return disabled == "0"
    files = (
        managed_settings(),
        project_at(folder) / ".claude" / "settings.local.json",
        folder / ".claude" / "settings.local.json",
        folder / ".claude" / "settings.json",
        profile_folder() / "settings.json",
    )
    values = (read_json(file).get("autoMemoryEnabled") for file in files)
    return next((value for value in values if isinstance(value, bool)), True)


def project_at(folder: Path) -> Path:
    """Return the project that a folder belongs to. Worktrees and subfolders of a repository are one project."""
    checkout = checkout_at(folder)
    return main_worktree(checkout) if checkout else folder
