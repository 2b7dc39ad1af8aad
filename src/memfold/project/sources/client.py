"""The base HTTP client. Requests are retried, limited in time and size, and never sent to another host."""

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
from memfold.project.sources.settings import SourceSettings
from memfold.version import __version__

Model = TypeVar("Model", bound=BaseModel)

MAX_PAGES = 1000
_MAX_BYTES = 50 * 2**20
_MAX_REDIRECTS = 3
_BACKOFF = tenacity.wait_exponential(multiplier=0.5, max=10)


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    # None where the body is not JSON.
    json: Any
    next_page: str | None


class _TransientError(MemfoldError):
    """A failure that a retry may fix. `seconds` is how long the service asked us to wait."""

    seconds: float | None = None


class ApiClient(ABC):
    name: str
    url_setting: str

    def __init__(self, settings: SourceSettings, token: str, headers: Mapping[str, str]) -> None:
        self.settings = settings
        self.url = httpx2.URL(getattr(settings, self.url_setting))
        self._token = token
        try:
            self._client = httpx2.Client(
                headers={"User-Agent": f"memfold/{__version__}", **headers},
                timeout=settings.timeout,
                # Plain HTTP is only used for localhost. Never send it through a proxy, which could read the token.
                trust_env=self.url.scheme == "https",
            )
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            # Give only the error's type, since its message may have a proxy URL with a password.
            cause = f"no connection to {self.name} can be set up ({type(error).__name__})"
            raise MemfoldError("bad-config", f"{cause}. Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    @abstractmethod
    def rate_limit_wait(self, reply: Reply) -> float | None:
        """Return the seconds to wait if this reply is a rate limit, else None."""

    def send(self, url: str, body: object = None) -> Reply:
        """Send a GET, or a POST with a JSON body. Every request only reads, so it is safe to retry."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_TransientError),
            wait=_wait_time,
            stop=lambda state: (
                state.attempt_number > self.settings.retries
                or state.idle_for + state.upcoming_sleep > self.settings.max_wait
            ),
            before_sleep=self._warn_if_rate_limited,
            sleep=self._sleep,
            reraise=True,
        )
        target = url
        for _ in range(_MAX_REDIRECTS + 1):
            try:
                reply = retrying(self._attempt, url := self.resolve_on_host(url, target), body)
            except _TransientError as error:
                raise MemfoldError(error.code, error.message) from None
            if reply.status not in (301, 302, 307, 308):
                return reply
            target = reply.headers.get("location", "")
        raise self.bad_reply("it redirects too many times")

    def resolve_on_host(self, base: str, target: str) -> str:
        """Resolve `target` against `base`. Refuse another host, which must not get the token."""
        try:
            url = httpx2.URL(base).join(target)
        except (httpx2.InvalidURL, ValueError):
            raise self.bad_reply("it points to an address that is not valid") from None
        if (url.scheme, url.netloc, url.userinfo) != (self.url.scheme, self.url.netloc, b""):
            raise MemfoldError(
                "source-redirected",
                f"{self.name} pointed to {self.quote(f'{url.scheme}://{url.netloc.decode()}')}, where the token "
                f"is not sent. If the service has moved, change `{self.url_setting}` under [sources].",
            )
        return str(url)

    def _attempt(self, url: str, body: object) -> Reply:
        try:
            reply = self._request(url, body)
        except httpx2.TimeoutException:
            cause = f"{self.name} did not answer within {self.settings.timeout:g} s"
            raise _TransientError(
                "source-unreachable", f"{cause}. Try again, or raise `timeout` under [sources]."
            ) from None
        except httpx2.RequestError as error:
            cause = f"the connection to {self.name} at {self.url.host} failed ({self.quote(error)})"
            raise _TransientError(
                "source-unreachable", f"{cause}. Check the network and `{self.url_setting}`."
            ) from None
        if (seconds := self.rate_limit_wait(reply)) is not None:
            advice = f"Try again in {_in_minutes(seconds)}, or raise `max_wait` or `retries` under [sources]."
            throttled = _TransientError("rate-limited", f"{self.name}'s rate limit is used up. {advice}")
            throttled.seconds = seconds
            raise throttled
        if reply.status >= 500 or reply.status == 408:
            failed = _TransientError("source-failed", f"{self.name} failed with HTTP {reply.status}. Try again later.")
            failed.seconds = retry_after(reply)
            raise failed
        return reply

    def _request(self, url: str, body: object) -> Reply:
        deadline = time.monotonic() + self.settings.timeout
        content = bytearray()
        with self._client.stream("GET" if body is None else "POST", url, json=body) as response:
            for chunk in response.iter_bytes():
                content += chunk
                if time.monotonic() > deadline:  # the client's own timeout restarts with each chunk
                    raise httpx2.ReadTimeout("too slow")
                if len(content) > _MAX_BYTES:
                    raise self.bad_reply(f"it is over {_MAX_BYTES >> 20} MB")
        try:
            json = pydantic_core.from_json(self._without_token(content.decode("utf-8-sig", "replace")))
        except ValueError:
            json = None
        return Reply(response.status_code, response.headers, json, response.links.get("next", {}).get("url"))

    def _warn_if_rate_limited(self, state: tenacity.RetryCallState) -> None:
        if _last_error(state).code == "rate-limited":
            warn("rate-limited", f"{self.name}'s rate limit was reached, so memfold waited for it to reset.")

    def _sleep(self, seconds: float) -> None:
        steps = math.ceil(seconds)
        for _ in with_progress(f"Waiting for {self.name}", range(steps), steps):
            time.sleep(seconds / steps)

    def parse(self, model: type[Model], json: object) -> Model:
        if json is None:
            raise self.bad_reply("it is empty, or not JSON")
        try:
            return model.model_validate(json)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "its top level"
            raise self.bad_reply(f"`{where}` is {'missing' if first['type'] == 'missing' else 'malformed'}") from None

    def bad_reply(self, problem: str) -> MemfoldError:
        advice = f"Try again, and check `{self.url_setting}` under [sources]."
        return MemfoldError("bad-reply", f"{self.name}'s reply cannot be used: {problem}. {advice}")

    def quote(self, message: object) -> str:
        """Return the service's own text as a short line for a message, without the token."""
        text = "".join(character if character.isprintable() else " " for character in self._without_token(str(message)))
        return " ".join(text.split())[:200].rstrip(".")

    def _without_token(self, text: str) -> str:
        # A shorter token is not a real one, and would match ordinary words.
        return text.replace(self._token, "[redacted]") if len(self._token) >= 8 else text


def retry_after(reply: Reply) -> float | None:
    written = reply.headers.get("retry-after", "")
    try:
        return max(parsedate_to_datetime(written).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return header_number(reply, "retry-after")


def header_number(reply: Reply, header: str) -> float | None:
    try:
        number = float(reply.headers.get(header, ""))
    except ValueError:
        return None
    return number if 0 <= number < math.inf else None


def seconds_until(epoch: float) -> float:
    return max(epoch - time.time(), 0)


def _last_error(state: tenacity.RetryCallState) -> _TransientError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, _TransientError)
    return error


def _wait_time(state: tenacity.RetryCallState) -> float:
    """Return the seconds before a retry. It is at least the backoff, in case the service's clock differs from ours."""
    return max(_last_error(state).seconds or 0, _BACKOFF(state))


def _in_minutes(seconds: float) -> str:
    return counted(math.ceil(seconds / 60) or 1, "minute")
