"""What a package needs to add a layout. docs/layouts/your-own.md shows how.

Every command loads every layout to recognise its store, so the names that only a planner needs load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from memfold.catalog.source import ReadingRules
from memfold.layouts.protocol import Layout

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
    from memfold.layouts.checks.engine import Finding, Survey, each
    from memfold.layouts.fact import Fact
    from memfold.layouts.indexes import Cap, IndexRules
    from memfold.layouts.planner import Fields, LogRules, Planner
    from memfold.markdown.logbook import Style as LogStyle
    from memfold.markdown.note import Note
else:
    _HOMES = {
        "Cap": "layouts.indexes:Cap",
        "Fact": "layouts.fact:Fact",
        "Fields": "layouts.planner:Fields",
        "Finding": "layouts.checks.engine:Finding",
        "IndexRules": "layouts.indexes:IndexRules",
        "LogRules": "layouts.planner:LogRules",
        "LogStyle": "markdown.logbook:Style",
        "Note": "markdown.note:Note",
        "Planner": "layouts.planner:Planner",
        "Survey": "layouts.checks.engine:Survey",
        "each": "layouts.checks.engine:each",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'memfold.layout' has no attribute {name!r}")
        module, _, attribute = _HOMES[name].partition(":")
        return getattr(import_module(f"memfold.{module}"), attribute)
