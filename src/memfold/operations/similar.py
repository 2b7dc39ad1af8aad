"""Telling a writer what its new fact may repeat or contradict."""

from dataclasses import dataclass

from memfold.catalog.likeness import Likeness
from memfold.layouts.outcome import Outcome
from memfold.operations.store import Store
from memfold.secrets import redacted
from memfold.upkeep.commands import shell_line, store_flags
from memfold.upkeep.remedies import settling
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
        command=shell_line(
            settling(store.source.scope, likeness.kind, likeness.row, new.id, text),
            store_flags(store.location, hide_path=store.is_confined),
        ),
    )
