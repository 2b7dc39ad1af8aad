"""Telling a writer what its new fact may repeat or contradict."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from memfold.catalog.likeness import Likeness
from memfold.layouts.outcome import Outcome
from memfold.operations.store import Store
from memfold.secrets import redacted
from memfold.upkeep.remedies import Command, settling
from memfold.upkeep.repeats import evidence_for


@dataclass(kw_only=True)
class Similar:
    """`kind` is repeat or update. `command` would make the two one, or retire the older."""

    id: str
    title: str
    kind: str
    evidence: str
    command: str


def similar_to(store: Store, new: Outcome, text: str, likeness: Likeness) -> Similar:
    return Similar(
        id=likeness.row.id,
        title=redacted(likeness.row.title),
        kind="update" if likeness.kind == "update" else "repeat",
        evidence=evidence_for(store.own_catalog(), likeness, text),
        command=shlex.join(
            ["memfold", *in_store(store, settling(store.source.scope, likeness.kind, likeness.row, new.id, text))]
        ),
    )


def in_store(store: Store, command: Sequence[str]) -> Command:
    """A command that is offered names the store if the caller did."""
    return (*command, *(() if store.named_path is None else ("--store", str(store.root))))
