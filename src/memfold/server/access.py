"""What each scope may ask for. Routes and tools both go by this."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from memfold.commands.requests import Parameter
from memfold.errors import MemfoldError, UsageError
from memfold.storage.tokens import SCOPES
from memfold.store.command import Command, Permission

_NOT_PUBLIC = ("issue", "path")
# The least scope for each. No token makes the server read its own disk, or call out on a client's behalf.
_GRANTED = {
    Permission.MODELS: "read",
    Permission.WRITES: "write",
    Permission.SECRETS: "write",
    Permission.ERASURE: "admin",
}
# Where a note's id is taken, so is its path.
_NAMES = ("id", "first", "second", "into", "supersedes", "linked_from", "path", "entity")
_LEAVES_THE_STORE = re.compile(
    r"\s*(?:\[\[)?(?:[/\\~]|[A-Za-z]:[/\\]|\.\.(?!\.|/_shared/))|.*[/\\]\.\.(?:[/\\\]#]|\s*$)", re.DOTALL
)


class Client(NamedTuple):
    """The viewer's own user is `local`, and may reach every store of theirs."""

    id: str
    scope: str
    is_local: bool = False

    @property
    def granted(self) -> Permission:
        granted = Permission.OTHER_STORES if self.is_local else Permission.NONE
        for permission, scope in _GRANTED.items():
            granted |= permission if self.has(scope) else Permission.NONE
        return granted

    def has(self, scope: str) -> bool:
        return SCOPES.index(self.scope) >= SCOPES.index(scope)

    def may_run(self, command: Command[..., object]) -> bool:
        return self.has(least_scope(command))

    def may_pass(self, parameter: Parameter) -> bool:
        return parameter.needs in self.granted and (self.has("read") or parameter.name not in _NOT_PUBLIC)

    def require(self, is_allowed: bool, what: str) -> None:
        if not is_allowed:
            raise MemfoldError(
                "forbidden", f"a token of the scope {self.scope} may not use {what}. Ask for a wider one."
            )


def least_scope(command: Command[..., object]) -> str:
    return "public" if command.is_public else command.access.removesuffix("-read")


def is_served(parameter: Parameter, *, to_the_viewer: bool) -> bool:
    """Whether the widest scope may pass it. A route does not even list the others."""
    return Client("", SCOPES[-1], is_local=to_the_viewer).may_pass(parameter)


def require_inside(request: Mapping[str, Any]) -> None:
    """Whether an outside path exists would show in the answer."""
    for name in _NAMES:
        values = request.get(name) or []
        if any(map(_LEAVES_THE_STORE.match, [values] if isinstance(values, str) else values)):
            raise UsageError("outside-store", f"`{name}` must start at the store's root. Give a note's id.")
