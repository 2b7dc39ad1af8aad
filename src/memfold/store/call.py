"""Every command's first argument: the stores to work with, and who is asking."""

from typing import NamedTuple

from memfold.store.session import Session
from memfold.store.store import Store
from memfold.store.store_set import StoreSet


class Caller(NamedTuple):
    # Over HTTP. Such a caller is shown no path of this machine, and nothing outside the store is read for them.
    is_remote: bool = False
    # Through `serve`, which may be one of several replicas.
    is_hosted: bool = False


class Call(NamedTuple):
    session: Session
    caller: Caller = Caller()

    @property
    def stores(self) -> StoreSet:
        return self.session.stores

    @property
    def store(self) -> Store:
        """The store that was named or found, for a command that works on one."""
        return self.session.stores.main

    def on(self, store: Store) -> "Call":
        """Return the same caller's call to one other store."""
        return Call(Session.of(store), self.caller)
