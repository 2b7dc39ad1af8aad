from dataclasses import dataclass

from memfold.store.command import Arguments, Result, command
from memfold.store.session import Call
from memfold.terminal import Output, Pen


@dataclass(kw_only=True)
class Located(Result):
    """A store that does not yet `exist` is made by its first write."""

    path: str
    layout: str
    reason: str
    exists: bool


@command("read", "memfold where", is_public=True)
def where(call: Call) -> Located:
    """Say which store a command run here would use, and why."""
    store = call.store
    root, layout, reason, _ = store.location
    return Located(path=str(root), layout=layout.name, reason=reason, exists=store.exists())


@where.renderer
def _render(result: Located, request: Arguments, pen: Pen) -> Output:
    yield pen(result.path, "bold")
    yield f"layout: {result.layout}"
    yield pen(f"because {result.reason}" + ("" if result.exists else "; the first write makes it"))
