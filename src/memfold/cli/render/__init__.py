"""Results as short text. Each command has a function of its own name in one of these modules, or is a plain write."""

from importlib import import_module
from typing import Any

# The everyday commands come first, and so load no other.
_MODULES = ("core", "findings", "verbs", "exchange", "tables", "project", "harnesses", "doctor", "tokens")


def renderer_for(command: str) -> Any:
    for name in _MODULES:
        if renderer := getattr(import_module(f"{__name__}.{name}"), command.replace(" ", "_").replace("-", "_"), None):
            return renderer
    return import_module(f"{__name__}.core").written
