"""A small web application with a memory for each user. It needs the `web` extra.

    mkdir memories && python examples/web_app.py memories
    curl -H "X-Forwarded-User: ada" -d "I drink oolong, without sugar." http://127.0.0.1:8000/memories
    curl -H "X-Forwarded-User: ada" "http://127.0.0.1:8000/memories?q=what+do+I+drink"
    curl -H "X-Forwarded-User: ada" -X DELETE http://127.0.0.1:8000/memories

It believes that header, as an application does behind a proxy that signs people in. So it listens only on loopback.
"""

import argparse
import socket
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

import memfold


def user_of(request: Request) -> str:
    """Replace this with your own sign-in. The id must never come from what a visitor can choose."""
    if not (user := request.headers.get("x-forwarded-user")):
        raise HTTPException(401, "Sign in first.")
    try:
        return user.encode("latin-1").decode()  # Starlette reads a header's bytes as Latin-1
    except UnicodeDecodeError:
        raise HTTPException(400, "The user's id is not UTF-8.") from None


def create_app(folder: Path) -> Starlette:
    async def remember(request: Request) -> Response:
        async with memfold.open_async(folder, user=user_of(request)) as memory:
            saved = await memory.remember((await request.body()).decode(errors="replace"))
        return JSONResponse({"id": saved.id}, 201)

    async def recall(request: Request) -> Response:
        """An assistant would put these in its model's prompt."""
        async with memfold.open_async(folder, user=user_of(request)) as memory:
            found = await memory.recall(request.query_params.get("q", ""), k=5)
        return JSONResponse([{"id": hit.id, "text": hit.snippet} for hit in found.hits])

    async def erase(request: Request) -> Response:
        async with memfold.open_async(folder) as everyone:
            try:
                await everyone.users(erase=user_of(request))
            except memfold.MemfoldError as error:
                if error.code != "not-found":  # they have saved nothing, or are erased already
                    raise
        return Response(status_code=204)

    async def refuse(request: Request, error: Exception) -> Response:
        # The code is safe to show. The message may name a path on this machine.
        assert isinstance(error, memfold.MemfoldError)
        return JSONResponse({"error": error.code}, 400)

    handlers = {"POST": remember, "GET": recall, "DELETE": erase}
    routes = [Route("/memories", handler, methods=[method]) for method, handler in handlers.items()]
    return Starlette(routes=routes, exception_handlers={memfold.MemfoldError: refuse})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--port", type=int, default=8000)
    arguments = parser.parse_args()
    with socket.create_server(("127.0.0.1", arguments.port)) as listener:
        print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
        uvicorn.Server(uvicorn.Config(create_app(arguments.folder), log_level="warning")).run([listener])
