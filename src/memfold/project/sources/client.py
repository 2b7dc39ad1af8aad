"""Requests to one remote service: retried, bounded in time and size, and never sent to another host."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple, Self, TypeVar

import httpx2
import pydantic_core
import tenacity
from pydantic import BaseModel, ValidationError

from memfold.errors import MemfoldError
from memfold.notices import counted, warn, with_progress
from memfold.project.sources.settings import Access
from memfold.version import __version__

Shape = TypeVar("Shape", bound=BaseModel)

MOST_PAGES = 1000
_MOST_BYTES = 50 * 2**20
_MOST_REDIRECTS = 3
_BACKOFF = tenacity.wait_exponential(multiplier=0.5, max=10)


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    # None where the body is not JSON.
    json: Any
    next_page: str | None


class _PassingError(MemfoldError):
    """A failure that may not recur. `seconds` is how long the service asked to be left alone."""

    seconds: float | None = None


class Service(ABC):
    name: str
    url_setting: str

    def __init__(self, access: Access, token: str, headers: Mapping[str, str]) -> None:
        self.access = access
        self.url = httpx2.URL(getattr(access, self.url_setting))
        self._token = token
        try:
            self._client = httpx2.Client(
                headers={"User-Agent": f"memfold/{__version__}", **headers},
                timeout=access.timeout,
                # A proxy could read the token in a plain request, which is only ever made to this machine.
                trust_env=self.url.scheme == "https",
            )
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            # Only the kind of error is told, since a proxy's address may hold a password.
            cause = f"No connection to {self.name} can be set up ({type(error).__name__})"
            raise MemfoldError("bad-config", f"{cause}. Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    @abstractmethod
    def throttled_for(self, reply: Reply) -> float | None:
        """The seconds to wait, if this reply is a rate limit."""

    def send(self, url: str, body: object = None) -> Reply:
        """GET, or POST a JSON body. Every request here only reads, so any may be repeated."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_PassingError),
            wait=_pause,
            stop=lambda state: (
                state.attempt_number > self.access.retries
                or state.idle_for + state.upcoming_sleep > self.access.max_wait
            ),
            before_sleep=self._announce,
            sleep=self._sleep,
            reraise=True,
        )
        target = url
        for _ in range(_MOST_REDIRECTS + 1):
            try:
                reply = retrying(self._attempt, url := self.on_this_host(url, target), body)
            except _PassingError as error:
                raise MemfoldError(error.code, error.message) from None
            if reply.status not in (301, 302, 307, 308):
                return reply
            target = reply.headers.get("location", "")
        raise self.malformed("it redirects without end")

    def on_this_host(self, base: str, target: str) -> str:
        try:
            url = httpx2.URL(base).join(target)
        except (httpx2.InvalidURL, ValueError):
            raise self.malformed("it points to an address that is not valid") from None
        if (url.scheme, url.netloc, url.userinfo) != (self.url.scheme, self.url.netloc, b""):
            raise MemfoldError(
                "source-redirected",
                f"{self.name} pointed to {self.quoted(f'{url.scheme}://{url.netloc.decode()}')}, where the token "
                f"is not sent. If the service has moved, change `{self.url_setting}` under [sources].",
            )
        return str(url)

    def _attempt(self, url: str, body: object) -> Reply:
        try:
            reply = self._exchange(url, body)
        except httpx2.TimeoutException:
            late = f"{self.name} did not answer within {self.access.timeout:g} s"
            raise _PassingError(
                "source-unreachable", f"{late}. Try again, or raise `timeout` under [sources]."
            ) from None
        except httpx2.RequestError as error:
            lost = f"The connection to {self.name} at {self.url.host} failed ({self.quoted(error)})"
            raise _PassingError("source-unreachable", f"{lost}. Check the network and `{self.url_setting}`.") from None
        if (seconds := self.throttled_for(reply)) is not None:
            step = f"Try again in {_span(seconds)}, or raise `max_wait` or `retries` under [sources]."
            throttled = _PassingError("rate-limited", f"{self.name}'s rate limit is used up. {step}")
            throttled.seconds = seconds
            raise throttled
        if reply.status >= 500 or reply.status == 408:
            failed = _PassingError("source-failed", f"{self.name} failed with HTTP {reply.status}. Try again later.")
            failed.seconds = retry_after(reply)
            raise failed
        return reply

    def _exchange(self, url: str, body: object) -> Reply:
        deadline = time.monotonic() + self.access.timeout
        content = bytearray()
        with self._client.stream("GET" if body is None else "POST", url, json=body) as response:
            for chunk in response.iter_bytes():
                content += chunk
                if time.monotonic() > deadline:  # the client's own timeout starts afresh with each chunk
                    raise httpx2.ReadTimeout("too slow")
                if len(content) > _MOST_BYTES:
                    raise self.malformed(f"it is over {_MOST_BYTES >> 20} MB")
        try:
            json = pydantic_core.from_json(self._without_token(content.decode("utf-8-sig", "replace")))
        except ValueError:
            json = None
        return Reply(response.status_code, response.headers, json, response.links.get("next", {}).get("url"))

    def _announce(self, state: tenacity.RetryCallState) -> None:
        if _failure(state).code == "rate-limited":
            warn("rate-limited", f"{self.name}'s rate limit was reached, and memfold waited for it to lift.")

    def _sleep(self, seconds: float) -> None:
        steps = math.ceil(seconds)
        for _ in with_progress(f"Waiting for {self.name}", range(steps), steps):
            time.sleep(seconds / steps)

    def parsed(self, shape: type[Shape], json: object) -> Shape:
        if json is None:
            raise self.malformed("it is empty, or not JSON")
        try:
            return shape.model_validate(json)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "its top level"
            raise self.malformed(f"`{where}` is {'missing' if first['type'] == 'missing' else 'malformed'}") from None

    def malformed(self, problem: str) -> MemfoldError:
        step = f"Try again, and check `{self.url_setting}` under [sources]."
        return MemfoldError("bad-reply", f"{self.name}'s reply cannot be used: {problem}. {step}")

    def quoted(self, said: object) -> str:
        """The service's own words, fit for a message of one line."""
        text = "".join(character if character.isprintable() else " " for character in self._without_token(str(said)))
        return " ".join(text.split())[:200].rstrip(".")

    def _without_token(self, text: str) -> str:
        # Anything shorter is no real token, and would match ordinary words.
        return text.replace(self._token, "[redacted]") if len(self._token) >= 8 else text


def retry_after(reply: Reply) -> float | None:
    written = reply.headers.get("retry-after", "")
    try:
        return max(parsedate_to_datetime(written).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return number_in(reply, "retry-after")


def number_in(reply: Reply, header: str) -> float | None:
    try:
        number = float(reply.headers.get(header, ""))
    except ValueError:
        return None
    return number if 0 <= number < math.inf else None


def seconds_until(epoch: float) -> float:
    return max(epoch - time.time(), 0)


def _failure(state: tenacity.RetryCallState) -> _PassingError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, _PassingError)
    return error


def _pause(state: tenacity.RetryCallState) -> float:
    """Never less than the backoff, in case the two clocks disagree."""
    return max(_failure(state).seconds or 0, _BACKOFF(state))


def _span(seconds: float) -> str:
    return counted(math.ceil(seconds / 60) or 1, "minute")
