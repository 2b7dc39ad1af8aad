"""Codex's memories. Codex generates them from its sessions, and takes changes only as notes in one folder."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from memfold.layout import Layout, Naming, ReadingRules, Syntax, read_start

if TYPE_CHECKING:
    from memfold.layout import Planner

SUMMARY = "memory_summary.md"
# The first heading of each of these is only that of its first section.
_TITLES = {"MEMORY.md": "Memory by task group", SUMMARY: "Memory summary"}


class CodexNaming(Naming):
    def title_in(self, path: str) -> str | None:
        return _TITLES.get(path)


class Codex(Layout):
    # Before `claude`, which would take `MEMORY.md` for an index.
    precedence = 25
    is_private = True
    marker_names = (SUMMARY, "rollout_summaries", "memories")
    reading = ReadingRules(
        titles=("opening-heading", "name"),
        naming=CodexNaming(),
        syntax=Syntax(
            field_line=r"(?P<key>thread_id|updated_at|rollout_path|cwd|git_branch): (?P<value>[^\r\n]*)|v\d+",
            links=(r"(?<![\w/-])(?P<path>(?:rollout_summaries|skills|extensions)/[\w./-]+\.md)\b",),
        ),
        # These repeat what the other files say, or are prompts for Codex.
        minor_files=r"(?:raw_memories|phase2_workspace_diff)\.md$|extensions/[^/]+/instructions\.md$",
    )

    def planner(self) -> type["Planner"]:
        from memfold.layouts.codex.planner import CodexPlanner

        return CodexPlanner

    def recognise(self, folder: Path) -> Path | None:
        """Look for two signs of Codex, since any one alone might be chance."""
        signs = [os.path.exists(folder / name) for name in (SUMMARY, "rollout_summaries", "raw_memories.md")]
        signs += [folder.match(".codex/memories"), "\n# Task Group:" in f"\n{read_start(folder / 'MEMORY.md')}"]
        return folder if sum(signs) > 1 else None

    def installed_stores(self) -> Iterable[Path]:
        root = self.recognise(Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser() / "memories")
        return [root] if root else []
