"""The Python API: each command is a method, its flags are keywords, and its JSON keys are attributes."""

import os
from typing import TYPE_CHECKING, Self

from memfold.api.methods import add_methods, run
from memfold.api.type_checks import require_types
from memfold.store.session import Call, Session, chosen_index_url

if TYPE_CHECKING:
    from memfold.api.signatures import Commands
    from memfold.commands.init import Initialized
else:
    Commands = object


@add_methods
class Memory(Commands):
    """A store, or all the scopes. Threads may share it. A refusal raises `MemfoldError`, with nothing changed."""

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        user: str | None = None,
        layout: str | None = None,
        watch: bool = False,
        index_url: str | None = None,
    ) -> None:
        require_types(open, path, user=user, layout=layout, watch=watch, index_url=index_url)
        # A program may keep a store for each of its customers, so a named one stays out of `recall --all`.
        index_url = chosen_index_url(index_url)
        self._call = Call(Session(path, layout, watch=watch, index_url=index_url, registers=path is None, user=user))
        self.where()  # a missing store is an error now, not at the first use

    def close(self) -> None:
        """Release the catalog's files. A later call opens them again."""
        self._call.session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Memory {self._call.store.layout.name} {self._call.store.root}>"


def open(
    path: str | os.PathLike[str] | None = None,
    *,
    user: str | None = None,
    layout: str | None = None,
    watch: bool = False,
    index_url: str | None = None,
) -> Memory:
    """Open the store in `path` or, with none, the scopes that the command line would use here.

    With `user`, which may be any text but an empty one, open that user's own store under `path`. Their first write
    makes it, and it shares nothing with any other.

    With `watch`, a store of over 2,000 notes is watched and not swept before each read. Reads are then far
    quicker, and see another program's edit within 200 ms instead of at once.

    With `index_url`, or `MEMFOLD_INDEX_URL`, the text index is kept in that OpenSearch.
    """
    return Memory(path, user=user, layout=layout, watch=watch, index_url=index_url)


def init(
    path: str | os.PathLike[str],
    *,
    layout: str | None = None,
    language: str | None = None,
    add_instructions: bool = False,
    dry_run: bool = False,
) -> "Initialized":
    """Make a store, or adopt a folder of notes. Nothing is overwritten."""
    options = {"layout": layout, "language": language, "add_instructions": add_instructions, "dry_run": dry_run}
    result: Initialized = run("init", Call(Session(registers=False)), path, **options)
    return result
