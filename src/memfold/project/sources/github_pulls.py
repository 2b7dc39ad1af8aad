"""GitHub pull requests as a source, behind Linear or GitHub issues."""

import re
from functools import lru_cache
from typing import Annotated, NamedTuple

from pydantic import AliasPath, BaseModel, Field

from memfold.notices import some_of
from memfold.project.sources.client import Shape
from memfold.project.sources.github_api import (
    GitHubApi,
    Remark,
    Sha,
    UnavailableError,
    User,
    login,
    warning_if_withheld,
)
from memfold.project.sources.keys import REPOSITORY, names
from memfold.project.sources.records import ChangedFile, Check, Commit, Evidence, PullRequest, Review, Source

MOST_PULL_REQUESTS = 20
_ADDRESS = re.compile(rf"https?://([\w.-]+)(?::\d+)?/({REPOSITORY})/pull/([0-9]{{1,9}})\b", re.ASCII)


class _Place(NamedTuple):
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
        self._read = lru_cache(maxsize=64)(lambda place: _Reading(api, place))

    def add_to(self, evidence: Evidence) -> None:
        home = evidence.repository if evidence.kind == "github_issue" else self._repository
        from_git = {_Place(self._repository or "", pr.number): pr for pr in evidence.prs}
        places = [*self._linked(evidence), *(place for place in from_git if place.repository)]
        if home and evidence.kind != "github_issue":  # whose timeline has already told of every mention
            places += self._naming(evidence, home)
        places = list(dict.fromkeys(places))
        if rest := [str(place) for place in places[MOST_PULL_REQUESTS:]]:
            evidence.warnings.append(f"Only {MOST_PULL_REQUESTS} pull requests were read, and not {some_of(rest)}.")
        prs = from_git
        for place in places[:MOST_PULL_REQUESTS]:
            try:
                reading = self._read(place)
            except UnavailableError as error:
                evidence.warnings.append(f"GitHub does not show {place} ({error}). Check that the token may read it.")
            else:
                prs[place] = reading.pull_request
                evidence.warnings += reading.warnings
        evidence.prs = [prs[place] for place in sorted(prs)]
        landed = {sha for pr in evidence.prs for sha in (pr.merge_sha, *(commit.sha for commit in pr.commits))}
        evidence.commits = [commit for commit in evidence.commits if commit.sha not in landed]
        evidence.repository = home or (places[0].repository if places else evidence.repository)

    def _linked(self, evidence: Evidence) -> list[_Place]:
        places = []
        for url in evidence.issue.linked_pr_urls:
            if (address := _ADDRESS.match(url)) and self._api.access.is_github(address[1]):
                places.append(_Place(address[2].lower(), int(address[3])))
            else:
                evidence.warnings.append(f"{self._api.quoted(url)} is not on the configured GitHub, and was not read.")
        return sorted(places)

    def _naming(self, evidence: Evidence, repository: str) -> list[_Place]:
        key = evidence.issue.identifier
        try:
            pages = self._api.pages(_Search, "search/issues", q=f'"{key}" repo:{repository} is:pr in:title,body')
        except UnavailableError as error:
            evidence.warnings.append(
                f"GitHub would not search {repository} ({error}). Check that the token may read it."
            )
            return []
        if any(page.incomplete_results for page in pages):
            evidence.warnings.append("GitHub's search was cut short, so pull requests may be missing.")
        # The search ignores punctuation, so it finds more than the whole key.
        hits = [hit for page in pages for hit in page.items if names(f"{hit.title}\n{hit.body or ''}", key)]
        return sorted(_Place(repository, hit.number) for hit in hits)


class _Reading:
    """One pull request, in eight requests and their further pages. A part that is withheld becomes a warning."""

    def __init__(self, api: GitHubApi, place: _Place) -> None:
        self._api = api
        self._place = place
        self._root = f"repos/{place.repository}"
        self.warnings: list[str] = []
        pull = api.one(_Pull, f"{self._root}/pulls/{place.number}")
        self.pull_request = PullRequest(
            number=place.number,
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

    def _rows(self, shape: type[Shape], under: str, part: str, total: int = 0) -> list[Shape]:
        with warning_if_withheld(f"the {part} of {self._place}", self.warnings):
            rows = self._api.rows(shape, f"{self._root}/{under}/{self._place.number}/{part}")
            if len(rows) < total:
                self.warnings.append(f"GitHub lists only {len(rows):,} of the {total:,} {part} of {self._place}.")
            return rows
        return []

    def _pages(self, shape: type[Shape], sha: str, part: str) -> list[Shape]:
        with warning_if_withheld(f"the {part} of {self._place}", self.warnings):
            return self._api.pages(shape, f"{self._root}/commits/{sha}/{part}")
        return []

    def _checks(self, sha: str) -> list[Check]:
        """Actions and apps report check runs. Older CI services report statuses."""
        runs = [run for page in self._pages(_CheckRuns, sha, "check-runs") for run in page.check_runs]
        statuses = [status for page in self._pages(_Statuses, sha, "status") for status in page.statuses]
        runs += [Check(name=row.context, conclusion=row.state, completed_at=row.updated_at) for row in statuses]
        return sorted(runs, key=lambda check: check.name)

    def _reviews(self) -> list[Review]:
        """Verdicts, then remarks on the diff and in the conversation."""
        verdicts = [
            Review(
                reviewer=login(row.user), state=row.state, submitted_at=row.submitted_at, disposition=row.body or None
            )
            for row in self._rows(_Review, "pulls", "reviews")
            # A pending review is a draft, and one with no verdict or text only wraps remarks on the diff.
            if row.state != "PENDING" and (row.body or row.state != "COMMENTED")
        ]
        remarks = self._rows(Remark, "pulls", "comments") + self._rows(Remark, "issues", "comments")
        return verdicts + [_review(remark) for remark in remarks if remark.body]


def _commit(row: _Commit) -> Commit:
    summary, _, body = row.message.partition("\n")
    return Commit(sha=row.sha, author=row.name, timestamp=row.date, summary=summary.strip(), body=body.strip() or None)


def _files(row: _File) -> list[ChangedFile]:
    """A renamed file is found under its old path too."""
    old = row.previous_filename if row.status == "renamed" else None
    removed = [ChangedFile(path=old, change_kind="removed")] if old else []
    return [ChangedFile(path=row.filename, change_kind=row.status), *removed]


def _review(remark: Remark) -> Review:
    text = f"{remark.path}: {remark.body}" if remark.path else remark.body
    return Review(reviewer=login(remark.user), state="COMMENTED", submitted_at=remark.created_at, disposition=text)
