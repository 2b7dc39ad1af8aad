"""Merging two sets of changes to a store, with knowledge of what its files mean."""

import posixpath
import zlib
from collections.abc import Mapping
from typing import NamedTuple

from memfold.markdown.names import note_id
from memfold.store.transaction import Transaction


class Incoming(NamedTuple):
    """A file that the other side changed. None stands for no file."""

    base: bytes | None
    theirs: bytes | None


class Conflict(NamedTuple):
    """Two versions that could not be merged, and were both kept. They are ids of notes or entries, or other paths."""

    id: str
    other: str


# For each file that this side changed, what it held before. None stands for no file.
Outgoing = Mapping[str, bytes | None]


def merge_changes(tx: Transaction, incoming: Mapping[str, Incoming], outgoing: Outgoing) -> list[Conflict]:
    """Plan the edits that make the store the merge of both sides, and return what could not be merged."""
    conflicts = []
    for path, (base, theirs) in sorted(incoming.items()):
        ours = tx.change.original(path, limited=False)
        shared = tx.reading.is_reserved(path) or tx.reading.has_entries(path)
        if ours == theirs or (theirs is None and ours != base):
            continue
        if theirs is None:
            tx.change.delete(path)
        elif ours is None or ours == base:
            tx.change.write(path, theirs, shared=shared)
        elif shared:
            known = {*ours.splitlines(), *(base or b"").splitlines()}
            added = [line for line in theirs.splitlines(keepends=True) if line.rstrip(b"\r\n") not in known]
            tx.change.write(path, ours + b"".join(added), shared=True)
        else:
            stem, suffix = posixpath.splitext(path)
            other = f"{stem}-{zlib.crc32(theirs):08x}{suffix}"
            tx.change.write(other, theirs)
            conflicts.append(Conflict(note_id(path), note_id(other)))
    return conflicts
