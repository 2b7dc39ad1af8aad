"""Start the server: `view` for the local user on loopback, and `serve` for clients with tokens."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from memfold.errors import MemfoldError, UsageError
from memfold.markdown.dates import utc_stamp
from memfold.server.access import Client
from memfold.server.app import create_app
from memfold.server.backend import log_to_stderr
from memfold.server.middleware import LOOPBACK_HOSTS, Limits
from memfold.server.served import Served
from memfold.server.shared_listener import SharedListener
from memfold.server.viewer.keys import ViewerKeys, usual_port
from memfold.storage.tokens import Tokens
from memfold.store.session import Session

log = logging.getLogger("memfold.server")
_VIEWER_RATE = 1000
_SHUTDOWN_SECONDS = 30
# A worker that does not answer uvicorn for this long is replaced. On a busy machine, starting can take many seconds.
_SECONDS_TO_BE_HUNG = 60


def view(session: Session, port: int | None, *, opens_browser: bool) -> None:
    """Serve the viewer with a key that lasts as long as the process.

    The key goes in the URL's fragment, which a browser sends to no log and no other site.
    """
    place = session.project.root if session.scopes else session.stores.main.root
    listener = _listen_as_usual(usual_port(place)) if port is None else _listen(LOOPBACK_HOSTS[0], port)
    keys = ViewerKeys(place, listener.getsockname()[1])
    url = f"{_url_of(listener)}/#token={keys.printed}"
    print(url, flush=True)
    print(f"showing {'the memory of ' * bool(session.scopes)}{place}. Press Ctrl-C to stop.", file=sys.stderr)
    if opens_browser and sys.stdout.isatty():
        webbrowser.open(url)

    def authenticate(secret: str) -> Client | None:
        return Client("viewer", "write", is_local=True) if keys.accepts(secret) else None

    served, limits = Served.by(session, is_hosted=False), Limits.of(_VIEWER_RATE)
    _run(create_app(served, authenticate, limits, on_loopback=True, extra=keys.routes()), listener)


def serve(session: Session, host: str, port: int, rate: int, workers: int, prepare: Callable[[], None]) -> None:
    """Each worker process calls `prepare` as it starts."""
    store, served = session.stores.main, Served.by(session, is_hosted=True)
    tokens, listener = Tokens(store.root), _listen(host, port)
    if store.is_set_up_for_replicas:
        store.replica_folder.create()
    log_to_stderr()
    if not tokens.all():
        log.warning("this store has no token yet, so every request is refused. Run `memfold token create`.")
    print(_url_of(listener), flush=True)
    limits = Limits.of(rate, is_shared=workers > 1)
    make_app = partial(create_app, served, partial(_holder_of, tokens), limits, on_loopback=host in LOOPBACK_HOSTS)
    _run(make_app() if workers == 1 else partial(_start_worker, prepare, make_app), listener, workers)


def _holder_of(tokens: Tokens, secret: str) -> Client | None:
    if not (token := tokens.matching(secret, utc_stamp(datetime.now(UTC)))):
        return None
    return Client(
        token.id, token.scope, user=token.user, token_file=tokens.file_for(token.sha256) if token.user else None
    )


def _start_worker(prepare: Callable[[], None], make_app: Callable[[], ASGIApp]) -> ASGIApp:
    def stop_with_parent() -> None:
        """A worker of a server that was killed would otherwise keep the port."""
        if parent := multiprocessing.parent_process():
            parent.join()
            signal.raise_signal(signal.SIGTERM)

    threading.Thread(target=stop_with_parent, name="memfold-parent", daemon=True).start()
    prepare()
    log_to_stderr()
    return make_app()


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise UsageError("bad-number", "--port must be from 0 to 65535.")
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=512
        )
    except OSError as error:
        raise MemfoldError(
            "no-port", f"cannot listen on {host}:{port}: {error.strerror}. Choose another --port."
        ) from None


def _listen_as_usual(port: int) -> socket.socket:
    try:
        return _listen(LOOPBACK_HOSTS[0], port)
    except MemfoldError:
        print(f"another program has the usual port, {port}, so bookmarks do not lead to this viewer.", file=sys.stderr)
        return _listen(LOOPBACK_HOSTS[0], 0)


def _url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def _run(app: ASGIApp | Callable[[], ASGIApp], listener: socket.socket, workers: int = 1) -> None:
    """With several workers, `app` is a function that makes the application in each."""
    # A response goes out in two writes, and Nagle's algorithm would hold the second back for 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # uvicorn raises the signal again once it has finished, which would skip the caller's clean-up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    config = uvicorn.Config(
        app,
        factory=workers > 1,
        workers=workers,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        timeout_worker_healthcheck=_SECONDS_TO_BE_HUNG,
    )
    with listener, suppress(KeyboardInterrupt):
        if workers == 1:
            uvicorn.Server(config).run([listener])
        else:
            os.environ["PYTHONSAFEPATH"] = "1"  # keeps the working directory, which may be the store, off their path
            with SharedListener(listener) as shared:
                Multiprocess(config, [shared]).run()
