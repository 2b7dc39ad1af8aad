"""The `plain` layout: any Markdown folder or Obsidian vault. memfold adds no index or log to it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memfold.catalog.source import ReadingRules
from memfold.layout.base import Layout
from memfold.storage.scope import Reach

if TYPE_CHECKING:
    from memfold.layout.planner import Planner


class Plain(Layout):
    precedence = 100
    is_fallback = True
    reading = ReadingRules(minor_folders=("templates", "_templates"))

    def planner(self) -> type["Planner"]:
        from memfold.layouts.plain.planner import PlainPlanner

        return PlainPlanner

    def reach(self, root: Path, options: Mapping[str, Any], allowed: Sequence[Path]) -> Reach:
        return Reach(follows_ignore_files=True)
