from dataclasses import dataclass

from memfold.store.command import Result, operation
from memfold.store.store import Store


@dataclass(kw_only=True)
class Located(Result):
    """A store that does not yet `exist` is made by its first write."""

    path: str
    layout: str
    reason: str
    exists: bool


@operation("read", "memfold where")
def where(store: Store) -> Located:
    """Say which store a command run here would use, and why."""
    root, layout, reason, _ = store.location
    return Located(path=str(root), layout=layout.name, reason=reason, exists=store.exists())
