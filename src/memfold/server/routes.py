"""The JSON API's routes: a GET for a command that reads, and a POST for one that writes."""

from collections.abc import Iterator
from typing import NamedTuple

from memfold.commands import table
from memfold.commands.requests import Parameter, parameters_of
from memfold.okf.commands.export_okf import export_okf
from memfold.okf.commands.import_okf import import_okf
from memfold.server.access import is_served
from memfold.server.graph import graph
from memfold.server.page import page
from memfold.store.command import Command

PREFIX = "/api/v1"
# Export and import have routes of their own, which carry the bundle.
_NOT_SERVED = (*table.LOCAL, "export-okf", "import-okf", "orb attach")
SERVED = tuple(name for name in table.NAMES if name not in _NOT_SERVED)
_OF_NOTES = {
    "list": ("GET", "/notes"),
    "remember": ("POST", "/notes"),
    "show": ("GET", "/notes/{id}"),
    "edit": ("PATCH", "/notes/{id}"),
    "forget": ("DELETE", "/notes/{id}"),
}


class Route(NamedTuple):
    method: str
    path: str
    operation: Command[..., object]

    @property
    def takes_json(self) -> bool:
        return self.method in ("POST", "PATCH") and self is not IMPORT

    def parameters(self, *, for_the_viewer: bool = False) -> dict[str, Parameter]:
        """A GET never writes."""
        barred = (*self.operation.writes_with, "dry_run") if self.method == "GET" else ()
        return {
            name: each
            for name, each in parameters_of(self.operation).items()
            if is_served(each, to_the_viewer=for_the_viewer) and name not in barred
        }


EXPORT, IMPORT = Route("GET", "/export-okf", export_okf), Route("POST", "/import-okf", import_okf)
# The viewer's own, which a release may change.
PAGE = Route("GET", "/pages/{id}", page)


def routes() -> list[Route]:
    """Those that the API promises."""
    return [*(route for name in SERVED for route in _routes_of(name)), Route("GET", "/graph", graph), EXPORT, IMPORT]


def _routes_of(command: str) -> Iterator[Route]:
    operation, path = table.load(command), "/" + command.replace(" ", "/")
    if command in _OF_NOTES:
        yield Route(*_OF_NOTES[command], operation)
        return
    if operation.can_only_read:
        yield Route("GET", path, operation)
    # A query can be too long for a URL.
    if not operation.can_only_read or operation.writes_with or "query" in parameters_of(operation):
        yield Route("POST", path, operation)
