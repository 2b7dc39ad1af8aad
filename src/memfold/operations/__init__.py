"""One module per verb. Each declares its operation once; front ends only translate arguments and results."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memfold.operations.declaration import Operation

# In the order in which help lists them.
NAMES = (
    *("remember", "recall", "show", "list", "context", "edit", "move", "forget"),
    *("init", "where", "stores", "history", "undo", "reindex"),
    *("lint", "links", "related", "review", "merge", "doctor"),
    *("orb triage", "orb entity", "orb island", "orb attach", "orb glossary", "orb dream", "checkpoint", "weekly"),
    *("export-okf", "import-okf", "migrate", "sql"),
    *("capture", "sync-docs"),
    *("install", "uninstall"),
    *("token create", "token list", "token revoke"),
)
# These act on the machine, and are for a person to run there. No tool or route offers them.
LOCAL = ("init", "stores", "doctor", "install", "uninstall", "token create", "token list", "token revoke")


def load(name: str) -> "Operation[..., object]":
    """Only the verb that is asked for is imported."""
    name = name.replace("-", "_")
    operation: Operation[..., object] = getattr(
        import_module(f"{__name__}.{name.replace(' ', '.')}"), name.replace(" ", "_")
    )
    return operation
