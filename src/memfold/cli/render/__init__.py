"""Results as short text. Each command has a function of its own name in one of these modules, or is a plain write."""

from importlib import import_module
from typing import Any

# The everyday commands come first, and so load no other.
_MODULES = ("core", "findings", "verbs", "exchange", "tables", "project", "harnesses", "doctor", "tokens")


def renderer_for(command: str) -> Any:
    modules = (import_module(f"{__name__}.{name}") for name in _MODULES)
    functions = (getattr(module, command.replace(" ", "_").replace("-", "_"), None) for module in modules)
    return next(filter(None, functions), None) or import_module(f"{__name__}.core").written
