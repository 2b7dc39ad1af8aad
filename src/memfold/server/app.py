"""The ASGI application: the JSON API, MCP, the viewer's files and a health check."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any

from anyio import to_thread
from mcp.server import ServerRequestContext
from mcp.server.context import CallNext, HandlerResult
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError
from mcp.types import INTERNAL_ERROR, CallToolRequestParams
from pydantic import ValidationError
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
from memfold.layout.base import Layout
from memfold.server import endpoints, openapi
from memfold.server.access import Client
from memfold.server.backend import Job
from memfold.server.dispatcher import Dispatcher
from memfold.server.error_responses import error_response
from memfold.server.housekeeping import housekeeping
from memfold.server.middleware import AccessMiddleware, Authenticator, Limits
from memfold.server.routes import API_PREFIX, ROUTES, SERVED_COMMANDS, Route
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
    backend, mcp = dispatcher.backend, _mcp_manager(dispatcher)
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


def _mcp_manager(dispatcher: Dispatcher) -> StreamableHTTPSessionManager:
    """Serve MCP without sessions, so that any worker or replica can answer any call."""

    @cache
    def toolbox(client: Client, layout: Layout) -> Toolbox:
        policy = ToolPolicy(
            all_tools=client.has_scope("admin"),
            read_only=not client.has_scope("write"),
            granted=client.granted,
            commands=SERVED_COMMANDS,
            may_run=client.may_run,
            may_pass=client.may_pass,
        )
        return Toolbox(layout, policy)

    def client_of(context: ServerRequestContext[Any]) -> Client:
        assert context.request
        client: Client = context.request.state.client
        return client

    def connect(context: ServerRequestContext[Any]) -> Connection:
        client = client_of(context)
        # Tokens of one scope share a toolbox, and so do those of all users.
        kind = Client("", client.scope, client.is_local, client.user and "any")
        tools = toolbox(kind, dispatcher.backend.location_for(client).layout)
        return Connection(tools, lambda command, request: dispatcher.run(Job(client, command, request)))

    async def in_turn(ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
        """Make a tool call wait for its turn before it takes a thread."""
        turn: AbstractAsyncContextManager[None] = nullcontext()
        if ctx.request and ctx.method == "tools/call":
            with suppress(MemfoldError, ValidationError):  # the handler reports it
                asked = CallToolRequestParams.model_validate(ctx.params)
                call = connect(ctx).toolbox.parse_call(asked.name, asked.arguments or {})
                job = Job(client_of(ctx), call.command, call.request)
                turn = dispatcher.admission.turn(job, ctx.request.is_disconnected)
        try:
            async with turn:
                return await call_next(ctx)
        except MemfoldError as error:  # from outside a tool, which reports its own
            raise MCPError(INTERNAL_ERROR, error.message) from None

    server = server_for(connect)
    server.middleware.append(in_turn)
    return StreamableHTTPSessionManager(
        server, stateless=True, json_response=True, max_request_body_size=endpoints.MAX_BODY_BYTES
    )
