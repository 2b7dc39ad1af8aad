"""Which commands and arguments each token scope allows, for both routes and MCP tools."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from memfold.commands.requests import Parameter
from memfold.commands.undo import undo
from memfold.errors import MemfoldError, UsageError
from memfold.storage.tokens import SCOPES
from memfold.storage.users import checked_id
from memfold.store.command import Command, Permission
from memfold.store.session import Call

# A `public` token may not pass these.
_PRIVATE_ARGUMENTS = ("issue", "path")
# No scope grants FILES or NETWORK: a client may not make the server read its own disk or call another site.
_SCOPE_FOR_PERMISSION = {
    Permission.MODELS: "read",
    Permission.WRITES: "write",
    Permission.SECRETS: "write",
    Permission.ERASURE: "admin",
}
# These arguments take a note's id, and so also a path.
_NOTE_ARGUMENTS = ("id", "first", "second", "into", "supersedes", "linked_from", "path", "entity")
_OUTSIDE_PATH = re.compile(
    r"\s*(?:\[\[)?(?:[/\\~]|[A-Za-z]:[/\\]|\.\.(?!\.|/_shared/))|.*[/\\]\.\.(?:[/\\\]#]|\s*$)", re.DOTALL
)


class Client(NamedTuple):
    """The sender of a request. `is_local` marks the user of `memfold view`, who has all their memory.

    With `user`, the request reaches only that user's store. `token_file` exists while a user's own token is valid.
    """

    id: str
    scope: str
    is_local: bool = False
    user: str | None = None
    token_file: Path | None = None

    @property
    def granted(self) -> Permission:
        granted = Permission.OTHER_STORES | Permission.CONVERSATIONS if self.is_local else Permission.NONE
        for permission, scope in _SCOPE_FOR_PERMISSION.items():
            granted |= permission if self.has_scope(scope) else Permission.NONE
        return granted

    def has_scope(self, scope: str) -> bool:
        return SCOPES.index(self.scope) >= SCOPES.index(scope)

    def may_run(self, command: Command[..., object]) -> bool:
        return self.has_scope(required_scope(command)) and (self.user is None or command.is_for_users)

    def acting_for(self, user: str) -> "Client":
        """Return the client of a request that names a user."""
        if self.user is None:
            self.require_scope("admin", "naming a user")
        elif user != self.user:
            raise MemfoldError("forbidden", "this token reaches only its own user. Leave out `user`.")
        return self._replace(user=checked_id(user))

    def may_pass(self, parameter: Parameter) -> bool:
        return parameter.needs in self.granted and (self.has_scope("read") or parameter.name not in _PRIVATE_ARGUMENTS)

    def require_scope(self, scope: str, action: str) -> None:
        if not self.has_scope(scope):
            message = f"{action} needs a token with the `{scope}` scope, and this one has `{self.scope}`."
            raise MemfoldError("forbidden", f"{message} Ask the server's administrator for one.")


def required_scope(command: Command[..., object]) -> str:
    return "public" if command.is_public else command.access.removesuffix("-read")


def scope_for_argument(parameter: Parameter, *, is_local: bool) -> str | None:
    """Return the narrowest scope that may pass an argument, or None if no scope may."""
    return next((scope for scope in SCOPES if Client("", scope, is_local).may_pass(parameter)), None)


def undo_leaves_store(call: Call, change: int | None) -> bool:
    """Tell whether an undo would change a file outside the store, such as one that `sync-docs` wrote."""
    inside = (call.store.root, *call.store.areas)
    return not all(any(map(Path(path).is_relative_to, inside)) for path in undo(call, change, dry_run=True).changed)


def refuse_outside_paths(request: Mapping[str, Any]) -> None:
    """Refuse a path that leaves the store, since the response would reveal whether it exists."""
    for name in _NOTE_ARGUMENTS:
        values = request.get(name) or []
        if any(map(_OUTSIDE_PATH.match, [values] if isinstance(values, str) else values)):
            raise UsageError("outside-store", f"`{name}` must be relative to the store's root. Give a note's id.")
