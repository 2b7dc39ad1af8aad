"""An MCP server as a subprocess, called through the official SDK's client. Its costs are read from Linux's /proc."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.stdio import stdio_client

from benchmarks.timing import BenchmarkError, Cost
from benchmarks.tools import Launch

_PATIENCE_SECONDS = 600
# Longer than the second for which basic-memory's watcher holds a change back.
_QUIET_SECONDS = 1.5
_IDLE_TICKS = 5


@dataclass
class Server:
    name: str
    portal: BlockingPortal
    client: Client
    process: Path

    def call(self, tool: str, /, **arguments: object) -> tuple[Cost, dict[str, Any]]:
        """The time and the structured result. The clock runs in the client's own thread."""

        async def timed() -> tuple[Cost, dict[str, Any]]:
            start = time.perf_counter()
            result = await self.client.call_tool(tool, arguments)
            cost = Cost(time.perf_counter() - start)
            if result.is_error or result.structured_content is None:
                raise BenchmarkError(f"{self.name}'s `{tool}` failed: {str(result.content)[:2000]}")
            return cost, result.structured_content

        try:
            cost, content = self.portal.call(timed)
        except MCPError as error:
            raise BenchmarkError(f"{self.name}'s `{tool}` got no answer: {error}") from None
        return cost, content

    def schemas(self) -> list[bytes]:
        tools = (
            tool.model_dump(by_alias=True, exclude_none=True) for tool in self.portal.call(self.client.list_tools).tools
        )
        return [json.dumps(tool, ensure_ascii=False, separators=(",", ":")).encode() for tool in tools]

    def peak_megabytes(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", (self.process / "status").read_text())[0]) * 1024 / 1e6

    def ticks(self) -> int:
        """CPU time so far, in hundredths of a second."""
        return sum(map(int, (self.process / "stat").read_text().rpartition(")")[2].split()[11:13]))


def wait_until_idle(*servers: Server) -> None:
    """Work that one call leaves behind must not slow the next."""
    for _ in range(int(_PATIENCE_SECONDS / _QUIET_SECONDS)):
        before = sum(server.ticks() for server in servers)
        time.sleep(_QUIET_SECONDS)
        if sum(server.ticks() for server in servers) - before <= _IDLE_TICKS:
            return
    raise BenchmarkError(f"{' or '.join(server.name for server in servers)} never became idle.")


@contextmanager
def serving(name: str, launch: Launch) -> Iterator[Server]:
    home = Path(launch.environment["HOME"])
    # The SDK does not tell the process id, so a shell notes its own and then becomes the server.
    arguments = ["-c", 'echo $$ > server.pid && exec "$@"', "sh", *launch.command]
    parameters = StdioServerParameters(command="sh", args=arguments, env=launch.environment, cwd=home)
    with (home / "server.log").open("w") as log, start_blocking_portal() as portal, ExitStack() as stack:
        client = Client(stdio_client(parameters, log), read_timeout_seconds=_PATIENCE_SECONDS)
        try:
            stack.enter_context(portal.wrap_async_context_manager(client))
        except (MCPError, ExceptionGroup):
            raise BenchmarkError(f"{name}'s server did not start. See {log.name}.") from None
        try:
            yield Server(name, portal, client, Path("/proc", (home / "server.pid").read_text().strip()))
        finally:
            stack.close()  # without the exception, which the client would wrap in a group
