from dataclasses import dataclass

from memfold.store.call import Call
from memfold.store.command import Result, command


@dataclass(kw_only=True)
class Located(Result):
    """A store that does not yet `exist` is made by its first write."""

    path: str
    layout: str
    reason: str
    exists: bool


@command("read", "memfold where")
def where(call: Call) -> Located:
    """Say which store a command run here would use, and why."""
    store = call.store
    root, layout, reason, _ = store.location
    return Located(path=str(root), layout=layout.name, reason=reason, exists=store.exists())
