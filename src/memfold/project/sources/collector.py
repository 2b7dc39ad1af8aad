"""Choosing the sources for an issue key and collecting their evidence. Each is imported and opened on first use."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memfold.errors import MemfoldError, UsageError
from memfold.notices import warn
from memfold.project.sources.git import GitHistory, Website
from memfold.project.sources.git_log import Remote, find_origin
from memfold.project.sources.keys import parse_key
from memfold.project.sources.records import Evidence, Finished, Issue, Source, Tracker
from memfold.project.sources.settings import SourceSettings, github_token, linear_token, parse_settings

if TYPE_CHECKING:
    from memfold.project.sources.github_api import GitHubApi

TRACKERS = ("linear", "github", "git")
_NO_LINEAR = "LINEAR_API_KEY is not set"


@contextmanager
def open_sources(
    repository: Path | None, settings: Mapping[str, Any], *, source_file: Path | None, tracker: str | None
) -> Iterator["Sources"]:
    """Open the sources. `repository` is the git checkout, and `settings` is the `[sources]` table."""
    if tracker is not None and tracker not in TRACKERS:
        raise UsageError("bad-tracker", f"`{tracker}` is not a tracker. Choose one of {', '.join(TRACKERS)}.")
    if tracker and source_file:
        raise UsageError("bad-tracker", "--tracker and --source-file cannot be used together. Pass only one.")
    with ExitStack() as connections:
        yield Sources(repository, settings, source_file, tracker, connections)


class Sources:
    """An issue's `identifier` may differ from the requested key: issues move, and `#7` gains its repository."""

    def __init__(
        self,
        folder: Path | None,
        settings: Mapping[str, Any],
        file: Path | None,
        tracker_name: str | None,
        connections: ExitStack,
    ) -> None:
        self._folder = folder
        self._settings_table = settings
        self._file = file
        self._tracker_name = tracker_name
        self._connections = connections

    def issue(self, key: str) -> Issue:
        """Return only the tracker's record of an issue. One from Linear or GitHub has no comments."""
        key = parse_key(key)
        try:
            return self._tracker_for(key).issue(key)
        except MemfoldError as error:
            if error.code == "unknown-issue" and self._falls_back_to_git(key):
                message = f"{error.message} {_NO_LINEAR}, so only git was searched."
                raise MemfoldError(error.code, message) from None
            raise

    def evidence(self, key: str) -> Evidence:
        """Return an issue with its pull requests and commits."""
        key = parse_key(key)
        tracker = self._tracker_for(key)
        evidence = Evidence(issue=self.issue(key), kind=tracker.kind)
        if self._falls_back_to_git(key):
            evidence.warnings.append(f"{_NO_LINEAR}, so this issue was derived from the git history.")
        tracker.add_to(evidence)
        if not self._file and tracker is not self._git:
            self._add_changes(evidence)
        if not evidence.prs and not evidence.commits:
            evidence.warnings.append(f"No pull request was found for {evidence.issue.identifier}.")
        return evidence

    def finished_since(self, day: date, *, every_commit: bool = False) -> list[Finished]:
        """With `every_commit`, a commit in git that explains itself counts even if it claims no issue."""
        tracker = self._tracker_for("")
        if isinstance(tracker, GitHistory):
            return tracker.finished_since(day, every_commit=every_commit)
        return tracker.finished_since(day)

    def _add_changes(self, evidence: Evidence) -> None:
        """Add commits and pull requests. GitHub is read last, since it has more detail on those that git found."""
        if self._git:
            try:
                self._git.add_to(evidence)
            except MemfoldError as error:
                evidence.warnings.append("The git history could not be read, so commits may be missing.")
                warn("incomplete-evidence", error.message)
        instead = "so git commits stand in for pull requests" if self._git else "so no pull request was read"
        if not self._github_api:
            evidence.warnings.append(f"There is no GitHub token, {instead}. {self._how_to_log_in}.")
        elif self._github_repository or evidence.kind == "github_issue" or evidence.issue.linked_pr_urls:
            self._pull_requests.add_to(evidence)
        else:
            evidence.warnings.append(f"There is no GitHub remote, {instead}. Set `github_repository` under [sources].")

    def _tracker_for(self, key: str) -> Tracker:
        if self._file:
            return self._source_file
        if self._tracker_name == "github" or (not self._tracker_name and "/" in key):
            return self._github_issues
        if self._tracker_name == "linear" or (self._could_be_linear(key) and linear_token()):
            return self._linear
        if self._git:
            return self._git
        if not self._could_be_linear(key):
            raise MemfoldError("no-source", "this is not a git checkout. Run this in one, or use --source-file.")
        message = f"{_NO_LINEAR}, and this is not a git checkout. Set it, run this in a checkout, or use --source-file."
        raise MemfoldError("unknown-issue" if key else "missing-token", message)

    def _could_be_linear(self, key: str) -> bool:
        """Whether Linear may have this key, which rules out `#7` and plain words. The empty key means `--since`."""
        return not (self._file or self._tracker_name) and bool(re.fullmatch(r"|[^#]+-[0-9]+", key))

    def _falls_back_to_git(self, key: str) -> bool:
        return self._could_be_linear(key) and not linear_token() and self._git is not None

    @cached_property
    def _settings(self) -> SourceSettings:
        return parse_settings(self._settings_table)

    @property
    def _how_to_log_in(self) -> str:
        return f"Set {self._settings.github_variables[0]} or run `gh auth login`"

    @cached_property
    def _origin(self) -> Remote | None:
        return find_origin(self._folder) if self._folder else None

    @cached_property
    def _github_repository(self) -> str | None:
        remote = self._origin.repository if self._origin and self._settings.is_github(self._origin.host) else None
        return self._settings.github_repository or remote

    @cached_property
    def _git(self) -> GitHistory | None:
        repository = self._origin.repository if self._origin else None
        return GitHistory(self._folder, repository, self._website()) if self._folder else None

    def _website(self) -> Website | None:
        if not self._origin:
            return None
        host, repository = re.sub(r"^(?:alt)?ssh\.", "", self._origin.host), self._origin.repository
        if host == "github.com" or self._settings.is_github(host):
            return Website(f"https://{host}/{repository}", "pull")
        if self._origin.is_gitlab:
            return Website(f"https://{host}/{repository}/-", "merge_requests")
        is_gitea = host == "codeberg.org" or host.startswith(("gitea.", "forgejo."))
        return Website(f"https://{host}/{repository}", "pulls") if is_gitea else None

    @cached_property
    def _source_file(self) -> Tracker:
        from memfold.project.sources.source_file import SourceFileTracker

        assert self._file
        return SourceFileTracker(self._file)

    @cached_property
    def _linear(self) -> Tracker:
        if not (token := linear_token()):
            message = f"{_NO_LINEAR}. Set it to a Linear API key, or use --tracker git or --source-file."
            raise MemfoldError("missing-token", message)
        from memfold.project.sources.linear import Linear, LinearApi

        return Linear(self._connections.enter_context(LinearApi(self._settings, token)))

    @cached_property
    def _github_api(self) -> "GitHubApi | None":
        if not (token := github_token(self._settings)):
            return None
        from memfold.project.sources.github_api import GitHubApi

        return self._connections.enter_context(GitHubApi(self._settings, token))

    @cached_property
    def _github_issues(self) -> Tracker:
        if not self._github_api:
            message = f"there is no GitHub token. {self._how_to_log_in}, or use --tracker git or --source-file."
            raise MemfoldError("missing-token", message)
        from memfold.project.sources.github_issues import GitHubIssues

        return GitHubIssues(self._github_api, self._github_repository)

    @cached_property
    def _pull_requests(self) -> Source:
        from memfold.project.sources.github_pulls import GitHubPullRequests

        assert self._github_api
        return GitHubPullRequests(self._github_api, self._github_repository)
