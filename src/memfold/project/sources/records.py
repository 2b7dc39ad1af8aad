"""The records that every source returns. They have the same fields as a source file. All their text is untrusted."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any, Protocol

from pydantic import BaseModel, ConfigDict

# The state of an issue whose changes were all reverted.
REVERTED = "Reverted"
SHALLOW_WARNING = "The clone is shallow, so older commits are missing. Run `git fetch --unshallow`."

_TRAILER = re.compile(
    r"^(?:(?:[\w-]+-by|Change-Id|Reviewed-on|PR-URL|[\w-]+-RevId|git-svn-id): .*|\(cherry picked from .*"
    r"|See merge request \S+|(?:# )?Conflicts:(?:\n+#?[ \t]+\S.*|\n#$)+)$\n?",
    re.IGNORECASE | re.MULTILINE,
)


def without_trailers(message: str) -> str:
    """Return a commit message without the lines that tools add, such as `Signed-off-by:` or a list of conflicts."""
    return _TRAILER.sub("", message).strip()


class Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


class IssueLink(Record):
    identifier: str
    id: str | None = None
    title: str | None = None
    url: str | None = None
    state: str | None = None


class Comment(Record):
    id: str | None = None
    author: str | None = None
    body: str = ""
    updated_at: str | None = None
    source: str | None = None


class Issue(IssueLink):
    description: str | None = None
    project: str | None = None
    milestone: str | None = None
    milestone_id: str | None = None
    labels: list[str] = []
    linked_prs: list[int] = []
    # A tracker links pull requests by URL, since they may be in any repository.
    linked_pr_urls: list[str] = []
    updated_at: str | None = None
    completed_at: str | None = None
    parent: IssueLink | None = None
    children: list[IssueLink] = []
    blocked_by: list[IssueLink] = []
    comments: list[Comment] = []


class ChangedFile(Record):
    path: str
    change_kind: str | None = None


class Commit(Record):
    sha: str
    url: str | None = None
    author: str | None = None
    timestamp: str | None = None
    summary: str | None = None
    body: str | None = None
    changed_files: list[ChangedFile] = []


class Revert(Commit):
    """`summary` is the title of the change that it undid, and `body` has the reason."""

    is_put_back: bool = False


class Check(Record):
    name: str
    conclusion: str | None = None
    completed_at: str | None = None


class Review(Record):
    """`disposition` is what the reviewer wrote."""

    reviewer: str | None = None
    state: str | None = None
    submitted_at: str | None = None
    disposition: str | None = None


class PullRequest(Record):
    number: int
    title: str | None = None
    url: str | None = None
    branch: str | None = None
    body: str | None = None
    merge_sha: str | None = None
    merged_at: str | None = None
    commits: list[Commit] = []
    changed_files: list[ChangedFile] = []
    checks: list[Check] = []
    reviews: list[Review] = []

    @property
    def is_on_gitlab(self) -> bool:
        return "/-/merge_requests/" in (self.url or "")

    @property
    def label(self) -> str:
        """How people write it. On GitLab, `#7` would be an issue."""
        return f"MR !{self.number}" if self.is_on_gitlab else f"PR #{self.number}"


class Evidence(Record):
    """Everything that is known about one issue."""

    issue: Issue
    # The kind of its source ref: linear_issue, github_issue or git_history.
    kind: str = "linear_issue"
    prs: list[PullRequest] = []
    # The commits that worked on the issue and belong to none of its pull requests, oldest first.
    commits: list[Commit] = []
    # The commits that undid some of that work.
    reverts: list[Revert] = []
    # The pull requests and commits that only mention the issue, such as `PR #14`.
    mentions: list[str] = []
    # The parts of the code that most of the work was in.
    code_areas: list[str] = []
    # `owner/name`, or the checkout's folder name.
    repository: str | None = None
    # Areas that were set by hand, and so are not derived.
    areas: list[str] = []
    # What is missing or was cut short.
    warnings: list[str] = []

    @property
    def is_from_git(self) -> bool:
        """Whether the issue itself was derived from git, with no tracker."""
        return self.kind == "git_history"

    def with_texts(self, rewrite: Callable[[str], str]) -> "Evidence":
        """Return a copy in which every text but the keys is rewritten."""

        def visit(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: item if key in ("identifier", "kind") else visit(item) for key, item in value.items()}
            if isinstance(value, list):
                return list(map(visit, value))
            return rewrite(value) if isinstance(value, str) else value

        return Evidence.model_validate(visit(self.model_dump()))


# An issue's key, and the time of its last update if the source can get that cheaply.
Finished = tuple[str, str | None]


class Source(Protocol):
    def add_to(self, evidence: Evidence) -> None:
        """Add what this source knows about the issue, and a warning for anything it had to leave out."""


class Tracker(Source, Protocol):
    """A source that can also look an issue up. Every source then adds evidence to that issue."""

    # The `Evidence.kind` of its issues.
    kind: str

    def issue(self, key: str) -> Issue:
        """Return only the issue's record, in as few requests as possible. Raise `unknown-issue` if there is none."""

    def finished_since(self, day: date) -> list[Finished]:
        """Return the issues finished on or after `day` in UTC, oldest first."""
