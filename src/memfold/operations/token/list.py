from dataclasses import dataclass

from memfold.notices import some_of, warn
from memfold.operations.declaration import Result, operation
from memfold.operations.store import Store
from memfold.storage.tokens import Tokens


@dataclass(kw_only=True)
class ListedToken:
    id: str
    name: str | None
    scope: str
    created: str
    expires: str | None


@dataclass(kw_only=True)
class ListedTokens(Result):
    tokens: list[ListedToken]


@operation("admin-read", "memfold token list")
def token_list(store: Store) -> ListedTokens:
    """List the store's tokens, without their secrets."""
    tokens = Tokens(store.root)
    ours = tokens.all()
    if unclaimed := [each.id for each in ours if tokens.is_unclaimed(each)]:
        warn(f"the tokens file names no store for {some_of(unclaimed)}. Each goes to the first that it is used at.")
    return ListedTokens(
        tokens=[
            ListedToken(id=each.id, name=each.name, scope=each.scope, created=each.created, expires=each.expires)
            for each in ours
        ]
    )
