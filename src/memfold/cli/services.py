"""`mcp`, `hook`, `view` and `serve`. Unlike the other commands, they keep running or use a protocol of their own."""

import os
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

from memfold.cli.allocator import return_freed_memory
from memfold.errors import MemfoldError, UsageError, needing_extra
from memfold.storage.repository import in_project
from memfold.store.command import Argument, description_of
from memfold.store.session import Session

_MAX_WORKERS = 256
ProjectStore = Annotated[str | None, Argument("The store's folder, from the project's git root.", "PATH")]


class Service(NamedTuple):
    function: Callable[..., Any]
    example: str
    writes_with: tuple[str, ...] = ()
    is_local: bool = False
    is_for_users: bool = False

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return description_of(self.function)


def mcp(
    session: Session,
    *,
    tools: Annotated[str, Argument("`all` adds upkeep, exchange, capture and purging.", "everyday|all")] = "everyday",
    read_only: Annotated[bool, Argument("Offer no tool that writes, and no other store.")] = False,
    cwd: Annotated[str | None, Argument("Find the store from this folder.", "PATH")] = None,
    project_store: ProjectStore = None,
) -> None:
    """Serve the store to an agent, over MCP on standard input and output."""
    if tools not in ("everyday", "all"):
        raise UsageError("bad-usage", f"--tools is everyday or all, not `{tools}`.")
    # An editor with no folder open passes its variable unexpanded.
    if cwd and not cwd.startswith("${"):
        try:
            os.chdir(os.path.expanduser(cwd))
        except OSError as error:
            raise MemfoldError("no-store", f"--cwd {cwd}: {error.strerror}. Check the path.") from None
    if project_store:
        session.named_path = in_project(project_store)
    from memfold.agents.mcp.connection import connection_to
    from memfold.agents.mcp.stdio import serve
    from memfold.agents.mcp.tools import ToolPolicy

    serve(connection_to(session, ToolPolicy(all_tools=tools == "all", read_only=read_only)))


def hook(
    session: Session,
    event: Annotated[str, Argument("session-start, prompt or checkpoint.")],
    *,
    harness: Annotated[str, Argument("The harness that sends JSON on standard input.", "NAME")] = "claude-code",
    project_store: ProjectStore = None,
) -> None:
    """Answer a harness's hook. `install` sets these up, and they always exit with 0."""
    from memfold.agents.hooks.main import run

    run([event, "--harness", harness, *(["--project-store", project_store] if project_store else [])])


def view(
    session: Session,
    *,
    port: Annotated[int | None, Argument("By default, the same port each time; 0 picks any free port.", "N")] = None,
    no_open: Annotated[bool, Argument("Print the address, and open no browser.")] = False,
) -> None:
    """Browse, search and look after your memory in a page on this machine."""
    with needing_extra("web"):
        from memfold.server import main
    main.view(session, port, opens_browser=not no_open)


def serve(
    session: Session,
    *,
    host: Annotated[str, Argument("The address to listen on. By default, 127.0.0.1.")] = "127.0.0.1",
    port: Annotated[int, Argument("8765 by default; 0 picks any free port.", "N")] = 8765,
    rate: Annotated[int, Argument("How many requests one token may make each second (500).", "N")] = 500,
    workers: Annotated[int, Argument("How many processes answer requests (1). Give one for each core.", "N")] = 1,
) -> None:
    """Serve the store and its users as a JSON API, over MCP at /mcp and in the viewer, to holders of a token."""
    if rate < 1:
        raise UsageError("bad-number", "--rate must be 1 or more.")
    if not 1 <= workers <= _MAX_WORKERS:
        raise UsageError("bad-number", f"--workers must be from 1 to {_MAX_WORKERS}.")
    with needing_extra("web"):
        from memfold.server import main
    session.stores.main.register()  # suggested commands name it by a handle, which only a registered store has
    main.serve(session, host, port, rate, workers, return_freed_memory)


SERVICES = {
    "mcp": Service(mcp, "memfold mcp --read-only", is_for_users=True),
    "hook": Service(hook, "memfold hook session-start --harness codex", is_local=True),
    "view": Service(view, "memfold view --store ~/notes", is_for_users=True),
    "serve": Service(serve, "memfold serve --store ~/notes --port 8765"),
}
