"""What every request passes first: its host, its token and its rate. Every response is logged here too."""

import logging
import time
from collections.abc import Callable
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memfold.errors import MemfoldError
from memfold.server.access import Client
from memfold.server.failures import failure

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_OPEN = ("/", "/healthz")
_FAILURES_A_SECOND = 20
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self';"
    " base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# Whose token this is, if anyone's.
Identify = Callable[[str], Client | None]
log = logging.getLogger("memfold.server")


class _Allowance:
    """So many a second for each key, and two seconds' worth at once."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self._free_at: dict[str, float] = {}

    def take(self, key: str) -> None:
        now = time.monotonic()
        if len(self._free_at) > 10_000:
            self._free_at = {each: at for each, at in self._free_at.items() if at > now}
        free_at = max(self._free_at.get(key, now), now) + 1 / self.rate
        if free_at > now + 2:
            raise MemfoldError("rate-limited", f"the limit is {self.rate} requests a second. Slow down, and retry.")
        self._free_at[key] = free_at


class Gate:
    """A server on loopback answers to no other host name."""

    def __init__(self, app: ASGIApp, identify: Identify, rate: int, *, on_loopback: bool) -> None:
        self._app, self._identify, self._on_loopback = app, identify, on_loopback
        self._requests, self._failures = _Allowance(rate), _Allowance(_FAILURES_A_SECOND)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, state = time.monotonic(), scope.setdefault("state", {})

        async def respond(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                # A query or a note's id can be private, so only the route is logged.
                route, client = getattr(scope.get("route"), "path_format", "-"), state.get("client")
                spent = 1000 * (time.monotonic() - started)
                log.info(
                    "%s %s %d %.0f ms token=%s", scope["method"], route, message["status"], spent, client and client.id
                )
            await send(message)

        try:
            self._require_own_site(headers := Headers(scope=scope))
            if scope["path"] not in _OPEN and not scope["path"].startswith("/static/"):
                state["client"] = self._client(headers, scope)
        except MemfoldError as error:
            return await failure(error)(scope, receive, respond)
        return await self._app(scope, receive, respond)

    def _require_own_site(self, headers: Headers) -> None:
        """Another site's page can send requests here, and can point its own host name at this address."""
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        try:
            is_own = origin is None or urlsplit(origin.lower()).netloc == host
            is_own &= not self._on_loopback or urlsplit(f"//{host}").hostname in LOOPBACK
        except ValueError:
            is_own = False
        if not is_own:
            raise MemfoldError("foreign-host", "this request is from another site, or for another host name.")

    def _client(self, headers: Headers, scope: Scope) -> Client:
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        try:
            client = self._identify(secret.strip()) if scheme.lower() == "bearer" else None
        except (MemfoldError, OSError) as error:
            log.error("the tokens cannot be read: %s", error)
            raise MemfoldError("unavailable", "the server cannot read its tokens. Its log says why.") from None
        if not client:
            self._failures.take(str((scope.get("client") or [""])[0]))
            raise MemfoldError("unauthorized", "send `Authorization: Bearer TOKEN`, with a token that is still valid.")
        self._requests.take(client.id)
        return client
