"""The commands that are no operations: they keep running, or speak a protocol of their own on standard output."""

import os
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

from memfold.errors import MemfoldError, UsageError
from memfold.operations.declaration import Argument, description_of
from memfold.operations.store import Store


class Service(NamedTuple):
    function: Callable[..., Any]
    example: str

    @property
    def description(self) -> str:
        return description_of(self.function)


def mcp(
    store: Store,
    *,
    tools: Annotated[str, Argument("`all` adds upkeep, exchange and capture.", "everyday|all")] = "everyday",
    read_only: Annotated[bool, Argument("Offer no tool that writes.")] = False,
    cwd: Annotated[str | None, Argument("Find the store from this folder.", "PATH")] = None,
) -> None:
    """Serve the store to an agent, over MCP on standard input and output."""
    if tools not in ("everyday", "all"):
        raise UsageError("bad-usage", f"--tools is everyday or all, not `{tools}`.")
    try:
        os.chdir(os.path.expanduser(cwd or "."))
    except OSError as error:
        raise MemfoldError("no-store", f"--cwd {cwd}: {error.strerror}. Check the path.") from None
    from memfold.mcp.server import serve_stdio
    from memfold.mcp.tools import Offer

    serve_stdio(store, Offer(everything=tools == "all", read_only=read_only))


def hook(
    store: Store,
    event: Annotated[str, Argument("session-start, prompt or checkpoint.")],
    *,
    harness: Annotated[str, Argument("Whose JSON comes on standard input.", "NAME")] = "claude-code",
) -> None:
    """Answer a harness's hook. `install` sets these up, and they always exit with 0."""
    from memfold.hooks.main import run

    run([event, "--harness", harness])


SERVICES = {
    "mcp": Service(mcp, "memfold mcp --read-only"),
    "hook": Service(hook, "memfold hook session-start --harness codex"),
}
