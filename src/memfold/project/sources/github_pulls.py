"""GitHub pull requests as a source. They add to an issue from Linear or GitHub."""

import re
from functools import lru_cache
from typing import Annotated, NamedTuple

from pydantic import AliasPath, BaseModel, Field

from memfold.notices import some_of
from memfold.project.sources.claims import Claims, branch_claims
from memfold.project.sources.client import Model
from memfold.project.sources.github_api import (
    GitHubApi,
    GitHubComment,
    Sha,
    UnavailableError,
    User,
    login,
    warn_if_unavailable,
)
from memfold.project.sources.keys import REPOSITORY, mentions
from memfold.project.sources.records import ChangedFile, Check, Commit, Evidence, PullRequest, Review, Source

MAX_PULL_REQUESTS = 20
_PULL_URL = re.compile(rf"https?://([\w.-]+)(?::\d+)?/({REPOSITORY})/pull/([0-9]{{1,9}})\b", re.ASCII)


class _PullId(NamedTuple):
    repository: str
    number: int

    def __str__(self) -> str:
        return f"{self.repository}#{self.number}"


class _Head(BaseModel):
    ref: str
    sha: Sha


class _Pull(BaseModel):
    title: str
    html_url: str
    body: str | None = None
    head: _Head
    merged_at: str | None
    merge_commit_sha: str | None = None
    changed_files: int = 0
    commits: int = 0


class _File(BaseModel):
    filename: str
    status: str
    previous_filename: str | None = None


class _Commit(BaseModel):
    sha: str
    message: Annotated[str, Field(validation_alias=AliasPath("commit", "message"))]
    name: Annotated[str | None, Field(validation_alias=AliasPath("commit", "author", "name"))] = None
    date: Annotated[str | None, Field(validation_alias=AliasPath("commit", "author", "date"))] = None


class _Review(BaseModel):
    user: User | None = None
    state: str
    body: str | None = None
    submitted_at: str | None = None


class _CheckRuns(BaseModel):
    check_runs: list[Check]


class _Status(BaseModel):
    context: str
    state: str
    updated_at: str | None = None


class _Statuses(BaseModel):
    statuses: list[_Status]


class _Hit(BaseModel):
    number: int
    title: str
    body: str | None = None


class _Search(BaseModel):
    items: list[_Hit]
    incomplete_results: bool = False


class GitHubPullRequests(Source):
    def __init__(self, api: GitHubApi, repository: str | None) -> None:
        self._api = api
        self._repository = repository
        # The issues of one tree tend to share pull requests.
        self._read = lru_cache(maxsize=64)(lambda pull_id: _PullReader(api, pull_id))

    def add_to(self, evidence: Evidence) -> None:
        own_repository = evidence.repository if evidence.kind == "github_issue" else self._repository
        from_git = {_PullId(self._repository or "", pr.number): pr for pr in evidence.prs}
        linked = self._linked(evidence)
        pull_ids = [*linked, *(pull_id for pull_id in from_git if pull_id.repository)]
        if own_repository and evidence.kind != "github_issue":  # a GitHub issue's timeline already lists every mention
            pull_ids += self._search(evidence, own_repository)
        pull_ids = list(dict.fromkeys(pull_ids))
        if rest := [str(pull_id) for pull_id in pull_ids[MAX_PULL_REQUESTS:]]:
            evidence.warnings.append(f"Only {MAX_PULL_REQUESTS} pull requests were read, and not {some_of(rest)}.")
        prs = dict(from_git)
        for pull_id in pull_ids[:MAX_PULL_REQUESTS]:
            try:
                reader = self._read(pull_id)
            except UnavailableError as error:
                evidence.warnings.append(f"GitHub does not show {pull_id} ({error}). Check that the token may read it.")
            else:
                prs[pull_id] = reader.pull_request
                evidence.warnings += reader.warnings
        records = (*from_git.items(), *prs.items())
        claiming = {pull_id for pull_id, pr in records if _claims(pr, pull_id, evidence.issue.identifier)}
        # GitHub links every pull request that mentions an issue. In Linear, a link means that it worked on it.
        attached = set() if evidence.kind == "github_issue" else set(linked)
        worked = claiming | (attached & prs.keys()) if claiming else set(prs)
        evidence.prs = [prs[pull_id] for pull_id in sorted(worked)]
        labels = [*evidence.mentions, *(f"PR #{pull_id.number}" for pull_id in sorted(prs.keys() - worked))]
        evidence.mentions = [each for each in dict.fromkeys(labels) if each not in {f"PR #{n}" for _, n in worked}]
        in_pull_requests = {
            sha for pr in evidence.prs for sha in (pr.merge_sha, *(commit.sha for commit in pr.commits))
        }
        evidence.commits = [commit for commit in evidence.commits if commit.sha not in in_pull_requests]
        evidence.repository = own_repository or (pull_ids[0].repository if pull_ids else evidence.repository)

    def _linked(self, evidence: Evidence) -> list[_PullId]:
        pull_ids = []
        for url in evidence.issue.linked_pr_urls:
            if (address := _PULL_URL.match(url)) and self._api.settings.is_github(address[1]):
                pull_ids.append(_PullId(address[2].lower(), int(address[3])))
            else:
                evidence.warnings.append(f"{self._api.quote(url)} is not on the configured GitHub, and was not read.")
        return sorted(pull_ids)

    def _search(self, evidence: Evidence, repository: str) -> list[_PullId]:
        key = evidence.issue.identifier
        try:
            pages = self._api.get_pages(_Search, "search/issues", q=f'"{key}" repo:{repository} is:pr in:title,body')
        except UnavailableError as error:
            evidence.warnings.append(
                f"GitHub would not search {repository} ({error}). Check that the token may read it."
            )
            return []
        if any(page.incomplete_results for page in pages):
            evidence.warnings.append("GitHub's search was cut short, so pull requests may be missing.")
        # The search ignores punctuation, so check that each hit has the exact key.
        hits = [hit for page in pages for hit in page.items if mentions(f"{hit.title}\n{hit.body or ''}", key)]
        return sorted(_PullId(repository, hit.number) for hit in hits)


def _claims(pr: PullRequest, pull_id: _PullId, key: str) -> bool:
    """Whether the pull request says that it worked on the issue, or is the issue."""
    # In another repository, `#7` is another issue, and only `owner/name#7` is this one.
    repository = key.rpartition("#")[0]
    reader, is_local = Claims(repository), repository in ("", pull_id.repository)
    messages = [(pr.title, pr.body), *((commit.summary, commit.body) for commit in pr.commits)]
    keys = [each for title, body in messages for each in reader.of_message(title or "", body or "")]
    keys += branch_claims(pr.branch or "")
    is_named = is_local or mentions(f"{pr.title}\n{pr.body}", key)
    return key == str(pull_id) or (is_named and reader.normalise(key).upper() in keys)


class _PullReader:
    """Reads one pull request, in eight requests plus paging. A part that cannot be read becomes a warning."""

    def __init__(self, api: GitHubApi, pull_id: _PullId) -> None:
        self._api = api
        self._pull_id = pull_id
        self._root = f"repos/{pull_id.repository}"
        self.warnings: list[str] = []
        pull = api.get_one(_Pull, f"{self._root}/pulls/{pull_id.number}")
        self.pull_request = PullRequest(
            number=pull_id.number,
            title=pull.title,
            url=pull.html_url,
            branch=pull.head.ref,
            body=pull.body,
            # Until it is merged, this is the SHA of a trial merge.
            merge_sha=pull.merge_commit_sha if pull.merged_at else None,
            merged_at=pull.merged_at,
            commits=[_commit(row) for row in self._rows(_Commit, "pulls", "commits", pull.commits)],
            changed_files=[
                file for row in self._rows(_File, "pulls", "files", pull.changed_files) for file in _files(row)
            ],
            checks=self._checks(pull.head.sha),
            reviews=self._reviews(),
        )

    def _rows(self, model: type[Model], under: str, part: str, total: int = 0) -> list[Model]:
        with warn_if_unavailable(f"the {part} of {self._pull_id}", self.warnings):
            rows = self._api.get_all(model, f"{self._root}/{under}/{self._pull_id.number}/{part}")
            if len(rows) < total:
                self.warnings.append(f"GitHub lists only {len(rows):,} of the {total:,} {part} of {self._pull_id}.")
            return rows
        return []

    def _pages(self, model: type[Model], sha: str, part: str) -> list[Model]:
        with warn_if_unavailable(f"the {part} of {self._pull_id}", self.warnings):
            return self._api.get_pages(model, f"{self._root}/commits/{sha}/{part}")
        return []

    def _checks(self, sha: str) -> list[Check]:
        """Return the check runs, which Actions and apps report, and the statuses, which older CI services report."""
        runs = [run for page in self._pages(_CheckRuns, sha, "check-runs") for run in page.check_runs]
        statuses = [status for page in self._pages(_Statuses, sha, "status") for status in page.statuses]
        runs += [Check(name=row.context, conclusion=row.state, completed_at=row.updated_at) for row in statuses]
        return sorted(runs, key=lambda check: check.name)

    def _reviews(self) -> list[Review]:
        """Return the reviews, then the comments on the diff and in the conversation."""
        verdicts = [
            Review(
                reviewer=login(row.user), state=row.state, submitted_at=row.submitted_at, disposition=row.body or None
            )
            for row in self._rows(_Review, "pulls", "reviews")
            # A pending review is a draft, and one with no verdict or text only groups comments on the diff.
            if row.state != "PENDING" and (row.body or row.state != "COMMENTED")
        ]
        comments = self._rows(GitHubComment, "pulls", "comments") + self._rows(GitHubComment, "issues", "comments")
        return verdicts + [_review(comment) for comment in comments if comment.body]


def _commit(row: _Commit) -> Commit:
    summary, _, body = row.message.partition("\n")
    return Commit(sha=row.sha, author=row.name, timestamp=row.date, summary=summary.strip(), body=body.strip() or None)


def _files(row: _File) -> list[ChangedFile]:
    """Return a changed file. A renamed one is also listed under its old path, so that it can be found there."""
    old = row.previous_filename if row.status == "renamed" else None
    removed = [ChangedFile(path=old, change_kind="removed")] if old else []
    return [ChangedFile(path=row.filename, change_kind=row.status), *removed]


def _review(comment: GitHubComment) -> Review:
    text = f"{comment.path}: {comment.body}" if comment.path else comment.body
    return Review(reviewer=login(comment.user), state="COMMENTED", submitted_at=comment.created_at, disposition=text)
