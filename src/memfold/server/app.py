"""The ASGI application: the JSON API, MCP, the viewer's files and a health check."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from functools import cache
from pathlib import Path
from typing import Any

from anyio import to_thread
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp
from starlette import routing
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from memfold.errors import MemfoldError
from memfold.server import endpoints, openapi
from memfold.server.access import Client
from memfold.server.dispatcher import Dispatcher
from memfold.server.error_responses import error_response
from memfold.server.housekeeping import housekeeping
from memfold.server.mcp import mcp_sessions
from memfold.server.middleware import AccessMiddleware, Authenticator, Limits
from memfold.server.routes import API_PREFIX, ROUTES, Route
from memfold.server.served import Served
from memfold.server.viewer.routes import VIEWER_ROUTES
from memfold.version import __version__

_STATIC = Path(__file__).with_name("static")


def create_app(
    served: Served,
    authenticate: Authenticator,
    limits: Limits,
    *,
    on_loopback: bool,
    extra: Sequence[routing.Route] = (),
) -> ASGIApp:
    """Make the application of one process, and move that process into the store."""
    dispatcher = Dispatcher(served)
    backend, mcp = dispatcher.backend, mcp_sessions(dispatcher)
    if backend.store.exists():
        os.chdir(backend.store.root)  # so that a relative path in a request is inside the store
    has_users = served.is_hosted and not backend.store.location.belongs_to_a_user

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        with closing(dispatcher), housekeeping(dispatcher, has_users=has_users):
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
        *(_starlette_route(route, dispatcher) for route in (*ROUTES, *VIEWER_ROUTES)),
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
    return AccessMiddleware(app, authenticate, limits, on_loopback=on_loopback)


def _starlette_route(route: Route, dispatcher: Dispatcher) -> routing.Route:
    path = API_PREFIX + route.path.replace("}", ":path}")  # an id may contain slashes
    return routing.Route(path, endpoints.endpoint_for(route, dispatcher), methods=[route.method])


async def _handle_error(request: Request, error: Exception) -> Response:
    """Turn an error into a response. This is the HTTP front end's one error boundary."""
    if isinstance(error, MemfoldError):
        return error_response(error)
    code = "bad-method" if getattr(error, "status_code", None) == 405 else "no-route"
    message = f"no route has this method and path. `GET {API_PREFIX}/openapi.json` lists the routes."
    response = error_response(MemfoldError(code, message))
    response.headers.update(getattr(error, "headers", None) or {})
    return response
