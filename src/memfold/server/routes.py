"""The JSON API's routes: a GET for a command that reads, and a POST for one that writes."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from memfold.commands import table
from memfold.commands.requests import Parameter, parameters_of
from memfold.server.access import scope_for_argument
from memfold.server.graph.command import graph
from memfold.store.command import Command

API_PREFIX = "/api/v1"
SERVED_COMMANDS = tuple(
    name for name in table.NAMES if not table.load(name).is_local and table.load(name).route is not None
)


class Route(NamedTuple):
    method: str
    path: str
    command: Command[..., object]
    # The name in the command table. The server's own commands have none.
    command_name: str = ""

    @property
    def takes_json(self) -> bool:
        return self.method in ("POST", "PATCH") and self is not IMPORT

    def has_in_path(self, argument: str) -> bool:
        return f"{{{argument}}}" in self.path

    def parameters(self, *, is_local: bool = False) -> dict[str, Parameter]:
        """Return the parameters that some scope may pass. A GET takes none that would make it write."""
        excluded = (*self.command.writes_with, "dry_run") if self.method == "GET" else ()
        return {
            name: each
            for name, each in parameters_of(self.command).items()
            if scope_for_argument(each, is_local=is_local) and name not in excluded
        }


def _routes_of(name: str) -> Iterator[Route]:
    command, path = table.load(name), "/" + name.replace(" ", "/")
    if command.route:
        method, path = command.route.split()
        yield Route(method, path, command, name)
        return
    if command.can_only_read:
        yield Route("GET", path, command, name)
    # A read with a query also takes a POST, since a query can be too long for a URL.
    if not command.can_only_read or command.writes_with or "query" in parameters_of(command):
        yield Route("POST", path, command, name)


# For these two, the body is the bundle as a zip file.
EXPORT = Route("GET", "/export-okf", table.load("export-okf"), "export-okf")
IMPORT = Route("POST", "/import-okf", table.load("import-okf"), "import-okf")
# The documented API. `users` is a route for an application, and never a tool for a model.
ROUTES = (
    *chain.from_iterable(map(_routes_of, (*SERVED_COMMANDS, "users"))),
    Route("GET", "/graph", graph),
    EXPORT,
    IMPORT,
)
