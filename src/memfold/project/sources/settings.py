"""The URLs and tokens of Linear and GitHub. They come only from the user's settings, never from a repository."""

import os
import re
import subprocess
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.project.sources.keys import REPOSITORY

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_CLOUD_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN")
_SERVER_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")


class SourceSettings(NamedTuple):
    """The `[sources]` table of config.toml."""

    linear_url: str = "https://api.linear.app/graphql"
    linear_team: str = ""
    github_url: str = "https://api.github.com"
    github_repository: str = ""
    # In seconds: the limit for one reply, and for the total wait between retries of one request.
    timeout: float = 30
    max_wait: float = 120
    retries: int = 3

    @property
    def github_host(self) -> str:
        """The host that `github_url` is the API of."""
        return (urlsplit(self.github_url).hostname or "").removeprefix("api.")

    @property
    def github_variables(self) -> tuple[str, str]:
        """The variables that `gh` reads for this host's token. Another host's token is never sent here."""
        host = self.github_host.rstrip(".")
        # Only Enterprise Server has its API under /api/v3, so a local URL without it is a proxy for github.com.
        is_proxy = host in _LOOPBACK and not self.github_url.lower().endswith("/api/v3")
        return _CLOUD_TOKENS if host == "github.com" or host.endswith(".ghe.com") or is_proxy else _SERVER_TOKENS

    def is_github(self, host: str) -> bool:
        """Whether a remote or link on `host` belongs to the configured GitHub. A local proxy stands for github.com."""
        host = host.lower().removeprefix("www.").removeprefix("ssh.")
        return host == self.github_host or (host == "github.com" and self.github_host in _LOOPBACK)


def parse_settings(table: Mapping[str, Any]) -> SourceSettings:
    values = {}
    for name, value in table.items():
        if name in SourceSettings._fields:
            values[name] = _validate(name, value, f"`{name}` under [sources] in config.toml")
        else:
            warn(
                "bad-settings",
                f"config.toml: `{name}` is not a [sources] setting. Use one of: {', '.join(SourceSettings._fields)}.",
            )
    for name in ("linear_url", "github_url"):
        if value := os.environ.get(variable := f"MEMFOLD_{name.upper()}"):
            values[name] = _validate(name, value, variable)
    return SourceSettings(**values)


def _validate(name: str, value: Any, where: str) -> Any:
    if name.endswith("_url"):
        if isinstance(value, str) and _is_safe_url(value.strip()):
            return value.strip().rstrip("/")
        expected = "an https:// address with no password or query (http:// is for localhost only)"
    elif name == "linear_team":
        if isinstance(value, str) and value.isalnum():
            return value.upper()
        expected = "a team's key, such as ENG"
    elif name == "github_repository":
        if isinstance(value, str) and re.fullmatch(REPOSITORY, value, re.ASCII):
            return value.lower()
        expected = "written as owner/name"
    else:
        kinds = (int,) if name == "retries" else (int, float)
        if type(value) in kinds and 0 <= value <= 86_400 and (value or name != "timeout"):
            return value
        expected = "a whole number" if name == "retries" else "a number of seconds, up to a day"
    raise MemfoldError("bad-config", f"{where} must be {expected}. Correct it or remove it.")


def _is_safe_url(address: str) -> bool:
    try:
        parts = urlsplit(address)
        reachable = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    private = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in _LOOPBACK)
    return reachable and private and "@" not in parts.netloc and not re.search(r"[^!-~]|[?#]", address)


def linear_token() -> str | None:
    return _from_environment("LINEAR_API_KEY")


def github_token(settings: SourceSettings) -> str | None:
    first, second = settings.github_variables
    return _from_environment(first) or _from_environment(second) or _from_gh(settings.github_host)


def _from_environment(variable: str) -> str | None:
    token = os.environ.get(variable, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise MemfoldError(
            "bad-token", f"{variable} contains a character that is not valid in a token. Copy the token again."
        )
    return token or None


def _from_gh(host: str) -> str | None:
    # gh prefers a token in the environment to its own login, and that token may be for another host.
    environment = {name: value for name, value in os.environ.items() if name not in _CLOUD_TOKENS + _SERVER_TOKENS}
    command = ["gh", "auth", "token", "--hostname", host]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=environment, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return None
    token = done.stdout.strip()
    return token.decode() if done.returncode == 0 and re.fullmatch(rb"[!-~]+", token) else None
