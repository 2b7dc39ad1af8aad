"""A client of the MCP server's tools, in this process."""

from contextlib import closing, contextmanager

from memfold.agents.mcp.connection import connection_to
from memfold.agents.mcp.tools import ToolPolicy
from memfold.store.session import Session


@contextmanager
def tools_of(folder, **policy):
    """Give a function that calls a tool. With no folder, the server finds its store as a command does."""
    with closing(Session(folder)) as session:
        connection = connection_to(session, ToolPolicy(**policy))
        yield lambda tool, /, **arguments: connection.answer(tool, arguments).structured_content


def over_http(client, tool, /, **arguments):
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-06-18"}
    reply = client.post(client.base_url.copy_with(path="/mcp"), json=message, headers=headers)
    return reply.json()["result"]["structuredContent"]
