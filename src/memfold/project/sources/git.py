"""Git history as a source: an issue consists of the changes that claim its key."""

import re
from collections import defaultdict
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.notices import counted, some_of, warn
from memfold.project.code_areas import CodeAreas
from memfold.project.sources.changes import Change, group_changes
from memfold.project.sources.claims import (
    Claims,
    branch_claims,
    find_teams,
    is_key,
    is_well_known,
    keys_in,
    team_of,
    without_keys,
)
from memfold.project.sources.descriptions import read_description
from memfold.project.sources.git_log import LogEntry, changed_files, is_shallow, read_log, tracked_files
from memfold.project.sources.keys import MentionIndex, commit_key
from memfold.project.sources.records import (
    REVERTED,
    SHALLOW_WARNING,
    ChangedFile,
    Commit,
    Evidence,
    Finished,
    Issue,
    PullRequest,
    Revert,
    Tracker,
    without_trailers,
)
from memfold.project.sources.titles import is_dependency_update

# A commit with fewer words than this in its body says little that its title does not.
_MIN_EXPLANATION_WORDS = 8
# If a smaller share of the changes belongs to an issue or a pull request, the project works by commits alone.
_MIN_TRACKED_SHARE = 0.1


class Website(NamedTuple):
    """A repository's pages. Hosts differ only in `url`'s ending and the word for a pull request."""

    url: str
    pulls: str

    @property
    def is_gitlab(self) -> bool:
        return self.pulls == "merge_requests"


class GitHistory(Tracker):
    kind = "git_history"

    def __init__(self, folder: Path, repository: str | None, website: Website | None) -> None:
        self._folder, self._repository, self._website = folder, repository, website
        self._reader = Claims(repository)

    @cached_property
    def _changes(self) -> list[Change]:
        return group_changes(read_log(self._folder), on_gitlab=bool(self._website and self._website.is_gitlab))

    @cached_property
    def _mentions(self) -> MentionIndex:
        return MentionIndex(self._reader.normalise(change.text) for change in self._changes)

    @cached_property
    def _shallow(self) -> bool:
        return is_shallow(self._folder)

    @cached_property
    def _code_areas(self) -> CodeAreas:
        return CodeAreas(tracked_files(self._folder))

    @cached_property
    def _claimants(self) -> dict[str, list[Change]]:
        """The changes that claim each key, oldest first. A pull request claims its own number, and nothing else can."""
        pull_requests = {f"#{change.number}": [change] for change in self._changes if change.owns_number}
        claims = {change: self._claims_of(change) for change in self._changes if not change.is_automatic}
        last_claim = {key: change.landed_at for change, keys in claims.items() for key in keys}
        claimants = defaultdict(list)
        for change, keys in claims.items():
            # `Refs` counts only in a change with no other issue, and not after the issue was closed.
            referred = [] if keys or change.reverts else self._reader.referred_to(change.text)
            for key in keys or [key for key in referred if change.landed_at <= last_claim.get(key, change.landed_at)]:
                claimants[key].append(change)
        return claimants | pull_requests

    def _claims_of(self, change: Change) -> list[str]:
        if change.reverts:  # its title and branch repeat those of the change that it undoes
            undone = keys_in(change.reverts.text)
            return [key for key in self._reader.of_message("", change.body) if key not in undone]
        messages = change.messages + ([("", change.merged_by.body)] if change.merged_by else [])
        keys = [key for message in messages for key in self._reader.of_message(*message)]
        # An issue is older than its pull request, so the branch of #31 cannot be named after #404.
        named = branch_claims((change.merged_by or change).branch)
        keys += [key for key in named if not (change.owns_number and key[0] == "#" and int(key[1:]) > change.number)]
        return list(dict.fromkeys(keys))

    @cached_property
    def _by_commit_key(self) -> dict[str, Change]:
        return {commit_key(change.head.sha): change for change in self._changes}

    def _short(self, key: str) -> str:
        return self._reader.normalise(key).upper()

    def _mentioning(self, key: str) -> list[Change]:
        return [self._changes[position] for position in self._mentions.find(self._short(key))]

    def _changes_of(self, key: str) -> list[Change]:
        """Return the changes that claim the key or, if none does, those that mention it."""
        if key.startswith("@"):
            exact = self._by_commit_key.get(key)
            return [exact] if exact else [each for each in self._changes if each.head.sha.startswith(key[1:])][:1]
        if not (changes := self._claimants.get(self._short(key))):
            mentioning = self._mentioning(key)
            changes = [each for each in mentioning if not (each.is_automatic or each.reverts)] or mentioning
        return [change for change in changes if not change.is_plain_merge or change.body] or changes

    def issue(self, key: str) -> Issue:
        if not (changes := self._changes_of(key)):
            advice = "Run `git fetch --unshallow`" if self._shallow else "Check the key, or use --source-file"
            raise MemfoldError("unknown-issue", f"no commit in {self._folder} mentions {key}. {advice}.")
        short = self._short(key)
        first = min(changes, key=lambda change: (change.is_plain_merge, short not in change.title.upper()))
        # A key that is a plain word may be part of the sentence, so strip it only if punctuation follows.
        title = re.sub(rf"^\[?{re.escape(key)}(?:\]:?|:| -)\s+", "", without_keys(first.title), flags=re.IGNORECASE)
        completed_at = _completed_at(changes)
        return Issue(
            identifier=commit_key(first.head.sha) if key.startswith("@") else key,
            title=re.sub(r"^[a-z](?=[a-z]*(?: |$))", lambda letter: letter[0].upper(), title),
            url=self._url("issues", short[1:]) if short.startswith("#") else None,
            description=_explanation(first),
            state=REVERTED if all(change.is_undone for change in changes) else "Done",
            updated_at=completed_at,
            completed_at=completed_at,
        )

    def add_to(self, evidence: Evidence) -> None:
        key = evidence.issue.identifier
        evidence.repository = evidence.repository or self._repository or self._folder.name
        if self._shallow:
            evidence.warnings.append(SHALLOW_WARNING)
        if not (changes := self._changes_of(key)):
            return
        # The oldest commit of a shallow clone would seem to add every file.
        files = changed_files(self._folder, [each.head for each in changes if each.head.parents or not self._shallow])
        reverts = [change.reverted_by for change in changes if change.reverted_by]
        evidence.prs += [self._pull_request(each, files.get(each.head.sha, [])) for each in changes if each.number]
        evidence.commits += [
            self._commit(each.head, files.get(each.head.sha, [])) for each in changes if not each.number
        ]
        evidence.reverts = [self._revert(revert) for revert in reverts]
        if self._short(key) in self._claimants:
            others = (each for each in self._mentioning(key) if not (each.is_automatic or each.is_plain_merge))
            evidence.mentions = [self._label(each) for each in others if each not in changes and each not in reverts]
        elif evidence.is_from_git and is_key(self._short(key)):
            evidence.warnings.append("No commit says that it worked on this issue, so those that mention it were used.")
        if evidence.is_from_git:
            evidence.code_areas = self._code_areas.of([file.path for each in files.values() for file in each])

    def _url(self, page: str, name: str | int) -> str | None:
        return f"{self._website.url}/{page}/{name}" if self._website else None

    def _pull_request(self, change: Change, files: list[ChangedFile]) -> PullRequest:
        return PullRequest(
            number=change.number,
            title=change.title,
            url=self._url(self._website.pulls, change.number) if self._website else None,
            branch=change.branch or None,
            body=change.body or None,
            merge_sha=change.head.sha,
            merged_at=change.head.timestamp,
            commits=[self._commit(commit, []) for commit in change.commits],
            changed_files=files,
        )

    def _commit(self, commit: LogEntry, files: list[ChangedFile]) -> Commit:
        return Commit(
            sha=commit.sha,
            url=self._url("commit", commit.sha),
            author=commit.author,
            timestamp=commit.timestamp,
            summary=commit.subject,
            body=without_trailers(commit.body) or None,
            changed_files=files,
        )

    def _revert(self, revert: Change) -> Revert:
        return Revert(
            sha=revert.head.sha,
            url=self._url("commit", revert.head.sha),
            summary=without_keys((revert.reverts or revert).title),
            body=_explanation(revert),
            is_put_back=revert.is_undone,
        )

    def _label(self, change: Change) -> str:
        return self._pull_request(change, []).label if change.number else f"commit {change.head.sha[:7]}"

    def finished_since(self, day: date, *, every_commit: bool = False) -> list[Finished]:
        """Return the claimed issues, and the pull requests that claim none.

        Other commits count if they explain themselves, but only with `every_commit` or in a project without issues.
        """
        teams = find_teams((change.text for change in self._changes), self._claimants)
        issues = {key: each for key, each in self._claimants.items() if key[0] == "#" or team_of(key) in teams}
        with_issue = {change for key, each in issues.items() for change in each if key != _own_key(change)}
        work = [change for change in self._changes if change in with_issue or not _is_routine(change)]
        untracked = [change for change in work if not change.number and change not in with_issue]
        by_commits = every_commit or len(work) - len(untracked) < _MIN_TRACKED_SHARE * len(work)
        wanted = {key: each for key, each in issues.items() if key != _own_key(each[0])}
        for change in work:
            if change not in with_issue and (change.number or (by_commits and _explains_itself(change))):
                wanted[_own_key(change)] = [change]
        captured = {change for each in wanted.values() for change in each}
        recent = [change for change in self._changes if change.landed_at >= day.isoformat()]
        left = [each for each in recent if each not in captured and not (each.is_plain_merge or each.reverts)]
        _warn_of_passed_over(left, by_commits=by_commits)
        texts = " ".join(each.text for each in recent if not each.is_automatic)
        names = [key for key in keys_in(texts, in_capitals=True) if key not in issues and not is_well_known(key)]
        if names:
            problem = f"passed over {counted(len(names), 'name')} that commits only mention: {some_of(names)}"
            warn("passed-over", f"{problem}. If one is a finished issue, capture it by name.")
        dated = [(_completed_at(changes), len(key), key) for key, changes in wanted.items()]
        return [(key, None) for moment, _, key in sorted(dated) if moment >= day.isoformat()]


def _own_key(change: Change) -> str:
    """Return the key of a change that claims no issue."""
    return f"#{change.number}" if change.owns_number else commit_key(change.head.sha)


def _completed_at(changes: list[Change]) -> str:
    return max(change.landed_at for change in changes)


def _is_routine(change: Change) -> bool:
    """Whether it needs no capsule of its own. A revert is recorded with the change that it undoes."""
    return change.is_automatic or change.is_plain_merge or bool(change.reverts) or is_dependency_update(change.title)


def _explanation(change: Change) -> str | None:
    """Return the first of its messages that states something. It is whole, so that its secrets can be recognised."""
    bodies = (body for title, body in change.messages if read_description(body, title).statements)
    return next(map(without_trailers, bodies), None)


def _explains_itself(change: Change) -> bool:
    """Whether it was reverted, or its body has enough sentences that do more than point to something else."""
    description = read_description(change.body, change.title)
    sentences = re.split(r"(?<=[.!?。]) ", " ".join(description.statements + description.risks))
    words = re.findall(r"[\u2e80-\ud7ff]{1,2}|\S+", " ".join(each for each in sentences if not keys_in(each)))
    return bool(change.reverted_by) or len(words) >= _MIN_EXPLANATION_WORDS


def _warn_of_passed_over(changes: list[Change], *, by_commits: bool) -> None:
    routine = sum(map(_is_routine, changes))
    others = [change for change in changes if not _is_routine(change)]
    why = "no issue, pull request or explanation" if by_commits else "no issue or pull request"
    parts = [f"{counted(len(others), 'commit')} with {why}"] * bool(others)
    parts += [f"{counted(routine, 'routine change')}, such as releases and dependency updates"] * bool(routine)
    explained = 0 if by_commits else sum(map(_explains_itself, others))
    advice = f" To capture the {explained:,} whose message explains the change, pass --commits." * bool(explained)
    if parts:
        warn("passed-over", f"passed over {', and '.join(parts)}.{advice}")
