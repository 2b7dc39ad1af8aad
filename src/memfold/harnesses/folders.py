"""Where each harness keeps the user's settings. `claude_code.py` has Claude Code's."""

import os
from pathlib import Path


def named_path(variable: str, default: Path) -> Path:
    """Return the path that an environment variable names, or else the default."""
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def codex() -> Path:
    return named_path("CODEX_HOME", Path.home() / ".codex")


def gemini() -> Path:
    return named_path("GEMINI_CLI_HOME", Path.home()) / ".gemini"


def cursor() -> Path:
    return Path.home() / ".cursor"


def opencode() -> Path:
    return named_path("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode"


def openclaw() -> Path:
    usual = named_path("OPENCLAW_HOME", Path.home()) / ".openclaw"
    profile = os.environ.get("OPENCLAW_PROFILE") or "default"
    return named_path("OPENCLAW_STATE_DIR", usual if profile == "default" else Path(f"{usual}-{profile}"))
