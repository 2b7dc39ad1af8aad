"""The `plain` layout: any Markdown folder or Obsidian vault. memfold adds no index or log to it."""

from typing import TYPE_CHECKING

from memfold.catalog.source import ReadingRules
from memfold.layout.base import Layout

if TYPE_CHECKING:
    from memfold.layout.planner import Planner


class Plain(Layout):
    precedence = 100
    is_fallback = True
    # Serena's and Cline's.
    project_folders = (".serena/memories", "memory-bank")
    reading = ReadingRules(minor_folders=("templates", "_templates"))

    def planner(self) -> type["Planner"]:
        from memfold.layouts.plain.planner import PlainPlanner

        return PlainPlanner
