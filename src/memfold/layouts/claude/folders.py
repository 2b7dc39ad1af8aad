"""Where Claude Code keeps a project's memory. The order of settings and the folder's name follow its rules."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from memfold.harnesses.claude_code import managed_settings, profile_folder, project_at, read_json, state_file
from memfold.layout.base import DefaultStore
from memfold.notices import warn
from memfold.storage.repository import checkout_at

SLUG_LENGTH = 200


def memory_folder(working_directory: Path) -> DefaultStore:
    profile = profile_folder()
    project = project_at(working_directory)
    for settings in _settings_files(profile, [working_directory, checkout_at(working_directory) or project, project]):
        if folder := configured_folder(settings):
            return DefaultStore(folder, f"autoMemoryDirectory in {settings} names it")
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
    is_named = os.environ.get("CLAUDE_CONFIG_DIR") and re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name)
    folder = profile / "projects" / name / "memory" if is_named else usual_folder(project)
    return DefaultStore(folder, f"it is Claude Code's memory for {project}")


def usual_folder(project: Path) -> Path:
    """Return the memory folder that is named for a project's path, which applies unless a setting chooses another."""
    return profile_folder() / "projects" / folder_name(project) / "memory"


def all_memory_folders() -> Iterator[Path]:
    for profile in sorted({profile_folder(), *Path.home().glob(".claude*")}):
        if os.path.isdir(profile):
            folders = [*sorted(profile.glob("projects/*/memory")), configured_folder(profile / "settings.json")]
            yield from (folder for folder in folders if folder and os.path.isdir(folder))


def _settings_files(profile: Path, folders: list[Path]) -> Iterator[Path]:
    yield managed_settings()
    for folder in dict.fromkeys(folders):
        for settings in (folder / ".claude" / "settings.local.json", folder / ".claude" / "settings.json"):
            if settings.parent == profile or not configured_folder(settings):
                continue
            # A cloned repository must not choose where memory is written.
            if _is_trusted(folder):
                yield settings
            else:
                warn(
                    "untrusted-setting",
                    f"autoMemoryDirectory in {settings} is ignored until you trust that folder in Claude Code.",
                )
    yield profile / "settings.json"


def configured_folder(settings: Path) -> Path | None:
    folder = read_json(settings).get("autoMemoryDirectory")
    is_usable = isinstance(folder, str) and (folder.startswith("~/") or os.path.isabs(folder))
    return Path(str(folder)).expanduser() if is_usable else None


def _is_trusted(folder: Path) -> bool:
    projects = read_json(state_file()).get("projects")
    found = (projects.get(path.as_posix()) for path in (folder, *folder.parents)) if isinstance(projects, dict) else ()
    return any(isinstance(project, dict) and project.get("hasTrustDialogAccepted") for project in found)


def _units_of(path: Path) -> list[int]:
    encoded = unicodedata.normalize("NFC", str(path)).encode("utf-16-le", "surrogatepass")
    return [int.from_bytes(encoded[at : at + 2], "little") for at in range(0, len(encoded), 2)]


def slug_of(path: Path) -> str:
    text = str(path)
    return re.sub("[^A-Za-z0-9]", "-", text if text.isascii() else "".join(map(chr, _units_of(path))))


def folder_name(project: Path) -> str:
    slug = slug_of(project)
    return slug if len(slug) <= SLUG_LENGTH else f"{slug[:SLUG_LENGTH]}-{_java_hash(_units_of(project))}"


def _java_hash(units: list[int]) -> str:
    """Return the absolute value of `h = 31*h + unit` in signed 32 bits, in base 36."""
    value = 0
    for unit in units:
        value = (31 * value + unit) % 2**32
    value = min(value, 2**32 - value)
    digits = ""
    while value or not digits:
        value, digit = divmod(value, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return digits
