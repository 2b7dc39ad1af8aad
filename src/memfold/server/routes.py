"""The JSON API's routes: a GET for a command that reads, and a POST for one that writes."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from memfold.commands import table
from memfold.commands.messages import Rewording
from memfold.commands.requests import Parameter, parameters_of
from memfold.okf.commands.export_okf import export_okf
from memfold.okf.commands.import_okf import import_okf
from memfold.server.access import Client, is_served
from memfold.server.graph.command import graph
from memfold.server.page import page
from memfold.store.command import Command

PREFIX = "/api/v1"
SERVED = tuple(name for name in table.NAMES if not table.load(name).is_local and table.load(name).route is not None)


class Route(NamedTuple):
    method: str
    path: str
    command: Command[..., object]

    @property
    def takes_json(self) -> bool:
        return self.method in ("POST", "PATCH") and self is not IMPORT

    def parameters(self, *, for_the_viewer: bool = False) -> dict[str, Parameter]:
        """A GET never writes."""
        barred = (*self.command.writes_with, "dry_run") if self.method == "GET" else ()
        return {
            name: each
            for name, each in parameters_of(self.command).items()
            if is_served(each, to_the_viewer=for_the_viewer) and name not in barred
        }


# These carry the bundle itself.
EXPORT, IMPORT = Route("GET", "/export-okf", export_okf), Route("POST", "/import-okf", import_okf)
# The viewer's own, which a release may change.
PAGE = Route("GET", "/pages/{id}", page)


def routes() -> list[Route]:
    """Those that the API promises."""
    return [*(route for name in SERVED for route in _routes_of(name)), Route("GET", "/graph", graph), EXPORT, IMPORT]


def _routes_of(name: str) -> Iterator[Route]:
    command, path = table.load(name), "/" + name.replace(" ", "/")
    if command.route:
        method, path = command.route.split()
        yield Route(method, path, command)
        return
    if command.can_only_read:
        yield Route("GET", path, command)
    # A query can be too long for a URL.
    if not command.can_only_read or command.writes_with or "query" in parameters_of(command):
        yield Route("POST", path, command)


class RouteRewording(Rewording):
    """Rewords a message in terms of the routes and arguments that one client may use."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def arguments_of(self, command: str) -> Collection[str] | None:
        declared = table.load(command)
        if command not in (*SERVED, "export-okf", "import-okf") or not self._client.may_run(declared):
            return None
        return [name for name, each in parameters_of(declared).items() if self._client.may_pass(each)]

    def spell_call(self, command: str, arguments: Mapping[str, str]) -> str:
        declared = table.load(command)
        own = [route for route in routes() if route.command is declared]
        route = next((each for each in own if arguments.keys() <= each.parameters().keys()), own[-1])
        listed = ", ".join(f"{name}={value}" for name, value in arguments.items())
        return f"`{route.method} {route.path}{f' ({listed})' * bool(listed)}`"

    def instead_of(self, lacking: str) -> str:
        return "" if lacking in ("store", "all", "-") else "Ask whoever runs this server for the next step."
