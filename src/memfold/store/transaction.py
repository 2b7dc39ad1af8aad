from typing import NamedTuple

from memfold.markdown.names import note_id


class Outcome(NamedTuple):
    """What a plan comes to. A change to the store as a whole has an empty `path`."""

    path: str
    action: str
    # The number of the change that this one takes back or, for a purge, that names a note which is already gone.
    undoes: int | None = None
    # The key of the entry, where the note holds many.
    entry: str | None = None
    # The text that an update took out.
    replaced: str | None = None

    @property
    def id(self) -> str:
        return note_id(self.path) + (f"#^{self.entry}" if self.entry else "")
