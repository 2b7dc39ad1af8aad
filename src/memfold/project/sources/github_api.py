"""A client for GitHub's REST API: paging, rate limits, errors, and the models that both GitHub sources use."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any
from urllib.parse import urlencode

from pydantic import BaseModel, RootModel, StringConstraints

from memfold.errors import MemfoldError
from memfold.project.sources.client import MAX_PAGES, ApiClient, Model, Reply, header_number, retry_after, seconds_until
from memfold.project.sources.settings import SourceSettings

Sha = Annotated[str, StringConstraints(pattern=r"^\w{1,64}$")]


class UnavailableError(MemfoldError):
    """The resource does not exist, or this token may not read it. GitHub does not always say which."""


@contextmanager
def warn_if_unavailable(what: str, warnings: list[str]) -> Iterator[None]:
    """Record a warning, and carry on, if the token may not read this part of the evidence."""
    try:
        yield
    except UnavailableError as error:
        warnings.append(f"GitHub does not show {what} ({error}).")


class User(BaseModel):
    login: str


class GitHubComment(BaseModel):
    """A comment, on an issue or on a diff."""

    id: int
    user: User | None = None
    body: str | None = None
    path: str | None = None
    created_at: str | None = None
    updated_at: str | None = None


def login(user: User | None) -> str | None:
    return user.login if user else None


class GitHubApi(ApiClient):
    name = "GitHub"
    url_setting = "github_url"

    def __init__(self, settings: SourceSettings, token: str) -> None:
        version = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        super().__init__(settings, token, {"Authorization": f"Bearer {token}", **version})

    def rate_limit_wait(self, reply: Reply) -> float | None:
        if reply.status not in (403, 429):
            return None
        if (seconds := retry_after(reply)) is not None:
            return seconds
        if header_number(reply, "x-ratelimit-remaining") == 0 and (reset := header_number(reply, "x-ratelimit-reset")):
            return seconds_until(reset)
        return 60 if reply.status == 429 or re.search("rate limit|abuse", _message(reply), re.IGNORECASE) else None

    def get_one(self, model: type[Model], path: str) -> Model:
        return self.parse(model, self._get(f"{self.settings.github_url}/{path}").json)

    def get_pages(self, model: type[Model], path: str, **parameters: str) -> list[Model]:
        url = f"{self.settings.github_url}/{path}?{urlencode({**parameters, 'per_page': 100})}"
        pages: dict[str, Model] = {}
        while url not in pages and len(pages) < MAX_PAGES:
            try:
                reply = self._get(url)
            except UnavailableError as error:
                raise self.bad_reply("a page after the first is missing") if pages else error from None
            pages[url] = self.parse(model, reply.json)
            if not reply.next_page:
                return list(pages.values())
            url = self.resolve_on_host(url, reply.next_page)
        raise self.bad_reply("its pages never end")

    def get_all(self, model: type[Model], path: str, **parameters: str) -> list[Model]:
        pages = self.get_pages(RootModel[list[Any]], path, **parameters)
        return [self.parse(model, row) for page in pages for row in page.root]

    def _get(self, url: str) -> Reply:
        reply = self.send(url)
        if reply.status == 200:
            return reply
        cause = self.quote(f"HTTP {reply.status}: {_message(reply)}".removesuffix(": "))
        if reply.status == 401:
            advice = f"Set {self.settings.github_variables[0]} to a current one, or run `gh auth login`."
            raise MemfoldError("bad-token", f"GitHub refused the token ({cause}). {advice}")
        if reply.status in (403, 404, 410, 422, 451):
            raise UnavailableError("forbidden" if reply.status == 403 else "unknown-issue", cause)
        raise self.bad_reply(f"it is an error ({cause})")


def _message(reply: Reply) -> str:
    return str(reply.json.get("message", "")) if isinstance(reply.json, dict) else ""
