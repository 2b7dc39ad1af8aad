"""The API's description, made from the operations' signatures."""

from typing import Any

from pydantic import TypeAdapter

from memfold import operations
from memfold.operations.requests import Parameter, parameters_of
from memfold.version import __version__
from memfold.web.access import is_served, least_scope
from memfold.web.routes import PREFIX, Route, routes

Json = dict[str, Any]
_TEXT = {"type": "string"}
_ZIP = {"application/zip": {"schema": {"type": "string", "format": "binary"}}}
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
    for method, name in (("GET", "export-okf"), ("POST", "import-okf")):
        route = Route(method, f"/{name}", operations.load(name))
        flags = [each for each in parameters_of(route.operation).values() if is_served(route.operation, each)]
        entry: Json = _of_route(route, schemas) | {"parameters": [_in_url(each, route) for each in flags]}
        if method == "GET":
            entry["parameters"] = [each for each in entry["parameters"] if each["name"] != "dry_run"]
            entry["responses"]["200"] = {"description": "The bundle.", "content": _ZIP}
        else:
            entry["requestBody"] = {
                "required": True,
                "content": _ZIP | {"application/octet-stream": _ZIP["application/zip"]},
            }
        paths[PREFIX + route.path] = {method.lower(): entry}
    listed = {"200": _response("The stores that the caller can reach, and the caller's scope.", {"type": "object"})}
    paths[f"{PREFIX}/stores"] = {"get": {"operationId": "get_stores", "responses": listed | _failures()}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "memfold", "version": __version__},
        "paths": paths,
        "security": [{"token": []}],
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _of_route(route: Route, schemas: Json) -> Json:
    operation = route.operation
    result = TypeAdapter(operation.function.__annotations__["return"]).json_schema(
        ref_template="#/components/schemas/{model}", mode="serialization"
    )
    schemas |= result.pop("$defs", {})
    parameters = [each for each in route.parameters.values() if each.name != "all"]
    in_body = [each for each in parameters if route.has_body and f"{{{each.name}}}" not in route.path]
    entry: Json = {
        "operationId": "_".join([route.method.lower(), *route.path.replace("{id}", "id").split("/")[1:]]),
        "summary": operation.description.partition("\n")[0],
        "description": f"{operation.description}\n\nLeast scope: {least_scope(operation)}.",
        "parameters": [_in_url(each, route) for each in parameters if each not in in_body],
        "responses": {"200": _response("Done.", result), **_failures()},
    }
    if route.has_body:
        properties = {each.name: each.schema | {"description": each.help} for each in in_body}
        body = _object(properties, [each.name for each in in_body if each.is_required])
        entry["requestBody"] = {"content": {"application/json": {"schema": body | {"additionalProperties": False}}}}
    return entry


def _in_url(parameter: Parameter, route: Route) -> Json:
    place = "path" if f"{{{parameter.name}}}" in route.path else "query"
    about = {"required": parameter.is_required, "description": parameter.help, "schema": parameter.schema}
    return {"name": parameter.name, "in": place, **about}


def _object(properties: Json, required: list[str] | None = None) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties) if required is None else required}


def _response(description: str, schema: Json) -> Json:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _failures() -> Json:
    return {status: _response(text, {"$ref": "#/components/schemas/Failure"}) for status, text in _FAILURES.items()}
