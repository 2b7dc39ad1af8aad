"""The `tiered` layout: `MEMORY.md`, a `memory/` vault, and a folder that several agents share.

`MEMORY.md` and the daily notes hold many facts each, as entries: list items, paragraphs, tables or code blocks. Every
other file is one note.
"""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memfold.catalog.source import ReadingRules
from memfold.errors import MemfoldError
from memfold.layout.base import Layout, declares_okf_version
from memfold.layouts.tiered.openclaw import DREAMING
from memfold.storage.scope import Reach, Scope
from memfold.storage.settings import real_path
from memfold.store.discovery import layouts

if TYPE_CHECKING:
    from memfold.layout.planner import Planner

SHARED = "_shared/knowledge"
# Regular expressions for two kinds of path, and for a heading whose entries are state.
MEMORY = r"memory\.md$"
DAILY = r"memory/(?:60-[^/]*/(?:.*/)?|daily/)?\d{4}-\d\d-\d\d(?!\d)[^/]*$"
STATE = (
    r"\b(?:state|status|blockers?|watch ?(?:list|items?)?|backlog|open(?!-)|pending|to-?do)\b"
    r"|[狀状][態态]|阻[礙碍]|待[辦办]"
)
# OpenClaw's nightly reports only repeat daily entries, so like the archive they are searched only on request.
_ARCHIVE = r"memory/(?:99-[^/]*|archive|dreaming)/"
# The reasons for a checkpoint.
TRIGGERS = ("task-complete", "failure", "escalation", "compaction", "session-end", "fallback", "directive")


def _own_shared_folder(root: Path, options: Mapping[str, Any]) -> Path:
    return root / os.path.expanduser(str(options.get("shared") or SHARED))


def _is_vault(folder: Path) -> bool:
    try:
        with os.scandir(folder) as entries:
            return any(
                re.match(r"\d\d-\D|weekly$" if each.is_dir() else r"\d{4}-\d\d-\d\d.*\.md$", each.name)
                for each in entries
            )
    except OSError:
        return False


def is_openclaw_workspace(folder: Path) -> bool:
    """Tell whether OpenClaw created this folder for an agent. A new workspace has no `memory/` yet."""

    def has(name: str) -> bool:
        return os.path.isfile(f"{folder}/{name}.md")

    # Many repositories have an AGENTS.md, and some a SOUL.md too.
    has_usual_files = has("SOUL") and has("AGENTS") + has("IDENTITY") + has("USER") >= 2
    return has_usual_files or folder.match(".openclaw*/workspace")


def _is_real_folder(folder: Path) -> bool:
    return os.path.isdir(folder) and real_path(folder) == folder


def _shared_folder(root: Path, options: Mapping[str, Any], allowed: Sequence[Path]) -> Path | None:
    """Return the shared folder: the configured one, or else the one in the workspace, or else the one beside it."""
    beside = root.parent / SHARED
    configured = options.get("shared")
    own = real_path(_own_shared_folder(root, options))
    for folder in [own] if configured else [own, beside]:
        # A cloned store brings its settings and symlinks with it, so they may not point anywhere else.
        is_permitted = folder == beside or any(folder.is_relative_to(each) for each in (root, *allowed))
        if configured and (not is_permitted or folder == root):
            advice = "Add it to this store's `allow` list in config.toml."
            message = f"the shared folder {folder} is not in the workspace. {advice}"
            raise MemfoldError("bad-config", message)
        if is_permitted and _is_real_folder(folder):
            return folder
    return None


class Tiered(Layout):
    # Tried before `claude`, which would take a workspace's AGENTS.md and MEMORY.md for a note and an index.
    precedence = 15
    extra_commands = ("checkpoint", "weekly")
    marker_names = ("memory", "SOUL.md", "workspace")
    reading = ReadingRules(
        entries=(
            (MEMORY, STATE, "state"),
            (MEMORY, r"\bdecisions?\b|(?<!解)[決决]", "decision"),
            (MEMORY, "", "fact"),
            (DAILY, "", "daily"),
            (r"memory/(?:99-[^/]*|archive)/[\dW-]+-memory\.md$", "", "fact"),
        ),
        archive=_ARCHIVE,
        generated_text=DREAMING,
        tiers=(
            ("memory", MEMORY),
            ("shared", r"\.\./|_shared/"),
            ("canonical", r"memory/[234]0-"),
            ("navigation", r"memory/[01]0-"),
            ("operations", r"memory/(?:15|50)-"),
            ("daily", DAILY),
            ("weekly", r"memory/(?:70-|weekly/)"),
            ("archive", _ARCHIVE),
            ("other", r"memory/"),
            ("included", ""),
        ),
    )
    list_pages = r"memory/(?:00-[^/]*/index\.md$|70-[^/]*/|weekly/)"
    extensions = (
        "memfold.layouts.tiered.verbs:TieredVerbs",
        "memfold.layouts.tiered.import_rules:TieredImportRules",
    )

    def planner(self) -> type["Planner"]:
        from memfold.layouts.tiered.planner import TieredPlanner

        return TieredPlanner

    def recognise(self, folder: Path) -> Path | None:
        if _is_vault(folder / "memory") and not declares_okf_version(folder):
            return folder
        is_the_vault = folder.name == "memory" and not folder.match("projects/*/memory")
        if is_the_vault and not os.path.exists(folder / "MEMORY.md") and _is_vault(folder):
            return folder.parent
        return folder if is_openclaw_workspace(folder) and not self._holds_another_store(folder) else None

    def _holds_another_store(self, folder: Path) -> bool:
        """Tell whether another layout recognises the workspace by something other than its `MEMORY.md`."""
        others = (each for each in layouts().values() if each is not self and not each.is_fallback)
        roots = ((each.recognise(folder), each.reading.index_name) for each in others)
        return any(root and (root, index) != (folder, "MEMORY.md") for root, index in roots)

    def is_harness_workspace(self, root: Path) -> bool:
        from memfold.harnesses.openclaw import is_a_workspace

        return is_a_workspace(root)

    def warn_of_unsearched(self, query: str, scope: Scope) -> None:
        from memfold.layouts.tiered.unsearched import warn_of_matches

        warn_of_matches(query, scope)

    def write_areas(self, root: Path) -> list[Path]:
        """Give the shared folder its own lock even when it is inside the workspace, since other agents lock only it."""
        return [root, root / SHARED] if _is_real_folder(root / SHARED) else [root]

    def reach(self, root: Path, options: Mapping[str, Any], allowed: Sequence[Path]) -> Reach:
        shared = _shared_folder(root, options, allowed)
        prefix = Path(os.path.relpath(shared or _own_shared_folder(root, options), root)).as_posix() + "/"
        return Reach(only=("memory.md", "memory/", prefix), shared=prefix if shared else None)
