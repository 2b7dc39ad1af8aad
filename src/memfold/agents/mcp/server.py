"""Serving tools. This is the MCP front end's one error boundary."""

import json
import logging
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import anyio
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.types import CallToolRequestParams, CallToolResult, ListToolsResult, PaginatedRequestParams, TextContent

from memfold.agents.mcp import confinement
from memfold.agents.mcp.json_text import as_json
from memfold.agents.mcp.paging import within_budget
from memfold.agents.mcp.redaction import WHAT_A_MARK_IS, disclosed, holds_a_mark, refuse_marks
from memfold.agents.mcp.tools import Offer, Toolbox, ToolCall
from memfold.agents.mcp.wording import INSTRUCTIONS
from memfold.errors import MemfoldError
from memfold.store.audience import answering_a_model
from memfold.store.command import Command, Permission
from memfold.store.session import Call, Session
from memfold.version import __version__

Context = ServerRequestContext[Any]


class Connection(NamedTuple):
    """One client's tools, and how its calls are run. `run` gives a result's fields."""

    toolbox: Toolbox
    run: Callable[[Command[..., object], Mapping[str, Any]], Mapping[str, Any]]

    def answer(self, name: str, arguments: Mapping[str, Any]) -> CallToolResult:
        try:
            return _result(self._page(self.toolbox.call(name, arguments)))
        except MemfoldError as error:
            return _failure(error.code, error.message)
        except Exception:  # its text could hold a note's, which not every caller may read
            logging.getLogger("memfold").exception("the tool %s failed", name)
            return _failure("internal", "memfold has a bug, which the server's log shows. Tell the user; do not retry.")

    def _page(self, call: ToolCall) -> dict[str, Any]:
        rewording = self.toolbox.rewording
        if not call.command.can_only_read:
            refuse_marks(call.request)
        try:
            with answering_a_model():
                result = dict(self.run(call.command, call.request))
        except MemfoldError as error:
            if error.code == "text-not-found" and holds_a_mark(call.request.get("replace", [""])[0]):
                message = (
                    f"OLD was not found, since {WHAT_A_MARK_IS}. Replace only the text around it, or ask the user."
                )
                raise MemfoldError(error.code, message) from None
            raise MemfoldError(error.code, rewording.message(error.message, call.name)) from None
        result["warnings"] = [rewording.message(each, call.name) for each in result["warnings"]]
        if "diagnostics" in result:
            result["diagnostics"] = rewording.diagnostics(result["diagnostics"], call.name)
        return within_budget(result, call.paged, call.start)


def _failure(code: str, message: str) -> CallToolResult:
    text = disclosed(message, "message")[:4000].encode(errors="replace").decode()
    return _result({"error": {"code": code, "message": text}}, is_error=True)


def _result(content: dict[str, Any], *, is_error: bool = False) -> CallToolResult:
    text = as_json(content)
    return CallToolResult(content=[TextContent(text=text)], structured_content=json.loads(text), is_error=is_error)


def server_for(connect: Callable[[Context], Connection]) -> Server[Any]:
    async def list_tools(context: Context, page: PaginatedRequestParams | None) -> ListToolsResult:
        return ListToolsResult(tools=connect(context).toolbox.tools)

    async def call_tool(context: Context, call: CallToolRequestParams) -> CallToolResult:
        return await anyio.to_thread.run_sync(connect(context).answer, call.name, call.arguments or {})

    return Server(
        "memfold", version=__version__, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


def connection_to(session: Session, offer: Offer) -> Connection:
    """Connect a client on this machine. A store that was named, or is read-only, is all that it reaches."""
    if is_confined := offer.read_only or session.names_a_store:
        offer = offer._replace(granted=offer.granted & ~Permission.OTHER_STORES)
        session.confine()
    call = Call(session)

    def run(command: Command[..., object], request: Mapping[str, Any]) -> Mapping[str, Any]:
        if is_confined:
            confinement.refuse_files_of_other_stores(call.store, command, request)
        return vars(command(call, **request))

    return Connection(Toolbox(call.store.layout, offer), run)


def serve_stdio(session: Session, offer: Offer) -> None:
    connection = connection_to(session, offer)
    server = server_for(lambda context: connection)
    server.middleware.clear()  # the SDK's tracing, which costs every call and which nothing collects here

    async def run() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)
