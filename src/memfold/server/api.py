"""Answering the JSON API's routes."""

import json
import shutil
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from anyio import to_thread
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response

from memfold.commands import table
from memfold.commands.messages import Rewording
from memfold.commands.requests import read_request
from memfold.errors import MemfoldError, UsageError
from memfold.okf.importer.unpack import MAX_BYTES
from memfold.server.access import Client
from memfold.server.routes import EXPORT, IMPORT, Route, RouteRewording
from memfold.server.served import Served

MAX_BODY = 10 * 1024 * 1024
_BUNDLE = "bundle.zip"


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


async def _read(request: Request, route: Route) -> tuple[dict[str, Any], str | None]:
    """The arguments, if the caller may pass them, and the store that the viewer names."""
    client: Client = request.state.client
    client.require(client.may_run(route.command), f"{route.method} {route.path}")
    given = _query(request)
    parameters = route.parameters(for_the_viewer=client.is_local)
    store_name = given.pop("store", None) if client.is_local else None
    # A body is never ignored: `dry_run` in one must not be taken for a real deletion.
    given |= {} if route is IMPORT else await _body(request)
    arguments = read_request(parameters, given | request.path_params)
    for name in filter(arguments.get, arguments):
        client.require(client.may_pass(parameters[name]), f"`{name}`")
    return arguments, store_name


def endpoint_for(route: Route, served: Served) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        run = partial(served.run, request.state.client, route.command, *await _read(request, route))
        if not request.state.client.is_local:  # the viewer's user has a command line
            run = partial(_reworded, run, RouteRewording(request.state.client), route)
        if route is EXPORT:
            return await _exported(run)
        if route is IMPORT:
            return await _imported(run, request)
        return JSONResponse(await to_thread.run_sync(run))

    return endpoint


def _reworded(run: Callable[..., dict[str, Any]], rewording: Rewording, route: Route, **files: Path) -> dict[str, Any]:
    name = next((name for name in table.NAMES if table.identifier_of(name) == route.command.name), "")
    try:
        result = run(**files)
    except MemfoldError as error:
        raise type(error)(error.code, rewording.message(error.message, name)) from None
    return result | {"warnings": [rewording.message(warning, name) for warning in result["warnings"]]}


async def _exported(run: Callable[..., dict[str, Any]]) -> Response:
    archive = Path(tempfile.mkdtemp(prefix="memfold-"), _BUNDLE)
    try:
        await to_thread.run_sync(partial(run, output=archive))
    except BaseException:
        shutil.rmtree(archive.parent)
        raise
    return FileResponse(archive, filename=_BUNDLE, background=BackgroundTask(shutil.rmtree, archive.parent))


async def _imported(run: Callable[..., dict[str, Any]], request: Request) -> Response:
    with tempfile.TemporaryDirectory(prefix="memfold-") as folder:
        with (archive := Path(folder, _BUNDLE)).open("wb") as file:
            async for chunk in _chunks(request, MAX_BYTES):
                await to_thread.run_sync(file.write, chunk)
        result = await to_thread.run_sync(partial(run, path=archive))
    for each in result["diagnostics"]:
        each["path"] = each["path"].rpartition(f"{_BUNDLE}/")[2]
    return JSONResponse(result)
