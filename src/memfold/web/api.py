"""Answering the JSON API's routes."""

import json
import shutil
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any

from anyio import to_thread
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response

from memfold import operations
from memfold.errors import MemfoldError, UsageError
from memfold.exchange.unpacking import MAX_BYTES
from memfold.operations.requests import read_request
from memfold.web.access import Caller
from memfold.web.routes import Route
from memfold.web.served import Served

MAX_BODY = 10 * 1024 * 1024
Endpoint = Callable[[Request], Awaitable[Response]]


async def _chunks(request: Request, limit: int) -> AsyncIterator[bytes]:
    too_large = MemfoldError("over-limit", f"the body is over the limit of {limit // 1024**2:,} MB. Send less.")
    if int(request.headers.get("content-length") or 0) > limit:
        raise too_large
    async for chunk in request.stream():
        if (limit := limit - len(chunk)) < 0:
            raise too_large
        yield chunk


async def _body(request: Request) -> dict[str, Any]:
    data = b"".join([chunk async for chunk in _chunks(request, MAX_BODY)])
    try:
        body = json.loads(data or "{}", parse_constant=int)
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise UsageError("bad-usage", "the body must be one JSON object, of the command's arguments.")
    return body


def _query(request: Request) -> dict[str, Any]:
    values = {name: request.query_params.getlist(name) for name in request.query_params}
    return {name: each if each[1:] else each[0] for name, each in values.items()}


def _checked(caller: Caller, route: Route, given: dict[str, Any]) -> dict[str, Any]:
    arguments = read_request(route.parameters, given)
    for name in filter(arguments.get, arguments):
        caller.require(caller.may_pass(route.operation, route.parameters[name]), f"`{name}`")
    return arguments


def endpoint_for(route: Route, served: Served) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        caller: Caller = request.state.caller
        caller.require(caller.may_run(route.operation), f"`{route.operation.name}`")
        given = _query(request)
        store = given.pop("store", None) if caller.is_local else None
        given |= (await _body(request) if route.has_body else {}) | request.path_params
        arguments = _checked(caller, route, given)
        return JSONResponse(await to_thread.run_sync(served.run, caller, route.operation, arguments, store))

    return endpoint


def export_endpoint(served: Served) -> Endpoint:
    route = Route("GET", "", operations.load("export-okf"))

    async def endpoint(request: Request) -> Response:
        caller: Caller = request.state.caller
        caller.require(caller.may_run(route.operation), "`export-okf`")
        arguments, folder = _checked(caller, route, _query(request)), tempfile.mkdtemp(prefix="memfold-")
        arguments |= {"output": Path(folder, "bundle.zip"), "dry_run": False}
        try:
            await to_thread.run_sync(served.unguarded, caller, route.operation, arguments)
        except BaseException:
            shutil.rmtree(folder)
            raise
        return FileResponse(
            arguments["output"], filename="bundle.zip", background=BackgroundTask(shutil.rmtree, folder)
        )

    return endpoint


def import_endpoint(served: Served) -> Endpoint:
    route = Route("POST", "", operations.load("import-okf"))

    async def endpoint(request: Request) -> Response:
        caller: Caller = request.state.caller
        caller.require(caller.may_run(route.operation), "`import-okf`")
        arguments = _checked(caller, route, _query(request))
        with tempfile.TemporaryDirectory(prefix="memfold-") as folder:
            with (archive := Path(folder, "bundle.zip")).open("wb") as file:
                async for chunk in _chunks(request, MAX_BYTES):
                    await to_thread.run_sync(file.write, chunk)
            result = await to_thread.run_sync(served.unguarded, caller, route.operation, arguments | {"path": archive})
        for each in result["diagnostics"]:
            each["path"] = each["path"].rpartition("bundle.zip/")[2]
        return JSONResponse(result)

    return endpoint
