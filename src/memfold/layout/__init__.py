"""The public interface for adding a layout. docs/layouts/your-own.md is the guide.

Every command imports every layout to recognise its store, so names that only a planner needs are imported lazily.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from memfold.catalog.source import Naming, ReadingRules
from memfold.layout.base import Layout, header_has, read_start
from memfold.markdown.syntax import Syntax
from memfold.storage.scope import Reach

__all__ = [
    "Cap",
    "Fact",
    "Fields",
    "Finding",
    "IndexRules",
    "Layout",
    "LogRules",
    "LogStyle",
    "Naming",
    "Note",
    "Planner",
    "Reach",
    "ReadingRules",
    "Survey",
    "Syntax",
    "each",
    "header_has",
    "read_start",
]

if TYPE_CHECKING:
    from memfold.layout.lint_rules import Finding, Survey, each
    from memfold.layout.planner import Cap, Fact, Fields, IndexRules, LogRules, Planner
    from memfold.markdown.log_file import LogStyle
    from memfold.markdown.note import Note
else:
    _MODULES = {
        "Cap": "layout.planner",
        "Fact": "layout.planner",
        "Fields": "layout.planner",
        "Finding": "layout.lint_rules",
        "IndexRules": "layout.planner",
        "LogRules": "layout.planner",
        "LogStyle": "markdown.log_file",
        "Note": "markdown.note",
        "Planner": "layout.planner",
        "Survey": "layout.lint_rules",
        "each": "layout.lint_rules",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'memfold.layout' has no attribute {name!r}")
        return getattr(import_module(f"memfold.{_MODULES[name]}"), name)
