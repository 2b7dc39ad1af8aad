"""What a package needs to add a layout. docs/layouts/your-own.md shows how.

Every command loads every layout to recognise its store, so the names that only a planner needs load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from memfold.catalog.source import ReadingRules
from memfold.layout.base import Layout

__all__ = [
    "Cap",
    "Fact",
    "Fields",
    "Finding",
    "IndexRules",
    "Layout",
    "LogRules",
    "LogStyle",
    "Note",
    "Planner",
    "ReadingRules",
    "Survey",
    "each",
]

if TYPE_CHECKING:
    from memfold.layout.lint_rules import Finding, Survey, each
    from memfold.layout.planner import Cap, Fact, Fields, IndexRules, LogRules, Planner
    from memfold.markdown.log_file import LogStyle
    from memfold.markdown.note import Note
else:
    _HOMES = {
        "Cap": "layout.planner:Cap",
        "Fact": "layout.planner:Fact",
        "Fields": "layout.planner:Fields",
        "Finding": "layout.lint_rules:Finding",
        "IndexRules": "layout.planner:IndexRules",
        "LogRules": "layout.planner:LogRules",
        "LogStyle": "markdown.log_file:LogStyle",
        "Note": "markdown.note:Note",
        "Planner": "layout.planner:Planner",
        "Survey": "layout.lint_rules:Survey",
        "each": "layout.lint_rules:each",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'memfold.layout' has no attribute {name!r}")
        module, _, attribute = _HOMES[name].partition(":")
        return getattr(import_module(f"memfold.{module}"), attribute)
