"""Run one client's tool calls, whether they come over standard input or over HTTP."""

import json
import logging
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from mcp_types import CallToolResult, Implementation, TextContent

from memfold.agents.mcp.paging import page_of, to_json
from memfold.agents.mcp.redaction import MARKER_EXPLANATION, has_marker, redact, refuse_markers
from memfold.agents.mcp.tools import Toolbox, ToolCall, ToolPolicy
from memfold.commands.requests import parameters_of
from memfold.errors import MemfoldError
from memfold.layout.base import Layout
from memfold.markdown.text import one_line, shorten
from memfold.storage.settings import real_path
from memfold.store import discovery
from memfold.store.audience import answering_a_model
from memfold.store.command import Command, Permission
from memfold.store.session import Call, Caller, Session


class Connection(NamedTuple):
    """One client's tools, and the function that runs a command for it and returns the result's fields."""

    toolbox: Toolbox
    run: Callable[[Command[..., object], Mapping[str, Any]], Mapping[str, Any]]

    def answer(self, name: str, arguments: Mapping[str, Any]) -> CallToolResult:
        """Run a tool. This is the MCP front end's one error boundary."""
        try:
            return _tool_result(self._run_tool(self.toolbox.parse_call(name, arguments)))
        except MemfoldError as error:
            return _error_result(error.code, error.message)
        except Exception:  # its message could quote a note that this caller may not read
            logging.getLogger("memfold").exception("the tool %s failed", name)
            return _error_result(
                "internal", "memfold hit a bug, shown in the server's log. Tell the user; do not retry."
            )

    def _run_tool(self, call: ToolCall) -> dict[str, Any]:
        rewording = self.toolbox.rewording
        if not call.command.can_only_read:
            refuse_markers(call.request)
        try:
            with answering_a_model():
                result = dict(self.run(call.command, call.request))
        except MemfoldError as error:
            if error.code == "text-not-found" and has_marker(call.request.get("replace", [""])[0]):
                cause = f"the text to replace was not found, since {MARKER_EXPLANATION}."
                raise MemfoldError(error.code, f"{cause} Replace only the text around it, or ask the user.") from None
            raise MemfoldError(error.code, rewording.message(error.message, call.command_name)) from None
        result["warnings"] = [rewording.message(each, call.command_name) for each in result["warnings"]]
        if "diagnostics" in result:
            result["diagnostics"] = rewording.diagnostics(result["diagnostics"], call.command_name)
        tool = call.command.tool
        return page_of(tool.trim(result) if tool.trim else result, tool.paged, call.start)


def _error_result(code: str, message: str) -> CallToolResult:
    text = redact(message, "message")[:4000].encode(errors="replace").decode()
    return _tool_result({"error": {"code": code, "message": text}}, is_error=True)


def _tool_result(content: dict[str, Any], *, is_error: bool = False) -> CallToolResult:
    text = to_json(content)
    return CallToolResult(content=[TextContent(text=text)], structured_content=json.loads(text), is_error=is_error)


def source_name(client: Implementation | None) -> str:
    """Return a name to record as the source of a fact. A client need not give its own."""
    return shorten(one_line(client.name if client else ""), 80) or "MCP client"


def connection_to(session: Session, policy: ToolPolicy) -> Connection:
    """Connect a client on this machine. If the store was named or the server is read-only, it reaches no other."""
    if is_confined := policy.read_only or session.names_a_store:
        policy = policy._replace(granted=policy.granted & ~Permission.OTHER_STORES)
    if session.names_a_store:
        commands = [name for name in policy.commands if name != "suggest"]
        policy = policy._replace(granted=policy.granted & ~Permission.CONVERSATIONS, commands=commands)
    call = Call(session, Caller(is_confined=is_confined))

    def run(command: Command[..., object], request: Mapping[str, Any]) -> Mapping[str, Any]:
        with session.turn():
            session.require_enabled()  # also for a named store, since the harness names it in every project
            if is_confined:
                _refuse_files_of_other_stores(call, command, request)
            return vars(command(call, **request))

    return Connection(Toolbox(_layout_for_tools(session), policy, has_scopes=bool(session.scopes)), run)


def _layout_for_tools(session: Session) -> Layout:
    """Return the layout that the tools are described for. A store that is not trusted has no say in that."""
    if not (scopes := session.scopes):
        return session.stores.main.layout
    members = session.stores.members
    if scopes.nearest and any(store.root == scopes.nearest.root and store.is_trusted for store in members):
        return scopes.nearest.layout
    return (scopes.default or members[0].location).layout


def _refuse_files_of_other_stores(call: Call, command: Command[..., object], request: Mapping[str, Any]) -> None:
    """Refuse a file argument that is inside another store, whose notes could then be read or overwritten."""
    for name, parameter in parameters_of(command).items():
        if parameter.needs is Permission.FILES and name in request:
            store, file = call.store, real_path(request[name])
            roots = [store.root, *(each.root for each in discovery.all_stores())]
            nearest = max(filter(file.is_relative_to, roots), key=lambda root: len(root.parts), default=store.root)
            if nearest != store.root:
                message = f"this server serves only one store, and `{name}` is inside another. Ask the user."
                raise MemfoldError("outside-store", message)
