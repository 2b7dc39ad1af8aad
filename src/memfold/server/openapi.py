"""Build the OpenAPI description from the commands' signatures."""

import re
from typing import Any

from pydantic import TypeAdapter

from memfold.commands.messages import with_argument_names
from memfold.commands.requests import Parameter
from memfold.server.access import required_scope
from memfold.server.routes import API_PREFIX, EXPORT, IMPORT, ROUTES, Route
from memfold.version import __version__

Json = dict[str, Any]
_TEXT = {"type": "string"}
_BINARY = {"schema": {"type": "string", "format": "binary"}}
_ZIP = {"application/zip": _BINARY}
_USER = {
    "name": "user",
    "in": "query",
    "required": False,
    "description": "Use this user's own store. It needs an `admin` token of the whole store, or that user's token.",
    "schema": _TEXT | {"minLength": 1},
}
_ERROR_STATUSES = {
    "400": "The request is not valid.",
    "401": "The token is missing or not valid.",
    "403": "The token's scope does not allow this request.",
    "404": "There is no such note.",
    "409": "The command was refused, and nothing changed.",
    "413": "The request is over a size limit.",
    "429": "The token is over its rate limit.",
    "503": "The search engine, a lock or the disk is not available. Try again.",
}


def description() -> Json:
    schemas: Json = {"Failure": _object_schema({"error": _object_schema({"code": _TEXT, "message": _TEXT})})}
    paths: dict[str, Json] = {}
    for route in ROUTES:
        paths.setdefault(API_PREFIX + route.path, {})[route.method.lower()] = _operation(route, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "memfold", "version": __version__},
        "paths": paths,
        "security": [{"token": []}],
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(route: Route, schemas: Json) -> Json:
    about = with_argument_names(route.command.description)
    parameters = route.parameters().values()
    in_body = [each for each in parameters if route.takes_json and not route.has_in_path(each.name)]
    success = _ZIP if route is EXPORT else _json_content(_result_schema(route, schemas))
    operation: Json = {
        "operationId": "_".join([route.method.lower(), *route.path.replace("{id}", "id").split("/")[1:]]),
        "summary": about.partition("\n")[0],
        "description": f"{about}\n\nRequired scope: {required_scope(route.command)}.",
        "parameters": [_url_parameter(each, route) for each in parameters if each not in in_body]
        + [_USER] * route.command.is_for_users,
        "responses": {"200": {"description": "Success.", "content": success}, **_error_responses()},
    }
    if route is IMPORT:
        operation["requestBody"] = {"required": True, "content": _ZIP | {"application/octet-stream": _BINARY}}
    elif route.takes_json:
        properties = {each.name: each.schema | {"description": with_argument_names(each.help)} for each in in_body}
        body = _object_schema(properties, [each.name for each in in_body if each.is_required])
        operation["requestBody"] = {"content": _json_content(body | {"additionalProperties": False})}
    return operation


def _result_schema(route: Route, schemas: Json) -> Json:
    """Return the schema of a route's result, and add the schemas of its parts to `schemas`."""
    adapter = TypeAdapter(route.command.function.__annotations__["return"])
    result: Json = adapter.json_schema(ref_template="#/components/schemas/{model}", mode="serialization")
    parts = result.pop("$defs", {})
    for schema in (result, *parts.values()):
        if "description" in schema:  # a result's docstring puts its flags in backticks
            schema["description"] = with_argument_names(re.sub("`(--[a-z-]+)`", r"\1", schema["description"]))
    schemas.update(parts)
    return result


def _url_parameter(parameter: Parameter, route: Route) -> Json:
    place = "path" if route.has_in_path(parameter.name) else "query"
    return {
        "name": parameter.name,
        "in": place,
        "required": parameter.is_required,
        "description": with_argument_names(parameter.help),
        "schema": parameter.schema,
    }


def _object_schema(properties: Json, required: list[str] | None = None) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties) if required is None else required}


def _json_content(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}


def _error_responses() -> Json:
    content = _json_content({"$ref": "#/components/schemas/Failure"})
    return {status: {"description": text, "content": content} for status, text in _ERROR_STATUSES.items()}
