from dataclasses import dataclass

from memfold.operations.declaration import Result, operation
from memfold.operations.store import Store


@dataclass(kw_only=True)
class Table(Result):
    pass


@operation("admin", "memfold sql")
def sql(store: Store) -> Table:
    raise NotImplementedError
