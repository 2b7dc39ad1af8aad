"""Serving tools. This is the MCP front end's one error boundary."""

import json
import logging
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import anyio
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.types import CallToolRequestParams, CallToolResult, ListToolsResult, PaginatedRequestParams, TextContent

from memfold.errors import MemfoldError
from memfold.mcp.paging import as_json, within_budget
from memfold.mcp.tools import Offer, Toolbox
from memfold.mcp.wording import INSTRUCTIONS
from memfold.operations.declaration import Operation
from memfold.operations.store import Store
from memfold.version import __version__

Context = ServerRequestContext[Any]
_FLAG = re.compile(r"`[^`]*`|(?<![\w-])--([a-z]+(?:-[a-z]+)*)\b")


class Connection(NamedTuple):
    """One client's tools, and how its calls are run. `run` gives a result's fields."""

    toolbox: Toolbox
    run: Callable[[Operation[..., object], Mapping[str, Any]], Mapping[str, Any]]

    def answer(self, name: str, arguments: Mapping[str, Any]) -> CallToolResult:
        try:
            operation, request, paged, start = self.toolbox.call(name, arguments)
            result = self.run(operation, request)
        except MemfoldError as error:
            return _failure(error.code, error.message)
        except Exception:  # its text could hold a note's, which not every caller may read
            logging.getLogger("memfold").exception("the tool %s failed", name)
            return _failure("internal", "memfold has a bug, which the server's log shows. Tell the user; do not retry.")
        warnings = list(map(_for_a_model, result["warnings"]))
        return _result(within_budget({**result, "warnings": warnings}, paged, start))


def _failure(code: str, message: str) -> CallToolResult:
    text = _for_a_model(message[:4000].encode(errors="replace").decode())
    return _result({"error": {"code": code, "message": text}}, is_error=True)


def _result(content: dict[str, Any], *, is_error: bool = False) -> CallToolResult:
    text = as_json(content)
    return CallToolResult(content=[TextContent(text=text)], structured_content=json.loads(text), is_error=is_error)


def _for_a_model(message: str) -> str:
    """It has arguments where the command line has flags."""
    return _FLAG.sub(lambda found: f"`{found[1].replace('-', '_')}`" if found[1] else found[0], message)


def server_for(connect: Callable[[Context], Connection]) -> Server[Any]:
    async def list_tools(context: Context, page: PaginatedRequestParams | None) -> ListToolsResult:
        return ListToolsResult(tools=connect(context).toolbox.tools)

    async def call_tool(context: Context, call: CallToolRequestParams) -> CallToolResult:
        return await anyio.to_thread.run_sync(connect(context).answer, call.name, call.arguments or {})

    return Server(
        "memfold", version=__version__, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


def serve_stdio(store: Store, offer: Offer) -> None:
    toolbox = Toolbox(store.location.layout, offer)
    connection = Connection(toolbox, lambda operation, request: vars(operation(store, **request)))
    server = server_for(lambda context: connection)
    server.middleware.clear()  # the SDK's tracing, which costs every call and which nothing collects here

    async def run() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)
