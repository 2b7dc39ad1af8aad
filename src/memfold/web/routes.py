"""The JSON API's routes. Each command has its own, and notes also have the usual REST ones."""

from typing import NamedTuple

from memfold import operations
from memfold.operations.declaration import Operation
from memfold.operations.requests import Parameter, parameters_of
from memfold.web.access import is_served
from memfold.web.graph import graph
from memfold.web.page import page

PREFIX = "/api/v1"
# Export and import have routes of their own, which carry the bundle.
_NOT_SERVED = (*operations.LOCAL, "export-okf", "import-okf", "orb attach")


class Route(NamedTuple):
    method: str
    path: str
    operation: Operation[..., object]

    @property
    def has_body(self) -> bool:
        return self.method in ("POST", "PATCH")

    @property
    def parameters(self) -> dict[str, Parameter]:
        """A GET never writes."""
        barred = self.operation.writes_with if self.method == "GET" else ()
        return {
            name: each
            for name, each in parameters_of(self.operation).items()
            if is_served(self.operation, each) and name not in barred
        }


def served_commands() -> list[str]:
    return [name for name in operations.NAMES if name not in _NOT_SERVED]


def routes() -> list[Route]:
    load = operations.load
    found = [
        Route("GET", "/notes", load("list")),
        Route("POST", "/notes", load("remember")),
        Route("GET", "/notes/{id}", load("show")),
        Route("PATCH", "/notes/{id}", load("edit")),
        Route("DELETE", "/notes/{id}", load("forget")),
        Route("GET", "/pages/{id}", page),
        Route("GET", "/graph", graph),
    ]
    for name in served_commands():
        operation, path = load(name), "/" + name.replace(" ", "/")
        found += [Route("GET", path, operation)] * operation.can_only_read
        found += [Route("POST", path, operation)]
    return found
