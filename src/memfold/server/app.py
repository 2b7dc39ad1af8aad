"""The ASGI application: the API, MCP, the viewer's files and a health check, behind one gate."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

from anyio import to_thread
from mcp.server import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette import routing
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from memfold.agents.mcp.server import Connection, server_for
from memfold.agents.mcp.tools import Offer, Toolbox
from memfold.errors import MemfoldError
from memfold.server import api, openapi
from memfold.server.access import Client
from memfold.server.failures import failure
from memfold.server.gate import Gate, Identify
from memfold.server.routes import PAGE, PREFIX, SERVED, Route, routes
from memfold.server.served import Served
from memfold.version import __version__

_STATIC = Path(__file__).with_name("static")


def application(served: Served, identify: Identify, rate: int, *, on_loopback: bool) -> ASGIApp:
    tools = _tools(served)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with tools.run():
            yield

    async def health(request: Request) -> Response:
        is_there = await to_thread.run_sync(served.store.root.is_dir)
        return JSONResponse(
            {"status": "ok" if is_there else "no store", "version": __version__}, 200 if is_there else 503
        )

    def stores(request: Request) -> Response:
        client: Client = request.state.client
        return JSONResponse(
            {"scope": client.scope, "stores": served.stores(client), "warnings": [], "warning_codes": []}
        )

    described = cache(openapi.description)
    every = [
        *(_mounted(route, served) for route in (*routes(), PAGE)),
        routing.Route(f"{PREFIX}/stores", stores),
        *(routing.Route(f"{under}/openapi.json", lambda request: JSONResponse(described())) for under in (PREFIX, "")),
        routing.Route("/mcp", StreamableHTTPASGIApp(tools), methods=["POST"]),
        routing.Route("/healthz", health),
        routing.Route("/", lambda request: FileResponse(_STATIC / "index.html")),
        routing.Mount("/static", StaticFiles(directory=_STATIC)),
    ]
    handlers: dict[Any, Any] = dict.fromkeys((MemfoldError, HTTPException, ClientDisconnect), _refuse)
    app = Starlette(routes=every, exception_handlers=handlers, lifespan=lifespan)
    return Gate(app, identify, rate, on_loopback=on_loopback)


def _mounted(route: Route, served: Served) -> routing.Route:
    path = PREFIX + route.path.replace("}", ":path}")  # an id holds slashes
    return routing.Route(path, api.endpoint_for(route, served), methods=[route.method])


async def _refuse(request: Request, error: Exception) -> Response:
    """The HTTP front end's one error boundary."""
    if isinstance(error, MemfoldError):
        return failure(error)
    code = "bad-method" if getattr(error, "status_code", None) == 405 else "no-route"
    response = failure(MemfoldError(code, f"nothing answers this request. {PREFIX}/openapi.json lists the routes."))
    response.headers.update(getattr(error, "headers", None) or {})
    return response


def _tools(served: Served) -> StreamableHTTPSessionManager:
    """Stateless, so that any replica can answer any call."""

    @cache
    def toolbox(client: Client) -> Toolbox:
        offer = Offer(
            everything=client.has("admin"),
            read_only=not client.has("write"),
            granted=client.granted,
            commands=SERVED,
            may_run=client.may_run,
            may_pass=client.may_pass,
        )
        return Toolbox(served.store.layout, offer)

    def connect(context: ServerRequestContext[Any]) -> Connection:
        assert context.request
        client: Client = context.request.state.client
        return Connection(toolbox(client._replace(id="")), partial(served.run, client))

    return StreamableHTTPSessionManager(
        server_for(connect), stateless=True, json_response=True, max_request_body_size=api.MAX_BODY
    )
