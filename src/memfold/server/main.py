"""Start the server: `view` for the local user on loopback, and `serve` for clients with tokens."""

import logging
import os
import signal
import socket
import sys
import webbrowser
from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime

import uvicorn
from starlette.routing import Route

from memfold.errors import MemfoldError, UsageError
from memfold.markdown.dates import utc_stamp
from memfold.server.access import Client
from memfold.server.app import create_app
from memfold.server.backend import Backend
from memfold.server.middleware import LOOPBACK_HOSTS, Authenticator
from memfold.server.purge_watcher import purge_watcher
from memfold.server.viewer.keys import ViewerKeys, usual_port
from memfold.storage.tokens import Tokens
from memfold.store.session import Session

log = logging.getLogger("memfold.server")
_VIEWER_RATE = 1000
_SHUTDOWN_SECONDS = 30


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

    _run(Backend(session, is_hosted=False), listener, authenticate, _VIEWER_RATE, on_loopback=True, extra=keys.routes())


def serve(session: Session, host: str, port: int, rate: int) -> None:
    store = session.stores.main
    tokens, listener = Tokens(store.root), _listen(host, port)
    if store.is_set_up_for_replicas:
        store.replica_folder.create()

    def authenticate(secret: str) -> Client | None:
        token = tokens.matching(secret, utc_stamp(datetime.now(UTC)))
        return Client(token.id, token.scope) if token else None

    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    if not tokens.all():
        log.warning("this store has no token yet, so every request is refused. Run `memfold token create`.")
    print(_url_of(listener), flush=True)
    _run(Backend(session, is_hosted=True), listener, authenticate, rate, on_loopback=host in LOOPBACK_HOSTS)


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


def _run(
    backend: Backend,
    listener: socket.socket,
    authenticate: Authenticator,
    rate: int,
    *,
    on_loopback: bool,
    extra: Sequence[Route] = (),
) -> None:
    if backend.store.exists():
        os.chdir(backend.store.root)  # so that a relative path in a request is inside the store
    # A response goes out in two writes, and Nagle's algorithm would hold the second back for 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # uvicorn raises the signal again once it has finished, which would skip the clean-up below.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with closing(backend), purge_watcher(backend), listener, suppress(KeyboardInterrupt):
        config = uvicorn.Config(
            create_app(backend, authenticate, rate, on_loopback=on_loopback, extra=extra),
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        uvicorn.Server(config).run([listener])
