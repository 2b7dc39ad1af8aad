"""Which web addresses are dead. A slow, forbidden or broken page may be back tomorrow, and is not."""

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

_AT_ONCE, _PATIENCE = 6, 10
# A pattern, or an address with a password or a token, which is not memfold's to use.
_UNFIT = re.compile(r"[{}<>$*…]|\.\.\.|/:|/[A-Z_]{3,}/|://[^/]*@|[?&][\w-]*(?i:token|key|secret|sig|auth|code)[\w-]*=")
_PRIVATE_NAME = re.compile(r"^[^.]*$|(?:^|\.)(?:example(?:\.\w+)?|test|local|localhost|internal|lan|corp|home\.arpa)$")


class _Answer(NamedTuple):
    state: Literal["alive", "gone", "no host", "unknown"]
    why: str = ""


def dead_among(urls: Collection[str]) -> dict[str, str]:
    """Each dead address, with how it is known."""
    pages = {url: url.partition("#")[0] for url in urls}
    asked = sorted(filter(_may_ask, set(pages.values())))
    with _client() as client, ThreadPoolExecutor(_AT_ONCE) as pool:
        replies = with_progress("Checking URLs", pool.map(partial(_ask, client), asked), len(asked))
        answers = dict(zip(asked, replies, strict=True))
    # With no network, some systems say of every host that there is none.
    is_online = any(answer.state in ("alive", "gone") for answer in answers.values())
    fatal = ("gone", "no host") if is_online else ("gone",)
    dead = {page: why for page, (state, why) in answers.items() if state in fatal}
    if unsure := [f"{page} ({why})" for page, (state, why) in answers.items() if state != "alive" and page not in dead]:
        warn("partly-checked", f"{counted(len(unsure), 'URL')} could not be checked: {some_of(unsure)}.")
    if skipped := len(set(pages.values())) - len(asked):
        warn(
            "partly-checked",
            f"{counted(skipped, 'URL')} not tried, being a pattern, on a private network, or holding a credential.",
        )
    return {url: dead[page] for url, page in pages.items() if page in dead}


def _client() -> httpx2.Client:
    try:
        return httpx2.Client(headers={"User-Agent": f"memfold/{__version__}"}, timeout=_PATIENCE)
    except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
        cause = f"no connection can be set up ({type(error).__name__})"
        raise MemfoldError("bad-config", f"{cause}. Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE.") from None


def _may_ask(url: str) -> bool:
    try:
        host = httpx2.URL(url).host
    except (httpx2.InvalidURL, ValueError):
        return False
    try:
        address = ip_address(host)
    except ValueError:
        return not _UNFIT.search(url) and (host == "localhost" or not _PRIVATE_NAME.search(host))
    return not _UNFIT.search(url) and (address.is_global or address.is_loopback)


def _ask(client: httpx2.Client, url: str) -> _Answer:
    """A redirect shows that the address still leads somewhere, and is not followed. No body is read."""
    try:
        status = client.head(url).status_code
        if status >= 400:  # many servers refuse HEAD, some with a 404
            with client.stream("GET", url) as response:
                status = response.status_code
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        return (
            _Answer("no host", "no such host") if _is_unknown_host(error) else _Answer("unknown", type(error).__name__)
        )
    return _Answer("gone" if status in (404, 410) else "alive" if status < 400 else "unknown", f"HTTP {status}")


def _is_unknown_host(error: BaseException | None) -> bool:
    while error and not isinstance(error, socket.gaierror):
        error = error.__cause__ or error.__context__
    return isinstance(error, socket.gaierror) and error.errno == socket.EAI_NONAME
