"""The results of install and uninstall."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memfold.cli.render.core import Lines, Request, changes
from memfold.terminal import Pen

if TYPE_CHECKING:
    from memfold.harnesses.commands import Installed


def _report(result: Installed, if_unchanged: str, pen: Pen) -> Lines:
    action = pen(result.action, "green") if result.changed else if_unchanged
    yield from changes(f"{action} for {pen(result.harness, 'bold')}, at {result.scope} scope", result, pen)
    tied_to = [f"the {kind} {name}" for kind, name in (("store", result.store), ("layout", result.layout)) if name]
    if tied_to:
        yield pen(f"every session uses {' and '.join(tied_to)}; --unpin undoes that")
    if result.is_personal:
        yield "that store is outside the project, so the entries are kept out of git"
    if result.steps:
        yield "next:"
        yield from (pen(f"  - {step}") for step in result.steps)


def install(result: Installed, request: Request, pen: Pen) -> Lines:
    yield from _report(result, "already installed", pen)


def uninstall(result: Installed, request: Request, pen: Pen) -> Lines:
    yield from _report(result, "nothing to remove", pen)
