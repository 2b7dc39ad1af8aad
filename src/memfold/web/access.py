"""What each scope may ask for. Routes and tools both go by this."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from memfold.errors import MemfoldError, UsageError
from memfold.operations.declaration import Operation
from memfold.operations.requests import Parameter
from memfold.storage.tokens import SCOPES

# These are answered from the public copy. The others would tell of more than notes.
_PUBLIC = ("recall", "show", "list", "context", "links", "related", "where", "graph", "page")
_NOT_PUBLIC = ("issue", "path", "semantic", "rerank")
# They would have the server read its own disk, or call out on a client's behalf.
_LOCAL = (("review", "check_urls"), ("migrate", "to"))
_ADMIN_ONLY = ("purge",)
# Where a note's id is taken, so is its path.
_NAMES = ("id", "first", "second", "into", "supersedes", "linked_from", "path", "entity")
_LEAVES_THE_STORE = re.compile(
    r"\s*(?:\[\[)?(?:[/\\~]|[A-Za-z]:[/\\]|\.\.(?!\.|/_shared/))|.*[/\\]\.\.(?:[/\\\]#]|\s*$)", re.DOTALL
)


class Caller(NamedTuple):
    """The viewer's own user is `local`, and may reach every store of theirs."""

    id: str
    scope: str
    is_local: bool = False

    def has(self, scope: str) -> bool:
        return SCOPES.index(self.scope) >= SCOPES.index(scope)

    def may_run(self, operation: Operation[..., object]) -> bool:
        return self.has(least_scope(operation))

    def may_pass(self, operation: Operation[..., object], parameter: Parameter) -> bool:
        name = parameter.name
        return is_served(operation, parameter) and not (
            (name in _NOT_PUBLIC and not self.has("read"))
            or (name in operation.writes_with and not self.has("write"))
            or (name in _ADMIN_ONLY and not self.has("admin"))
            or (name == "all" and not self.is_local)
        )

    def require(self, is_allowed: bool, what: str) -> None:
        if not is_allowed:
            raise MemfoldError(
                "forbidden", f"a token of the scope {self.scope} may not use {what}. Ask for a wider one."
            )


def least_scope(operation: Operation[..., object]) -> str:
    return "public" if operation.name in _PUBLIC else operation.access.removesuffix("-read")


def is_served(operation: Operation[..., object], parameter: Parameter) -> bool:
    is_a_tracker = parameter.name == "tracker" and operation.can_only_read
    return not (parameter.is_local_file or is_a_tracker or (operation.name, parameter.name) in _LOCAL)


def require_inside(request: Mapping[str, Any]) -> None:
    """Whether an outside path exists would show in the answer."""
    for name in _NAMES:
        values = request.get(name) or []
        if any(map(_LEAVES_THE_STORE.match, [values] if isinstance(values, str) else values)):
            raise UsageError("outside-store", f"`{name}` must start at the store's root. Give a note's id.")
