from dataclasses import dataclass

from memfold.operations.declaration import Result, operation
from memfold.operations.store import Store


@dataclass(kw_only=True)
class Imported(Result):
    pass


@operation("admin", "memfold import-okf")
def import_okf(store: Store) -> Imported:
    raise NotImplementedError
