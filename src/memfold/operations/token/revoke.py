from dataclasses import dataclass
from typing import Annotated

from memfold.operations.declaration import Argument, Result, operation
from memfold.operations.store import Store
from memfold.storage.tokens import Tokens


@dataclass(kw_only=True)
class Revoked(Result):
    id: str
    scope: str


@operation("admin", "memfold token revoke dashboard")
def token_revoke(store: Store, id: Annotated[str, Argument("Its id, its name, or the token itself.")]) -> Revoked:
    """End a token. A running server refuses it from its next request."""
    token = Tokens(store.root).revoke(id.strip())
    return Revoked(id=token.id, scope=token.scope)
