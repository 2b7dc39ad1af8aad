"""Git history as a source: an issue consists of the commits that mention its key.

Only plumbing commands are run, so that no git setting can change their output or start a program.
"""

import re
from collections import defaultdict
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.markdown.dates import utc_stamp
from memfold.project.sources.keys import REPOSITORY, MentionIndex, mentions, parse_key
from memfold.project.sources.records import (
    ChangedFile,
    Commit,
    Evidence,
    Finished,
    Issue,
    PullRequest,
    Tracker,
    without_trailers,
)
from memfold.storage.git import run_git

_REMOTE = re.compile(rf"(?:\w[\w+]*://)?(?:[^/]*@)?([\w.-]+)(?::\d+/|[:/])({REPOSITORY})", re.ASCII)
_CHANGE_KINDS = {"A": "added", "D": "removed"}

_MERGE = re.compile(r"Merge pull request #([0-9]{1,9}) from [^/\s]+/(\S+)")
_SQUASH = re.compile(r"\(#([0-9]{1,9})\)$")
_TRACKER_KEY = re.compile(r"(?<![A-Za-z0-9])([A-Za-z][A-Za-z0-9]{1,9})-[0-9]{1,9}(?![A-Za-z0-9]|\.[0-9])")
_NUMBER_KEY = re.compile(r"(?<![\w&/])#[1-9][0-9]{0,5}(?!\w)", re.ASCII)
# Prefixes of names that look like issue keys but are standards, algorithms, licences or models.
_NOT_TEAMS = re.compile(
    "UTF|UCS|SHA[0-9]?|MD|CRC|AES|RSA|DES|HMAC|FIPS|ISO|IEC|IEEE|RFC|PEP|JSR|ECMA|ANSI|CVE|CWE|GHSA|TLS|SSL|HTTP|IPV|"
    "UTC|GMT|[AL]?GPL|BSD|MPL|CC|BY|APACHE|GPT|BASE|LATIN|WINDOWS|X86|COVID"
)


class LogEntry(NamedTuple):
    sha: str
    parents: list[str]
    author: str
    timestamp: str
    subject: str
    body: str


class Remote(NamedTuple):
    host: str
    repository: str


def find_origin(checkout: Path) -> Remote | None:
    try:
        address = _git(checkout, "config", "--default=", "--get", "remote.origin.url")
    except MemfoldError:
        return None
    found = _REMOTE.fullmatch(address.strip().rstrip("/").removesuffix(".git"))
    return Remote(found[1].lower(), found[2].lower()) if found else None


def _is_shallow(checkout: Path) -> bool:
    return _git(checkout, "rev-parse", "--is-shallow-repository").strip() == "true"


def _read_log(checkout: Path) -> list[LogEntry]:
    """Return the commits reachable from HEAD, oldest first. A new repository has none."""
    options = ("--reverse", "--date-order", "--encoding=UTF-8", "--format=%P%x00%aN%x00%ct%x00%s%x00%b%x00%x00")
    output = _git(checkout, "rev-list", *options, "--ignore-missing", "HEAD", "--")
    commits = []
    for sha, parents, author, seconds, subject, body in re.findall(r"commit (\w+)\n" + r"([^\0]*)\0" * 5, output):
        stamp = utc_stamp(datetime.fromtimestamp(min(int(seconds or 0), 2**35), UTC))
        commits.append(LogEntry(sha, parents.split(), author, stamp, subject, body.replace("\r\n", "\n").strip()))
    return commits


def _changed_files(checkout: Path, commits: list[LogEntry]) -> dict[str, list[ChangedFile]]:
    """Return each commit's changes against its first parent. This is much slower than a log, so pass few commits."""
    wanted = "".join(" ".join([commit.sha, *commit.parents[:1]]) + "\n" for commit in commits)
    options = ("--stdin", "-r", "-z", "--root", "--no-renames", "--name-status")
    words = iter(_git(checkout, "diff-tree", *options, stdin=wanted).split("\0")[:-1])
    files: dict[str, list[ChangedFile]] = {commit.sha: [] for commit in commits}
    for word in words:
        if word in files:
            current = files[word]
        else:
            current.append(ChangedFile(path=next(words), change_kind=_CHANGE_KINDS.get(word, "modified")))
    return files


def _git(checkout: Path, *words: str, stdin: str = "") -> str:
    try:
        done = run_git(checkout, *words, stdin=stdin, timeout=None)
    except OSError as error:
        raise MemfoldError(
            "git-failed", f"git cannot be run: {error.strerror}. Install it, or use --source-file."
        ) from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise MemfoldError("git-failed", f"git cannot read {checkout} ({cause}). Run `git log` there to see why.")
    return done.stdout.decode(errors="replace")


class GitHistory(Tracker):
    kind = "git_history"

    def __init__(self, folder: Path, repository: str | None) -> None:
        self._folder = folder
        self._repository = repository

    @cached_property
    def _log(self) -> list[LogEntry]:
        return _read_log(self._folder)

    @cached_property
    def _mentions(self) -> MentionIndex:
        return MentionIndex(f"{commit.subject}\n{commit.body}" for commit in self._log)

    @cached_property
    def _shallow(self) -> bool:
        return _is_shallow(self._folder)

    @cached_property
    def _merge_commits(self) -> dict[str, LogEntry]:
        """The merge or squash commit of each commit that belongs to a pull request, by SHA."""
        unvisited = {commit.sha: commit for commit in self._log}
        merge_commits = {}
        pending: list[tuple[str, LogEntry | None]] = [(commit.sha, None) for commit in self._log[-1:]]
        while pending:
            sha, outer = pending.pop()
            if commit := unvisited.pop(sha, None):
                merge_commit = commit if _pr_number(commit) else outer
                if merge_commit:
                    merge_commits[sha] = merge_commit
                # First parents are walked first, so what is left behind a second parent came in with that merge.
                pending += [(parent, merge_commit) for parent in commit.parents[1:]]
                pending += [(parent, outer) for parent in commit.parents[:1]]
        return merge_commits

    @cached_property
    def _commits_by_merge(self) -> dict[str, list[LogEntry]]:
        by_merge = defaultdict(list)
        for commit in self._log:
            if (merge_commit := self._merge_commits.get(commit.sha)) and len(commit.parents) < 2:
                by_merge[merge_commit.sha].append(commit)
        return by_merge

    def _commits_mentioning(self, key: str) -> list[LogEntry]:
        spellings = [key, key.removeprefix(self._repository or "")] if "#" in key else [key]
        found = {position for spelling in spellings if spelling for position in self._mentions.find(spelling)}
        return [self._log[position] for position in sorted(found)]

    def _completed_at(self, commits: list[LogEntry]) -> str:
        return max(self._merge_commits.get(commit.sha, commit).timestamp for commit in commits)

    def issue(self, key: str) -> Issue:
        if not (commits := self._commits_mentioning(key)):
            advice = "Run `git fetch --unshallow`" if self._shallow else "Check the key, or use --source-file"
            raise MemfoldError("unknown-issue", f"no commit in {self._folder} mentions {key}. {advice}.")
        informative = [commit for commit in commits if len(commit.parents) < 2 or _pr_number(commit)] or commits
        first = next((commit for commit in informative if mentions(commit.subject, key)), informative[0])
        title, body = _title_and_body(first)
        completed_at = self._completed_at(commits)
        # A key that is a plain word may be part of the sentence, so strip it only if punctuation follows.
        mark = r"(?:\]:?|:| -)" + "?" * key[-1].isdigit()
        return Issue(
            identifier=key,
            title=re.sub(rf"^\[?{re.escape(key)}{mark}\s+", "", title, flags=re.IGNORECASE),
            description=body or "\n".join(dict.fromkeys(_title_and_body(commit)[0] for commit in informative)),
            state="Done",
            updated_at=completed_at,
            completed_at=completed_at,
        )

    def add_to(self, evidence: Evidence) -> None:
        evidence.repository = evidence.repository or self._repository or self._folder.name
        if self._shallow:
            evidence.warnings.append("The clone is shallow, so older commits are missing. Run `git fetch --unshallow`.")
        merges, direct_commits = {}, []
        for commit in self._commits_mentioning(evidence.issue.identifier):
            if merge_commit := self._merge_commits.get(commit.sha):
                merges[merge_commit.sha] = merge_commit
            else:
                direct_commits.append(commit)
        if merges or direct_commits:
            # The oldest commit of a shallow clone would seem to add every file.
            diffable = [commit for commit in [*merges.values(), *direct_commits] if commit.parents or not self._shallow]
            files = _changed_files(self._folder, diffable)
            evidence.prs += [
                self._pull_request(merge_commit, files.get(sha, [])) for sha, merge_commit in merges.items()
            ]
            evidence.commits += [_commit(commit, files.get(commit.sha, [])) for commit in direct_commits]

    def _pull_request(self, merge_commit: LogEntry, files: list[ChangedFile]) -> PullRequest:
        title, body = _title_and_body(merge_commit)
        merge = _MERGE.match(merge_commit.subject)
        return PullRequest(
            number=_pr_number(merge_commit),
            title=title,
            branch=merge[2] if merge else None,
            body=body or None,
            merge_sha=merge_commit.sha,
            merged_at=merge_commit.timestamp,
            commits=[_commit(commit, []) for commit in self._commits_by_merge.get(merge_commit.sha, [])],
            changed_files=files,
        )

    def finished_since(self, day: date) -> list[Finished]:
        texts = [f"{commit.subject}\n{commit.body}" for commit in self._log]
        # `coe-12` counts once COE has been seen in capitals; `top-10` never does.
        prefixes = {prefix for text in texts for prefix in _TRACKER_KEY.findall(text) if prefix.isupper()}
        teams = {prefix for prefix in prefixes if not _NOT_TEAMS.fullmatch(prefix)}
        keys_of: defaultdict[str, set[str]] = defaultdict(set)
        for commit, text in zip(self._log, texts, strict=True):
            keys = keys_of[self._merge_commits.get(commit.sha, commit).sha]
            keys.update(parse_key(found[0]) for found in _TRACKER_KEY.finditer(text) if found[1].upper() in teams)
            keys.update(_NUMBER_KEY.findall(text))
        # A pull request's own number is a key only if it mentions no issue.
        numbers = {commit.sha: f"#{number}" for commit in self._log if (number := _pr_number(commit))}
        pull_requests = set(numbers.values())
        wanted = {key for sha, keys in keys_of.items() for key in keys - pull_requests or keys & {numbers.get(sha)}}
        dated = [
            (self._completed_at(commits), len(key), key) for key in wanted if (commits := self._commits_mentioning(key))
        ]
        return [(key, None) for moment, _, key in sorted(dated) if moment >= day.isoformat()]


def _pr_number(commit: LogEntry) -> int:
    found = _MERGE.match(commit.subject) or _SQUASH.search(commit.subject)
    return int(found[1]) if found else 0


def _title_and_body(commit: LogEntry) -> tuple[str, str]:
    """Return the title and body.

    GitHub puts the title in a merge commit's body, and the number after a squash's title.
    """
    body = without_trailers(commit.body)
    if _MERGE.match(commit.subject) and body:
        title, _, rest = body.partition("\n")
        return title, rest.strip()
    return _SQUASH.sub("", commit.subject).rstrip(), body


def _commit(commit: LogEntry, files: list[ChangedFile]) -> Commit:
    return Commit(
        sha=commit.sha,
        author=commit.author,
        timestamp=commit.timestamp,
        summary=commit.subject,
        body=without_trailers(commit.body) or None,
        changed_files=files,
    )
