"""The `stores` command."""

import os
from dataclasses import dataclass
from typing import Annotated

from memfold.errors import MemfoldError
from memfold.notices import counted
from memfold.storage import homes
from memfold.storage.settings import real_path
from memfold.store import discovery
from memfold.store.command import Argument, Arguments, Result, command
from memfold.store.session import Call
from memfold.terminal import Output, Pen, with_tilde

Folder = str | os.PathLike[str] | None


@dataclass(kw_only=True)
class KnownStore:
    """A store is `registered` once it is opened; others are found where their harness keeps them."""

    path: str
    layout: str
    registered: bool


@dataclass(kw_only=True)
class Stores(Result):
    stores: list[KnownStore]


@command("admin", "memfold stores --remove ~/old-notes", is_local=True)
def stores(
    call: Call,
    *,
    add: Annotated[Folder, Argument("Register this folder.", "PATH")] = None,
    remove: Annotated[Folder, Argument("Remove this folder from the list. Its files are kept.", "PATH")] = None,
) -> Stores:
    """List the stores that `recall --all` searches."""
    if add is not None:
        homes.register_store(discovery.at(add, None, "").root)
    if remove is not None:
        root = discovery.at(remove, None, "").root if os.path.isdir(remove) else real_path(remove)
        if not homes.unregister_store(root):
            raise MemfoldError("not-found", f"{root} is not a registered store. Run `memfold stores` to see them.")
    return Stores(
        stores=[
            KnownStore(path=str(each.root), layout=each.layout.name, registered=each.way == "registered")
            for each in discovery.all_stores()
        ]
    )


@stores.renderer
def _render(result: Stores, request: Arguments, pen: Pen) -> Output:
    yield from (f"{pen(store.layout.ljust(11), 'dim')}  {pen(with_tilde(store.path))}" for store in result.stores)
    yield pen(counted(len(result.stores), "store"), "dim")
