from collections.abc import Sequence
from typing import NamedTuple


class Outcome(NamedTuple):
    """What a plan comes to. A change to the store as a whole has an empty `path`."""

    path: str
    action: str
    # The notes that already had the name which this one would have taken.
    namesakes: Sequence[str] = ()
    # The number of the change that this one takes back.
    undoes: int | None = None
