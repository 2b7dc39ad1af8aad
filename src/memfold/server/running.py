"""Listening: `view` for one person on loopback, and `serve` for whoever holds a token."""

import logging
import os
import secrets
import signal
import socket
import sys
import webbrowser
from contextlib import closing, suppress
from datetime import UTC, datetime

import uvicorn

from memfold.errors import MemfoldError, UsageError
from memfold.markdown.dates import utc_stamp
from memfold.server.access import Client
from memfold.server.app import application
from memfold.server.gate import LOOPBACK, Identify, log
from memfold.server.purge_watch import watching_for_purges
from memfold.server.served import Served
from memfold.storage.tokens import Tokens
from memfold.store.session import Session

_VIEWER_RATE = 1000
_SECONDS_TO_FINISH = 30


def view(session: Session, port: int, *, opens_browser: bool) -> None:
    """The key lives as long as the process. In the fragment, it reaches no log and no other site."""
    key, listener = secrets.token_urlsafe(24), _listen(LOOPBACK[0], port)
    url = f"{_address(listener)}/#token={key}"
    print(url, flush=True)
    print(f"showing {session.stores.main.root}; Ctrl-C stops it.", file=sys.stderr)
    if opens_browser and sys.stdout.isatty():
        webbrowser.open(url)

    def identify(secret: str) -> Client | None:
        is_the_key = secrets.compare_digest(secret.encode(), key.encode())
        return Client("viewer", "write", is_local=True) if is_the_key else None

    _run(Served(session, is_hosted=False), listener, identify, _VIEWER_RATE, on_loopback=True)


def serve(session: Session, host: str, port: int, rate: int) -> None:
    store = session.stores.main
    tokens, listener = Tokens(store.root), _listen(host, port)
    if store.is_set_up_for_replicas:
        store.replica_folder.create()

    def identify(secret: str) -> Client | None:
        token = tokens.matching(secret, utc_stamp(datetime.now(UTC)))
        return Client(token.id, token.scope) if token else None

    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    if not tokens.all():
        log.warning("this store has no token yet, so every request is refused. Run `memfold token create`.")
    print(_address(listener), flush=True)
    _run(Served(session, is_hosted=True), listener, identify, rate, on_loopback=host in LOOPBACK)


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


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def _run(served: Served, listener: socket.socket, identify: Identify, rate: int, *, on_loopback: bool) -> None:
    if served.store.exists():
        os.chdir(served.store.root)  # a relative path in a request can then mean nothing outside it
    # A response goes out in two writes, and Nagle's algorithm would hold the second back for 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # uvicorn raises the signal again once it has finished, which would skip the clean-up below.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with closing(served), watching_for_purges(served), listener, suppress(KeyboardInterrupt):
        config = uvicorn.Config(
            application(served, identify, rate, on_loopback=on_loopback),
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        uvicorn.Server(config).run([listener])
