import os
from dataclasses import dataclass
from typing import Annotated

from memfold.errors import MemfoldError
from memfold.storage import homes
from memfold.storage.settings import real_path
from memfold.store import discovery
from memfold.store.call import Call
from memfold.store.command import Argument, Result, command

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


@command("admin", "memfold stores --remove ~/old-notes")
def stores(
    call: Call,
    *,
    add: Annotated[Folder, Argument("Register this folder.", "PATH")] = None,
    remove: Annotated[Folder, Argument("Take this folder off the list. Its files stay.", "PATH")] = None,
) -> Stores:
    """List the stores that `recall --all` searches."""
    if add is not None:
        homes.register_store(discovery.at(add, None, "").root)
    if remove is not None:
        root = discovery.at(remove, None, "").root if os.path.isdir(remove) else real_path(remove)
        if not homes.unregister_store(root):
            raise MemfoldError("not-found", f"{root} is not a registered store. Run `stores` to see them.")
    return Stores(
        stores=[
            KnownStore(path=str(root), layout=layout.name, registered=reason == discovery.REGISTERED)
            for root, layout, reason, _ in discovery.all_stores()
        ]
    )
