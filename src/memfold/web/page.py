from memfold.operations.declaration import NoteName, Result, operation
from memfold.operations.store import Store


@operation("read", "")
def page(store: Store, id: NoteName) -> Result:
    raise NotImplementedError
