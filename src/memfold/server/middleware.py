"""Check each request's host, token and rate, and log each response."""

import logging
import time
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memfold.errors import MemfoldError, UsageError
from memfold.server.access import Client
from memfold.server.error_responses import error_response
from memfold.server.rate_limit import RateLimit

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")
# Only `view` has this route. See `viewer/keys.py`.
CHALLENGE_PATH = "/challenge"
_MCP_PATH = "/mcp"
_PATHS_WITHOUT_TOKEN = ("/", "/healthz", CHALLENGE_PATH)
_FAILED_ATTEMPTS_PER_SECOND = 20
_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self';"
    " base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_SECURITY_HEADERS = {
    "Content-Security-Policy": _CONTENT_SECURITY_POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# Takes a token, and returns its client, or None if the token is not valid.
Authenticator = Callable[[str], Client | None]
log = logging.getLogger(__name__)


class Limits(NamedTuple):
    requests: RateLimit
    failures: RateLimit

    @classmethod
    def of(cls, rate: int, *, is_shared: bool = False) -> "Limits":
        return cls(RateLimit(rate, is_shared=is_shared), RateLimit(_FAILED_ATTEMPTS_PER_SECOND, is_shared=is_shared))


class AccessMiddleware:
    """Puts the client in the request's state, or refuses the request."""

    def __init__(self, app: ASGIApp, authenticate: Authenticator, limits: Limits, *, on_loopback: bool) -> None:
        self._app, self._authenticate, self._on_loopback = app, authenticate, on_loopback
        self._requests, self._failures = limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, state = time.monotonic(), scope.setdefault("state", {})

        async def send_and_log(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SECURITY_HEADERS)
                # A query or a note's id can be private, so only the route is logged.
                route, client = getattr(scope.get("route"), "path_format", "-"), state.get("client")
                elapsed = 1000 * (time.monotonic() - started)
                log.info(
                    "%s %s %d %.0f ms token=%s",
                    scope["method"],
                    route,
                    message["status"],
                    elapsed,
                    client and client.id,
                )
            await send(message)

        try:
            self._refuse_other_sites(headers := Headers(scope=scope))
            if scope["path"] not in _PATHS_WITHOUT_TOKEN and not scope["path"].startswith("/static/"):
                state["client"] = self._client_of(headers, scope)
        except MemfoldError as error:
            return await error_response(error)(scope, receive, send_and_log)
        return await self._app(scope, receive, send_and_log)

    def _refuse_other_sites(self, headers: Headers) -> None:
        """Refuse a cross-origin request and, on loopback, any other host name.

        A page of another site can send requests here, and can point its own host name at this address (DNS rebinding).
        """
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        try:
            is_own = origin is None or urlsplit(origin.lower()).netloc == host
            is_own &= not self._on_loopback or urlsplit(f"//{host}").hostname in LOOPBACK_HOSTS
        except ValueError:
            is_own = False
        if not is_own:
            raise MemfoldError(
                "foreign-host", "the Origin or Host header names another site. Use this server's own address."
            )

    def _client_of(self, headers: Headers, scope: Scope) -> Client:
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        try:
            client = self._authenticate(secret.strip()) if scheme.lower() == "bearer" else None
        except (MemfoldError, OSError) as error:
            log.error("the tokens cannot be read: %s", error)
            raise MemfoldError("unavailable", "the server cannot read its tokens. Its log says why.") from None
        if not client:
            self._failures.count(str((scope.get("client") or [""])[0]))
            message = "the token is missing or not valid. Send a current one as `Authorization: Bearer TOKEN`."
            raise MemfoldError("unauthorized", message)
        self._requests.count(client.id)
        arguments = parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True, encoding="latin-1")
        if scope["path"] == _MCP_PATH and any(name != "user" for name, _ in arguments):
            # A misspelt `user` would reach the store above the users. The other routes check their own arguments.
            raise UsageError("unknown-argument", f"the only argument in the URL of {_MCP_PATH} is `user`.")
        user = _user_named_in(arguments)
        return client if user is None else client.acting_for(user)


def _user_named_in(arguments: list[tuple[str, str]]) -> str | None:
    """Read the id exactly. Replacing bytes that are not UTF-8, as is usual, would make several ids one."""
    named = [value.encode("latin-1") for name, value in arguments if name == "user"]
    if named[1:]:
        raise UsageError("bad-usage", "`user` can be given only once.")
    try:
        return named[0].decode(errors="surrogatepass") if named else None
    except UnicodeDecodeError:
        raise UsageError("not-text", "`user` is not UTF-8 text. Convert it and retry.") from None
