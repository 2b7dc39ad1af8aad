"""GitHub's REST API: pages, rate limits, what its errors mean, and the shapes that both of its sources read."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any
from urllib.parse import urlencode

from pydantic import BaseModel, RootModel, StringConstraints

from memfold.errors import MemfoldError
from memfold.project.sources.client import MOST_PAGES, Reply, Service, Shape, number_in, retry_after, seconds_until
from memfold.project.sources.settings import Access

Sha = Annotated[str, StringConstraints(pattern=r"^\w{1,64}$")]


class UnavailableError(MemfoldError):
    """It does not exist, or this token may not see it. GitHub does not always say which."""


@contextmanager
def warning_if_withheld(what: str, warnings: list[str]) -> Iterator[None]:
    """A part that the token may not see is missing evidence, and no failure."""
    try:
        yield
    except UnavailableError as error:
        warnings.append(f"GitHub does not show {what} ({error}).")


class User(BaseModel):
    login: str


class Remark(BaseModel):
    """A comment, on an issue or on a diff."""

    id: int
    user: User | None = None
    body: str | None = None
    path: str | None = None
    created_at: str | None = None
    updated_at: str | None = None


def login(user: User | None) -> str | None:
    return user.login if user else None


class GitHubApi(Service):
    name = "GitHub"
    url_setting = "github_url"

    def __init__(self, access: Access, token: str) -> None:
        version = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        super().__init__(access, token, {"Authorization": f"Bearer {token}", **version})

    def throttled_for(self, reply: Reply) -> float | None:
        if reply.status not in (403, 429):
            return None
        if (seconds := retry_after(reply)) is not None:
            return seconds
        if number_in(reply, "x-ratelimit-remaining") == 0 and (reset := number_in(reply, "x-ratelimit-reset")):
            return seconds_until(reset)
        return 60 if reply.status == 429 or re.search("rate limit|abuse", _message(reply), re.IGNORECASE) else None

    def one(self, shape: type[Shape], path: str) -> Shape:
        return self.parsed(shape, self._get(f"{self.access.github_url}/{path}").json)

    def pages(self, shape: type[Shape], path: str, **parameters: str) -> list[Shape]:
        url = f"{self.access.github_url}/{path}?{urlencode({**parameters, 'per_page': 100})}"
        pages: dict[str, Shape] = {}
        while url not in pages and len(pages) < MOST_PAGES:
            try:
                reply = self._get(url)
            except UnavailableError as error:
                raise self.malformed("it broke off after the first page") if pages else error from None
            pages[url] = self.parsed(shape, reply.json)
            if not reply.next_page:
                return list(pages.values())
            url = self.on_this_host(url, reply.next_page)
        raise self.malformed("its pages do not end")

    def rows(self, shape: type[Shape], path: str, **parameters: str) -> list[Shape]:
        pages = self.pages(RootModel[list[Any]], path, **parameters)
        return [self.parsed(shape, row) for page in pages for row in page.root]

    def _get(self, url: str) -> Reply:
        reply = self.send(url)
        if reply.status == 200:
            return reply
        said = self.quoted(f"HTTP {reply.status}: {_message(reply)}".removesuffix(": "))
        if reply.status == 401:
            step = f"Set {self.access.github_variables[0]} to a current one, or run `gh auth login`."
            raise MemfoldError("bad-token", f"GitHub refused the token ({said}). {step}")
        if reply.status in (403, 404, 410, 422, 451):
            raise UnavailableError("forbidden" if reply.status == 403 else "unknown-issue", said)
        raise self.malformed(f"it is an error ({said})")


def _message(reply: Reply) -> str:
    return str(reply.json.get("message", "")) if isinstance(reply.json, dict) else ""
