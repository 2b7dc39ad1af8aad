"""The ASGI application: the JSON API, MCP, the viewer's files and a health check."""

from collections.abc import AsyncIterator, Sequence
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
from memfold.agents.mcp.tools import Toolbox, ToolPolicy
from memfold.errors import MemfoldError
from memfold.server import endpoints, openapi
from memfold.server.access import Client
from memfold.server.backend import Backend
from memfold.server.error_responses import error_response
from memfold.server.middleware import AccessMiddleware, Authenticator
from memfold.server.routes import API_PREFIX, ROUTES, SERVED_COMMANDS, Route
from memfold.server.viewer.routes import VIEWER_ROUTES
from memfold.version import __version__

_STATIC = Path(__file__).with_name("static")


def create_app(
    backend: Backend, authenticate: Authenticator, rate: int, *, on_loopback: bool, extra: Sequence[routing.Route] = ()
) -> ASGIApp:
    mcp = _mcp_manager(backend)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with mcp.run():
            yield

    async def health(request: Request) -> Response:
        exists = await to_thread.run_sync(backend.store.root.is_dir)
        return JSONResponse({"status": "ok" if exists else "no store", "version": __version__}, 200 if exists else 503)

    def stores(request: Request) -> Response:
        client: Client = request.state.client
        return JSONResponse(
            {"scope": client.scope, "stores": backend.stores(client), "warnings": [], "warning_codes": []}
        )

    api_description = cache(openapi.description)

    def describe(request: Request) -> Response:
        return JSONResponse(api_description())

    routes = [
        *(_starlette_route(route, backend) for route in (*ROUTES, *VIEWER_ROUTES)),
        *extra,
        routing.Route(f"{API_PREFIX}/stores", stores),
        *(routing.Route(f"{prefix}/openapi.json", describe) for prefix in (API_PREFIX, "")),
        routing.Route("/mcp", StreamableHTTPASGIApp(mcp), methods=["POST"]),
        routing.Route("/healthz", health),
        routing.Route("/", lambda request: FileResponse(_STATIC / "index.html")),
        routing.Mount("/static", StaticFiles(directory=_STATIC)),
    ]
    handlers: dict[Any, Any] = dict.fromkeys((MemfoldError, HTTPException, ClientDisconnect), _handle_error)
    app = Starlette(routes=routes, exception_handlers=handlers, lifespan=lifespan)
    return AccessMiddleware(app, authenticate, rate, on_loopback=on_loopback)


def _starlette_route(route: Route, backend: Backend) -> routing.Route:
    path = API_PREFIX + route.path.replace("}", ":path}")  # an id may contain slashes
    return routing.Route(path, endpoints.endpoint_for(route, backend), methods=[route.method])


async def _handle_error(request: Request, error: Exception) -> Response:
    """Turn an error into a response. This is the HTTP front end's one error boundary."""
    if isinstance(error, MemfoldError):
        return error_response(error)
    code = "bad-method" if getattr(error, "status_code", None) == 405 else "no-route"
    message = f"no route has this method and path. `GET {API_PREFIX}/openapi.json` lists the routes."
    response = error_response(MemfoldError(code, message))
    response.headers.update(getattr(error, "headers", None) or {})
    return response


def _mcp_manager(backend: Backend) -> StreamableHTTPSessionManager:
    """Serve MCP without sessions, so that any replica can answer any call."""

    @cache
    def toolbox(client: Client) -> Toolbox:
        policy = ToolPolicy(
            all_tools=client.has_scope("admin"),
            read_only=not client.has_scope("write"),
            granted=client.granted,
            commands=SERVED_COMMANDS,
            may_run=client.may_run,
            may_pass=client.may_pass,
        )
        return Toolbox(backend.store.layout, policy)

    def connect(context: ServerRequestContext[Any]) -> Connection:
        assert context.request
        client: Client = context.request.state.client
        # Tokens of one scope share a toolbox.
        return Connection(toolbox(client._replace(id="")), partial(backend.run, client))

    return StreamableHTTPSessionManager(
        server_for(connect), stateless=True, json_response=True, max_request_body_size=endpoints.MAX_BODY_BYTES
    )
