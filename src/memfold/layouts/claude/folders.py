"""Where Claude Code keeps a project's memory. The order and the slug are the harness's own."""

import json
import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memfold.layouts.protocol import DefaultStore, opening_of
from memfold.notices import warn
from memfold.storage.settings import real_path

SLUG_LENGTH = 200
_POLICY_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}


def memory_folder(working_directory: Path) -> DefaultStore:
    profile = _profile()
    project = project_at(working_directory)
    for settings in _settings_files(profile, [working_directory, _checkout(working_directory) or project, project]):
        if folder := configured_folder(settings):
            return DefaultStore(folder, f"autoMemoryDirectory in {settings} names it")
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
    if not (os.environ.get("CLAUDE_CONFIG_DIR") and re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name)):
        name = folder_name(profile / "projects", project)
    return DefaultStore(profile / "projects" / name / "memory", f"it is Claude Code's memory for {project}")


def project_at(folder: Path) -> Path:
    """Worktrees and subfolders of a repository are one project."""
    checkout = _checkout(folder)
    return _main_worktree(checkout) if checkout else folder


def all_memory_folders() -> Iterator[Path]:
    for profile in sorted({_profile(), *Path.home().glob(".claude*")}):
        if os.path.isdir(profile):
            folders = [*sorted(profile.glob("projects/*/memory")), configured_folder(profile / "settings.json")]
            yield from (folder for folder in folders if folder and os.path.isdir(folder))


def _profile() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def _settings_files(profile: Path, folders: list[Path]) -> Iterator[Path]:
    yield Path(_POLICY_FOLDERS.get(sys.platform, "/etc/claude-code"), "managed-settings.json")
    for folder in dict.fromkeys(folders):
        for settings in (folder / ".claude" / "settings.local.json", folder / ".claude" / "settings.json"):
            if settings.parent == profile or not configured_folder(settings):
                continue
            # A cloned repository must not choose where memory is written.
            if _is_trusted(folder, profile):
                yield settings
            else:
                warn(f"autoMemoryDirectory in {settings} is ignored until you trust that folder in Claude Code.")
    yield profile / "settings.json"


def read_json(file: Path) -> dict[str, Any]:
    try:
        content = json.loads(opening_of(file, -1) or "{}")
    except ValueError:
        warn(f"{file} is not valid JSON and was ignored.")
        return {}
    return content if isinstance(content, dict) else {}


def configured_folder(settings: Path) -> Path | None:
    folder = read_json(settings).get("autoMemoryDirectory")
    is_usable = isinstance(folder, str) and (folder.startswith("~/") or os.path.isabs(folder))
    return Path(str(folder)).expanduser() if is_usable else None


def _is_trusted(folder: Path, profile: Path) -> bool:
    state = (profile if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
    projects = read_json(state).get("projects")
    found = (projects.get(path.as_posix()) for path in (folder, *folder.parents)) if isinstance(projects, dict) else ()
    return any(isinstance(project, dict) and project.get("hasTrustDialogAccepted") for project in found)


def _checkout(folder: Path) -> Path | None:
    return next((parent for parent in (folder, *folder.parents) if os.path.exists(parent / ".git")), None)


def _main_worktree(checkout: Path) -> Path:
    """A linked worktree's `.git` file leads to its own folder in the repository, and that to the common one."""
    pointer = (opening_of(checkout / ".git") or "").removeprefix("gitdir:").strip()
    common = opening_of(checkout / pointer / "commondir") if pointer else None
    if not common:
        return checkout
    repository = real_path(checkout / pointer / common.strip())
    return repository.parent if repository.name == ".git" else repository


def _units_of(path: Path) -> list[int]:
    encoded = unicodedata.normalize("NFC", str(path)).encode("utf-16-le", "surrogatepass")
    return [int.from_bytes(encoded[at : at + 2], "little") for at in range(0, len(encoded), 2)]


def slug_of(path: Path) -> str:
    return re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, _units_of(path))))


def folder_name(projects: Path, project: Path) -> str:
    slug = slug_of(project)
    if len(slug) <= SLUG_LENGTH:
        return slug
    name = f"{slug[:SLUG_LENGTH]}-{_java_hash(_units_of(project))}"
    # Some builds hash differently.
    others = list(projects.glob(f"{slug[:SLUG_LENGTH]}-*"))
    return others[0].name if len(others) == 1 else name


def _java_hash(units: list[int]) -> str:
    """The absolute value of `h = 31*h + unit` in signed 32 bits, in base 36."""
    value = 0
    for unit in units:
        value = (31 * value + unit) % 2**32
    value = min(value, 2**32 - value)
    digits = ""
    while value or not digits:
        value, digit = divmod(value, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return digits
