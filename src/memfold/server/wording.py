"""Reword messages for a client of the JSON API: a command becomes a request, and a flag becomes an argument."""

import json
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import quote

from memfold.commands.messages import Rewording
from memfold.server.access import Client
from memfold.server.routes import API_PREFIX, ROUTES, Route
from memfold.storage.tokens import SCOPES

# A server has one store and no standard input, so advice about these is dropped with nothing in its place.
_NOT_APPLICABLE = ("store", "stores", "all", "-")


class RouteRewording(Rewording):
    """Names only the routes and arguments that one client may use."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def arguments_of(self, command: str) -> Collection[str] | None:
        routes = [route for route in _routes_of(command) if self._client.may_run(route.command)]
        return set().union(*(_allowed_arguments(route, self._client) for route in routes)) if routes else None

    def spell_call(self, command: str, arguments: Mapping[str, str]) -> str:
        routes = _routes_of(command)
        route = next((each for each in routes if arguments.keys() <= each.parameters().keys()), routes[-1])
        request = f"`{_spell_request(route, arguments)}`"
        # Messages use a command as a verb ("`memfold forget` it"), so it is named if its path does not name it.
        return f"`{command}` ({request})" if route.command.route else request

    def instead_of(self, lacking: str) -> str:
        if lacking in _NOT_APPLICABLE:
            return ""
        for scope in SCOPES:
            if not self._client.has_scope(scope) and _may_use(self._client._replace(scope=scope), lacking):
                return f"The next step needs a token with the `{scope}` scope."
        return "The API has no route for the next step, so ask the server's administrator."

    def result(self, result: Mapping[str, Any], command: str) -> dict[str, Any]:
        """Reword a result's warnings and findings. A finding's `command` stays a shell line."""
        reworded = {**result, "warnings": [self.message(warning, command) for warning in result["warnings"]]}
        if "diagnostics" in result:
            reworded["diagnostics"] = self.diagnostics(result["diagnostics"], command)
        return reworded


def _routes_of(command: str) -> list[Route]:
    return [route for route in ROUTES if route.command_name == command]


def _allowed_arguments(route: Route, client: Client) -> list[str]:
    return [name for name, parameter in route.parameters().items() if client.may_pass(parameter)]


def _may_use(client: Client, name: str) -> bool:
    """Tell whether a client may run the command, or pass the argument, that has this name."""
    if routes := _routes_of(name):
        return client.may_run(routes[0].command)
    return any(client.may_run(route.command) and name in _allowed_arguments(route, client) for route in ROUTES)


def _spell_request(route: Route, arguments: Mapping[str, str]) -> str:
    """Write a request's method and path, and its arguments as a query or a JSON body."""
    path, rest = API_PREFIX + route.path, {}
    for name, value in arguments.items():
        if route.has_in_path(name):
            path = path.replace(f"{{{name}}}", _url_values(value)[0])
        elif name in route.parameters():  # an imported bundle is the body, and not an argument
            rest[name] = value
    if not rest:
        return f"{route.method} {path}"
    if route.takes_json:
        body = ", ".join(f'"{name}": {value}' for name, value in rest.items())
        return f"{route.method} {path} {{{body}}}"
    query = "&".join(f"{name}={each}" for name, value in rest.items() for each in _url_values(value))
    return f"{route.method} {path}?{query}"


def _url_values(value: str) -> list[str]:
    """Convert an argument's JSON value to its text in a URL. A list gives one text for each item."""
    if value in ("…", "true"):
        return [value]
    parsed = json.loads(value)
    return [quote(each, safe="/…") for each in (parsed if isinstance(parsed, list) else [parsed])]
