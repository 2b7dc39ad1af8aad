from memfold.operations.declaration import NoteName, Result, operation
from memfold.operations.store import Store


@operation("read", "")
def graph(store: Store, id: NoteName) -> Result:
    raise NotImplementedError
