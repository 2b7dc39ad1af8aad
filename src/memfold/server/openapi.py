"""The API's description, made from the commands' signatures."""

from typing import Any

from pydantic import TypeAdapter

from memfold.commands.requests import Parameter
from memfold.server.access import least_scope
from memfold.server.routes import EXPORT, IMPORT, PREFIX, Route, routes
from memfold.version import __version__

Json = dict[str, Any]
_TEXT = {"type": "string"}
_BINARY = {"schema": {"type": "string", "format": "binary"}}
_ZIP = {"application/zip": _BINARY}
_FAILURES = {
    "400": "The request makes no sense.",
    "401": "No valid token.",
    "403": "The token's scope does not allow it.",
    "404": "No such note.",
    "409": "Refused, with nothing changed.",
    "413": "Past a size limit.",
    "429": "Past the rate limit.",
    "503": "The search engine, a lock or the disk is not available. Try again.",
}


def description() -> Json:
    schemas: Json = {"Failure": _object({"error": _object({"code": _TEXT, "message": _TEXT})})}
    paths: dict[str, Json] = {}
    for route in routes():
        paths.setdefault(PREFIX + route.path, {})[route.method.lower()] = _of_route(route, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "memfold", "version": __version__},
        "paths": paths,
        "security": [{"token": []}],
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _of_route(route: Route, schemas: Json) -> Json:
    command = route.command
    parameters = route.parameters().values()
    in_body = [each for each in parameters if route.takes_json and f"{{{each.name}}}" not in route.path]
    done = _ZIP if route is EXPORT else _as_json(_result_of(route, schemas))
    entry: Json = {
        "operationId": "_".join([route.method.lower(), *route.path.replace("{id}", "id").split("/")[1:]]),
        "summary": command.description.partition("\n")[0],
        "description": f"{command.description}\n\nLeast scope: {least_scope(command)}.",
        "parameters": [_in_url(each, route) for each in parameters if each not in in_body],
        "responses": {"200": {"description": "Done.", "content": done}, **_failures()},
    }
    if route is IMPORT:
        entry["requestBody"] = {"required": True, "content": _ZIP | {"application/octet-stream": _BINARY}}
    elif route.takes_json:
        properties = {each.name: each.schema | {"description": each.help} for each in in_body}
        body = _object(properties, [each.name for each in in_body if each.is_required])
        entry["requestBody"] = {"content": _as_json(body | {"additionalProperties": False})}
    return entry


def _result_of(route: Route, schemas: Json) -> Json:
    """The schema of its result. Those of the result's parts are added to `schemas`."""
    adapter = TypeAdapter(route.command.function.__annotations__["return"])
    result: Json = adapter.json_schema(ref_template="#/components/schemas/{model}", mode="serialization")
    schemas.update(result.pop("$defs", {}))
    return result


def _in_url(parameter: Parameter, route: Route) -> Json:
    place = "path" if f"{{{parameter.name}}}" in route.path else "query"
    about = {"required": parameter.is_required, "description": parameter.help, "schema": parameter.schema}
    return {"name": parameter.name, "in": place, **about}


def _object(properties: Json, required: list[str] | None = None) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties) if required is None else required}


def _as_json(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}


def _failures() -> Json:
    content = _as_json({"$ref": "#/components/schemas/Failure"})
    return {status: {"description": text, "content": content} for status, text in _FAILURES.items()}
