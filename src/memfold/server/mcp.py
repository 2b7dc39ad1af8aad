"""Serve MCP over HTTP, with the tools that each token allows."""

from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from functools import cache
from typing import Any

from anyio import to_thread
from mcp.server import Server, ServerRequestContext
from mcp.server.context import CallNext, HandlerResult
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError
from mcp_types import INTERNAL_ERROR, CallToolRequestParams, CallToolResult, ListToolsResult, PaginatedRequestParams
from pydantic import ValidationError

from memfold.agents.mcp.connection import Connection, source_name
from memfold.agents.mcp.tools import Toolbox, ToolPolicy
from memfold.agents.mcp.wording import INSTRUCTIONS
from memfold.errors import MemfoldError
from memfold.layout.base import Layout
from memfold.server import endpoints
from memfold.server.access import Client
from memfold.server.backend import Job
from memfold.server.dispatcher import Dispatcher
from memfold.server.routes import SERVED_COMMANDS
from memfold.store.audience import called_by
from memfold.version import __version__

Context = ServerRequestContext[Any]


def mcp_sessions(dispatcher: Dispatcher) -> StreamableHTTPSessionManager:
    """Keep no state between calls, so that any worker or replica can answer any of them."""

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

    def client_of(context: Context) -> Client:
        assert context.request
        client: Client = context.request.state.client
        return client

    def connect(context: Context) -> Connection:
        client = client_of(context)
        # Tokens of one scope share a toolbox, and so do those of all users.
        kind = Client("", client.scope, client.is_local, client.user and "any")
        tools = toolbox(kind, dispatcher.backend.location_for(client).layout)
        return Connection(tools, lambda command, request: dispatcher.run(Job(client, command, request)))

    async def in_turn(ctx: Context, call_next: CallNext) -> HandlerResult:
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

    async def list_tools(context: Context, page: PaginatedRequestParams | None) -> ListToolsResult:
        return ListToolsResult(tools=connect(context).toolbox.tools)

    async def call_tool(context: Context, call: CallToolRequestParams) -> CallToolResult:
        client = context.session.client_params
        with called_by(source_name(client.client_info if client else None)):
            return await to_thread.run_sync(connect(context).answer, call.name, call.arguments or {})

    server = Server(
        "memfold", version=__version__, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )
    server.middleware.append(in_turn)
    return StreamableHTTPSessionManager(
        server, stateless=True, json_response=True, max_request_body_size=endpoints.MAX_BODY_BYTES
    )
