"""Serving tools. This is the MCP front end's one error boundary."""

import json
import re
from collections.abc import Mapping
from typing import Any

import anyio
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.types import CallToolRequestParams, CallToolResult, ListToolsResult, PaginatedRequestParams, TextContent

from memfold.errors import MemfoldError
from memfold.mcp.paging import as_json, within_budget
from memfold.mcp.tools import Offer, Toolbox
from memfold.mcp.wording import INSTRUCTIONS
from memfold.operations.store import Store
from memfold.version import __version__

_FLAG = re.compile(r"`[^`]*`|(?<![\w-])--([a-z]+(?:-[a-z]+)*)\b")


def answer(store: Store, toolbox: Toolbox, name: str, arguments: Mapping[str, Any]) -> CallToolResult:
    try:
        operation, request, start = toolbox.call(name, arguments)
        result = json.loads(as_json(operation(store, **request)))
    except MemfoldError as error:
        failure = {"error": {"code": error.code, "message": _for_a_model(error.message[:4000])}}
        return _result(failure, is_error=True)
    return _result(within_budget(result | {"warnings": list(map(_for_a_model, result["warnings"]))}, start))


def _result(content: dict[str, Any], *, is_error: bool = False) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=as_json(content))], structured_content=content, is_error=is_error)


def _for_a_model(message: str) -> str:
    """It has arguments where the command line has flags."""
    return _FLAG.sub(lambda found: f"`{found[1].replace('-', '_')}`" if found[1] else found[0], message)


def serve_stdio(store: Store, offer: Offer) -> None:
    toolbox = Toolbox(store.location.layout, offer)

    async def list_tools(context: ServerRequestContext[Any], page: PaginatedRequestParams | None) -> ListToolsResult:
        return ListToolsResult(tools=toolbox.tools)

    async def call_tool(context: ServerRequestContext[Any], call: CallToolRequestParams) -> CallToolResult:
        return await anyio.to_thread.run_sync(answer, store, toolbox, call.name, call.arguments or {})

    async def run() -> None:
        server: Server[Any] = Server(
            "memfold", version=__version__, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
        )
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)
