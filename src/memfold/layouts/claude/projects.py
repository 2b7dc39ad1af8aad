"""Find the project of a memory folder. A slug loses all punctuation, so several projects can share one."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memfold.harnesses.claude_code import profile_folder, project_at, read_json
from memfold.layout.base import read_start
from memfold.layouts.claude import HARNESS_FOLDER
from memfold.layouts.claude.folders import SLUG_LENGTH, configured_folder, folder_name, slug_of
from memfold.storage.settings import real_path

_TRANSCRIPT_OPENING = 65_536


def project_of(root: Path) -> Path | None:
    if not root.match(HARNESS_FOLDER):
        found = [project for project in {project_at(Path.cwd()), project_at(root)} if _chooses(project, root)]
    else:
        found = [folder for folder in _spelled_like(root.parent.name, Path(root.anchor)) if _maps_to(folder, root)]
        if len(found) != 1:
            found = [each for each in {*projects_using(root), project_at(Path.cwd())} if _maps_to(each, root)]
    # Sessions started in the home folder are about no project in particular.
    return found[0] if len(found) == 1 and not real_path("~").is_relative_to(found[0]) else None


def projects_using(root: Path) -> list[Path]:
    """List the projects that use this folder according to Claude Code's own records, and that still exist."""
    if not root.match(HARNESS_FOLDER):
        return []
    profile = root.parents[2]
    named = set(_session_folders(root.parent))
    for state in (profile / ".claude.json", profile.with_name(f"{profile.name}.json")):
        projects = read_json(state).get("projects")
        named.update(projects if isinstance(projects, dict) else ())
    projects = {project_at(real_path(folder)) for folder in named if os.path.isabs(folder) and os.path.isdir(folder)}
    return sorted(project for project in projects if _maps_to(project, root))


def stranded_folders(project: Path) -> list[Path]:
    """List the memory folders that hold notes and whose project is gone. Likely former names come first."""
    parent, name = slug_of(project.parent).rstrip("-"), slug_of(Path(project.name))

    def is_stranded(folder: Path) -> bool:
        slug = folder.parent.name
        # Any other name was chosen by the user, and is not made from a path.
        is_a_slug = re.match(r"(?:[A-Za-z]-)?-", slug)
        anchor = Path(f"{slug[0]}:/" if sys.platform == "win32" else project.anchor)
        is_in_use = is_a_slug and any(folder_name(each) == slug for each in _spelled_like(slug, anchor))
        return bool(is_a_slug) and not is_in_use and any(folder.glob("**/*.md"))

    def likelihood(folder: Path) -> tuple[bool, bool, float]:
        slug = folder.parent.name
        return slug.endswith(f"-{name}"), slug.startswith(f"{parent}-"), folder.stat().st_mtime

    return sorted(filter(is_stranded, profile_folder().glob(HARNESS_FOLDER)), key=likelihood, reverse=True)


def _maps_to(project: Path, root: Path) -> bool:
    return folder_name(project) == root.parent.name and project_at(project) == project


def _chooses(project: Path, root: Path) -> bool:
    folders = (configured_folder(project / ".claude" / name) for name in ("settings.local.json", "settings.json"))
    return root in (real_path(folder) for folder in folders if folder)


def _spelled_like(name: str, folder: Path) -> Iterator[Path]:
    """Yield the folders under `folder` whose slug may be `name`. No folder that cannot lead to one is read."""
    with suppress(OSError):
        for child in list(folder.iterdir()):
            slug = slug_of(child)
            if f"{name}-".startswith(f"{slug}-"[:SLUG_LENGTH]) and os.path.isdir(child) and not os.path.islink(child):
                yield child
                if len(slug) < min(len(name), SLUG_LENGTH):
                    yield from _spelled_like(name, child)


def _session_folders(folder: Path) -> Iterator[str]:
    for transcript in folder.glob("*.jsonl"):
        if found := re.search(r'"cwd": ?("(?:[^"\\]|\\.)*")', read_start(transcript, _TRANSCRIPT_OPENING) or ""):
            with suppress(ValueError):
                yield json.loads(found[1])
