from dataclasses import dataclass

from memfold.operations.declaration import Result, operation
from memfold.operations.store import Store


@dataclass(kw_only=True)
class Reindexed(Result):
    path: str
    notes: int


@operation("admin", "memfold reindex")
def reindex(store: Store) -> Reindexed:
    """Rebuild the catalog from the files. Every command keeps it fresh, so this is seldom needed."""
    store.own_catalog().rebuild()
    return Reindexed(path=str(store.root), notes=len(store.catalog().tables.notes()))
