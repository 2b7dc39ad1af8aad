"""The results of project memory's verbs."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from memfold.cli.render.core import Lines, Request, changes, short
from memfold.terminal import Pen

if TYPE_CHECKING:
    from memfold.project.commands.capture import Captures
    from memfold.project.commands.sync_docs import Synced

_MOST = 20


def _tally(actions: Counter[str], otherwise: str) -> str:
    return ", ".join(f"{count:,} {action}" for action, count in actions.items()) or otherwise


def capture(result: Captures, request: Request, pen: Pen) -> Lines:
    for capsule in result.capsules[:_MOST]:
        yield f"{pen(capsule.action, 'green')} {pen(capsule.id, 'bold')}  {pen(', '.join(capsule.areas), 'dim')}"
    yield from changes(_tally(Counter(each.action for each in result.capsules), "nothing to capture"), result, pen)


def sync_docs(result: Synced, request: Request, pen: Pen) -> Lines:
    for doc in [doc for doc in result.docs if doc.action != "unchanged"][:_MOST]:
        yield f"{pen(doc.action, 'red' if result.errors else 'green')} {pen(short(doc.path), 'bold')}"
    tally = _tally(Counter(doc.action for doc in result.docs), "no doc to sync")
    if request.get("check"):
        yield tally + "; run `memfold sync-docs`" * bool(result.errors)
    else:
        yield from changes(tally, result, pen)
