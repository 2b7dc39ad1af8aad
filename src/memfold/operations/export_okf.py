from dataclasses import dataclass

from memfold.operations.declaration import Result, operation
from memfold.operations.store import Store


@dataclass(kw_only=True)
class Exported(Result):
    pass


@operation("admin", "memfold export-okf")
def export_okf(store: Store) -> Exported:
    raise NotImplementedError
