"""Merging two sets of changes to a store, with knowledge of what its files mean."""

from collections.abc import Mapping
from typing import NamedTuple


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
