"""Choosing the sources for a key, and gathering what they know. Each is imported and opened when first needed."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memfold.errors import MemfoldError, UsageError
from memfold.notices import warn
from memfold.project.sources.git import GitHistory, Remote, origin
from memfold.project.sources.keys import parse_key
from memfold.project.sources.records import Evidence, Finished, Issue, Source, Tracker
from memfold.project.sources.settings import Access, checked_access, github_token, linear_token

if TYPE_CHECKING:
    from memfold.project.sources.github_api import GitHubApi

TRACKERS = ("linear", "github", "git")
_NO_LINEAR = "LINEAR_API_KEY is not set"
_NO_GITHUB = "There is no GitHub token"


@contextmanager
def open_sources(
    repository: Path | None, settings: Mapping[str, Any], *, source_file: Path | None, tracker: str | None
) -> Iterator["Sources"]:
    """`repository` is the root of the git checkout, and `settings` the `[sources]` table of the user's config."""
    if tracker is not None and tracker not in TRACKERS:
        raise UsageError("bad-tracker", f"`{tracker}` is not a tracker. Choose one of {', '.join(TRACKERS)}.")
    if tracker and source_file:
        raise UsageError("bad-tracker", "--tracker and --source-file each say where to read. Give only one of them.")
    with ExitStack() as connections:
        yield Sources(repository, settings, source_file, tracker, connections)


class Sources:
    """An issue's `identifier` may differ from the key asked for: issues move, and `#7` gains its repository."""

    def __init__(
        self,
        folder: Path | None,
        settings: Mapping[str, Any],
        file: Path | None,
        chosen: str | None,
        connections: ExitStack,
    ) -> None:
        self._folder = folder
        self._settings = settings
        self._file = file
        self._chosen = chosen
        self._connections = connections

    def issue(self, key: str) -> Issue:
        """The tracker's record alone. From a live source it has no comments."""
        key = parse_key(key)
        try:
            return self._lead(key).issue(key)
        except MemfoldError as error:
            if error.code == "unknown-issue" and self._for_want_of_linear(key):
                message = f"{_NO_LINEAR}, so only git was searched. {error.message}"
                raise MemfoldError(error.code, message) from None
            raise

    def evidence(self, key: str) -> Evidence:
        """One issue with its pull requests and commits."""
        key = parse_key(key)
        lead = self._lead(key)
        evidence = Evidence(issue=self.issue(key), kind=lead.kind)
        if self._for_want_of_linear(key):
            evidence.warnings.append(f"{_NO_LINEAR}, so this issue was derived from the git history.")
        lead.add_to(evidence)
        if not self._file and lead is not self._git:
            self._add_changes(evidence)
        if not evidence.prs and not evidence.commits:
            evidence.warnings.append(f"No pull request was found for {evidence.issue.identifier}.")
        return evidence

    def finished_since(self, day: date) -> list[Finished]:
        lead = self._lead("")
        if self._for_want_of_linear(""):
            warn("incomplete-evidence", f"{_NO_LINEAR}, so the keys come from the git history.")
        return lead.finished_since(day)

    def _add_changes(self, evidence: Evidence) -> None:
        """What a live tracker lacks. GitHub comes last, and tells more of the pull requests that git found."""
        if self._git:
            try:
                self._git.add_to(evidence)
            except MemfoldError as error:
                evidence.warnings.append("The git history could not be read, so commits may be missing.")
                warn("incomplete-evidence", error.message)
        instead = "so git commits stand in for pull requests" if self._git else "so no pull request was read"
        if not self._github_api:
            evidence.warnings.append(f"{_NO_GITHUB}, {instead}. {self._how_to_log_in}.")
        elif self._github_repository or evidence.kind == "github_issue" or evidence.issue.linked_pr_urls:
            self._pull_requests.add_to(evidence)
        else:
            evidence.warnings.append(f"There is no GitHub remote, {instead}. Set `github_repository` under [sources].")

    def _lead(self, key: str) -> Tracker:
        if self._file:
            return self._offline
        if self._chosen == "github" or (not self._chosen and "/" in key):
            return self._github_issues
        if self._chosen == "linear" or (self._suits_linear(key) and linear_token()):
            return self._linear
        if self._git:
            return self._git
        if not self._suits_linear(key):
            raise MemfoldError("no-source", "This is not a git checkout. Run it in one, or use --source-file.")
        message = f"{_NO_LINEAR}, and this is not a git checkout. Set it, run this in a checkout, or use --source-file."
        raise MemfoldError("unknown-issue" if key else "missing-token", message)

    def _suits_linear(self, key: str) -> bool:
        """Linear has no `#7`, and no key that is a plain word. The empty key stands for a backfill."""
        return not (self._file or self._chosen) and bool(re.fullmatch(r"|[^#]+-[0-9]+", key))

    def _for_want_of_linear(self, key: str) -> bool:
        return self._suits_linear(key) and not linear_token() and self._git is not None

    @cached_property
    def _access(self) -> Access:
        return checked_access(self._settings)

    @property
    def _how_to_log_in(self) -> str:
        return f"Set {self._access.github_variables[0]} or run `gh auth login`"

    @cached_property
    def _origin(self) -> Remote | None:
        return origin(self._folder) if self._folder else None

    @cached_property
    def _github_repository(self) -> str | None:
        remote = self._origin.repository if self._origin and self._access.is_github(self._origin.host) else None
        return self._access.github_repository or remote

    @cached_property
    def _git(self) -> GitHistory | None:
        return GitHistory(self._folder, self._origin.repository if self._origin else None) if self._folder else None

    @cached_property
    def _offline(self) -> Tracker:
        from memfold.project.sources.source_file import OfflineFile

        assert self._file
        return OfflineFile(self._file)

    @cached_property
    def _linear(self) -> Tracker:
        if not (token := linear_token()):
            message = f"{_NO_LINEAR}. Set it to a Linear API key, or use --tracker git or --source-file."
            raise MemfoldError("missing-token", message)
        from memfold.project.sources.linear import Linear, LinearApi

        return Linear(self._connections.enter_context(LinearApi(self._access, token)))

    @cached_property
    def _github_api(self) -> "GitHubApi | None":
        if not (token := github_token(self._access)):
            return None
        from memfold.project.sources.github_api import GitHubApi

        return self._connections.enter_context(GitHubApi(self._access, token))

    @cached_property
    def _github_issues(self) -> Tracker:
        if not self._github_api:
            message = f"{_NO_GITHUB}. {self._how_to_log_in}, or use --tracker git or --source-file."
            raise MemfoldError("missing-token", message)
        from memfold.project.sources.github_issues import GitHubIssues

        return GitHubIssues(self._github_api, self._github_repository)

    @cached_property
    def _pull_requests(self) -> Source:
        from memfold.project.sources.github_pulls import GitHubPullRequests

        assert self._github_api
        return GitHubPullRequests(self._github_api, self._github_repository)
