"""Handle a request to the JSON API: read its arguments, run the command, and build the response."""

import json
import shutil
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from anyio import to_thread
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.types import Receive, Scope, Send

from memfold.commands.requests import read_request
from memfold.errors import MemfoldError, UsageError
from memfold.okf.importer.unpack import MAX_BYTES
from memfold.server.access import Client, required_scope, scope_for_argument
from memfold.server.backend import Job, as_response_body
from memfold.server.dispatcher import Dispatcher
from memfold.server.routes import API_PREFIX, EXPORT, IMPORT, Route
from memfold.server.wording import RouteRewording

MAX_BODY_BYTES = 10 * 1024 * 1024
_BUNDLE_NAME = "bundle.zip"


async def _body_chunks(request: Request, limit: int) -> AsyncIterator[bytes]:
    too_large = MemfoldError(
        "over-limit", f"the body is over the limit of {limit // 1024**2:,} MB. Send a smaller one."
    )
    if int(request.headers.get("content-length") or 0) > limit:
        raise too_large
    async for chunk in request.stream():
        if (limit := limit - len(chunk)) < 0:
            raise too_large
        yield chunk


async def _json_body(request: Request) -> dict[str, Any]:
    data = b"".join([chunk async for chunk in _body_chunks(request, MAX_BODY_BYTES)])
    try:
        body = json.loads(data or "{}", parse_constant=int)
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise UsageError("bad-usage", "the body must be a JSON object that holds the arguments.")
    return body


def _query_arguments(request: Request) -> dict[str, Any]:
    """Return the arguments in the URL. One that is repeated becomes a list."""
    values = {name: request.query_params.getlist(name) for name in request.query_params}
    values.pop("user", None)  # the middleware has read it
    return {name: each if len(each) > 1 else each[0] for name, each in values.items()}


async def _read_arguments(request: Request, route: Route) -> tuple[dict[str, Any], str | None]:
    """Return the command's arguments, and the store that a local client names. Refuse what the scope does not allow."""
    client: Client = request.state.client
    client.require_scope(required_scope(route.command), f"`{route.method} {API_PREFIX}{route.path}`")
    given = _query_arguments(request)
    parameters = route.parameters(is_local=client.is_local)
    store_name = given.pop("store", None) if client.is_local else None
    # The body is read for every method, or a DELETE with `dry_run` in its body would really delete.
    given |= {} if route is IMPORT else await _json_body(request)
    arguments = read_request(parameters, given | request.path_params)
    if (route.method, route.command_name) == ("POST", "users") and "erase" not in arguments:
        raise UsageError("bad-usage", "`erase` is missing. Give the id of the user to erase.")
    for name, value in arguments.items():
        if value and (scope := scope_for_argument(parameters[name], is_local=client.is_local)):
            client.require_scope(scope, f"`{name}`")
    return arguments, store_name


def endpoint_for(route: Route, dispatcher: Dispatcher) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        client: Client = request.state.client
        try:
            arguments, store_name = await _read_arguments(request, route)
            finish = partial(as_response_body, client, route.command_name)
            job = Job(client, route.command, arguments, store_name, finish=finish)
            if route is EXPORT:
                return await _export(dispatcher, job, request)
            if route is IMPORT:
                return await _import(dispatcher, job, request)
            return _json_response(await dispatcher.answer(job, request.is_disconnected))
        except MemfoldError as error:
            if client.is_local:  # the user of `memfold view` has a command line
                raise
            raise error.with_message(RouteRewording(client).message(error.message, route.command_name)) from None

    return endpoint


def _json_response(body: bytes) -> Response:
    return Response(body, media_type="application/json")


class _Download(FileResponse):
    """Deletes its file's folder, however it ends. A background task is skipped after a `Range` that is refused."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            shutil.rmtree(Path(self.path).parent)


async def _export(dispatcher: Dispatcher, job: Job, request: Request) -> Response:
    archive = Path(tempfile.mkdtemp(prefix="memfold-"), _BUNDLE_NAME)
    try:
        await dispatcher.answer(job._replace(files={"output": archive}), request.is_disconnected)
    except BaseException:
        shutil.rmtree(archive.parent)
        raise
    return _Download(archive, filename=_BUNDLE_NAME)


async def _import(dispatcher: Dispatcher, job: Job, request: Request) -> Response:
    with tempfile.TemporaryDirectory(prefix="memfold-") as folder:
        with (archive := Path(folder, _BUNDLE_NAME)).open("wb") as file:
            async for chunk in _body_chunks(request, MAX_BYTES):
                await to_thread.run_sync(file.write, chunk)
        result = await dispatcher.answer(job._replace(files={"path": archive}, finish=dict), request.is_disconnected)
    for finding in result["diagnostics"]:  # the client never saw the temporary file's path
        finding["path"] = finding["path"].rpartition(f"{_BUNDLE_NAME}/")[2]
    return _json_response(job.finish(result))
