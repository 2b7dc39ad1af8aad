from dataclasses import dataclass

from memfold.operations.declaration import Result, operation
from memfold.operations.store import Store


@dataclass(kw_only=True)
class Migrated(Result):
    pass


@operation("admin", "memfold migrate")
def migrate(store: Store) -> Migrated:
    raise NotImplementedError
