"""Find dead URLs. A page that is slow, forbidden or failing may recover, so it does not count as dead."""

import re
import socket
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from ipaddress import ip_address
from typing import Literal, NamedTuple

import httpx2

from memfold.errors import MemfoldError
from memfold.notices import counted, some_of, warn, with_progress
from memfold.version import __version__

_MAX_CONNECTIONS, _TIMEOUT_SECONDS = 6, 10
# A URL template, or a URL with a password or token, which memfold must not use.
_TEMPLATE_OR_CREDENTIAL = re.compile(
    r"[{}<>$*…]|\.\.\.|/:|/[A-Z_]{3,}/|://[^/]*@|[?&][\w-]*(?i:token|key|secret|sig|auth|code)[\w-]*="
)
_PRIVATE_NAME = re.compile(r"^[^.]*$|(?:^|\.)(?:example(?:\.\w+)?|test|local|localhost|internal|lan|corp|home\.arpa)$")


class _Status(NamedTuple):
    state: Literal["alive", "gone", "no host", "unknown"]
    why: str = ""


def find_dead_urls(urls: Collection[str]) -> dict[str, str]:
    """Return each dead URL, with the reason why it counts as dead."""
    pages = {url: url.partition("#")[0] for url in urls}
    requested = sorted(filter(_may_request, set(pages.values())))
    with _client() as client, ThreadPoolExecutor(_MAX_CONNECTIONS) as pool:
        replies = with_progress("Checking URLs", pool.map(partial(_request, client), requested), len(requested))
        statuses = dict(zip(requested, replies, strict=True))
    # When offline, some systems report every host as unknown.
    is_online = any(each.state in ("alive", "gone") for each in statuses.values())
    dead_states = ("gone", "no host") if is_online else ("gone",)
    dead = {page: why for page, (state, why) in statuses.items() if state in dead_states}
    if unsure := [
        f"{page} ({why})" for page, (state, why) in statuses.items() if state != "alive" and page not in dead
    ]:
        warn("partly-checked", f"{counted(len(unsure), 'URL')} could not be checked: {some_of(unsure)}.")
    if skipped := len(set(pages.values())) - len(requested):
        cause = "memfold skips templates, private hosts and URLs with a credential"
        warn("partly-checked", f"{counted(skipped, 'URL')} not tried, because {cause}.")
    return {url: dead[page] for url, page in pages.items() if page in dead}


def _client() -> httpx2.Client:
    try:
        return httpx2.Client(headers={"User-Agent": f"memfold/{__version__}"}, timeout=_TIMEOUT_SECONDS)
    except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
        cause = f"cannot set up an HTTP client ({type(error).__name__})"
        raise MemfoldError("bad-config", f"{cause}. Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE.") from None


def _may_request(url: str) -> bool:
    try:
        host = httpx2.URL(url).host
    except (httpx2.InvalidURL, ValueError):
        return False
    try:
        address = ip_address(host)
    except ValueError:
        return not _TEMPLATE_OR_CREDENTIAL.search(url) and (host == "localhost" or not _PRIVATE_NAME.search(host))
    return not _TEMPLATE_OR_CREDENTIAL.search(url) and (address.is_global or address.is_loopback)


def _request(client: httpx2.Client, url: str) -> _Status:
    """Request a URL without reading its body. A redirect counts as alive, and is not followed."""
    try:
        status = client.head(url).status_code
        if status >= 400:  # many servers refuse HEAD, some with a 404
            with client.stream("GET", url) as response:
                status = response.status_code
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        return (
            _Status("no host", "no such host") if _is_unknown_host(error) else _Status("unknown", type(error).__name__)
        )
    return _Status("gone" if status in (404, 410) else "alive" if status < 400 else "unknown", f"HTTP {status}")


def _is_unknown_host(error: BaseException | None) -> bool:
    while error and not isinstance(error, socket.gaierror):
        error = error.__cause__ or error.__context__
    return isinstance(error, socket.gaierror) and error.errno == socket.EAI_NONAME
