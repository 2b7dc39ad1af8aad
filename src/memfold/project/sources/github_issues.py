"""GitHub issues as a source."""

import re
from datetime import date
from typing import Annotated

from pydantic import AliasPath, BaseModel, Field

from memfold.errors import MemfoldError, UsageError
from memfold.notices import warn
from memfold.project.sources.client import Model
from memfold.project.sources.github_api import GitHubApi, GitHubComment, UnavailableError, login, warn_if_unavailable
from memfold.project.sources.keys import REPOSITORY, parse_key
from memfold.project.sources.records import Comment, Evidence, Finished, Issue, IssueLink, Tracker

_ISSUE_URL = re.compile(rf"https?://[^/]+/({REPOSITORY})/(?:issues|pull)/([0-9]{{1,9}})", re.ASCII)
_ABANDONED = ("not_planned", "duplicate")


class _Label(BaseModel):
    name: str


class _Issue(BaseModel):
    id: int | None = None
    title: str
    html_url: str
    state: str
    state_reason: str | None = None
    body: str | None = None
    labels: list[_Label | str] = []
    updated_at: str | None = None
    closed_at: str | None = None
    parent_issue_url: str | None = None
    pull_request: dict[str, object] | None = None
    milestone: Annotated[str | None, Field(validation_alias=AliasPath("milestone", "title"))] = None
    milestone_id: Annotated[int | None, Field(validation_alias=AliasPath("milestone", "id"))] = None
    children: Annotated[int, Field(validation_alias=AliasPath("sub_issues_summary", "total"))] = 0
    blockers: Annotated[int, Field(validation_alias=AliasPath("issue_dependencies_summary", "total_blocked_by"))] = 0

    @property
    def completed_at(self) -> str | None:
        unmerged = self.pull_request is not None and not self.pull_request.get("merged_at")
        return None if self.state != "closed" or self.state_reason in _ABANDONED or unmerged else self.closed_at


class _Event(BaseModel):
    """A timeline event. A cross-reference has the URL of the issue or pull request that mentioned this one."""

    mentioned_in: Annotated[str | None, Field(validation_alias=AliasPath("source", "issue", "html_url"))] = None


class GitHubIssues(Tracker):
    kind = "github_issue"

    def __init__(self, api: GitHubApi, repository: str | None) -> None:
        self._api = api
        self._repository = repository

    def issue(self, key: str) -> Issue:
        path = self._path(key)
        try:
            found = self._api.get_one(_Issue, path)
            parent = self._parent(path) if found.parent_issue_url else None
            children = self._api.get_all(_Issue, f"{path}/sub_issues") if found.children else []
            blockers = self._api.get_all(_Issue, f"{path}/dependencies/blocked_by") if found.blockers else []
        except UnavailableError as error:
            advice = "Check the key, and that the token may read the repository's issues."
            raise MemfoldError(error.code, f"GitHub does not show {key} ({error}). {advice}") from None
        return Issue(
            **self._link(found).model_dump(),
            description=found.body,
            milestone=found.milestone,
            milestone_id=str(found.milestone_id) if found.milestone_id else None,
            labels=[label if isinstance(label, str) else label.name for label in found.labels],
            linked_pr_urls=[] if found.pull_request is None else [found.html_url],
            updated_at=found.updated_at,
            completed_at=found.completed_at,
            parent=parent,
            children=[self._link(child) for child in children],
            blocked_by=[self._link(blocker) for blocker in blockers],
        )

    def _parent(self, path: str) -> IssueLink | None:
        try:
            return self._link(self._api.get_one(_Issue, f"{path}/parent"))
        except UnavailableError as error:
            warn("incomplete-evidence", f"GitHub does not show the parent of {path.removeprefix('repos/')} ({error}).")
            return None

    def add_to(self, evidence: Evidence) -> None:
        issue = evidence.issue
        evidence.repository = issue.identifier.partition("#")[0]
        if issue.linked_pr_urls:  # it is a pull request, whose comments are read with it
            return
        issue.comments = [
            Comment(id=str(row.id), author=login(row.user), body=row.body, updated_at=row.updated_at, source="github")
            for row in self._get_related(evidence, GitHubComment, "comments")
            if row.body
        ]
        # Anyone can mention an issue from their own repository, so only the owner's pull requests count.
        owner = evidence.repository.partition("/")[0]
        mentions = {event.mentioned_in or "" for event in self._get_related(evidence, _Event, "timeline")}
        own = re.compile(rf"https?://[^/]+/{re.escape(owner)}/[^/]+/pull/", re.IGNORECASE)
        issue.linked_pr_urls = sorted(filter(own.match, mentions))

    def _get_related(self, evidence: Evidence, model: type[Model], name: str) -> list[Model]:
        with warn_if_unavailable(f"the issue's {name}", evidence.warnings):
            return self._api.get_all(model, f"{self._path(evidence.issue.identifier)}/{name}")
        return []

    def finished_since(self, day: date) -> list[Finished]:
        repository = self._default_repository()
        try:
            # `since` filters on the last update, which is never earlier than the closing time.
            rows = self._api.get_all(_Issue, f"repos/{repository}/issues", state="closed", since=f"{day}T00:00:00Z")
        except UnavailableError as error:
            advice = "Check its name, and that the token may read its issues."
            raise MemfoldError("forbidden", f"GitHub does not show {repository} ({error}). {advice}") from None
        done = [row for row in rows if row.pull_request is None and (row.completed_at or "") >= day.isoformat()]
        done.sort(key=lambda row: row.completed_at or "")
        return list({self._link(row).identifier: row.updated_at for row in done}.items())

    def _path(self, key: str) -> str:
        repository, _, number = key.rpartition("#")
        if not (number.isascii() and number.isdigit()):
            raise UsageError("bad-key", f"`{key}` is not a GitHub issue. Write it as owner/repo#123.")
        return f"repos/{repository or self._default_repository()}/issues/{number}"

    def _default_repository(self) -> str:
        if not self._repository:
            advice = "Set `github_repository` under [sources], or name issues as owner/repo#123."
            raise MemfoldError("no-source", f"there is no GitHub remote named `origin` here. {advice}")
        return self._repository

    def _link(self, found: _Issue) -> IssueLink:
        """Return a link. Its key comes from the URL, which follows a renamed repository or a transferred issue."""
        if not (address := _ISSUE_URL.fullmatch(found.html_url)):
            raise self._api.bad_reply("`html_url` is not the URL of an issue")
        return IssueLink(
            identifier=parse_key(f"{address[1]}#{address[2]}"),
            id=str(found.id) if found.id else None,
            title=found.title,
            url=found.html_url,
            state="Done" if found.completed_at else "Canceled" if found.state == "closed" else "Open",
        )
